import random
import tracemalloc

import numpy as np
import polars as pl
import pytest
from plain_counting import AS_IT_IS, cells_of, count_plainly, documents, random_records, totals_of
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.concordance import chunks, spans, tally
from termtide.corpus import loading
from termtide.terms import ngrams


@pytest.mark.parametrize(
    ("seed", "longest", "minimum", "function_words"),
    [
        (0, 1, 1, "inside"),
        (1, 3, 2, "inside"),
        (2, 6, 1, "inside"),
        (3, 6, 3, "dropped"),
        (4, 4, 280, "inside"),
    ],
)
def test_counts_equal_the_plain_twin(seed, longest, minimum, function_words):
    records = random_records(seed, 600)
    table = tt.count_terms(
        tt.read_corpus(records, **AS_IT_IS),
        ngrams=(1, longest),
        min_documents=minimum,
        word_forms="none",
        function_words=function_words,
    )
    expected = count_plainly(records, longest, minimum, drop=function_words == "dropped")
    assert max(key.count(" ") for key, _ in expected) > 0 or longest == 1
    assert cells_of(table) == expected


@pytest.mark.parametrize(("threads", "shard_bytes"), [(1, 12_000), (5, 20_000)])
def test_threads_shards_order_and_spilling_change_nothing(monkeypatch, threads, shard_bytes):
    records = random_records(5, 400)
    whole = tt.count_terms(records, **AS_IT_IS, min_documents=3)
    monkeypatch.setattr(loading, "SHARD_BYTES", shard_bytes)
    monkeypatch.setattr("termtide.workers.kept.MEMORY_BYTES", 0)
    monkeypatch.setattr(chunks, "_WAITING_SHARDS", 2)
    monkeypatch.setattr(spans, "BLOCK", 1000)
    monkeypatch.setattr(tally, "_THREAD_ROWS", 100)
    monkeypatch.setattr(tally, "_PENDING_ROWS", 100)
    monkeypatch.setattr(ngrams, "_PENDING_VOTES", 10)
    shuffled = records.sample(fraction=1, shuffle=True, seed=1)
    parts = tt.count_terms(shuffled, **AS_IT_IS, min_documents=3, threads=threads)
    assert len(parts.concordance.shards) > 3
    assert_frame_equal(parts.to_frame(), whole.to_frame(), check_exact=True)
    assert_frame_equal(parts.terms, whole.terms, check_exact=True)


def test_a_crowded_sketch_loses_and_invents_nothing(monkeypatch):
    monkeypatch.setattr(ngrams, "_LARGEST_SKETCH", 64)
    records = random_records(6, 200)
    table = tt.count_terms(records, **AS_IT_IS, min_documents=4, word_forms="none")
    assert cells_of(table) == count_plainly(records, 4, 4)


def test_text_of_distinct_words_outgrows_the_first_hash_table():
    text = " ".join(f"w{number}" for number in range(20_000))
    table = tt.count_terms(documents([text, text]), ngrams=(1, 2), passages=False, min_documents=2)
    assert len(table) == 39_999
    assert set(table.terms["documents"]) == {2}


def test_phrases_cross_no_field_punctuation_or_document():
    corpus = documents(["beta. gamma delta", "epsilon"], titles=["alpha", "zeta"])
    keys = totals_of(tt.count_terms(corpus, ngrams=(2, 3), min_documents=1))
    assert list(keys) == ["gamma delta"]


def test_function_words_stand_inside_or_are_dropped():
    corpus = documents(["the analysis of variance is"] * 2)
    assert set(totals_of(tt.count_terms(corpus))) == {
        "analysis",
        "variance",
        "analysis of variance",
    }
    assert "analysis variance" in totals_of(tt.count_terms(corpus, function_words="dropped"))


def test_empty_periods_are_missing_and_tokens_are_words():
    table = tt.count_terms(documents(["tide of 1981", "tide, tide"], [1981, 1984]))
    assert table.periods["tokens"].to_list() == [2, 0, 0, 2]
    np.testing.assert_array_equal(table.share, [[1, np.nan, np.nan, 1]])
    assert table.to_wide().row(0) == ("tide", 1, None, None, 2)


def test_a_corpus_without_a_frequent_term_gives_an_empty_table(tmp_path):
    table = tt.count_terms(documents(["of the", "alone"]), min_documents=5)
    assert table.to_frame().is_empty()
    table.save(tmp_path)
    assert len(tt.read_term_table(tmp_path)) == 0


def test_corpus_settings_may_be_given_when_counting():
    corpus = documents(["body"] * 2, [2001, 2007], ["heading"] * 2)
    table = tt.count_terms(corpus, text="title", period="5y")
    assert cells_of(table) == {("heading", "2000-2004"): (1, 1), ("heading", "2005-2009"): (1, 1)}


def test_text_without_spaces_between_words_is_refused_in_another_language():
    frame = pl.DataFrame({"year": 2000, "title": ["基于深度学习的机器翻译方法研究综述"] * 3})
    with pytest.raises(tt.InputError, match="no spaces between words"):
        tt.count_terms(frame, **AS_IT_IS)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"ngrams": (1, 7)}, "within 1:6"), ({"min_document": 3}, "Did you mean min_documents")],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(tt.SettingError, match=message):
        tt.count_terms(documents(["tide"]), **options)


def test_unique_keywords_take_memory_in_proportion_to_the_input():
    def peak(size):
        keywords = ["; ".join(f"k{row}x{n}" for n in range(5)) + "; tide" for row in range(size)]
        frame = pl.DataFrame({"year": np.arange(size) % 50 + 1970, "keywords": keywords})
        corpus = tt.read_corpus(frame.with_columns(title=None), text="keywords", **AS_IT_IS)
        tracemalloc.start()
        table = tt.count_terms(corpus, threads=1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert totals_of(table) == {"tide": size}
        return used

    assert peak(20_000) < min(15 * peak(2_000), 120e6)


def test_long_words_that_differ_in_one_or_two_letters_stay_apart():
    places = [(one, other) for one in range(33) for other in range(one, 33)]
    words = ["".join("ab"[n in own] for n in range(33)) for own in places]
    words += ["a" * size for size in range(15, 40)]
    table = tt.count_terms(documents([", ".join(words)]), min_documents=1)
    assert totals_of(table, "occurrences") == dict.fromkeys(words, 1)


@pytest.mark.parametrize("size", [1, 3, 40])
def test_the_walk_finds_what_the_plain_twin_counts(size):
    records = random_records(7, 150)
    table = tt.count_terms(records, **AS_IT_IS, min_documents=99, word_forms="none")
    plain = count_plainly(records, 5, 1)
    keys = [*random.Random(size).sample(sorted({key for key, _ in plain}), size), "spin yeti"]
    found = table.concordance.tabulate([[key] for key in keys], keys)
    assert cells_of(found) == {cell: counts for cell, counts in plain.items() if cell[0] in keys}


@pytest.mark.parametrize("function_words", ["inside", "dropped"])
def test_looking_plain_words_up_gives_the_keys_of_the_rules(function_words):
    texts = ["The GPs use GPS and MEMS in US studies", "mems of us who study naïve naive cans"] * 2
    known = tt.count_terms(documents(texts), function_words=function_words).concordance.vocabulary
    for phrase in (*texts[:2], *" ".join(texts[:2]).split(), "GPS STUDIES", "US  studies"):
        assert known.keys_of([phrase]) == known.keys_of([phrase, phrase])[:1]
