import numpy as np
import polars as pl
import pytest
from plain_counting import documents, totals_of
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.terms import distinct, relate


def selected(table):
    return set(table.selection().terms["key"])


def test_morrones_index():
    texts = ["analysis of variance"] * 2 + ["analysis", "analysis of", "variance of"]
    table = tt.count_terms(documents(texts))
    absolute = 2 * (2 / 4 + 2 / 4 + 2 / 3)
    assert totals_of(table, "is_absolute")["analysis of variance"] == pytest.approx(absolute)
    assert totals_of(table, "is_relative")["analysis of variance"] == pytest.approx(absolute / 9)
    assert "analysis of variance" in selected(table)
    assert "analysis of variance" not in selected(tt.count_terms(documents(texts), min_is=0.5))


def test_without_a_glossary_the_first_paper_takes_the_phrases_of_highest_is():
    corpus = documents(["monte carlo"] * 10 + ["wave tide"] * 10 + ["wave. tide"] * 10)
    table = tt.count_terms(corpus, top_phrases=1, fold_fragments=False)
    assert {key for key in selected(table) if " " in key} == {"monte carlo"}
    assert "no glossary" in table.warnings[0]


def test_fragments_fold_into_the_longest_phrase():
    table = tt.count_terms(documents(["markov chain monte carlo"] * 20 + ["markov chain"] * 20))
    assert selected(table) == {"markov chain", "markov chain monte carlo"}
    assert totals_of(table, "folded_into")["monte"] == "markov chain monte carlo"


def test_a_phrase_that_the_limit_cuts_short_is_a_fragment():
    table = tt.count_terms(
        documents(["Bank of the United States"] * 5 + ["United States. Bank"] * 9)
    )
    assert selected(table) == {"bank", "united state"}


def test_the_second_papers_filter_needs_periods_running():
    years = [2000, 2001, 2002, 2003]
    corpus = documents(["steady. broken", "steady", "steady. broken", "broken"], years)
    assert selected(tt.count_terms(corpus, min_share=0.0002, min_run=3)) == {"steady"}


def test_until_uses_nothing_later():
    early = ["support vector"] * 5 + ["tide"] * 5
    table = tt.count_terms(documents(early + ["vector", "late"] * 9, [2000] * 10 + [2001] * 18))
    alone = tt.count_terms(documents(early)).selection()
    assert "vector" in selected(table)
    assert selected(table.until(2000)) == {"support vector", "tide"}
    assert_frame_equal(table.until("2000").selection().to_frame(), alone.to_frame())
    with pytest.raises(tt.InputError, match="2000 to 2001"):
        table.until(1999)


def test_generic_terms_are_flagged_by_wording_and_by_absence_from_titles():
    text = "We propose land use maps. Results show that tides rise. Hitherto unclear."
    corpus = documents([text] * 300, titles=["Land use maps of tides: a fine-grained atlas"] * 300)
    generic = totals_of(tt.count_terms(corpus), "generic")
    assert all(generic[key] for key in ("propose", "result", "show that tide", "hitherto"))
    assert all(generic[key] for key in ("grained", "grained atlas"))
    assert not any(generic[key] for key in ("land use", "tide", "fine grained atlas"))


def test_long_texts_are_measured_by_occurrences():
    texts = ["tide " * n + "filler " * (2000 - n) for n in (10, 200)]
    table = tt.count_terms(
        pl.DataFrame({"year": [2000, 2001], "text": texts}), ngrams=1, passages=False
    )
    assert table.measure == "occurrences"
    np.testing.assert_allclose(
        (table.counts / table.exposure)[table.rows_of(["tide"])], [[0.005, 0.1]]
    )


def test_a_subject_is_no_fragment_no_name_with_a_year_and_no_word_of_style():
    texts = ["zero-shot parsing", "few-shot parsing", "SemEval-2001", "WMT01", "CD19", "novel"] * 4
    texts += ["parsing"] * 9
    table = tt.count_terms(documents(texts, [2001] * len(texts)), ngrams=(1, 2))
    fragment, dated, subject = (totals_of(table, name) for name in ("fragment", "dated", "subject"))
    assert fragment["shot"]
    assert {key for key in dated if dated[key]} == {"semeval-2001", "wmt01"}
    assert subject["parsing"] & subject["cd19"]
    assert not any(subject[key] for key in ("shot", "semeval-2001", "wmt01", "novel"))


def test_the_usual_spelling_is_that_of_its_time():
    texts, years = ["behaviour"] * 3 + ["behavior"] * 7, [2000] * 5 + [2001] * 5
    table = tt.count_terms(documents(texts, years), merge_variants=False)
    assert totals_of(table, "variant_of") == {"behavior": None, "behaviour": "behavior"}
    assert totals_of(table.until(2000), "variant_of")["behavior"] == "behaviour"


def test_a_term_in_titles_is_more_prominent_than_one_in_passing():
    table = tt.count_terms(documents(["Tide. Sand"] * 10, titles=["Tide"] * 10))
    tide, sand = table.rows_of(["tide", "sand"])
    np.testing.assert_allclose(table.about.sum(axis=1)[[tide, sand]], [10, 1])
    assert table.terms["prominence"][int(tide)] > 9 * table.terms["prominence"][int(sand)]


def test_terms_repeat_each_other_as_parts_other_names_and_cognates():
    table = tt.count_terms(documents(["Neural machine translation (NMT) needs data"] * 5))
    keys = ["neural machine translation", "translation", "nmt", "fine tuning", "finetuned"]
    keys += ["mexico", "mexican", "transfer", "transformer"]
    inside, same, cognate = (np.argwhere(np.tril(found)).tolist() for found in relate(keys, table))
    assert (inside, same, cognate) == ([[1, 0]], [[2, 0], [4, 3]], [[6, 5]])
    kept = distinct(pl.DataFrame({"key": keys}), 4, table)["key"].to_list()
    assert kept == ["neural machine translation", "fine tuning", "mexico", "transfer"]


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ([[0.5, 1]], {}, "whole numbers.*not 0.5"),
        ([[-1, 1]], {}, "whole numbers.*not -1"),
        ([[np.nan, 1]], {}, "whole numbers"),
        ([1, 2], {}, "matrix"),
        ([[1, 2], [3]], {}, "matrix"),
        ([[1, 2]], {"documents": [5, 2.5]}, "`documents` must be whole"),
        ([[1, 2]], {"terms": ["a", "b"]}, "`terms` needs 1"),
    ],
)
def test_counts_are_whole_numbers(counts, options, message):
    with pytest.raises(tt.InputError, match=message):
        tt.TermTable.from_counts(counts, **options)
