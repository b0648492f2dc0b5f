"""The user's rules, which name, merge, pin, hide and pick topics or themes."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from termtide.errors import InputError
from termtide.files import unguard_formulas
from termtide.readers import read_grid
from termtide.settings.rules import Rule
from termtide.terms.table import TermTable

_FLAGS = ("pin", "draw", "hide")
_YES = {"yes", "y", "x", "true", "1"}
_NO = {"", "no", "n", "false", "0"}


@dataclass(frozen=True)
class SubjectRule:
    """One subject as the user wants it. It names terms, since numbers change between runs."""

    label: str = ""
    terms: tuple[tuple[int, float | None], ...] = ()
    """Each term's row in the table, and the time of the burst that is meant, if not all are."""
    pin: bool = False
    draw: bool = False
    hide: bool = False


def read_rules(given: Rule, table: TermTable, noun: str) -> tuple[list[SubjectRule], list[str]]:
    """The rules for each `noun` ("topic"), and warnings about what matched nothing.

    Rows of one label merge.
    """
    if given is None:
        return [], []
    source = given.name if isinstance(given, Path) else f"`{noun}s`"
    # No row is a comment here, since a label may be "#MeToo".
    grid = read_grid(given, ("label", "terms")) if isinstance(given, Path) else given
    header, *body = [row for row in grid if any(row)] or [[]]
    names = [name.strip().lower() for name in header]
    if "label" not in names and "terms" not in names:
        raise InputError(
            f"{source} has no column named label or terms (found {', '.join(header) or 'none'})."
            f" Start from a copy of {noun}s.suggested.csv."
        )
    cells = [dict(zip(names, line, strict=False)) for line in body]
    frame = pl.DataFrame(cells, dict.fromkeys(names, pl.String))
    lines = unguard_formulas(frame).fill_null("").to_dicts()
    rows = table.rows_named(term for line in lines for term in _terms_of(line))
    times = dict(table.periods.select("period", "time").iter_rows())
    rules: dict[str, SubjectRule] = {}
    warnings = []
    for line in filter(_terms_of, lines):
        terms, period = _terms_of(line), line.get("period", "").removesuffix(".0")
        label = line.get("label") or terms[0]
        where = f"{source}, {noun} {label}"
        if unknown := [term for term in terms if term not in rows]:
            warnings.append(
                f"{where}: no term matches {'; '.join(unknown)}. A phrase is a term only if it "
                "reaches `min_documents` and fits `ngrams`."
            )
        if period and period not in times:
            warnings.append(
                f"{where}: there is no period {period}, so the row takes every burst of its terms."
            )
        found = tuple((rows[term], times.get(period)) for term in terms if term in rows)
        rule = rules.get(label.casefold(), SubjectRule(label))
        flags = (_is_set(line, name, where) or getattr(rule, name) for name in _FLAGS)
        rules[label.casefold()] = SubjectRule(rule.label, rule.terms + found, *flags)
    return [rule for rule in rules.values() if rule.terms], warnings


def _terms_of(line: dict[str, str]) -> list[str]:
    listed = line.get("terms") or line.get("label", "")
    return [term.strip() for term in listed.split(";") if term.strip()]


def _is_set(line: dict[str, str], name: str, where: str) -> bool:
    answer = line.get(name, "").lower()
    if answer not in _YES | _NO:
        raise InputError(f"{where}: {name} cannot be {line[name]!r}. Write yes, or nothing.")
    return answer in _YES
