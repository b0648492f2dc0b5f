"""From a corpus to its term table."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance.cells import Cells
from termtide.concordance.index import tokenize
from termtide.concordance.keywords import COLUMNS
from termtide.concordance.labels import write_labels
from termtide.concordance.numbering import Numbering
from termtide.concordance.segmenting import LANGUAGES, UNSPACED, Segmenter, joined
from termtide.concordance.vocabulary import Vocabulary
from termtide.corpus import Corpus, read_corpus
from termtide.errors import InputError
from termtide.settings import CorpusSettings, CountSettings, TermSettings, takes
from termtide.store import stage
from termtide.terms.generic import has_generic_wording
from termtide.terms.merging import apply_rules, cautions, find_merges
from termtide.terms.ngrams import count_ngrams, pack_words
from termtide.terms.rules import Rules
from termtide.terms.table import Concordance, TermTable
from termtide.terms.wording import describe_wording
from termtide.workers import Workers

_RULES = ("glossary", "stop_words", "thesaurus")


@takes(CountSettings)
def count_terms(corpus: Any, *, settings: CountSettings) -> TermTable:
    """Count the documents and occurrences of every frequent word and phrase, by period.

    Args:
        corpus: A `Corpus`, or anything that `read_corpus` takes.

    >>> table = count_terms("papers.csv", ngrams=(2, 2), stop_words=["results"])
    >>> table.terms["words"].unique().to_list()
    [2]
    """
    if isinstance(corpus, Corpus):
        corpus = corpus.with_options(**settings.options(CorpusSettings))
        settings = CountSettings.resolve({}, corpus.settings.options() | settings.options())
    else:
        corpus = read_corpus(corpus, settings=settings)
    asked = settings.part(TermSettings)
    asked = asked.settled(min_documents=asked.min_documents or usual_minimum(len(corpus)))
    # The papers cut keywords into words like any other text.
    is_whole = set(corpus.settings.text) <= set(COLUMNS) and not asked.preset
    return _count_all(corpus, asked, corpus.settings.text if is_whole else ())


def count_keywords(corpus: Corpus, settings: TermSettings) -> TermTable:
    """The table of a corpus's author keywords, each as a whole, whatever text was counted."""
    least = 1 if len(corpus) < 5000 else max(2, len(corpus) // 100_000)
    rules = {"stop_words": settings.stop_words, "thesaurus": settings.thesaurus}
    kept = {name: getattr(settings, name) for name in ("threads", "merge_variants")}
    return _count_all(
        corpus, TermSettings().settled(min_documents=least, **rules, **kept), ("keywords",)
    )


def segment_alike(a: TermTable, b: TermTable) -> tuple[TermTable, TermTable]:
    """Two corpora's tables, counted again if their keywords cut their text in different ways."""
    assert a.concordance is not None and b.concordance is not None
    one, other = (own.vocabulary.forms.segmenter for own in (a.concordance, b.concordance))
    if one is None or other is None or one == other or one.language != other.language:
        return a, b
    both = Segmenter(one.language).knowing([*one.dictionary, *other.dictionary])
    return (
        _count_all(a.concordance.corpus, a.settings, (), both),
        _count_all(b.concordance.corpus, b.settings, (), both),
    )


def _count_all(
    corpus: Corpus,
    settings: TermSettings,
    whole: tuple[str, ...],
    segmenter: Segmenter | None = None,
) -> TermTable:
    plain = settings.without(*_RULES)
    tokens = tokenize(corpus, plain, whole, segmenter)
    table = _count(Concordance(corpus, tokens, plain, {}, Rules()))
    rules = Rules.read(settings, tokens.vocabulary.keys_of)
    if settings.merge_variants:
        rules = rules.with_merges(find_merges(table))
    if settings == plain and rules == Rules():
        return table
    return apply_rules(table, Concordance(corpus, tokens, settings, rules.members(), rules))


def usual_minimum(documents: int) -> int:
    """The default of `min_documents`: 10, but less below 5,000 documents and more above 200,000."""
    for below, minimum in ((200, 2), (1000, 3), (5000, 5)):
        if documents < below:
            return minimum
    return max(10, documents // 20_000)


def _check_spacing(concordance: Concordance) -> None:
    keys, uses = concordance.vocabulary.keys, concordance.vocabulary.occurrences
    size = keys.str.len_bytes().to_numpy()
    long = np.flatnonzero(size >= 24)
    runs = long[keys.gather(long).str.count_matches(UNSPACED).to_numpy() >= 8]
    if not concordance.vocabulary.forms.whole and 2 * size[runs] @ uses[runs] > size @ uses:
        raise InputError(
            "Most of the text is in a script that puts no spaces between words. Name its "
            f"`language`: one of {', '.join(sorted(LANGUAGES))}."
        )


@stage("Counting terms")
def _count(concordance: Concordance) -> TermTable:
    _check_spacing(concordance)
    settings, vocabulary = concordance.settings, concordance.vocabulary
    whole = vocabulary.forms.whole
    shortest, longest = (1, 1) if whole else settings.ngrams
    ngrams = count_ngrams(
        concordance.shards,
        vocabulary,
        concordance.workers,
        longest=longest,
        threshold=settings.threshold,
    )
    totals = ngrams.tally.totals()
    numbers = np.flatnonzero(settings.is_frequent(totals[:, 1], totals[:, 2]))
    words = ngrams.words(numbers, longest)
    may_begin = vocabulary.keys[: vocabulary.first_rare].str.contains(r"[^0-9.]").to_numpy()
    wanted = np.flatnonzero(may_begin[words[:, 0]] & (words[:, shortest - 1] > 0))
    numbers, words = numbers[wanted], words[wanted]

    keys = _keys(words, vocabulary)

    def order_and_link() -> tuple[pl.DataFrame, Cells]:
        rows = keys.arg_sort().to_numpy()
        links = _links(words[rows], vocabulary.first_content)
        return links.with_columns(row=rows), ngrams.tally.drain(numbers[rows], totals)

    def describe() -> pl.DataFrame:
        votes, cased = ngrams.spellings(numbers)
        labels = write_labels(words, totals[numbers, 2], votes, cased, vocabulary.spellings)
        is_cut = (
            labels["cut"].to_numpy()
            | vocabulary.is_cut[words[:, 0] * (numbers < ngrams.first_phrase)]
        )
        is_listed = has_generic_wording(words, labels["name"].to_numpy(), vocabulary)
        facts = labels.select(
            key=keys,
            term=joined(labels["term"]) if vocabulary.forms.segmenter else labels["term"],
            **_cohesion(words, totals[numbers, 2], vocabulary),
        )
        facts = describe_wording(facts, vocabulary.forms.languages[0])
        is_generic = is_listed | (is_cut & ~facts["capital"].to_numpy())
        return facts.with_columns(generic_wording=is_generic & (not whole))

    facts, (terms, cells), defined, keywords = Workers(settings.threads).together(
        describe,
        order_and_link,
        lambda: concordance.tokens.acronyms,
        lambda: _keywords(concordance),
    )
    terms = terms.hstack(facts[terms["row"]])
    defined = defined.select("sole", key="acronym", stands_for="phrase").unique("key", keep="first")
    for known in (defined, keywords):
        terms = terms.join(known, "key", "left", maintain_order="left")
    return replace(concordance.table(terms, cells, settings).flagged(), warnings=cautions(settings))


def _keywords(concordance: Concordance) -> pl.DataFrame:
    listed = concordance.tokens.keywords
    keys = pl.Series(concordance.vocabulary.keys_of(listed["keyword"].to_list()), dtype=pl.String)
    return listed.group_by(key=keys).agg(keyword=pl.sum("documents").cast(pl.Int64))


def _keys(words: NDArray[np.int32], vocabulary: Vocabulary) -> pl.Series:
    keys = vocabulary.keys[: vocabulary.first_rare]
    spaced = (" " + keys).scatter(0, "")
    parts = [(spaced if n else keys).gather(word).alias(str(n)) for n, word in enumerate(words.T)]
    return pl.select(pl.concat_str(parts)).to_series()


def _cohesion(
    words: NDArray[np.int32], occurrences: NDArray[np.int64], vocabulary: Vocabulary
) -> dict[str, pl.Series]:
    """Morrone's `IS = P · Σ f(phrase) / f(word)` over L words, P of them content; IS / L²."""
    inverse = np.append(0, 1 / vocabulary.occurrences[1 : vocabulary.first_rare])
    lengths = sum(word > 0 for word in words.T)
    content = sum(word >= vocabulary.first_content for word in words.T)
    absolute = np.where(lengths > 1, content * occurrences * sum(inverse[words.T]), np.nan)
    return {
        "is_absolute": pl.Series(absolute, nan_to_null=True),
        "is_relative": pl.Series(absolute / lengths**2, nan_to_null=True),
    }


def _links(words: NDArray[np.int32], first_content: int) -> pl.DataFrame:
    """Each term's row, and those of the terms that it holds: its ends, and what is left without
    either. A part begins and ends with a content word, as every term does."""
    columns = list(words.T)
    is_content = [word >= first_content for word in columns]
    begun = list(accumulate(is_content, initial=np.zeros(len(words), np.int8)))
    parts = {
        "without_last": [begun[-1] - before > 1 for before in begun[:-1]],
        "without_first": [after > 1 for after in begun[1:]],
        "first_word": [before == 0 for before in begun[:-1]],
        "last_word": [after == begun[-1] for after in begun[1:]],
    }
    known = Numbering(3 * len(words))
    links = {"number": known.number(pack_words(columns)) - 1}
    for name, kept in parts.items():
        rows = known.number(pack_words(map(np.multiply, columns, kept))) - 1
        links[name] = np.where((begun[-1] > 1) & (rows < len(words)), rows, -1)
    return pl.DataFrame(links).cast(pl.Int32)
