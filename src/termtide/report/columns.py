"""What every table of the output folder holds, and what each of its columns means."""

from termtide.files import read_data

_TABLES = read_data("report/columns")
TABLES: dict[str, str] = {name: own["about"] for name, own in _TABLES.items() if "about" in own}


def define(table: str, column: str) -> str | None:
    """The meaning of a column of one of `TABLES`, in a sentence or two."""
    own = _TABLES.get(table, {})
    for source in (own, _TABLES.get(own.get("like", ""), {}), _TABLES["common"]):
        if meaning := source.get("columns", {}).get(column):
            return meaning
    return None
