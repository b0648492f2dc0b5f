"""Which of the counted terms go on to the analyses."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance.cells import Cells
from termtide.concordance.strata import STRATA
from termtide.settings import TermSettings
from termtide.terms.generic import is_kept_out_of_titles

FRAGMENT = 0.9
"""A term is a fragment if one longer phrase holds this much of its occurrences."""

_NUMBERS = ("number", "without_last", "without_first", "first_word", "last_word")
FACTS = {
    "is_absolute": pl.lit(None, pl.Float64),
    "is_relative": pl.lit(None, pl.Float64),
    "glossary": pl.lit(False),
    # Whether its words alone make it generic, and whether the corpus's titles can tell.
    "generic_wording": pl.lit(False),
    "titled": pl.lit(False),
    # The longer phrase that it folds into, where the user's lists took that out of the table.
    "part_of": pl.lit(None, pl.String),
    # Its number, and the numbers of the terms that it holds.
    **dict.fromkeys(_NUMBERS, pl.lit(-1, pl.Int32)),
}
"""What is known of a term apart from its counts, with the value where nothing is."""


def flag_terms(
    terms: pl.DataFrame, cells: Cells, documents: NDArray[np.int64], settings: TermSettings
) -> pl.DataFrame:
    """Add totals and flags to `key`, `term` and any FACTS. `documents` are each period's."""
    totals = cells.totals()
    terms = terms.with_columns(
        **{
            name: pl.col(name).fill_null(default) if name in terms else default
            for name, default in FACTS.items()
        },
        words=pl.col("key").str.count_matches(" ", literal=True).cast(pl.Int32) + 1,
        documents=totals[:, 0],
        occurrences=totals[:, 1],
        titles=totals[:, 2],
    )
    rows = np.full(terms.select(_NUMBERS).to_numpy().max(initial=0) + 2, -1)
    rows[terms["number"].to_numpy()] = np.arange(len(terms))
    rows[-1] = -1
    is_frequent = settings.is_frequent(totals[:, 0], totals[:, 1])
    is_listed = terms["glossary"].to_numpy()
    is_generic = _generic(terms, cells, rows) & ~is_listed
    folded_into = terms["key"].clear(len(terms))
    if settings.fold_fragments:
        folded_into = _fold(terms, rows, is_frequent, is_generic, settings.ngrams[1]).fill_null(
            terms["part_of"]
        )
        folded_into = pl.select(pl.when(~terms["glossary"]).then(folded_into)).to_series()

    selected = is_frequent & folded_into.is_null().to_numpy()
    selected &= terms["is_relative"].fill_null(1).to_numpy() >= settings.min_is
    if settings.min_share or settings.min_run > 1:
        selected &= _has_run(cells, documents, settings)
    if settings.glossary:
        selected &= is_listed
    elif settings.top_phrases is not None:
        strength = terms["is_absolute"].to_numpy()
        phrases = np.flatnonzero(selected & ~np.isnan(strength))
        ranked = phrases[np.argsort(-strength[phrases], kind="stable")]
        selected[ranked[settings.top_phrases :]] = False
    flags = {"generic": is_generic, "folded_into": folded_into, "selected": selected}
    return terms.with_columns(**flags, titles=pl.when("titled").then("titles")).select(
        "key", "term", "words", "documents", "occurrences", "titles", *flags, *FACTS
    )


def _generic(terms: pl.DataFrame, cells: Cells, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
    is_generic = terms["generic_wording"].to_numpy()
    if not terms["titled"].any():
        return is_generic
    alone = cells.by_stratum("documents", STRATA)[:, 0]
    titles, documents = (terms[name].to_numpy() - alone for name in ("titles", "documents"))
    # Names, such as those of data sets and sites, are particular wherever they stand.
    is_name = terms["term"].str.contains(r"\p{Lu}").to_numpy()
    is_avoided = np.append(is_kept_out_of_titles(titles, documents) & ~is_name, False)
    # A phrase too rare to be judged alone is judged by its ends, unless titles speak for it.
    ends = (
        is_avoided[rows[terms["first_word"].to_numpy()]]
        | is_avoided[rows[terms["last_word"].to_numpy()]]
    )
    return is_generic | is_avoided[:-1] | (ends & (titles < 1 + 0.05 * documents))


def _fold(
    terms: pl.DataFrame,
    rows: NDArray[np.int64],
    is_frequent: NDArray[np.bool_],
    is_generic: NDArray[np.bool_],
    longest: int,
) -> pl.Series:
    """The key of the longest phrase that each fragment folds into."""
    occurrences, home = terms["occurrences"].to_numpy(), np.arange(len(terms))
    tail, head = (rows[terms[side].to_numpy()] for side in ("without_first", "without_last"))
    for part in (tail, head):
        whole = np.flatnonzero(is_frequent & (part >= 0))
        whole = whole[occurrences[whole] >= FRAGMENT * occurrences[part[whole]]]
        whole = whole[is_generic[part[whole]] | ~is_generic[whole]]
        home[part[whole]] = whole
    while not np.array_equal(home[home], home):
        home = home[home]
    # The limit on length cuts "Bank of the United" short: its tail goes on to "United States".
    is_cut_short = (terms["words"].to_numpy() == max(longest, 3)) & np.isin(tail, head[whole])
    home = np.where(is_cut_short, home[tail], home)[home]
    is_folded = pl.Series(home != np.arange(len(terms)))
    return pl.select(pl.when(is_folded).then(terms["key"].gather(home))).to_series()


def _has_run(
    cells: Cells, documents: NDArray[np.int64], settings: TermSettings
) -> NDArray[np.bool_]:
    """Whether each term is above `min_share` in `min_run` periods running, empty ones aside."""
    counts = cells.by_period("documents", len(documents))
    run, longest = np.zeros((2, len(counts)), np.int32)
    for period in np.flatnonzero(documents):
        run = (run + 1) * (counts[:, period] > settings.min_share * documents[period])
        np.maximum(longest, run, out=longest)
    return longest >= settings.min_run
