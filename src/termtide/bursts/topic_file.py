"""The user's file of topics, which names, merges, pins, hides and picks them."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from termtide.errors import InputError
from termtide.readers import read_grid
from termtide.terms import TermTable

_FLAGS = ("pin", "draw", "hide")
_YES = {"yes", "y", "x", "true", "1"}
_NO = {"", "no", "n", "false", "0"}


@dataclass(frozen=True)
class Rule:
    """One topic as the user wants it. It names terms, since topic numbers change between runs."""

    label: str = ""
    terms: tuple[tuple[int, float | None], ...] = ()
    """Each term's row in the table, and the time of the burst that is meant, if not all are."""
    pin: bool = False
    draw: bool = False
    hide: bool = False


def read_topic_file(path: Path | None, table: TermTable) -> tuple[list[Rule], list[str]]:
    """The rules in the file, and warnings about what matched nothing. Rows of one label merge."""
    if path is None:
        return [], []
    lines = _read_lines(path)
    rows = _find_rows(table, {term for line in lines for term in _terms_of(line)})
    times = dict(table.periods.select("period", "time").iter_rows())
    rules: dict[str, Rule] = {}
    warnings = []
    for line in lines:
        terms, period = _terms_of(line), line.get("period", "")
        label = line.get("label") or terms[0]
        if unknown := [term for term in terms if term not in rows]:
            warnings.append(
                f"{path.name}, topic {label}: no term matches {'; '.join(unknown)}. A phrase is a "
                "term only if it reaches --min-documents and fits --ngrams."
            )
        if period and period not in times:
            warnings.append(
                f"{path.name}, topic {label}: there is no period {period}, so the row takes every "
                "burst of its terms."
            )
        found = tuple((rows[term], times.get(period)) for term in terms if term in rows)
        rule = rules.get(label.casefold(), Rule(label))
        flags = (_is_set(line, name, label, path) or getattr(rule, name) for name in _FLAGS)
        rules[label.casefold()] = Rule(rule.label, rule.terms + found, *flags)
    return [rule for rule in rules.values() if rule.terms], warnings


def _read_lines(path: Path) -> list[dict[str, str]]:
    header, *body = read_grid(path) or [[]]
    names = [name.strip().lower() for name in header]
    if "label" not in names and "terms" not in names:
        raise InputError(
            f"{path.name} has no column named label or terms (found {', '.join(header) or 'none'})."
            " Start from a copy of topics.suggested.csv."
        )
    # A run writes an apostrophe before text that a spreadsheet would take for a formula.
    cells = ([_unguarded(cell.strip()) for cell in line] for line in body)
    lines = [dict(zip(names, line, strict=False)) for line in cells]
    return [line for line in lines if _terms_of(line)]


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def _terms_of(line: dict[str, str]) -> list[str]:
    listed = line.get("terms") or line.get("label", "")
    return [term.strip() for term in listed.split(";") if term.strip()]


def _is_set(line: dict[str, str], name: str, label: str, path: Path) -> bool:
    answer = line.get(name, "").lower()
    if answer not in _YES | _NO:
        raise InputError(
            f"{path.name}, topic {label}: {name} cannot be {line[name]!r}. Write yes, or nothing."
        )
    return answer in _YES


def _find_rows(table: TermTable, typed: set[str]) -> dict[str, int]:
    """The row of each term, typed as the table spells it or in any form that has its key."""
    phrases = sorted(typed)
    lowered = [phrase.lower() for phrase in phrases]
    keys = table.concordance.keys_of(phrases) if table.concordance else lowered
    terms = table.terms.with_row_index("row")

    def index(column: pl.Expr, wanted: list[str]) -> dict[str, int]:
        return dict(terms.filter(column.is_in(wanted)).select(column, "row").iter_rows())

    by_term = index(pl.col("term").str.to_lowercase(), lowered)
    by_key = index(pl.col("key"), keys)
    found = (by_term.get(low, by_key.get(key)) for low, key in zip(lowered, keys, strict=True))
    return {phrase: row for phrase, row in zip(phrases, found, strict=True) if row is not None}
