"""Text that was saved as UTF-8 and read as Windows' Latin, as in "naÃ¯ve"."""

import polars as pl

from termtide.cleaning.rewriting import rewrite

_TRAIL = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_SIGN = rf"[Â-ÄÆ-ß]{_TRAIL}|Å[{_TRAIL}--²³]|[à-ï]{_TRAIL}{{2}}|â€"
"""Square ångströms are no sign."""


def repair_mojibake(records: pl.DataFrame) -> pl.DataFrame:
    """These records with the letters that their authors wrote."""
    for name in ("title", "abstract", "keywords", "venue"):
        texts = records[name]
        records = records.with_columns(rewrite(texts, texts.str.contains(_SIGN), _repaired))
    for name in ("authors", "institutions", "index_keywords"):
        joined = records[name].list.join("\x1f")
        if (garbled := joined.str.contains(_SIGN)).any():
            repaired = rewrite(joined, garbled, _repaired).str.split("\x1f")
            records = records.with_columns(repaired.zip_with(garbled, records[name]))
    return records


def _repaired(texts: pl.Series) -> pl.Series:
    from ftfy import fix_encoding

    return texts.replace({text: fix_encoding(text) for text in texts.unique()})
