"""Each kernel against a slow, obvious twin."""

import re

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from termtide.cleaning import _kernels, language
from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.function_words import LANGUAGES, function_words
from termtide.cleaning.recurring import find_spans
from termtide.cleaning.rewriting import as_bytes, pieces

WORDS = [
    "walls",
    "Roman",
    "harbour",
    "Quill",
    "Mediterranean",
    "Mediterranea",
    "étude",
    "2009",
    "12th",
    "http://a.org/b",
]
SENTENCES = st.lists(st.lists(st.sampled_from(WORDS), max_size=10), min_size=1, max_size=4)


def spans_of(texts):
    texts = pl.Series(texts, dtype=pl.String)
    spans = find_spans(texts)
    return spans.with_columns(text=pieces(texts, spans))


def plain_spans(sentences):
    for number, tokens in enumerate(sentences):
        words = [token for token in tokens if token.isalpha()]
        lowered = tuple(word.lower() for word in words)
        yield _kernels.SENTENCE, lowered
        for place, word in enumerate(words[1:], 1):
            capital, rest = word.istitle(), len(words) - place
            if (capital and rest >= 3) or (lowered == tuple(words) and rest >= 8):
                yield _kernels.ENDING, lowered[place:]
            if number == 0 and capital and place >= 3:
                yield _kernels.OPENING, lowered[:place]


@given(st.lists(SENTENCES, min_size=1, max_size=4))
def test_spans_and_their_hashes_match_the_twin(texts):
    texts = [[[*tokens, "stand"] for tokens in text] for text in texts]
    written = [" ".join(" ".join(tokens) + "." for tokens in text) for text in texts]
    kept = [n for n, text in enumerate(written) if len(text.encode()) <= _kernels.EDGE_BYTES]
    spans = spans_of([written[n] for n in kept])
    words = [tuple(w for w in t.lower().rstrip(". ").split() if w.isalpha()) for t in spans["text"]]
    expected = [(row, *span) for row, n in enumerate(kept) for span in plain_spans(texts[n])]
    assert sorted(zip(spans["row"], spans["kind"], words, strict=True)) == sorted(expected)
    assert spans["words"].to_list() == list(map(len, words))
    assert (
        len(set(words))
        == spans["hash"].n_unique()
        == len(set(zip(words, spans["hash"], strict=True)))
    )


def test_abbreviations_end_no_sentence():
    text = 'Dr. Hale of the U.S. Army dug to 3.5 m in cal. yr 900.He said "stop." Why?\n\nNo more'
    found = spans_of([text]).filter(kind=_kernels.SENTENCE)["text"].str.strip_chars()
    assert found.to_list() == [text[:54], 'He said "stop."', "Why?", "No more"]


@given(st.lists(st.text(max_size=40)))
def test_spans_of_any_text_are_whole_characters(texts):
    for row, text in spans_of(texts).select("row", "text").iter_rows():
        assert text in texts[row]


TOKENS = [
    "the",
    "The",
    "de",
    "la",
    "für",
    "été",
    "und",
    "Huesos",
    "walls",
    "themselves",
    "themselveses",
    "что",
    "дом",
    "研究",
    "7",
]


@given(st.lists(st.lists(st.sampled_from(TOKENS), max_size=12), min_size=1, max_size=5))
def test_evidence_of_language_matches_the_twin(texts):
    data, offsets = as_bytes(pl.Series([" ".join(tokens) for tokens in texts]), _kernels.PADDING)
    counts = language._count(data, np.array([offsets[:-1], offsets[1:]]))
    scores, letters, words = (own.T for own in counts)
    for row, tokens in enumerate(texts):
        firsts = {}
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
            firsts.setdefault(token.lower(), following.istitle())
        assert scores[row].tolist() == [
            sum(
                1 if named and code not in ("en", "de") else 2
                for word, named in firsts.items()
                if word in function_words(code)
            )
            for code in LANGUAGES
        ]
        text = "".join(tokens)
        counts = [len(re.findall(letter, text)) for letter in ("[a-zA-Züé]", "[研究]", "[а-я]")]
        assert letters[row, [1, 2, 5]].tolist() == counts
        assert words[row].tolist() == [
            len(tokens) - tokens.count("7"),
            tokens.count("für") + tokens.count("été"),
        ]


@given(st.lists(st.tuples(st.none() | st.text(), st.none() | st.integers(0, 3000))))
def test_fingerprints_match_the_twin(rows):
    def plain(text, number):
        value = 0xCBF29CE484222325
        for byte in f"{text}\x1f{'' if number is None else number}".encode():
            value = (value ^ byte) * 0x100000001B3 % 2**64
        return None if text is None else value ^ value >> 32

    frame = pl.DataFrame(rows, {"text": pl.String, "number": pl.Int32}, orient="row")
    assert fingerprint(*frame).to_list() == [plain(*row) for row in rows]
