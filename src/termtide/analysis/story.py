"""A subject's story: how it began, its company, what it followed and what followed it.

`rows` are subjects, each with its `row`, and `holders` are those of `documents.Found`.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.analysis import context as company
from termtide.analysis.context import Context
from termtide.analysis.documents import ABOUT
from termtide.analysis.subjects import KIND, NAME, mere_words
from termtide.analysis.succession import crossings
from termtide.terms import TermTable

FIRST = 3
SURE_SENSE = 0.7
OTHER_SENSE = 0.25
"""Early documents are passed over only if, as a group, they fit this much worse than is usual."""
SHOWN_SIMILAR = 8
LEAST_RIVALRY = 0.4
"""How alike the company of two subjects must be for one to take the other's place."""
SHOWN_SUCCESSIONS = 3


def find_links(
    table: TermTable,
    context: Context,
    rows: pl.DataFrame,
    tables: list[tuple[pl.Series, TermTable]],
    holders: pl.DataFrame,
    own: NDArray[np.bool_],
) -> dict[str, pl.DataFrame]:
    """Each subject's `row` with a term's `key` and `term`, by their relation. `tables` have the
    subjects' counts, after their rows."""
    similar = company.similar(context, holders, own)
    return {
        "companion": company.companions(context, holders, own),
        "similar": similar.filter(pl.int_range(pl.len()).over("row") < SHOWN_SIMILAR),
        **_successions(table, tables, _rivals(table, rows, similar)),
    }


def first_documents(
    context: Context, holders: pl.DataFrame, spans: pl.DataFrame, own: NDArray
) -> pl.DataFrame:
    """The earliest documents about each subject, in the sense that it has in its prime, or else
    in the span of time that has most of its documents."""
    holders = holders.join(spans.drop("subject"), "row").with_columns(
        context.documents["span"].gather(holders["record"])
    )
    sizes = holders.group_by("row", "span").len().sort("len", "span").unique("row", keep="last")
    fullest = pl.col("span") == pl.col("row").replace_strict(sizes["row"], sizes["span"])
    typical = pl.col("period").is_between("start", "end").fill_null(fullest)
    holders = holders.with_columns(typical=typical)
    fits = pl.Series(company.sense(context, holders, own), nan_to_null=True)
    about = holders.with_columns(fit=fits).filter(pl.col("score") >= ABOUT)
    fit, period = pl.col("fit"), pl.col("period")
    # It begins with a document that is surely in that sense. After that, a likely one will do.
    is_early = period < period.filter(fit >= SURE_SENSE).min()
    usual = fit.filter("typical").median()
    had_other = (usual >= SURE_SENSE) & (fit.filter(is_early).median() < OTHER_SENSE * usual)
    is_other = had_other & (is_early | (fit < 0))
    about = about.filter(~is_other.over("row").fill_null(False))
    earliest = about.sort("row", "period", -pl.col("score"), "record")
    return earliest.filter(pl.int_range(pl.len()).over("row") < FIRST)


def _rivals(table: TermTable, rows: pl.DataFrame, similar: pl.DataFrame) -> pl.DataFrame:
    """The close pairs in which neither is a mere word of the field."""
    words = mere_words(table).implode()
    mere = rows.filter(KIND == "term", NAME.is_in(words))
    close = similar.filter(pl.col("cosine") >= LEAST_RIVALRY, ~pl.col("key").is_in(words))
    return close.join(mere, "row", "anti", maintain_order="left")


def _successions(
    table: TermTable, tables: list[tuple[pl.Series, TermTable]], similar: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """Of the `similar` terms, those that a subject passed and those that passed it."""
    keys = similar["key"].unique().sort()
    others = table.take(table.rows_of(keys.to_list()))
    theirs = _evidence_of_use(others)[:, keys.search_sorted(similar["key"])]
    places = np.concatenate([rows for rows, _ in tables])
    wanted = [(own, np.isin(rows, similar["row"].unique())) for rows, own in tables]
    places = places[np.concatenate([mask for _, mask in wanted])]
    ours = np.concatenate([_evidence_of_use(own.take(mask)) for own, mask in wanted], axis=1)
    ours = ours[:, np.argsort(places)[np.searchsorted(np.sort(places), similar["row"])]]
    found = {}
    for name, pair in {"predecessor": (theirs, ours), "successor": (ours, theirs)}.items():
        period = crossings(*pair)
        passed = similar.with_columns(start=table.periods["period"].gather(period)).filter(
            period >= 0
        )
        found[name] = passed.filter(pl.int_range(pl.len()).over("row") < SHOWN_SUCCESSIONS)
    return found


def _evidence_of_use(table: TermTable) -> NDArray[np.float32]:
    return np.array([table.documents, table.document_exposure], np.float32)
