"""From a corpus to its term table."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.concordance._kernels.phrases import NAME
from termtide.concordance.cells import Cells
from termtide.concordance.index import tokenize
from termtide.concordance.labels import commonest_spellings, write_labels
from termtide.concordance.vocabulary import Vocabulary
from termtide.corpus import Corpus, read_corpus
from termtide.errors import InputError
from termtide.settings import CorpusSettings, CountSettings, TermSettings, takes
from termtide.store import stage
from termtide.terms.generic import has_generic_wording
from termtide.terms.ngrams import count_ngrams
from termtide.terms.rules import Rules, describe_unmatched
from termtide.terms.table import Concordance, TermTable
from termtide.workers import Workers

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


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
    plain = asked.without(*_RULES)
    tokens = tokenize(corpus, plain)
    table = _count(Concordance(corpus, tokens, plain, {}, Rules()))
    if asked.glossary or asked.stop_words or asked.thesaurus:
        rules = Rules.read(asked, tokens.vocabulary.keys_of)
        table = _apply_rules(table, Concordance(corpus, tokens, asked, rules.members(), rules))
    return table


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
    runs = long[keys.gather(long).str.count_matches(_UNSPACED).to_numpy() >= 8]
    if 2 * size[runs] @ uses[runs] > size @ uses:
        raise InputError(
            "Most of the text is in a script that puts no spaces between words. Cut it into words "
            "first, with a segmenter for its language, and join them with spaces."
        )


@stage("Counting terms")
def _count(concordance: Concordance) -> TermTable:
    _check_spacing(concordance)
    settings, vocabulary = concordance.settings, concordance.vocabulary
    shortest, longest = settings.ngrams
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

    def order_and_link() -> tuple[pl.DataFrame, Cells]:
        terms = _keys(words, vocabulary).to_frame("key").with_row_index("row").sort("key")
        rows = terms["row"].to_numpy()
        parts = _parts(words[rows], terms["key"], vocabulary)
        terms = terms.hstack(parts).with_columns(number=pl.int_range(pl.len(), dtype=pl.Int32))
        return terms, ngrams.tally.drain(numbers[rows], totals)

    def describe() -> pl.DataFrame:
        spellings, is_cut = commonest_spellings(ngrams.votes, numbers, totals[:, 1:])
        is_cut |= vocabulary.is_cut[numbers * (numbers < ngrams.first_phrase)]
        labels = write_labels(words, spellings, vocabulary.spellings, vocabulary.first_content)
        is_cut &= ~labels.str.contains(r"\p{Lu}").to_numpy()
        return labels.to_frame().with_columns(
            generic_wording=is_cut | has_generic_wording(words, spellings >= NAME, vocabulary),
            **_cohesion(words, totals[numbers, 2], vocabulary),
        )

    (terms, cells), facts = Workers(settings.threads).together(order_and_link, describe)
    defined = concordance.acronyms.select(key="acronym", stands_for="phrase").unique(
        "key", keep="first"
    )
    terms = terms.hstack(facts[terms["row"]]).join(defined, "key", "left", maintain_order="left")
    return replace(concordance.table(terms, cells, settings), warnings=_cautions(settings))


def _cautions(settings: TermSettings) -> tuple[str, ...]:
    if settings.top_phrases is None or settings.glossary:
        return ()
    return (f"With no glossary, the {settings.top_phrases} phrases of highest IS were selected.",)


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


def _parts(words: NDArray[np.int32], keys: pl.Series, vocabulary: Vocabulary) -> pl.DataFrame:
    """The rows of the terms that each phrase holds: its ends, and what is left without either."""
    # A part begins and ends with a content word, as every term does.
    is_content = words >= vocabulary.first_content
    begun = is_content.cumsum(axis=1, dtype=np.int8)
    left = begun[:, -1:] - begun + is_content
    kept = {"without_last": left > 1, "without_first": begun > 1}
    kept |= {"first_word": is_content & (begun == 1), "last_word": is_content & (left == 1)}
    parts = (_keys(words * mask, vocabulary).str.strip_chars().alias(n) for n, mask in kept.items())
    row = pl.all().replace_strict(keys, range(len(keys)), default=-1, return_dtype=pl.Int32)
    return pl.DataFrame(list(parts)).select(pl.when(pl.Series(begun[:, -1] > 1)).then(row))


@stage("Applying your lists")
def _apply_rules(table: TermTable, concordance: Concordance) -> TermTable:
    """Merge, leave out and tag terms as the user's lists say, counting from the tokens."""
    rules, settings = concordance.rules, concordance.settings
    entries = list({**rules.glossary, **rules.stopped, **rules.labels})
    if not entries:
        return replace(table, settings=settings, concordance=concordance).flagged()
    members, glossary = (
        rules.members(),
        {rules.replacements.get(key, key) for key in rules.glossary},
    )
    cells = concordance.count([*members.values(), *([key] for key in entries)])
    documents, occurrences, _ = cells.totals().T
    listed = pl.DataFrame({"key": [*members, *entries]})
    listed = listed.with_columns(term=pl.col("key").replace(rules.glossary | rules.targets))

    # A glossary's entry is matched whole, even if it is longer than other terms may be.
    is_merged = np.arange(len(listed)) < len(members)
    function_words = concordance.vocabulary.forms.function_words
    is_new = ~listed["key"].is_in([*table.terms["key"], *members]) & listed["key"].is_in(
        [
            key
            for key in rules.glossary
            if set(key.split()) - function_words and any(map(str.isalpha, key))
        ]
    )
    added = np.flatnonzero(
        (is_merged | is_new.to_numpy()) & settings.is_frequent(documents, occurrences)
    )
    kept = np.flatnonzero(~table.terms["key"].is_in(list(members)))
    terms = pl.concat([table.terms[kept], listed[added]], how="diagonal")
    home = pl.col("folded_into")
    is_gone = ~rules.allows(terms["folded_into"]) | home.is_in(list(members))
    terms = terms.with_columns(
        part_of=pl.when(is_gone).then(
            home.replace({old: new or old for old, new in rules.replacements.items()})
        ),
        glossary=pl.col("key").is_in(glossary),
    )
    order = (
        terms.with_row_index().filter(rules.allows(terms["key"])).sort("key")["index"].to_numpy()
    )
    stacked = Cells.stack([table.cells.take(kept), cells.take(added)])
    unmatched = rules.unmatched(set(listed["key"].filter(~is_merged & (documents > 0))))
    return replace(
        concordance.table(terms[order], stacked.take(order.astype(np.int64)), settings),
        unmatched=unmatched,
        warnings=describe_unmatched(unmatched) + _cautions(settings),
    )
