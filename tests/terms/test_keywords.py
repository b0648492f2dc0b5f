import polars as pl
import pytest
from plain_counting import totals_of

import termtide as tt
from termtide.terms import count_keywords

LISTS = [
    "solar energy; Animal Behaviour; COVID-19; Alzheimer's disease (AD)",
    "Solar Energy; animal behavior; energy; well-being",
    "solar-energy; animal behaviors; covid 19; Wellbeing; Diabetes Mellitus, Type 2",
    "wind energy; Alzheimer's disease; well being; quality of life; solar energy; Solar energy",
]
COUNTS = {
    "solar energy": 4,
    "animal behavior": 3,
    "well being": 3,
    "covid 19": 2,
    "alzheimer disease": 2,
    "energy": 1,
    "wind energy": 1,
    "quality of life": 1,
    "diabetes mellitus type 2": 1,
}


def papers(lists=LISTS, column="keywords"):
    titles = [f"Paper {n} on solar energy" for n in range(len(lists))]
    return pl.DataFrame({"year": range(2000, 2000 + len(lists)), "title": titles, column: lists})


@pytest.mark.parametrize("column", ["keywords", "index_keywords"])
def test_each_keyword_is_one_term(column):
    table = tt.count_terms(papers(column=column), text=column, min_documents=1)
    assert totals_of(table) == COUNTS
    assert table.terms["subject"].all()
    assert {"solar energy", "Diabetes Mellitus, Type 2"} <= set(table.terms["term"])


def test_a_search_and_the_users_lists_match_whole_keywords():
    table = tt.count_terms(
        papers(), text="keywords", min_documents=1, thesaurus={"Wind Energy": "solar energy"}
    )
    keys = table.concordance.keys_of(["Energy", "wellbeing", "wind energy"])
    found = table.concordance.tabulate([[key] for key in keys], keys)
    assert found.terms["documents"].to_list() == [1, 3, 4]


@pytest.mark.parametrize("separator", [", ", "|", "；"])
def test_other_separators(separator):
    lists = [separator.join(["tides", "sea level"])] * 3
    assert totals_of(tt.count_terms(papers(lists), text="keywords")) == {"tide": 3, "sea level": 3}


@pytest.mark.parametrize(
    ("one", "other", "terms"),
    [
        ("low-density parity-check (LDPC) codes", "Low density parity check code", 1),
        ("powder X-ray diffraction (XRD)", "powder x-ray diffraction", 1),
        ("Hard disk drive(HDD)", "hard disk drives (HDDs)", 1),
        ("deep neural networks (nns)", "deep neural network", 1),
        ("深度学习（DL）", "深度学习", 1),
        ("iron age (Italy) burials", "iron age (Spain) burials", 2),
        ("early iron age (Italy)", "early iron age", 2),
        ("(geo)chemical data", "chemical data", 2),
        ("stable isotopes (δ13C)", "stable isotopes (δ15N)", 2),
    ],
)
def test_only_an_acronym_in_brackets_makes_no_other_keyword(one, other, terms):
    assert len(tt.count_terms(papers([one, other]), text="keywords", min_documents=1)) == terms


def test_keywords_are_known_under_any_text():
    table = tt.count_terms(papers())
    assert totals_of(table, "keyword")["solar energy"] == 4
    assert totals_of(count_keywords(table.concordance.corpus, table.settings)) == COUNTS


def test_keywords_in_capitals_are_no_acronyms():
    lists = ["RISK; PREVALENCE", "HIV; DNA", "RISK; PREVALENCE; DNA", "DNA; HIV"]
    labels = tt.count_terms(papers(lists), text="keywords").terms["term"]
    assert set(labels) == {"risk", "prevalence", "HIV", "DNA"}


def test_a_run_lists_its_keywords():
    keywords = tt.analyze(papers(), only="bursts").tables["keywords"]
    assert dict(keywords["key", "documents"].rows()) == COUNTS
    assert keywords.row(0)[2:] == ("solar energy", 4, 1.0, "2000", "2001", "2003", "solar-energy")
