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

FIELDS = ("title", "abstract")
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
_KEY = ("field", "hash")

NO_NOTICES = pl.DataFrame(schema={"field": pl.Int8, "hash": pl.Int64})


class Hashes(NamedTuple):
    """The sampled spans of one field, and the number of texts that they are from."""

    sentences: NDArray[np.int64]
    glued: NDArray[np.int64]
    texts: int


def find_spans(texts: pl.DataFrame) -> pl.DataFrame:
    """The sentences of titles and abstracts, and their parts that may be glued notices."""
    frames = []
    for field, name in enumerate(FIELDS):
        data, offsets = as_bytes(texts[name])
        out = np.empty((len(data) // 40 + 8 * len(offsets), len(_SPAN)), np.int64)
        while (found := _kernels.find_spans(data, offsets, out)) > len(out):
            out = np.empty((found, len(_SPAN)), np.int64)
        spans = pl.from_numpy(out[:found], list(_SPAN), orient="row")
        frames.append(
            spans.select(
                *(col(column).cast(kind, wrap_numerical=True) for column, kind in _SPAN.items()),
                field=pl.lit(field, pl.Int8),
            )
        )
    return pl.concat(frames)


def sample_hashes(texts: pl.DataFrame, spans: pl.DataFrame, rate: int) -> list[Hashes]:
    """For each field, the hashes of sentences and of glued parts in one of `rate` documents.

    A document's own text decides, so the sample does not depend on shards or order.
    """
    if rate > 1:
        hashes = fingerprint(texts["title"].fill_null(""), texts["abstract"].str.tail(400))
        spans = spans.filter(hashes.gather(spans["row"]) % rate == 0)
    samples = []
    for field in range(len(FIELDS)):
        part = spans.filter(field=field).select("row", "hash", whole=_IS_SENTENCE)
        found, whole = part["hash"].to_numpy(), part["whole"].to_numpy()
        samples.append(Hashes(found[whole], found[~whole], part["row"].n_unique()))
    return samples


def find_candidates(samples: Sequence[list[Hashes]], rate: int) -> tuple[pl.Series, list[int]]:
    """The hashes that repeat in the shards' samples, and the fields whose sentences commonly do."""
    least = 3 if rate < 3 else 2
    repeated, templated = [], []
    texts = [sum(sample[field].texts for sample in samples) for field in range(len(FIELDS))]
    for field in range(len(FIELDS)):
        whole = np.concatenate([sample[field].sentences for sample in samples])
        glued = np.concatenate([sample[field].glued for sample in samples])
        counts = np.unique(whole, return_counts=True)[1]
        stock = (counts >= least).sum() > len(counts) / 10 + _FEW * (len(counts) >= 4 * _FEW)
        # One text that some records have where the rest have none is a notice, and no template.
        lone = (counts >= texts[field]).all() and texts[field] < max(texts)
        if stock and not lone:
            templated.append(field)
        hashes = np.sort(np.concatenate([whole, glued]))
        repeated.append(hashes[least - 1 :][hashes[least - 1 :] == hashes[: 1 - least]])
    return pl.Series(np.unique(np.concatenate(repeated))), templated


class Tally(NamedTuple):
    """A shard's part of the evidence."""

    sentences: pl.DataFrame
    neighbours: pl.DataFrame
    words: list[int]


def tally(texts: pl.DataFrame, spans: pl.DataFrame, candidates: pl.Series) -> Tally:
    """How often each candidate occurs in a shard, and how often it stands as a notice would."""
    spans = spans.with_columns(repeated=col("hash").is_in(candidates.implode()))
    words = [int(spans.filter(_IS_SENTENCE, field=n)["words"].sum()) for n in range(len(FIELDS))]
    found = spans.filter("repeated")
    text = pl.struct("field", "row")
    opens, closes = text.ne_missing(text.shift(1)), text.ne_missing(text.shift(-1))
    run_words = col("words").sum().over("run")
    placed = (
        spans.filter(_IS_SENTENCE, col("row").is_in(found["row"].unique().implode()))
        .with_columns(
            run=(opens | (col("repeated") != col("repeated").shift(1))).cum_sum(),
            edge=opens | closes,
            own=(col("words") * ~col("repeated")).sum().over("row") >= _OWN_WORDS,
        )
        .filter("repeated")
        .with_columns(edge=col("edge").any().over("run"))
        .with_columns(long=run_words >= pl.when("edge").then(_EDGE_WORDS).otherwise(_INNER_WORDS))
    )
    sentences = pl.concat(
        [placed.drop("run"), found.filter(~_IS_SENTENCE)], how="diagonal"
    ).with_columns(cue=False)
    cues = [
        part.with_columns(cue=pieces(texts[name], part).str.contains(_CUE))
        for field, name in enumerate(FIELDS)
        for part in [sentences.filter(field=field)]
    ]
    counts = (
        pl.concat(cues)
        .group_by(_KEY)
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
    neighbours = found.filter(~_IS_SENTENCE).group_by(*_KEY, "neighbour").len()
    return Tally(counts, neighbours, words)


def choose_notices(tallies: Sequence[Tally], templated: list[int]) -> pl.DataFrame:
    """The `field` and `hash` of each notice."""
    counts = (
        pl.concat(part.sentences for part in tallies)
        .group_by(_KEY)
        .agg(pl.exclude("words").sum(), col("words").max())
        .filter(col("documents") >= FEWEST_DOCUMENTS)
        .join(_neighbours(tallies), on=_KEY, how="left")
    )
    for field, words in enumerate(np.sum([part.words for part in tallies], axis=0)):
        sizes = counts.filter(field=field).select(col("whole") * col("words").cast(pl.Int64))
        if sizes.to_series().sort(descending=True)[_FEW:].sum() > words / 3:
            templated = [*templated, field]
    cued = (2 * col("cue") > col("documents")) & (col("words") >= 2)
    in_title = col("field") == FIELDS.index("title")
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
    glued &= cued | (col("words") >= pl.when(in_title).then(_INNER_WORDS).otherwise(_GLUED_WORDS))
    # The opening that titles share is the name of a series.
    series = in_title & (2 * col("leading") > col("documents"))
    content = col("field").is_in(templated) | (series & (col("documents") <= _LONGEST_SERIES))
    return counts.filter(alone | glued, cued | ~content).select(_KEY)


def _neighbours(tallies: Sequence[Tally]) -> pl.DataFrame:
    """Whether the words that touch a glued span are `varied`, and the share of `function_words`."""
    listed = find_spans(pl.DataFrame({"title": sorted(function_words("en")), "abstract": ""}))
    is_listed = col("neighbour").is_in(listed["hash"].cast(pl.Int32, wrap_numerical=True).implode())
    count = col("len")
    return (
        pl.concat(part.neighbours for part in tallies)
        .group_by(*_KEY, "neighbour")
        .agg(count.sum())
        .with_columns(listed=count * is_listed)
        .group_by(_KEY)
        .agg(
            varied=(pl.len() >= 8) & (2 * count.max() <= count.sum()),
            function_words=col("listed").sum() / count.sum(),
        )
    )


def notice_spans(spans: pl.DataFrame, notices: pl.DataFrame) -> pl.DataFrame:
    """The spans to remove: a whole sentence, or else the shortest notice glued to its end or start.

    A longer one is the notice together with a word that often happens to stand beside it.
    """
    found = spans.join(notices, on=_KEY, how="semi").sort("field", "row", "kind", "words", "start")
    anchor = pl.when(col("kind") == OPENING).then(0).otherwise("end")
    return found.filter(pl.struct("field", "row", anchor=anchor).is_first_distinct())
