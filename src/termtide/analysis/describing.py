"""Subjects with their curves, which is all that figures and lists need of them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from termtide.analysis.curves import describe_curves
from termtide.analysis.subjects import IS_LIST, KIND, NAME, SUBJECTS
from termtide.store import stage
from termtide.terms import Concordance, TermTable
from termtide.terms.documents import tabulate_documents, tabulate_matches

MOST_IN_FULL = 600
MOST_PAIRS = 3_000_000
"""Subjects are described in full until their documents add up to this."""
EARLIER_DOCUMENTS = pl.col("documents").cum_sum() - pl.col("documents")


@dataclass(frozen=True, eq=False)
class Described:
    subjects: pl.DataFrame
    """`SUBJECTS`, the columns of `describe_curves`, each period's `exposure`, and `in_full`."""
    members: pl.DataFrame | None
    """The `record` and `fit` of each `row`'s documents, if they are not those of its terms."""


@stage("Describing subjects")
def describe_subjects(
    table: TermTable, subjects: pl.DataFrame, members: pl.DataFrame | None = None
) -> Described:
    """Count subjects by their terms, or by `members`: rows of `subject`, `record` and `fit`.

    Subjects may come with their `state`, and with the documents of each period that they are
    `among`. Members that words picked out say whether those are `in_title`.
    """
    rows = numbered(subjects)
    if members is not None:
        members = members.join(rows["subject", "row"], "subject").sort("record", "row")
        members = members.drop("subject")
    curves = pl.concat(
        describe_curves(own).with_columns(
            row=where, exposure=pl.Series(own.document_exposure.astype(np.float32))
        )
        for where, own in _tables(table, rows, members)
    )
    is_early = (EARLIER_DOCUMENTS < MOST_PAIRS) & (EARLIER_DOCUMENTS.cum_count() <= MOST_IN_FULL)
    in_full = is_early.fill_null(False) & (table.concordance is not None)
    rows = rows.join(
        curves.select(pl.exclude(subjects.columns)), "row", "left", maintain_order="left"
    )
    return Described(rows.drop("row", "among", strict=False).with_columns(in_full=in_full), members)


def only_curves(table: TermTable, subjects: pl.DataFrame) -> pl.DataFrame:
    """Terms of the table whose documents nobody looks up."""
    rows = table.take_keys(subjects.select(NAME).to_series())
    described = subjects.select(SUBJECTS.names()).hstack(describe_curves(rows))
    return described.with_columns(in_full=False)


def numbered(subjects: pl.DataFrame) -> pl.DataFrame:
    return subjects.with_columns(row=pl.int_range(pl.len()))


def _tables(
    table: TermTable, rows: pl.DataFrame, members: pl.DataFrame | None
) -> Iterator[tuple[pl.Series, TermTable]]:
    """Rows of subjects, and their counts. Without documents, a group's first term stands for it."""
    concordance, rows = table.concordance, rows.remove(IS_LIST)
    if concordance is not None and members is not None:
        for _, own in rows.group_by(KIND, maintain_order=True):
            yield own["row"], _tabulate(concordance, own, members)
        return
    key = pl.col("keys").list.first()
    is_counted = key.is_in(table.terms["key"].implode()) & (
        (pl.col("keys").list.len() == 1) | (concordance is None)
    )
    counted, others = rows.filter(is_counted), rows.remove(is_counted)
    yield counted["row"], table.take_keys(counted["keys"].list.first())
    if concordance is not None and others.height:
        yield others["row"], concordance.tabulate(others["keys"].to_list(), list(others["subject"]))


def _tabulate(concordance: Concordance, rows: pl.DataFrame, members: pl.DataFrame) -> TermTable:
    """The counts of subjects of one kind, from their members."""
    names = rows["subject"].to_list()
    members = members.join(rows.select("row").with_row_index("group"), "row")
    if "in_title" in members:
        return tabulate_matches(concordance, members, names)
    return tabulate_documents(concordance, members, names, rows.row(0, named=True).get("among"))
