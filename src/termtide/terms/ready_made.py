"""Term tables that were counted elsewhere, or saved earlier."""

import math
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termtide.concordance.cells import Cells
from termtide.concordance.forms import WordForms
from termtide.errors import SettingError
from termtide.settings import TermSettings, takes
from termtide.terms.rules import Rules, describe_unmatched
from termtide.terms.sheets import read_sheet
from termtide.terms.storage import read_fields, stored_description, without_folders
from termtide.terms.table import TermTable

_COUNTING = (
    "ngrams",
    "word_forms",
    "letters_only",
    "function_words",
    "merge_variants",
    "thesaurus",
)


@takes(TermSettings)
def read_term_table(path: Any, totals: Any = None, *, settings: TermSettings) -> TermTable:
    """Read a ready-made table of counts, or the table or folder that `termtide count` wrote.

    Args:
        path: A file or frame with a term per row and a period per column, or that folder.
        totals: A file or frame with a row per period and its documents, its tokens or both.
            Without it, shares are of the column sums.

    >>> read_term_table(pl.DataFrame({"term": ["tide"], "2020": [3], "2021": [5]})).documents
    array([[3, 5]], dtype=int32)
    """
    asked, options = settings, settings.options()
    if isinstance(path, str | os.PathLike) and Path(path).is_dir():
        path = Path(path, "tables" if Path(path, "tables").is_dir() else "", "terms.parquet")
    whole = stored_description(path)
    if whole is None:
        asked = asked.settled(min_documents=asked.min_documents or 1, learn_generic=False)
        return _select(read_sheet(path, totals), asked)

    table = TermTable(**read_fields(path, whole)).flagged()
    stored, named = without_folders(table.settings), without_folders(asked)
    for name in _COUNTING:
        if name in options and named[name] != stored[name]:
            raise _already_counted(path, f"`{name}` cannot change")
    for name in ("min_documents", "min_occurrences"):
        if name in options and (getattr(asked, name) or math.inf) < getattr(table.settings, name):
            raise _already_counted(
                path, f"`{name}` cannot go below {getattr(table.settings, name)}"
            )
    changes = {
        name: value
        for name, value in asked
        if name not in _COUNTING and (name in options or value != getattr(TermSettings(), name))
    }
    settings = table.settings.model_copy(update=changes)
    return table if settings == table.settings else _select(table, settings, was=table.settings)


def _already_counted(path: Any, consequence: str) -> SettingError:
    return SettingError(f"{path} is already counted, so {consequence}. Start from the documents.")


def _select(table: TermTable, settings: TermSettings, was: TermSettings | None = None) -> TermTable:
    """Apply the user's lists and thresholds by the terms' labels, as there are no documents."""
    terms, cells, warnings = table.terms, table.cells, table.warnings
    lists = ("glossary", "stop_words", "thesaurus")
    done = [name for name in lists if was and getattr(was, name) == getattr(settings, name)]
    forms = WordForms(settings, table.languages)
    rules = Rules.read(settings.without(*done), forms.keys_of)
    unmatched = table.unmatched
    if rules != Rules():
        keys = pl.Series(forms.keys_of(terms["term"].to_list()), dtype=pl.String)
        found = rules.unmatched(set(keys))
        unmatched, warnings = pl.concat([unmatched, found]), warnings + describe_unmatched(found)
        if rules.targets:
            terms, cells, keys = _merge(table, keys, rules)
            warnings += (
                "The table has no documents, so the counts of merged terms were added up.",
            )
        if rules.glossary:
            listed = {rules.replacements.get(key, key) for key in rules.glossary}
            terms = terms.with_columns(glossary=keys.is_in(listed))
        allowed = rules.allows(keys)
        terms, cells = terms.filter(allowed), cells.take(np.flatnonzero(allowed))
    return replace(
        table, terms=terms, cells=cells, settings=settings, unmatched=unmatched, warnings=warnings
    ).flagged()


def _merge(
    table: TermTable, keys: pl.Series, rules: Rules
) -> tuple[pl.DataFrame, Cells, pl.Series]:
    target = keys.replace({old: new for old, new in rules.replacements.items() if new})
    is_merged, name = (
        pl.col("target").is_in(list(rules.targets)),
        pl.col("target").replace(rules.targets),
    )
    terms = table.terms.select("key", "term", target=target).with_columns(
        key=pl.when(is_merged).then(name.str.to_lowercase()).otherwise("key"),
        term=pl.when(is_merged).then(name).otherwise("term"),
    )
    merged = terms.unique("key", keep="first", maintain_order=True)
    rows = terms["key"].replace_strict(merged["key"], range(merged.height)).to_numpy()
    sums = np.zeros((2, merged.height, table.periods.height), np.int64)
    np.add.at(sums[0], rows, table.documents)
    np.add.at(sums[1], rows, table.occurrences)
    if not table.occurrences_only:
        sums[0] = np.minimum(sums[0], table.periods["documents"].to_numpy())
    return merged.drop("target"), Cells.from_matrices(*sums), merged["target"]
