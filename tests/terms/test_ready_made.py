import numpy as np
import pandas as pd
import pytest
from plain_counting import AS_IT_IS, cells_of, random_records
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.terms import storage

COUNTS = {
    ("tide", "2000"): 1200,
    ("tide", "2001"): 3,
    ("naïve bayes", "2001"): 4,
    ("tide", "2003"): 5,
}


@pytest.fixture
def write(tmp_path):
    def write(text, name="counts.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        "term,2000,2001,2003\ntide,1200,3,5\nnaïve Bayes,0,4,0\n",
        "Counts by year\n\nForma;2000;2001;2003\ntide;1.200;3;5\n;;;\nnaïve Bayes;;4;-\n",
        ',2003,2001,2000\ntide,5,3,"1,200"\nnaïve Bayes,0,4,0\n',
        "X2000\tX2001\tX2003\ntide\t1200\t3\t5\nnaïve Bayes\t0\t4\tNA\n",
        "n,word,2000.0,2001.0,2003.0\n1,tide,1200.0,3.0,5.0\n2,naïve Bayes,0.0,4.0,0.0\n",
        "term,2000,2001,2003,Total\ntide,1200,3,5,1208\nnaïve Bayes,0,4,0,4\nTotal,1200,7,5,1212\n",
        "year,tide,naïve Bayes\n2000,1200,0\n2001,3,4\n2003,5,0\n",
        "term,year,count\ntide,2000,1200\ntide,2001,3\nnaïve Bayes,2001,4\ntide,2003,5\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(write, text):
    table = tt.read_term_table(write(text))
    assert cells_of(table) == {cell: (count, count) for cell, count in COUNTS.items()}
    assert table.times.tolist() == [2000, 2001, 2003]
    assert table.periods["documents"].to_list() == [1200, 7, 5]


def test_an_empty_column_is_a_missing_period_and_a_footnote_is_no_term(write):
    counts = write("term,2000,2001,2002\ntide,1,NA,2\nSource: our own count\n")
    table = tt.read_term_table(counts, write("year,n\n2000,4\n2001,4\n2002,4\n", "totals.csv"))
    assert table.to_wide("share").rows() == [("tide", 0.25, None, 0.5)]


def test_a_pandas_frame_may_hold_its_terms_in_the_index():
    frame = pd.DataFrame({2000: [1, 2], 2001: [3, 4]}, index=["tide", "wave"])
    assert tt.read_term_table(frame).to_wide().rows() == [("tide", 1, 3), ("wave", 2, 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,2000,2001\ntide,0.25,1\n", '"0.25" for tide in 2000'),
        ("term,2000,2001\ntide,-1,1\n", "whole numbers"),
        ("term,2000,2001\ntide,1,1\ntide,2,2\n", '"tide" twice'),
        ("term,2000,2000\ntide,1,1\n", "2 columns named 2000"),
        ("term,2000,2001,2002*\ntide,1,1,1\n", "column 2002"),
        ("tide,3,17,8\nwave,1,2,3\n", "header"),
        ("tide\nwave\n", "holds no table"),
        ("2000,2001,2002\n1,2,3\n", "no column of terms"),
    ],
)
def test_a_doubtful_table_is_refused(write, text, message):
    with pytest.raises(tt.InputError, match=message):
        tt.read_term_table(write(text))


@pytest.mark.parametrize(
    "totals",
    [
        "year;tokens;documents\n2001;900;20\n2000;800;10\n1999;1;1\n",
        "period,2000,2001\ndocuments,10,20\ntokens,800,900\n",
    ],
)
def test_totals_are_matched_by_period(write, totals):
    table = tt.read_term_table(write("term,2000,2001\ntide,1,5\n"), write(totals, "totals.csv"))
    assert table.share.tolist() == [[0.1, 0.25]]
    assert table.periods["tokens"].to_list() == [800, 900]


@pytest.mark.parametrize(
    ("totals", "message"),
    [
        ("year,documents\n2000,10\n", "one row for the period 2001"),
        ("year,documents,tokens\n2000,10,99\n2001,n/a,99\n", "that period's total is 0"),
        ("year,a,b\n2000,10,1\n2001,10,1\n", "which column is the total"),
        ("year,documents\n2000,10\n2001,4\n", "that period's total is 4"),
    ],
)
def test_totals_that_do_not_fit_are_refused(write, totals, message):
    with pytest.raises(tt.InputError, match=message):
        tt.read_term_table(write("term,2000,2001\ntide,1,5\n"), write(totals, "totals.csv"))


def test_lists_and_thresholds_apply_to_a_ready_made_table(write):
    table = tt.read_term_table(
        write("term,2000,2001\ntides,1,2\nsurf,3,4\nwave,5,6\nspray,1,0\nfoam,9,9\n"),
        thesaurus=write("label\treplace by\nsurf\ttide\n", "thesaurus.txt"),
        stop_words=write("foam\n", "stop.txt"),
        min_occurrences=2,
    )
    assert table.selection().to_wide().rows() == [("tide", 4, 6), ("wave", 5, 6)]


def test_a_saved_table_reopens_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "_ROWS", 500)
    counted = tt.count_terms(random_records(8, 300), **AS_IT_IS)
    for table in (counted, counted.until(2000), tt.TermTable.from_counts([[0, 0], [1, 2], [0, 0]])):
        table.save(tmp_path)
        again = tt.read_term_table(tmp_path / "tables" / "terms.parquet")
        assert_frame_equal(again.terms, table.terms, check_exact=True)
        assert_frame_equal(again.periods, table.periods)
        np.testing.assert_array_equal(again.exposure, table.exposure)
        stored = pd.read_parquet(tmp_path / "tables" / "terms.parquet")
        assert stored.iloc[:, :7].to_numpy().tolist() == list(map(list, table.to_frame().rows()))


def test_a_saved_table_can_be_narrowed_but_not_recounted(tmp_path):
    tt.count_terms(random_records(8, 100), **AS_IT_IS, min_documents=3).save(tmp_path)
    assert tt.read_term_table(tmp_path, min_documents=30).selection().terms["documents"].min() >= 30
    for options in ({"ngrams": (1, 6)}, {"min_documents": 2}):
        with pytest.raises(tt.SettingError, match="already counted"):
            tt.read_term_table(tmp_path, **options)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", storage.FORMAT + 1)
        tt.TermTable.from_counts([[1]]).save(tmp_path)
    with pytest.raises(tt.InputError, match="newer termtide"):
        tt.read_term_table(tmp_path)


def test_the_published_jpsp_table(shared):
    table = tt.read_term_table(shared / "corpora/jpsp-tdm.csv", shared / "corpora/jpsp-corpus.csv")
    assert table.occurrences.shape == (1214, 57)
    assert table.periods.row(0) == ("1965", 1965.0, 251, 2396, False)


def test_a_typed_term_is_found_by_its_spelling_before_its_case_or_its_plural():
    table = tt.TermTable.from_counts(np.ones((3, 2)), terms=["AIDS", "aids", "neural network"])
    found = table.rows_named(["AIDS", "aids", "Neural Network", "neural networks", "yeti"])
    assert found == {"AIDS": 0, "aids": 1, "Neural Network": 2, "neural networks": 2}
