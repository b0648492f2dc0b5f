import polars as pl
import pytest
from bursts_accuracy import plant, score, shuffled

import termtide as tt

YEAR, ABSTRACT = pl.col("year"), pl.col("abstract")
WORDS = ABSTRACT.str.split(" ")


def read(shared, name, *columns):
    papers = pl.read_parquet(shared / "corpora" / f"{name}.parquet", columns=["year", *columns])
    return papers.filter(YEAR.is_between(1985, 2024), pl.col("title").is_not_null())


def test_words_planted_in_shuffled_titles_are_found(shared):
    papers, truth = plant(shuffled(read(shared, "acl", "title"), 0), 0, earliest=1990)
    precision, recall, dated = score(tt.detect_bursts(tt.count_terms(papers)).bursts, truth)
    assert precision >= 0.93
    assert recall >= 0.72
    assert dated >= 0.9


@pytest.mark.parametrize(
    "early",
    [None, WORDS.list.head(WORDS.list.len() // 2).list.join(" ")],
    ids=["absent", "cut by half"],
)
def test_poorer_early_abstracts_make_no_bursts(shared, early):
    papers = shuffled(read(shared, "neurips", "title", "abstract"), 0).gather_every(4)
    papers = papers.with_columns(abstract=pl.when(YEAR < 2018).then(early).otherwise(ABSTRACT))
    result = tt.detect_bursts(tt.count_terms(papers))
    assert len(result.bursts) <= 2
    assert len(result.fading) <= 2


def test_history_of_computational_linguistics(shared):
    result = tt.detect_bursts(tt.count_terms(shared / "corpora" / "acl.parquet"))
    top = result.topics.head(25)
    for key, starts, ends in [
        ("statistical machine translation", range(2000, 2007), range(2014, 2018)),
        ("neural machine translation", range(2015, 2018), range(2020, 2025)),
        ("word embedding", range(2014, 2017), range(2019, 2023)),
        ("bert", [2019], range(2021, 2025)),
        ("large language model", [2022, 2023], [2025]),
    ]:
        start, end = top.filter(key=key)["start", "end"].row(0)
        assert (int(start) in starts, int(end) in ends) == (True, True), key
    assert (top["peak"] < "2015").sum() >= 6
    assert not {"de", "la", "les", "des", "et", "pour"} & set(result.bursts.head(500)["key"])
    assert result.bursts["topic"].drop_nulls().value_counts()["count"].max() < 60
    assert {"word embedding", "statistical machine translation"} < set(result.fading["key"][:10])


def test_no_publishers_text_among_the_bursts_of_archaeology(shared):
    result = tt.detect_bursts(tt.count_terms(shared / "corpora" / "archaeology.parquet"))
    keys = result.bursts.head(100)["key"]
    notices = (
        r"\b(?:elsevier|wiley|springer|masson|ltd|inc|copyright|reserved|published|licen[cs]e)"
    )
    assert keys.filter(keys.str.contains(notices)).to_list() == []
    assert {"stable isotope", "lidar", "photogrammetry", "bayesian"} < set(result.bursts["key"])
    assert "wreck" in result.coverage_effects["key"]


def test_a_piece_of_a_name_gives_way_to_its_strongest_phrase(shared):
    titles = read(shared, "acl", "title").filter(YEAR >= 2012).gather_every(2)
    keys = tt.detect_bursts(tt.count_terms(titles)).topics["key"].head(10)
    assert "large language model" in keys
    assert "language model" not in keys
