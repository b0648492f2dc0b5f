"""Long texts are counted by passages."""

import polars as pl
import pytest
from made_up_papers import documents, papers, together
from polars.testing import assert_frame_equal

import termtide as tt

PARAGRAPHS = papers(240)["abstract"].to_list()


def speeches(joint="\n\n"):
    texts = [joint.join(PARAGRAPHS[start : start + 40]) for start in range(0, 240, 40)]
    return papers(6, seed=1).with_columns(abstract=pl.Series(texts), citations=5)


def test_each_paragraph_is_a_document_and_the_title_counts_once():
    corpus = tt.read_corpus(speeches())
    assert documents(corpus)["abstract"].to_list() == PARAGRAPHS
    assert documents(corpus)["title"].drop_nulls().equals(speeches()["title"])
    assert corpus.metadata("citations")["citations"].sum() == 30
    assert corpus.records([41])["id"][0] == "en1-1¶2"
    assert "(6) were cut into 240 passages" in corpus.warnings[0]
    assert len(corpus.with_options(passages=False)) == 6
    assert len(tt.read_corpus(speeches(), preset="tattershall")) == 6


@pytest.mark.parametrize("change", [(" ", " "), (" ", "\n"), (".", "")])
def test_a_text_without_paragraphs_is_cut_between_words_and_loses_none(change):
    frame = speeches(" ").with_columns(pl.col("abstract").str.replace_all(*change, literal=True))
    found = tt.read_corpus(frame).to_frame()["abstract"]
    assert " ".join(found).split() == " ".join(frame["abstract"]).split()
    assert found.str.len_chars().is_between(100, 1200).all()


def test_copies_are_merged_and_a_saved_corpus_reads_back(tmp_path):
    corpus = tt.read_corpus(speeches(), speeches().head(2).drop("id"))
    assert (len(corpus), corpus.summary.excluded["duplicate"]) == (240, 80)
    corpus.save(tmp_path / "out.parquet")
    assert_frame_equal(documents(tt.read_corpus(tmp_path / "out.parquet")), documents(corpus))


def test_a_book_does_not_outweigh_the_other_texts():
    book = [{"year": 2010, "abstract": "\n\n".join(papers(2000, seed=2)["abstract"])}]
    counts = tt.read_corpus(together(speeches(), book)).periods["documents"]
    assert 40 < counts[-1] < 300


def test_one_book_among_abstracts_changes_no_measure_and_makes_no_burst():
    text = " ".join(papers(500, seed=2)["abstract"]) + " Quantum widgets stand." * 300
    corpus = tt.read_corpus(together(papers(300), [{"year": 2005, "abstract": text * 4}]))
    table = tt.count_terms(corpus)
    assert (len(corpus), table.measure) == (301, "documents")
    assert tt.detect_bursts(table).bursts.is_empty()
