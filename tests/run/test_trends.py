import numpy as np
import polars as pl

from termtide.analysis.trends import describe_trends
from termtide.terms import TermTable, count_terms


def test_quartiles_are_those_of_the_documents_years():
    counts = np.random.default_rng(0).poisson(np.eye(6) * 40 + 3)
    years = np.arange(2000, 2006)
    table = TermTable.from_counts(counts, periods=years, documents=[100] * 6)
    topics = describe_trends(table).trend_topics
    assert topics.height == 6
    for key, *quartiles in topics["key", "first_quartile", "median", "third_quartile"].rows():
        dates = np.repeat(years, counts[table.rows_of([key])[0]])
        expected = np.quantile(dates, [0.25, 0.5, 0.75], method="inverted_cdf")
        assert quartiles == [str(year) for year in expected]


def test_a_term_of_its_time_outranks_a_commoner_steady_one():
    table = TermTable.from_counts(
        [[50, 50, 50], [0, 20, 0]], terms=["steady", "fad"], documents=[100] * 3
    )
    assert describe_trends(table).trend_topics["term"].to_list() == ["fad", "steady"]


def test_top_terms_have_their_zeros_but_no_empty_period():
    table = TermTable.from_counts([[1, 0, 0], [2, 0, 4]], terms=["a", "b"], documents=[10, 0, 20])
    assert describe_trends(table).top_terms["rank", "term", "period", "share"].rows() == [
        (1, "b", "0", 0.2),
        (1, "b", "2", 0.2),
        (2, "a", "0", 0.1),
        (2, "a", "2", 0.0),
    ]


def test_a_table_without_terms_has_empty_trends():
    trends = describe_trends(TermTable.from_counts(np.zeros((0, 3)), documents=[1, 1, 1]))
    assert trends.top_terms.is_empty() and trends.trend_topics.is_empty()


def test_a_period_does_not_get_a_phrase_and_its_part():
    names = ["machine translation", "translation", "translational"]
    table = TermTable.from_counts([[0, 30], [0, 20], [0, 10]], terms=names, documents=[100] * 2)
    assert describe_trends(table).trend_topics["term"].to_list() == [names[0], names[2]]


def test_long_texts_are_dated_by_occurrences_since_all_hold_the_term():
    texts = [
        " ".join(
            [*(f"w{year}x{n}," for n in range(1200)), "energy, " * (40 if year == 1979 else 1)]
        )
        for year in range(1970, 1980)
    ]
    table = count_terms(pl.DataFrame({"year": range(1970, 1980), "text": texts}), passages=False)
    assert describe_trends(table).trend_topics["term", "median"].rows() == [("energy", "1979")]


def papers_with_a_stray_word():
    years = np.repeat(range(2000, 2006), 40)
    is_late, place = years == 2005, np.arange(len(years)) % 40
    titles = np.where(is_late & (place < 8), "On altmetrics", "On journals")
    stray = np.where(is_late & (place >= 28), " We map the entire map, entire.", "")
    return pl.DataFrame(
        {
            "year": years,
            "title": [f"{title} {n}" for n, title in enumerate(titles)],
            "abstract": [
                f"We ask how peer review works in case {n}.{x}" for n, x in enumerate(stray)
            ],
            "keywords": "Peer review; MAP; Leiden Manifesto; Cases",
        }
    )


def test_a_word_of_titles_outranks_a_stray_one_that_varies_more():
    def latest(**options):
        papers = papers_with_a_stray_word().drop("keywords")
        table = count_terms(papers, ngrams=1, strip_recurring=False, **options)
        return describe_trends(table).trend_topics.filter(median="2005")["term"].to_list()

    assert latest()[0] == "altmetrics"
    assert latest(learn_generic=False)[0] != "altmetrics"


def test_keywords_have_the_capitals_of_the_running_text():
    table = count_terms(papers_with_a_stray_word(), strip_recurring=False)
    assert set(describe_trends(table).keywords["keyword"]) == {
        "peer review",
        "MAP",
        "Leiden Manifesto",
        "cases",
    }
