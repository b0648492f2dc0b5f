from dataclasses import replace
from pathlib import Path

import polars as pl
import themed_papers
from small_field import papers

import termtide as tt

OTHER = {
    "quantum dot": lambda year: 0.6 if 2010 <= year <= 2012 else 0.02,
    "neural network": lambda year: 0.5 if year > 2010 else 0,
    "wind farm": lambda year: 0.2,
    "cloud service": lambda year: 0.01 * (year > 2014),
}


def test_terms_are_counted_in_both_even_below_a_threshold(analysis):
    other = papers(1, years=range(2008, 2020), phrases=OTHER)
    terms = tt.compare(analysis.corpus, other).terms
    row = {row["key"]: row for row in terms.iter_rows(named=True)}
    rare = other["abstract"].str.contains("cloud service").sum()
    assert 0 < rare < 3
    assert (row["cloud service"]["documents_b"], row["cloud service"]["more_in"]) == (rare, "A")
    assert row["wind farm"]["more_in"] == "B"
    assert (row["neural network"]["uptake_b"], row["neural network"]["first"]) == ("2011", "B")
    assert row["quantum dot"]["more_in"] is None
    assert row["punched card"]["more_in"] is None, "A has it in years that B lacks"


def test_a_runs_folder_compares_as_its_input_does(run, source, saved):
    papers(1, phrases=OTHER).write_csv("other.csv")
    assert "wind farm" in run("compare", saved, "other.csv", "-o", "from-folder")
    assert "wind farm" in Path("from-folder/report.html").read_text(encoding="utf-8")
    found = pl.read_csv("from-folder/tables/comparison.csv", infer_schema_length=None)
    columns = ["key", "documents_a", "documents_b", "ratio", "more_in"]
    assert found[columns].equals(tt.compare(source, "other.csv").terms[columns])
    assert "holds inputs" in run("compare", saved, "other.csv", "-o", saved, status=1)


def test_a_run_keeps_its_themes_under_the_names_that_it_gave_them():
    run = tt.analyze(themed_papers.papers(), only="themes")
    renamed = run.themes.themes.with_columns(label="my " + pl.col("label"))
    run = replace(run, themes=replace(run.themes, themes=renamed))
    assert tt.compare(run, run).themes["label"].to_list() == 2 * renamed["label"].to_list()


def corpus_of(*texts):
    """Each text, and one that is the same everywhere, in 60 papers over five years."""
    rows = [text for text in (*texts, "Tides rise") for _ in range(60)]
    abstracts = [f"{text}. This is the case {n}." for n, text in enumerate(rows)]
    return pl.DataFrame({"year": [2000 + n % 5 for n in range(len(rows))], "abstract": abstracts})


def compared(a, b, **options):
    terms = tt.compare(a, b, strip_recurring=False, drop_foreign=False, **options).terms
    return {term: row for term, *row in terms["term", "documents_a", "documents_b"].rows()}


def test_a_spelling_is_one_term_whichever_corpus_has_it():
    a = corpus_of("A rockshelter, by modelling", "A rock shelter, by modelling", "The naïve")
    b = corpus_of("A rock shelter, by modeling", "A rock shelter, by modeling", "The naive")
    found = compared(a, b)
    for spellings, documents in [
        ({"rock shelter", "rockshelter"}, 120),
        ({"modeling", "modelling"}, 120),
        ({"naive", "naïve"}, 60),
    ]:
        assert [found[term] for term in spellings & found.keys()] == [[documents] * 2]
    assert compared(a, b, merge_variants=False)["modelling"] == [120, 0]


def test_an_acronym_is_merged_in_both_corpora_or_in_neither():
    defined = corpus_of("We treat Alzheimer disease (AD)", "Mice with AD")
    assert compared(defined, defined)["Alzheimer disease"] == [120, 120]
    assert compared(defined, corpus_of("Alzheimer disease"))["Alzheimer disease"] == [120, 60]
    found = compared(defined, corpus_of("Alzheimer disease", "They saw it; an ad"))
    assert (found["Alzheimer disease"], found["AD"]) == ([60, 60], [120, 60])


def test_chinese_is_cut_into_the_same_words_in_both_corpora():
    texts = [f"我们研究了碳中和的政策，第{n}例。" for n in range(60)]
    plain = pl.DataFrame({"year": [2000 + n % 5 for n in range(60)], "abstract": texts})
    found = compared(plain.with_columns(keywords=pl.lit("碳中和")), plain)
    assert found["碳中和"] == [60, 60]
    assert all(in_a == in_b for in_a, in_b in found.values())
