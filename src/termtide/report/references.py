"""Lists of papers as RIS, which reference managers import."""

import polars as pl

_TAGS = {
    "TI": "title",
    "AU": "authors",
    "PY": "year",
    "T2": "venue",
    "DO": "doi",
    "AB": "abstract",
    "KW": "keywords",
    "ID": "id",
}


def ris(records: pl.DataFrame) -> str:
    """A line for each field, or for each of its values. No text can begin a line of its own."""
    lines = []
    for record in records.with_columns(pl.col("keywords").str.split(";")).iter_rows(named=True):
        lines.append("TY  - JOUR")
        for tag, name in _TAGS.items():
            values = record[name] if isinstance(record[name], list) else [record[name]]
            lines += [f"{tag}  - {' '.join(str(value).split())}" for value in values if value]
        lines += ["ER  - ", ""]
    return "\r\n".join(lines)
