"""The way from terms back to the documents that hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance.acronyms import acronym_signs, count_definitions, find_acronyms
from termtide.concordance.cells import Cells
from termtide.concordance.chunks import ChunkShard, merge_chunks, scan_shard
from termtide.concordance.forms import WordForms
from termtide.concordance.keywords import keyword_texts, shared_keywords
from termtide.concordance.matching import (
    Matcher,
    count_groups,
    count_neighbours,
    count_pairs,
    list_holdings,
)
from termtide.concordance.search import Found, Members, search
from termtide.concordance.segmenting import LANGUAGES, Segmenter, count_runs
from termtide.concordance.strata import STRATA, are_long
from termtide.concordance.tally import Tally
from termtide.concordance.tokens import TokenShard, write_tokens
from termtide.concordance.vocabulary import Vocabulary, build_vocabulary
from termtide.corpus import Corpus
from termtide.settings import TermSettings
from termtide.store import stage
from termtide.workers import Kept, Totals, Workers, collect

Groups = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False, repr=False)
class Tokens:
    """A corpus as numbered words."""

    vocabulary: Vocabulary
    shards: list[Kept[TokenShard]]
    stratum_documents: NDArray[np.int64]
    stratum_tokens: NDArray[np.int64]
    titled: bool
    """Whether most documents have a title, and are short enough for it to reflect them."""
    keywords: pl.DataFrame
    """The `documents` of each author `keyword`, but for the rarest."""
    definitions: pl.DataFrame
    """What may define acronyms."""

    @cached_property
    def acronyms(self) -> pl.DataFrame:
        """Rows of `acronym` and `phrase`, as keys, the `documents` that define it so, and
        whether that is its `sole` meaning."""
        return find_acronyms(self.definitions, self.vocabulary)


@stage("Finding words")
def tokenize(
    corpus: Corpus, settings: TermSettings, whole: tuple[str, ...], segmenter: Segmenter | None
) -> Tokens:
    """Turn a corpus into tokens: its text, or else the keywords of the columns in `whole`.

    Text without spaces is cut by the `segmenter`, or else by one that knows the corpus's keywords.
    """
    workers, keywords, languages = (
        corpus.workers,
        shared_keywords(corpus),
        corpus.languages or ("en",),
    )
    if not (whole or segmenter):
        segmenter = _segmenter(corpus, keywords.filter(pl.col("documents") > 1)["keyword"])
    forms = WordForms(settings, languages, segmenter, bool(whole))
    texts = keyword_texts(corpus, whole) if whole else corpus.texts
    chunked, numbers, distinct = merge_chunks(workers.keep(scan_shard, texts, forms=forms), workers)
    vocabulary, readings, pieces = build_vocabulary(distinct, forms, settings.threshold)
    known = {"readings": readings, "pieces": pieces, "signs": acronym_signs(vocabulary)}
    shards, (cells, definitions) = collect(workers.keep(_write, chunked, numbers, **known))
    totals, sums = np.zeros((corpus.periods.height * STRATA, 3), np.int64), cells.to_frame()
    totals[sums["cell"]] = sums.drop("cell")
    documents, tokens, titled = totals.T.reshape(3, -1, STRATA)
    return Tokens(
        vocabulary,
        shards,
        documents,
        tokens,
        bool(2 * titled.sum() > documents.sum() and not are_long(documents, tokens)),
        keywords,
        definitions.to_frame().sort(pl.all()),
    )


def _write(
    shard: ChunkShard, numbers: NDArray[np.uint32], *, signs: dict[str, Any], **known: Any
) -> tuple[TokenShard, tuple[Totals, Totals]]:
    tokens, cells = write_tokens(shard, numbers, **known)
    return tokens, (cells, count_definitions(tokens, **signs))


def _segmenter(corpus: Corpus, keywords: pl.Series) -> Segmenter | None:
    """None where the languages have spaces, or the user has put spaces between the words."""
    for language in (each for each in corpus.languages if each in LANGUAGES):
        letters, spaces = np.sum(list(corpus.workers.map(count_runs, corpus.texts)), axis=0)
        return Segmenter(language).knowing(keywords) if 12 * spaces <= letters else None
    return None


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    """Searches a corpus, each time in one pass over its tokens.

    `groups` are sequences of keys, and a document holds a group if it holds any of its terms.
    """

    corpus: Corpus
    tokens: Tokens
    settings: TermSettings
    merged: dict[str, list[str]]
    """The keys that each merged term stands for."""

    @property
    def workers(self) -> Workers:
        return self.corpus.workers

    @property
    def vocabulary(self) -> Vocabulary:
        return self.tokens.vocabulary

    @property
    def shards(self) -> list[Kept[TokenShard]]:
        return self.tokens.shards

    def count(self, groups: Groups) -> Cells:
        """The counts of groups of exactly these keys, whatever the thesaurus says."""
        tally, matcher = Tally(self.settings.threads), Matcher.of(groups, self.vocabulary)
        for counts in self.workers.map(count_groups, self.shards, matcher=matcher):
            tally.add(counts, len(groups))
        return tally.drain(np.arange(len(groups)), tally.totals())

    def holdings(
        self, groups: Groups, at_most: int = 200_000, periods: Sequence[int] | None = None
    ) -> pl.DataFrame:
        """Rows of `group`, `record`, `period` (an index), `occurrences` and `in_title`, by record.

        The documents are a repeatable sample of about `at_most`: of the corpus, or of each of
        `periods` whatever the other periods hold.
        """
        documents = self.tokens.stratum_documents.sum(axis=1)
        fractions = np.full(len(documents), at_most / documents.sum())
        if periods is not None:
            fractions = np.isin(range(len(documents)), periods) * at_most / np.maximum(documents, 1)
        matcher = self.matcher(groups)
        found = self.workers.map(list_holdings, self.shards, matcher=matcher, fractions=fractions)
        return pl.concat(found).sort("record", maintain_order=True)

    def cooccurrence(
        self, groups: Groups, within: NDArray[np.bool_] | None = None, fraction: float = 1.0
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The documents that hold each two groups, and each group's documents by period.

        A group counts only in the periods marked in its row of `within`, and documents only in a
        repeatable sample of that `fraction`.
        """
        counts = np.zeros((len(groups), len(self.tokens.stratum_documents)), np.int64)
        pairs = np.zeros((len(groups), len(groups)), np.int32)
        for more_pairs, more_counts in self.workers.reduce(
            count_pairs,
            self.shards,
            matcher=self.matcher(groups),
            within=np.ones(counts.shape, bool) if within is None else within,
            fraction=fraction,
        ):
            pairs += more_pairs
            counts += more_counts
        both = pairs + pairs.T
        np.fill_diagonal(both, pairs.diagonal())
        return both, counts

    def neighbours(self, groups: Groups, within: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Each group's uses in the periods marked in its row of `within`: all of them, those that
        follow a content word, and those that a content word follows."""
        first, matcher = self.vocabulary.first_content, self.matcher(groups)
        # A table that was cut short has fewer periods than its documents.
        within = np.pad(within, ((0, 0), (0, len(self.tokens.stratum_tokens) - within.shape[1])))
        found = self.workers.map(
            count_neighbours, self.shards, matcher=matcher, within=within, first_content=first
        )
        return sum(found, np.zeros((len(groups), 3), np.int64))

    def examples(
        self, groups: Groups, count: int = 3, spans: Sequence[tuple[int, int]] | None = None
    ) -> pl.DataFrame:
        """Rows of `group`, `record` and `period`: the documents that are most about each group.

        `spans` limits each group to a first and last period index.
        """
        found = self.search(self.matcher(groups), np.zeros(len(groups), bool), count)
        bounds = [(None, None)] * len(groups) if spans is None else spans
        rows = [(row, *span) for row, span in enumerate(bounds)]
        within = pl.DataFrame(rows, dict.fromkeys(("row", "start", "end"), pl.Int64), orient="row")
        return found.telling(within, count).select(pl.col("row").alias("group"), "record", "period")

    def search(self, subjects: Matcher | Members, in_full: NDArray[np.bool_], depth: int) -> Found:
        """The `depth` most telling documents of each subject and period, and the most cited."""
        periods = self.corpus.periods.height
        return search(self.workers, self.shards, subjects, in_full, self._citations, periods, depth)

    @cached_property
    def _citations(self) -> NDArray[np.int64]:
        cited = self.corpus.metadata("citations").filter(pl.col("citations") > 0)
        citations = np.zeros(self.corpus.summary.read, np.int64)
        citations[cited["record"]] = cited["citations"].clip(0, 2**30)
        return citations

    def matcher(self, groups: Groups) -> Matcher:
        """What finds these groups in a shard, with the members of merged terms."""
        return Matcher.of(self._members(groups), self.vocabulary)

    def _members(self, groups: Groups) -> Groups:
        return [[each for key in group for each in self.merged.get(key, [key])] for group in groups]
