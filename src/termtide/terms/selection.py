"""What each counted term is: a subject, a word of style, a fragment or a name with a year."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance.cells import MEASURES, Cells
from termtide.settings import TermSettings
from termtide.terms.generic import is_kept_out_of_titles, learn_generic
from termtide.terms.prominence import period_weights, prominence
from termtide.terms.wording import describe_wording

FOLDED = 0.9
"""A term folds into a longer phrase that holds this much of its occurrences."""
_BOUND = 0.6
"""It is a fragment already if a few longer phrases hold this much."""

_UBIQUITOUS, _FEW_DOCUMENTS = 0.6, 100
"""A term in this share of so many documents is taken for a word of the search that found them."""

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
    **dict.fromkeys(("stands_for", "acronym", "variants"), pl.lit(None, pl.String)),
    # Whether an acronym stands for nothing else.
    "sole": pl.lit(False),
    "keyword": pl.lit(0, pl.Int64),
    # The part of a merged term's occurrences that are written as its key.
    "own": pl.lit(1.0),
    # Its number, and the numbers of the terms that it holds.
    **dict.fromkeys(_NUMBERS, pl.lit(-1, pl.Int32)),
}
"""What is known of a term apart from its counts, with the value where nothing is."""


def flag_terms(
    terms: pl.DataFrame,
    cells: Cells,
    periods: pl.DataFrame,
    settings: TermSettings,
    language: str,
    texts: int,
    *,
    long: bool,
) -> pl.DataFrame:
    """Add totals and flags to `key`, `term` and any FACTS. `texts` is the number of documents that
    are more than a title, and `long` says that they are long."""
    if "spelling" not in terms:
        terms = describe_wording(terms, language)
    sizes = periods["documents"].to_numpy()
    totals, counts, weighted = cells.totals(period_weights(sizes))
    terms = terms.with_columns(
        **{
            name: pl.col(name).fill_null(default) if name in terms else default
            for name, default in FACTS.items()
            if name not in terms or terms[name].has_nulls()
        },
        **dict(zip(MEASURES, totals, strict=True)),
    )
    rows = np.full(max(terms[name].to_numpy().max(initial=0) for name in _NUMBERS) + 2, -1)
    rows[terms["number"].to_numpy()] = np.arange(len(terms))
    rows[-1] = -1
    is_frequent = settings.is_frequent(totals[0], totals[1])
    is_listed = terms["glossary"].to_numpy()
    ends = rows[terms["first_word", "last_word"].to_numpy().T]
    is_avoided = is_kept_out_of_titles(terms, counts, ends)
    is_generic = (is_avoided | terms["generic_wording"].to_numpy()) & ~is_listed
    is_bound = _is_bound(terms, rows, is_frequent & ~is_generic) & ~is_listed
    is_ubiquitous = np.zeros(len(terms), bool)
    if settings.learn_generic:
        is_generic = learn_generic(terms, counts, texts, ends, is_avoided, is_bound) & ~is_listed
        if not long and sizes.sum() >= _FEW_DOCUMENTS:
            is_ubiquitous = weighted[0] >= _UBIQUITOUS * period_weights(sizes) @ sizes
    folded_into = terms["key"].clear(len(terms))
    if settings.fold_fragments:
        folded_into = _fold(terms, rows, is_frequent, is_generic, settings.ngrams[1])
        folded_into = folded_into.fill_null(terms["part_of"]).set(terms["glossary"], None)
    is_folded = folded_into.is_not_null().to_numpy()
    flags = {
        "generic": is_generic,
        "folded_into": folded_into,
        "selected": _select(terms, cells, sizes, is_frequent & ~is_folded, settings),
        "fragment": (is_bound & settings.fold_fragments) | is_folded,
        "ubiquitous": is_ubiquitous & ~is_listed,
        "dated": _is_dated(terms, cells, periods["time"].to_numpy()) & ~is_listed,
        "prominence": prominence(terms, weighted, max(sizes.sum(), 1), long=long),
    }
    terms = terms.with_columns(**flags, titles=pl.when("titled").then("titles"))
    subject = pl.col("selected") & ~pl.any_horizontal("generic", "fragment", "dated", "ubiquitous")
    terms = terms.with_columns(subject=subject, variant_of=_usual_spellings(terms))
    derived = ("subject", "plain", "variant_of", "spelling", "year", "capital")
    return terms.select("key", "term", "words", *MEASURES, *flags, *derived, *FACTS)


def _select(
    terms: pl.DataFrame,
    cells: Cells,
    sizes: NDArray[np.int64],
    selected: NDArray[np.bool_],
    settings: TermSettings,
) -> NDArray[np.bool_]:
    selected &= terms["is_relative"].fill_null(1).to_numpy() >= settings.min_is
    if settings.min_share or settings.min_run > 1:
        selected &= _has_run(cells, sizes, settings)
    if settings.glossary:
        selected &= terms["glossary"].to_numpy()
    elif settings.top_phrases is not None:
        strength = terms["is_absolute"].to_numpy()
        phrases = np.flatnonzero(selected & ~np.isnan(strength))
        ranked = phrases[np.argsort(-strength[phrases], kind="stable")]
        selected[ranked[settings.top_phrases :]] = False
    return selected


def _usual_spellings(terms: pl.DataFrame) -> pl.Series:
    """For each rarer spelling of a term, the key of the commonest."""
    rows, none = terms["spelling"].hash().is_duplicated().arg_true(), terms["key"].clear(len(terms))
    if rows.is_empty():
        return none
    spelt = terms["key", "spelling", "documents", "generic"][rows].with_columns(index=rows)
    rarer = (
        spelt.remove("generic")
        .sort("documents", "key", descending=[True, False])
        .with_columns(usual=pl.col("key").first().over("spelling"))
        .filter(pl.col("key") != pl.col("usual"))
        .sort("index")
    )
    return none.scatter(rarer["index"], rarer["usual"])


def _is_dated(terms: pl.DataFrame, cells: Cells, times: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Two digits name a year only if the term is mostly confined to it: "WMT18", but not "CD19"."""
    year = terms["year"].fill_null(-1).to_numpy()
    is_dated, short = year >= 100, np.flatnonzero((year >= 0) & (year < 100))
    counts = cells.take(short).by_period("documents", len(times))
    in_year = (counts * (np.floor(times) % 100 == year[short, None])).sum(axis=1)
    is_dated[short] = in_year > 0.8 * counts.sum(axis=1)
    return is_dated


def _is_bound(
    terms: pl.DataFrame, rows: NDArray[np.int64], counts: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Whether a term mostly stands inside longer ones, like "shot" in "zero-shot", "few-shot".

    For a word its three commonest extensions on one side count, and for a phrase only one.
    """
    occurrences, is_word = terms["occurrences"].to_numpy(), terms["words"].to_numpy() == 1
    written, is_bound = occurrences * terms["own"].to_numpy(), np.zeros(len(terms), bool)
    for side in ("without_first", "without_last"):
        part = rows[terms[side].to_numpy()]
        longer = np.flatnonzero(counts & (part >= 0))
        longer = longer[np.argsort((part[longer] << 36) - (16 * written[longer]).astype(np.int64))]
        part = part[longer]
        is_common = np.append([-1] * 3, part)[np.arange(len(part)) + 2 * ~is_word[part]] != part
        inside = np.bincount(part, written[longer] * is_common, len(terms))
        is_bound |= (inside > 0) & (inside >= _BOUND * occurrences)
    return is_bound


def _fold(
    terms: pl.DataFrame,
    rows: NDArray[np.int64],
    is_frequent: NDArray[np.bool_],
    is_generic: NDArray[np.bool_],
    longest: int,
) -> pl.Series:
    """The key of the longest phrase that each fragment folds into."""
    occurrences, home = terms["occurrences"].to_numpy(), np.arange(len(terms))
    written = occurrences * terms["own"].to_numpy() + 1e-6
    tail, head = (rows[terms[side].to_numpy()] for side in ("without_first", "without_last"))
    for part in (tail, head):
        whole = np.flatnonzero(is_frequent & (part >= 0))
        whole = whole[written[whole] >= FOLDED * occurrences[part[whole]]]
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
