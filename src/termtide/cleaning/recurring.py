"""Notices of unknown form: sentences that recur word for word in many documents.

A sample of the documents' hashes names the candidates, the workers count these exactly, and
`choose_notices` tells boilerplate from content that merely repeats.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from termtide.cleaning import _kernels
from termtide.cleaning._kernels import ENDING, OPENING, SENTENCE
from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.function_words import function_words
from termtide.cleaning.rewriting import as_bytes, pieces
from termtide.cleaning.word_lists import pattern

PROSE = ("title", "abstract")
"""The fields that have sentences."""
SAMPLE = 200_000
"""About the most documents whose hashes come to one place."""
FEWEST_DOCUMENTS = 10
_EDGE_WORDS, _GLUED_WORDS, _INNER_WORDS = 5, 6, 8
"""The fewest words of a notice without a `_CUE`: at a text's edge, glued to it, and elsewhere."""
_OWN_WORDS = 3
_LONGEST_SERIES = 100
_FEW = 5
"""So many recurring sentences are notices, however much of the text they make."""
_CUE = pattern("notices", "<publishers_wording>")
_SPAN = {"row": pl.UInt32, "start": pl.Int32, "end": pl.Int32, "words": pl.Int32, "kind": pl.Int8}
_SPAN |= {"hash": pl.Int64, "neighbour": pl.Int32}
_IS_SENTENCE = col("kind") == SENTENCE


def find_spans(texts: pl.Series) -> pl.DataFrame:
    """The sentences of texts, and their parts that may be glued notices."""
    data, offsets = as_bytes(texts)
    out = np.empty((len(data) // 40 + 8 * len(offsets), len(_SPAN)), np.int64)
    while (found := _kernels.find_spans(data, offsets, out)) > len(out):
        out = np.empty((found, len(_SPAN)), np.int64)
    spans = pl.from_numpy(out[:found], list(_SPAN), orient="row")
    return spans.select(col(name).cast(kind, wrap_numerical=True) for name, kind in _SPAN.items())


class Sample(NamedTuple):
    """The hashes of a shard's sampled spans, and the number of texts that they are from."""

    sentences: NDArray[np.int64]
    glued: NDArray[np.int64]
    texts: int


def sample_hashes(texts: pl.Series, spans: pl.DataFrame, rate: int) -> Sample:
    """Those of one in `rate` texts. The text decides, so shards and order do not matter."""
    if rate > 1:
        spans = spans.filter(fingerprint(texts.str.tail(400)).gather(spans["row"]) % rate == 0)
    hashes, whole = spans["hash"].to_numpy(), spans["kind"].to_numpy() == SENTENCE
    return Sample(hashes[whole], hashes[~whole], spans["row"].n_unique())


def find_candidates(samples: Sequence[dict[str, Sample]], rate: int) -> tuple[pl.Series, list[str]]:
    """The hashes that repeat in the shards' samples, and the fields whose sentences commonly do."""
    least, repeated, templated = 3 if rate < 3 else 2, [], []
    texts = {name: sum(shard[name].texts for shard in samples) for name in PROSE}
    for name in PROSE:
        whole = np.concatenate([shard[name].sentences for shard in samples])
        counts = np.unique(whole, return_counts=True)[1]
        stock = (counts >= least).sum() > len(counts) / 10 + _FEW * (len(counts) >= 4 * _FEW)
        # One text that some records have where the rest have none is a notice, and no template.
        lone = (counts >= texts[name]).all() and texts[name] < max(texts.values())
        templated += [name] if stock and not lone else []
        hashes = np.sort(np.concatenate([whole, *(shard[name].glued for shard in samples)]))
        repeated.append(hashes[least - 1 :][hashes[least - 1 :] == hashes[: 1 - least]])
    return pl.Series(np.unique(np.concatenate(repeated))), templated


class Tally(NamedTuple):
    """A shard's part of the evidence."""

    sentences: pl.DataFrame
    neighbours: pl.DataFrame
    words: int


def tally(texts: pl.DataFrame, spans: pl.DataFrame, candidates: pl.Series) -> dict[str, Tally]:
    """How often each candidate occurs in each field, and how often it stands as a notice would."""
    spans = spans.with_columns(repeated=col("hash").is_in(candidates.implode()))
    own = spans.filter(_IS_SENTENCE, ~col("repeated"))
    has_own = np.bincount(own["row"], own["words"], len(texts)) >= _OWN_WORDS
    return {name: _tally(texts[name], spans.filter(field=name), has_own) for name in PROSE}


def _tally(texts: pl.Series, spans: pl.DataFrame, has_own: NDArray[np.bool_]) -> Tally:
    found = spans.filter("repeated")
    opens, closes = (col("row").ne_missing(col("row").shift(n)) for n in (1, -1))
    run_words = col("words").sum().over("run")
    placed = (
        spans.filter(_IS_SENTENCE, col("row").is_in(found["row"].unique().implode()))
        .with_columns(
            run=(opens | (col("repeated") != col("repeated").shift(1))).cum_sum(),
            edge=opens | closes,
            own=pl.lit(has_own).gather("row"),
        )
        .filter("repeated")
        .with_columns(edge=col("edge").any().over("run"))
        .with_columns(long=run_words >= pl.when("edge").then(_EDGE_WORDS).otherwise(_INNER_WORDS))
    )
    sentences = pl.concat([placed.drop("run"), found.filter(~_IS_SENTENCE)], how="diagonal")
    counts = (
        sentences.with_columns(cue=pieces(texts, sentences).str.contains(_CUE))
        .group_by("hash")
        .agg(
            col("cue", "own", "long", "edge").sum(),
            col("words").max(),
            documents=col("row").n_unique(),
            whole=_IS_SENTENCE.sum(),
            leading=(col("start") == 0).sum(),
            ending=(col("kind") == ENDING).sum(),
            opening=(col("kind") == OPENING).sum(),
        )
    )
    neighbours = found.filter(~_IS_SENTENCE).group_by("hash", "neighbour").len()
    return Tally(counts, neighbours, int(spans.filter(_IS_SENTENCE)["words"].sum()))


def choose_notices(tallies: Sequence[Tally], templated: list[str], field: str) -> pl.Series:
    """The hash of each notice in one field."""
    counts = (
        pl.concat(part.sentences for part in tallies)
        .group_by("hash")
        .agg(pl.exclude("words").sum(), col("words").max())
        .filter(col("documents") >= FEWEST_DOCUMENTS)
        .join(_neighbours(tallies), on="hash", how="left")
    )
    sizes = (counts["whole"] * counts["words"].cast(pl.Int64)).sort(descending=True)
    stock = field in templated or sizes[_FEW:].sum() > sum(part.words for part in tallies) / 3
    in_title = field == "title"
    cued = (2 * col("cue") > col("documents")) & (col("words") >= 2)
    # It stands alone, mostly in documents that have something of their own to say.
    alone = (col("whole") >= FEWEST_DOCUMENTS // 2) & (2 * col("own") > col("whole"))
    alone &= cued | (2 * col("long") > col("whole"))
    # A glued notice follows any word at all, while a common phrase follows a few, such as "the".
    # At the start of a text it is followed by such words as "We" and "The", and not by a name.
    glued = (
        pl.when(col("opening") > col("ending"))
        .then((col("function_words") >= 1 / 3) | (col("varied") & cued))
        .otherwise(col("varied") & (col("function_words") < 0.6))
    )
    glued &= cued | (col("words") >= (_INNER_WORDS if in_title else _GLUED_WORDS))
    # The opening that titles share is the name of a series.
    series = (2 * col("leading") > col("documents")) & (col("documents") <= _LONGEST_SERIES)
    return counts.filter(alone | glued, cued | ~(series & in_title | stock))["hash"]


def _neighbours(tallies: Sequence[Tally]) -> pl.DataFrame:
    """Whether the words that touch a glued span are `varied`, and the share of `function_words`."""
    listed = find_spans(pl.Series(sorted(function_words("en"))))
    is_listed = col("neighbour").is_in(listed["hash"].cast(pl.Int32, wrap_numerical=True).implode())
    count = col("len")
    return (
        pl.concat(part.neighbours for part in tallies)
        .group_by("hash", "neighbour")
        .agg(count.sum())
        .with_columns(listed=count * is_listed)
        .group_by("hash")
        .agg(
            varied=(pl.len() >= 8) & (2 * count.max() <= count.sum()),
            function_words=col("listed").sum() / count.sum(),
        )
    )


def notice_spans(spans: pl.DataFrame, notices: pl.Series) -> pl.DataFrame:
    """The spans to remove: a whole sentence, or else the shortest notice glued to its end or start.

    A longer one is the notice together with a word that often happens to stand beside it.
    """
    found = spans.filter(col("hash").is_in(notices.implode())).sort("row", "kind", "words", "start")
    anchor = pl.when(col("kind") == OPENING).then(0).otherwise("end")
    return found.filter(pl.struct("row", anchor=anchor).is_first_distinct())
