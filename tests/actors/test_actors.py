from collections import Counter

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.actors import find_teams, subject_actors


def corpus_of(rows):
    papers = [{"year": 2000, "title": f"Study {n} of tides"} | row for n, row in enumerate(rows)]
    return tt.read_corpus(pl.DataFrame(papers, infer_schema_length=None), drop_duplicates=False)


def counts(result, kind):
    return dict(result.actors.filter(kind=kind)["name", "documents"].rows())


def people(*papers):
    """How many people wrote papers that are signed so."""
    return len(
        counts(tt.describe_actors(corpus_of({"authors": [*one]} for one in papers)), "author")
    )


@pytest.fixture(scope="module")
def small():
    fields = "year", "venue", "authors", "countries", "citations"
    rows = [
        (2000, "Tide Letters", ["Roe, Ada", "Fox, Ben"], ["NO", "PE"], 10),
        (2001, "TIDE LETTERS", ["ROE, ADA"], ["NO"], 2),
        (2001, "Tide Letters", ["Roe, Ada", "Ada Roe"], ["NO"], 4),
        (2002, "Ebb Review", ["Yew, Cai"], [], None),
        (2002, None, [], [], 0),
    ]
    return tt.describe_actors(corpus_of(dict(zip(fields, row, strict=True)) for row in rows))


def test_actors_are_counted_once_for_each_document(small):
    assert small.actors.drop("label").rows() == [
        ("venue", "Tide Letters", 3, 16, 2, "2000", "2001"),
        ("venue", "Ebb Review", 1, None, None, "2002", "2002"),
        ("author", "Roe, Ada", 3, 16, 2, "2000", "2001"),
        ("author", "Fox, Ben", 1, 10, 1, "2000", "2000"),
        ("author", "Yew, Cai", 1, None, None, "2002", "2002"),
        ("country", "NO", 3, 16, 2, "2000", "2001"),
        ("country", "PE", 1, 10, 1, "2000", "2000"),
    ]
    assert small.actors["label"].to_list()[-2:] == ["Norway", "Peru"]
    assert small.curves.filter(name="Ebb Review")["period", "share"].rows() == [("2002", 1.0)]


def test_every_merge_is_listed(small):
    assert small.merges.rows() == [
        ("venue", "Tide Letters", "TIDE LETTERS", 1),
        ("author", "Roe, Ada", "Ada Roe", 1),
        ("author", "Roe, Ada", "ROE, ADA", 1),
    ]


def test_the_most_cited_papers_are_set_against_their_period(small):
    assert small.cited["citations"].to_list() == [10, 4, 2]
    assert small.cited["relative"].to_list() == pytest.approx([1, 4 / 3, 2 / 3])
    assert small.cited["authors"][0] == "Roe, Ada; Fox, Ben"


def test_each_fact_rests_on_the_documents_that_can_tell(small):
    facts = {fact: rest for fact, *rest in small.facts.rows()}
    assert facts["Authors per document"] == ["1.25", 4]
    assert facts["Documents from several countries"] == ["33%", 3]
    assert facts["Citations per document, mean"] == ["4", 4]
    assert "Institutions" not in facts and "Growth per year" not in facts


def test_no_fact_rests_on_a_few_documents():
    facts = tt.describe_actors(corpus_of([{"countries": "China"}, *[{}] * 10])).facts["fact"]
    assert facts.to_list() == ["Time span", "Documents"]


def test_growth_is_the_steady_rate():
    years = [{"year": 2000 + age} for age in range(6) for _ in range(2**age)]
    result = tt.describe_actors(corpus_of(years))
    assert dict(result.facts["fact", "value"].rows())["Growth per year"] == "100%"
    assert result.actors.is_empty() and result.cited.is_empty()


@pytest.mark.parametrize(
    "spellings",
    [
        ("van Dijk, Aimee E.", "Aimee E. van Dijk", "VAN DIJK, AE", "van Dijk, A."),
        ("Müller, Jörg", "Muller, Jorg", "Müller, J."),
        ("Yu, Tien-Wei", "Yu, Tienwei", "Yu, T.-W."),
        ("O'Brien, M. J.", "O’Brien, M.J.", "OBrien, MJ"),
    ],
)
def test_spellings_of_one_name_are_folded(spellings):
    assert people(*([name] for name in spellings)) == 1


def test_an_initial_joins_a_name_only_on_evidence():
    others = ["Wang, Lei"], ["Wang, Yan", "Roe, Ada"]
    assert people(*others, ["Wang, Y."]) == 4
    assert people(*others, ["Wang, Y.", "Roe, A."]) == 3
    assert people(*others, ["Wang, Y.", "Roe, A."], ["Wang, Yi"]) == 5
    assert people(["Wang, Y.", "Wang, Yan"]) == 2


def test_like_names_stay_apart():
    assert people(["Li, Yu"], ["Li, Y. U."], ["王伟"], ["王玮"]) == 4
    assert people(["Zhou, Zhi", "Roe, Ada"], ["Zhou, Zhi-Hua", "Roe, Ada"], ["Zhou, Li"]) == 4


def test_institutions_keep_the_order_of_their_words():
    names = "University of Miami", "The University of Miami", "Univ Miami", "Miami University"
    result = tt.describe_actors(corpus_of({"institutions": [name]} for name in names))
    assert sorted(counts(result, "institution").values()) == [1, 3]


def test_an_abbreviated_institution_joins_its_full_name():
    short = ["Natl Univ Singapore"] * 2 + ["Polish Acad Sci"]
    full = ["National University of Singapore", "Polish Academy of Sciences"]
    apart = ["Kent State Univ", "Kentucky State University"]
    apart += ["Xian Univ Sci & Technol", "Xiangtan University of Science and Technology"]
    result = tt.describe_actors(corpus_of({"institutions": [n]} for n in short + full + apart))
    assert counts(result, "institution") == {full[0]: 3, full[1]: 2} | dict.fromkeys(apart, 1)


@pytest.fixture(scope="module")
def field():
    """The subject fills the later years. Only one venue prefers it; another is just as new."""
    random, rows = np.random.default_rng(0), []
    for number in range(600):
        year = 2000 + number % 10
        venue = random.choice(["Old", "Keen", "New"] if year >= 2005 else ["Old", "Keen"])
        is_about = year >= 2005 and random.random() < (0.7 if venue == "Keen" else 0.3)
        authors = [f"Roe{'abcdefghijklmnopqrst'[n]}, Ada" for n in random.integers(0, 20, 2)]
        rows.append({"year": year, "venue": str(venue), "authors": authors, "about": is_about})
    return rows


def test_who_supplies_a_subject_is_judged_within_its_own_years(field):
    frame = pl.DataFrame(field).with_columns(record=pl.int_range(600), number=1)
    found = subject_actors(tt.describe_actors(corpus_of(field)), frame.filter("about"))
    keen = frame.with_columns(rate=pl.col("about").mean().over("year")).filter(venue="Keen")
    assert found["kind", "name", "documents"].rows() == [("venue", "Keen", keen["about"].sum())]
    assert found["expected"][0] == pytest.approx(keen["rate"].sum())


def test_a_shift_between_the_halves_of_a_subject_shows():
    rows = [
        {"year": 2000 + n % 4, "venue": "Keen" if n < 40 and n % 4 > 1 else "Old"}
        for n in range(200)
    ]
    subject = pl.DataFrame({"number": 1, "record": range(40)})
    found = subject_actors(tt.describe_actors(corpus_of(rows)), subject)
    assert found["name", "earlier", "later"].rows() == [("Keen", 0, 1)]


def test_a_subject_that_one_author_carries_is_told():
    rows = [
        {"authors": ["Roe, Ada", f"{name}, Ben"]} for name in ("Ash", "Elm", "Fir", "Oak", "Yew")
    ]
    rows += [{"authors": [f"{name}, Cai"]} for name in ("Bay", "Box", "Fig", "Gum", "Nut")]
    subjects = pl.DataFrame({"number": [1] * 6 + [2] * 10, "record": [*range(6), *range(10)]})
    teams = find_teams(tt.describe_actors(corpus_of(rows)), subjects)
    assert teams.rows() == [(1, 6, 2, "Roe, Ada", 5), (2, 10, 6, None, None)]


def test_the_order_of_records_changes_nothing(field):
    one, other = (tt.describe_actors(corpus_of(rows)) for rows in (field, field[::-1]))
    for name in ("actors", "curves", "merges", "facts"):
        assert_frame_equal(getattr(one, name), getattr(other, name))


@pytest.mark.parametrize("search", ["labour", "transformative"])
def test_counts_are_plain_counts_but_for_the_listed_merges(shared, search):
    corpus = tt.read_corpus(shared / "searches" / search)
    result, used = (
        tt.describe_actors(corpus),
        corpus.to_frame().filter(pl.col("excluded").is_null()),
    )
    columns = {"venue": pl.concat_list("venue").list.drop_nulls(), "author": "authors"}
    for kind, column in (columns | {"institution": "institutions", "country": "countries"}).items():
        merged = dict(result.merges.filter(kind=kind)["spelling", "name"].rows())
        lists = used.select(column).to_series().to_list()
        plain = Counter(name for names in lists for name in {merged.get(n, n) for n in names})
        assert plain and counts(result, kind) == plain
