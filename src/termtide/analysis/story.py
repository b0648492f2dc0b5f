"""A subject's story: how it began, its context, what it followed and what followed it.

`rows` are subjects, each with its `row`, and `holders` are those of `documents.Found`.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.analysis.context import Context, companions, sense, similar
from termtide.analysis.subjects import KIND, NAME, mere_words
from termtide.analysis.succession import crossings
from termtide.concordance.search import ABOUT
from termtide.terms import TermTable

FIRST = 3
SURE_SENSE = 0.7
OTHER_SENSE = 0.25
"""Early documents are passed over only if, as a group, they fit this much worse than is usual."""
SHOWN_SIMILAR = 8
LEAST_RIVALRY = 0.4
"""How alike the contexts of two subjects must be for one to take the other's place."""
SHOWN_SUCCESSIONS = 3


def find_links(
    table: TermTable,
    context: Context,
    rows: pl.DataFrame,
    holders: pl.DataFrame,
    own: NDArray[np.bool_],
) -> dict[str, pl.DataFrame]:
    """Each subject's `row` with a term's `key` and `term`, by their relation."""
    counts = context.cooccurrence(holders, len(own))
    alike = similar(context, counts, own, np.bincount(holders["row"], minlength=len(own)))
    return {
        "companion": companions(context, counts, own),
        "similar": alike.filter(pl.int_range(pl.len()).over("row") < SHOWN_SIMILAR),
        **_successions(table, rows, _rivals(table, rows, alike)),
    }


def first_documents(
    context: Context, holders: pl.DataFrame, spans: pl.DataFrame, own: NDArray
) -> pl.DataFrame:
    """The earliest documents about each subject, in the sense that it has in its prime, or else
    in the span of time that has most of its documents."""
    row, span = holders["row"], pl.Series(context.span[holders["record"]])
    count = context.spans.height
    sizes = np.bincount(row * count + span, minlength=len(own) * count).reshape(-1, count)
    is_fullest = span == pl.Series(count - 1 - sizes[:, ::-1].argmax(axis=1)).gather(row)
    in_prime = holders["period"].is_between(spans["start"].gather(row), spans["end"].gather(row))
    holders = holders.with_columns(typical=in_prime.fill_null(is_fullest))
    about = holders.filter(pl.col("score") >= ABOUT)
    fits = sense(context, holders.select("row", "record").filter(holders["typical"]), about, own)
    about = about.with_columns(fit=pl.Series(fits, nan_to_null=True))
    fit, period = pl.col("fit"), pl.col("period")
    # It begins with a document that is surely in that sense. After that, a likely one will do.
    is_early = period < period.filter(fit >= SURE_SENSE).min()
    usual = fit.filter("typical").median()
    had_other = (usual >= SURE_SENSE) & (fit.filter(is_early).median() < OTHER_SENSE * usual)
    is_other = had_other & (is_early | (fit < 0))
    about = about.filter(~is_other.over("row").fill_null(False))
    about = about.filter(period <= period.bottom_k(FIRST).max().over("row"))
    earliest = about.sort("row", "period", -pl.col("score"), "record")
    return earliest.filter(pl.int_range(pl.len()).over("row") < FIRST)


def _rivals(table: TermTable, rows: pl.DataFrame, alike: pl.DataFrame) -> pl.DataFrame:
    """The close pairs in which neither is a mere word of the field."""
    words = mere_words(table).implode()
    mere = rows.filter(KIND == "term", NAME.is_in(words))
    close = alike.filter(pl.col("cosine") >= LEAST_RIVALRY, ~pl.col("key").is_in(words))
    return close.join(mere, "row", "anti", maintain_order="left")


def _successions(
    table: TermTable, rows: pl.DataFrame, rivals: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """Of its rivals, those that a subject passed and those that passed it."""
    keys = rivals["key"].unique().sort()
    others = table.take_keys(keys)
    theirs = np.array([others.documents, others.document_exposure], np.float32)
    theirs = theirs[:, keys.search_sorted(rivals["key"])]
    curves = rows.select(pl.col("counts").list.to_array(theirs.shape[2]), "exposure")[rivals["row"]]
    ours = np.array([column.to_numpy() for column in curves], np.float32)
    found = {}
    for name, pair in {"predecessor": (theirs, ours), "successor": (ours, theirs)}.items():
        period = crossings(*pair)
        passed = rivals.with_columns(start=table.periods["period"].gather(period))
        passed = passed.filter(period >= 0)
        found[name] = passed.filter(pl.int_range(pl.len()).over("row") < SHOWN_SUCCESSIONS)
    return found
