"""Sets of documents as a term table, so that every analysis works on themes and actors too."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from termtide.concordance.cells import MEASURES, Cells
from termtide.concordance.strata import STRATA
from termtide.concordance.tokens import TokenShard
from termtide.terms.coverage import FEWEST, OTHERS, Coverage, place_venues
from termtide.terms.table import Concordance, TermTable

_LENGTHS = ("titles without abstracts", "short texts", "longer texts")
_LONGER = (1, 3)
"""The strata at which the second and third of those begin."""


def tabulate_documents(
    concordance: Concordance,
    members: pl.DataFrame,
    names: Sequence[str],
    among: Sequence[int] | None = None,
) -> TermTable:
    """A table with a row for each of `names`. `members` has a row for each `record` of each
    `group`, which is a place in `names`. Shares are of all documents, or else of those that they
    are `among` in each period.

    A short text is in some set as surely as a long one, so shares do not allow for length. The
    table has no concordance, because its keys are no phrases.
    """
    corpus = concordance.corpus
    dated = members.select("group", "record").join(corpus.metadata(), "record")
    counts = np.zeros((len(names), corpus.periods.height), np.int64)
    np.add.at(counts, (dated["group"].to_numpy(), dated["period"].to_numpy()), 1)
    periods = corpus.periods.with_columns(tokens=concordance.tokens.stratum_tokens.sum(axis=1))
    if among is not None:
        periods = periods.with_columns(documents=pl.Series(among, dtype=pl.Int64))
    table = TermTable.from_counts(counts, terms=names, documents=periods["documents"].to_numpy())
    return replace(
        table,
        terms=table.terms.with_columns(selected=True, subject=True, generic=False),
        periods=periods.select(table.periods.columns),
    )


def tabulate_matches(
    concordance: Concordance, members: pl.DataFrame, names: Sequence[str]
) -> TermTable:
    """The same for documents that their words picked out, so that shares allow for length as a
    term's do. `members` also say whether the title alone would have done: `in_title`."""
    cell = "group", "period", "stratum"
    counts = {"documents": pl.len(), "occurrences": pl.len(), "titles": pl.sum("in_title")}
    found = members.join(_strata(concordance), "record").group_by(cell).agg(**counts).sort(cell)
    starts = np.searchsorted(found["group"], np.arange(len(names) + 1))
    period, stratum = (found[name].to_numpy().astype(np.uint16) for name in cell[1:])
    cells = Cells(starts, period, stratum, found[MEASURES].to_numpy().astype(np.int32, order="C"))
    return replace(concordance.named_table(names, cells).flagged(), concordance=None)


def cover_documents(concordance: Concordance, members: pl.DataFrame, table: TermTable) -> Coverage:
    """The same sets by source. `table` is the one that `tabulate_documents` made of `members`.

    A source is a venue's texts of one length, since titles alone fall into other themes than whole
    abstracts do. Texts of a length that is rare in their venue are pooled with those of others.
    """
    venues, places = place_venues(concordance.corpus)
    used = _strata(concordance)
    used = used.with_columns(
        venue=places[used["record"]], length=np.digitize(used["stratum"], _LONGER).astype(np.int8)
    )
    venue, length = pl.col("venue"), pl.col("length")
    usual = length.mode().max()
    used = used.with_columns(pl.when(pl.len().over(length) < FEWEST).then(usual).otherwise(length))
    is_rare = (pl.len().over(venue, length) < FEWEST) & (length != usual.over(venue))
    used = used.with_columns(venue * ~is_rare)
    used = used.with_columns(source=pl.struct(venue, length).rank("dense") - 1)
    sources = used.unique("source").sort("source")
    names = [venues[place] for place in sources["venue"]]
    if sources["length"].n_unique() > 1:
        pairs = zip(names, sources["length"], strict=True)
        names = [f"{name}: " * (name != OTHERS) + _LENGTHS[own] for name, own in pairs]
    counts, held = np.zeros((len(table), len(names)), np.int64), members.join(used, "record")
    np.add.at(counts, (held["group"].to_numpy(), held["source"].to_numpy()), 1)
    sizes = used.select("source", "period", stratum=0)
    sizes = sizes.group_by(sizes.columns).len().sort(sizes.columns).cast(pl.Int64)
    return Coverage(table, names, Cells.from_matrices(counts, counts), sizes.to_numpy(order="c"))


def _strata(concordance: Concordance) -> pl.DataFrame:
    """Each document's `record`, `period` and `stratum`."""
    return pl.concat(concordance.workers.map(_shard_strata, concordance.shards))


def _shard_strata(shard: TokenShard) -> pl.DataFrame:
    period, stratum = np.divmod(shard.cell, STRATA)
    return pl.DataFrame({"record": shard.record, "period": period, "stratum": stratum})
