"""Notices of unknown form: sentences that recur word for word in many documents.

A sample of the documents' hashes names the candidates, the workers count these exactly,
`find_suspects` picks those that stand as a notice would, and `choose_notices` tells boilerplate
from content that merely repeats, by the documents that hold them.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from termtide.cleaning import _kernels
from termtide.cleaning._kernels import ENDING, OPENING, SENTENCE
from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.function_words import function_words
from termtide.cleaning.overlap import shared_pairs
from termtide.cleaning.rewriting import as_bytes, pieces
from termtide.cleaning.word_lists import pattern
from termtide.workers import Totals

PROSE = ("title", "abstract")
"""The fields that have sentences."""
SAMPLE = 200_000
"""About the most documents whose hashes come to one place."""
FEWEST_DOCUMENTS = 10
_EDGE_WORDS, _GLUED_WORDS, _INNER_WORDS = 5, 6, 8
"""The fewest words of a notice without a `_CUE`: at a text's edge, glued to it, and elsewhere."""
_PAGE_WORDS = 20
"""So many recurring words in a row are no author's, wherever they stand."""
_OWN_WORDS = 3
_NEARLY_ALL = 0.8
_LONGEST_SERIES = 100
_FEW = 5
"""So many recurring sentences are notices, however much of the text they make."""
_CUE = pattern("notices", "<publishers_wording>")
_HEADING = r"^[^a-zA-Z]*(?:[A-Z]{3,}|[A-Z][A-Za-z]*(?:[^a-zA-Z]+[A-Z][A-Za-z]*)+)[^a-zA-Z]*$"
"""No sentence, but words that all begin with a capital."""
_NAME = r"\s[A-Z][a-z]+\s(?:.*\s)?[A-Z][a-z]|(?:19|20)[0-9]{2}|://|www\."
_SPAN = {"row": pl.UInt32, "start": pl.Int32, "end": pl.Int32, "words": pl.Int32, "kind": pl.Int8}
_SPAN |= {"neighbour": pl.Int32}
_IS_SENTENCE = col("kind") == SENTENCE


def find_spans(texts: pl.Series) -> pl.DataFrame:
    """The sentences of texts, and their parts that may be glued notices."""
    data, offsets = as_bytes(texts, _kernels.PADDING)
    words = np.diff(offsets).max(initial=0) // 2 + 2
    work = np.empty(words, np.uint64), np.empty(words, np.int64)
    found, room = len(data) // 40 + 8 * len(offsets), 0
    while found >= room:
        room = found + 1
        out, hashes = np.empty((len(_SPAN), room), np.int32), np.empty(room, np.int64)
        found = _kernels.find_spans(data, offsets, *work, out, hashes)
    columns = {name: own[:found].copy() for name, own in zip(_SPAN, out, strict=True)}
    return pl.DataFrame(columns | {"hash": hashes[:found].copy()}, schema_overrides=_SPAN)


class Sample(NamedTuple):
    """The hashes of each shard's sampled spans, and the number of texts that they are from."""

    sentences: list[NDArray[np.int64]]
    glued: list[NDArray[np.int64]]
    texts: int


def sample_hashes(texts: pl.Series, spans: pl.DataFrame, records: int) -> Sample:
    """A shard's part of a sample of all `records`. The text decides, and not its place."""
    if (rate := -(-records // SAMPLE)) > 1:
        spans = spans.filter(fingerprint(texts.str.tail(400)).gather(spans["row"]) % rate == 0)
    hashes, whole = spans["hash"].to_numpy(), spans["kind"].to_numpy() == SENTENCE
    return Sample([hashes[whole]], [hashes[~whole]], spans["row"].n_unique())


def find_candidates(samples: dict[str, Sample], records: int) -> tuple[pl.Series, list[str]]:
    """The hashes that repeat in the shards' samples, and the fields whose sentences commonly do."""
    least, repeated, templated = 3 if records <= 2 * SAMPLE else 2, [], []
    texts = {name: sample.texts for name, sample in samples.items()}
    for name, sample in samples.items():
        whole = np.concatenate(sample.sentences)
        counts = np.unique(whole, return_counts=True)[1]
        stock = (counts >= least).sum() > len(counts) / 10 + _FEW * (len(counts) >= 4 * _FEW)
        # One text that some records have where the rest have none is a notice, and no template.
        lone = (counts >= texts[name]).all() and texts[name] < max(texts.values())
        templated += [name] if stock and not lone else []
        hashes = np.sort(np.concatenate([whole, *sample.glued]))
        repeated.append(hashes[least - 1 :][hashes[least - 1 :] == hashes[: 1 - least]])
    return pl.Series(np.unique(np.concatenate(repeated))), templated


class Tally(NamedTuple):
    """A shard's part of the evidence."""

    sentences: Totals
    neighbours: Totals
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
        .with_columns(
            long=run_words >= pl.when("edge").then(_EDGE_WORDS).otherwise(_INNER_WORDS),
            wordy=run_words >= pl.when("edge").then(_INNER_WORDS).otherwise(_PAGE_WORDS),
        )
    )
    sentences = pl.concat([placed.drop("run"), found.filter(~_IS_SENTENCE)], how="diagonal")
    text = pieces(texts, sentences)
    counts = (
        sentences.with_columns(cue=text.str.contains(_CUE), heading=text.str.contains(_HEADING))
        .group_by("hash", "words")
        .agg(
            col("cue", "heading", "own", "long", "wordy", "edge").sum(),
            documents=col("row").n_unique(),
            whole=_IS_SENTENCE.sum(),
            leading=(col("start") == 0).sum(),
            ending=(col("kind") == ENDING).sum(),
            opening=(col("kind") == OPENING).sum(),
        )
    )
    neighbours = Totals.of(found.filter(~_IS_SENTENCE), "hash", "neighbour")
    words = int(spans.filter(_IS_SENTENCE)["words"].sum())
    return Tally(Totals(counts, "hash", "words"), neighbours, words)


def find_suspects(total: Tally, templated: list[str], field: str) -> pl.DataFrame:
    """The `hash` of what may be a notice in one field, and whether it is mostly `cued` by a
    publisher's wording, at a text's `edge`, `wordy`, or too `short` to be a sentence."""
    counts = (
        total.sentences.to_frame()
        .filter(col("documents") >= FEWEST_DOCUMENTS)
        .join(_neighbours(total.neighbours.to_frame()), on="hash", how="left")
    )
    sizes = (counts["whole"] * counts["words"].cast(pl.Int64)).sort(descending=True)
    stock = field in templated or sizes[_FEW:].sum() > total.words / 3
    in_title = field == "title"
    cued = (2 * col("cue") > col("documents")) & (col("words") >= 2)
    # It stands alone, mostly in documents that have something of their own to say.
    alone = (col("whole") >= FEWEST_DOCUMENTS // 2) & (2 * col("own") > col("whole"))
    long, edge, wordy = (2 * col(name) > col("whole") for name in ("long", "edge", "wordy"))
    alone &= cued | long | (edge & (2 * col("heading") > col("documents")))
    # A glued notice follows any word at all, while a common phrase follows a few, such as "the".
    # At the start of a text it is followed by such words as "We" and "The", and not by a name.
    glued = (
        pl.when(col("opening") > col("ending"))
        .then((col("function_words") >= 1 / 3) | (col("varied") & cued))
        .otherwise(col("varied") & (col("function_words") < 0.6))
        .fill_null(False)
    )
    glued &= cued | (col("words") >= (_INNER_WORDS if in_title else _GLUED_WORDS))
    # The opening that titles share is the name of a series.
    series = (2 * col("leading") > col("documents")) & (col("documents") <= _LONGEST_SERIES)
    return counts.filter(alone | glued, cued | ~(series & in_title | stock)).select(
        "hash",
        cued=cued,
        edge=edge | glued,
        wordy=wordy | (glued & (col("words") >= _INNER_WORDS)),
        short=~long & ~glued,
    )


def _neighbours(counts: pl.DataFrame) -> pl.DataFrame:
    """Whether the words that touch a glued span are `varied`, and the share of `function_words`."""
    listed = find_spans(pl.Series(sorted(function_words("en"))))
    is_listed = col("neighbour").is_in(listed["hash"].cast(pl.Int32, wrap_numerical=True).implode())
    count = col("records")
    return (
        counts.with_columns(listed=count * is_listed)
        .group_by("hash")
        .agg(
            varied=(pl.len() >= 8) & (2 * count.max() <= count.sum()),
            function_words=col("listed").sum() / count.sum(),
        )
    )


def count_uses(
    texts: pl.DataFrame, spans: pl.DataFrame, issues: pl.DataFrame, hashes: pl.Series, field: str
) -> Totals:
    """The `count` of each suspect's uses by `issues`, which has each text's `venue` and `year`.
    Also those in which it has a `name`, a year or a link, and that show it to be `content`.

    A subtitle does so by following a colon or a question. A sentence of an abstract does so by
    sharing two words in a row with its title.
    """
    uses = spans.filter(col("hash").is_in(hashes.implode()), field=field)
    uses = uses.unique(["row", "hash"], keep="first", maintain_order=True)
    text = pieces(texts[field], uses)
    if field == "title":
        before = pieces(texts[field], uses.with_columns(start=0, end="start"))
        content = before.str.contains(r"(?:[:?–—]|\s-)\s*$")
    else:
        content = shared_pairs(text, texts["title"].gather(uses["row"])) > 0
    signs = uses.select("hash", name=text.str.contains(_NAME), content=content)
    counts = signs.hstack(issues[uses["row"]]).group_by(keys := ("hash", "venue", "year"))
    return Totals(counts.agg(pl.sum("name", "content"), count=pl.len()), *keys)


def choose_notices(suspects: pl.DataFrame, uses: pl.DataFrame, issues: pl.DataFrame) -> pl.Series:
    """The notices among suspects, from their uses and all `records` by `venue` and `year`."""
    issues = issues.with_columns(of_year=col("records").sum().over("year"))
    count = col("count").cast(pl.Int64)
    signs = (
        uses.join(issues, on=["venue", "year"], nulls_equal=True)
        .with_columns(of_venue=count.sum().over("hash", "venue"))
        .group_by("hash")
        .agg(
            name=2 * col("name").sum() > count.sum(),
            content=4 * col("content").sum() >= count.sum(),
            # Of the other records of its venue and year, nearly all have it too.
            stamped=(count * (count - 1)).sum()
            > _NEARLY_ALL * (count * (col("records") - 1)).sum() + _FEW,
            confined=(col("of_venue").max() >= 0.95 * count.sum())
            & (2 * col("records").sum() < col("of_year").sum()),
        )
    )
    is_formula = ~col("short") & (col("wordy") | (col("edge") & col("name")))
    is_notice = col("cued") | (~col("content") & (col("stamped") | col("confined") | is_formula))
    return suspects.join(signs, on="hash", how="left").filter(is_notice)["hash"]


def notice_spans(texts: pl.Series, spans: pl.DataFrame, notices: pl.Series) -> pl.DataFrame:
    """The spans to remove: a whole sentence, or else the shortest notice glued to its end or start.

    A longer one is the notice together with a word that often happens to stand beside it. A text
    with much of notices is a copied web page, and also loses its lists of names and buttons.
    """
    found = spans.filter(col("hash").is_in(notices.implode()), field=texts.name)
    if found.is_empty():
        return found
    found = found.sort("row", "kind", "words", "start")
    anchor = pl.when(col("kind") == OPENING).then(0).otherwise("end")
    found = found.filter(pl.struct("row", anchor=anchor).is_first_distinct())
    pages = found.filter(col("words").sum().over("row") >= _PAGE_WORDS)["row"]
    rest = spans.filter(_IS_SENTENCE, col("row").is_in(pages.implode()), field=texts.name)
    names = pieces(texts, rest).str.count_matches(r"[A-Z][a-z]")
    return pl.concat([found, rest.filter(2 * names > col("words"))]).unique(maintain_order=True)
