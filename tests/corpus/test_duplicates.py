"""Copies are merged, and different works stay apart."""

from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_papers import documents, papers, reasons, together
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.corpus import loading
from termtide.corpus.suspects import connect, gather_suspects
from termtide.workers import threads

TITLE = "Gödel's theorem and the limits of formal systems"
PAPER = {"year": 2001, "title": TITLE, "abstract": None, "doi": None}
ONE, OTHER = papers(2)["abstract"]


def copies(*changes):
    return reasons([PAPER | change for change in changes]).count("duplicate")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            {"doi": "10.1/AB"},
            {"doi": "https://doi.org/10.1/ab.", "title": "Other words", "year": 2002},
        ),
        ({}, {"title": "GODEL’S THEOREM & THE LIMITS OF <i>FORMAL</i> SYSTEMS."}),
        ({"doi": "10.1/ab"}, {}),
        ({}, {"title": f"{TITLE}; [Le théorème de Gödel]"}),
        ({}, {"title": f"{TITLE} [Le théorème de Gödel et ses limites]"}),
        ({"abstract": ONE}, {"abstract": f"In a new first sentence we say more. {ONE[:150]}"}),
        ({"doi": "10.1/a", "abstract": ONE}, {"doi": "10.1/a", "abstract": OTHER}),
        ({"abstract": ONE}, {"abstract": ONE, "year": 2002}),
        ({"authors": "Gödel, Kurt"}, {"authors": "K. Godel", "year": 2002}),
        ({"venue": "J Symb Log"}, {"venue": "The Journal of Symbolic Logic"}),
        ({"venue": "Mind", "abstract": ONE}, {"venue": "arXiv", "abstract": ONE}),
        (
            {"title": "Limits", "abstract": ONE},
            {"title": "Limits", "abstract": f"{ONE} © 2001 Quill."},
        ),
        ({"title": "Limits", "id": "W1"}, {"title": "Limits", "id": "W1"}),
    ],
)
def test_copies_are_found(first, second):
    assert copies(first, second) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"doi": "10.1/a"}, {"doi": "10.1/b"}),
        ({}, {"year": 2002}),
        ({"abstract": ONE}, {"abstract": ONE, "year": 2003}),
        ({"abstract": ONE}, {"abstract": OTHER}),
        ({"venue": "Mind"}, {"venue": "Synthese"}),
        ({"authors": "Quill, Ada"}, {"authors": "Vellum, Bo"}),
        ({"institutions": "Acme Ltd", "id": "US1"}, {"institutions": "Quill Ltd", "id": "US2"}),
        ({"date": "2001-03-01", "abstract": ONE}, {"date": "2001-03-21", "abstract": f"{ONE} No."}),
        ({"doi": "10.1/book"}, {"doi": "10.1/book", "title": "Fern roots under paving"}),
        ({}, {"title": f"{TITLE} [Part II: the proof and its critics]"}),
        ({"title": f"{TITLE}. Part I"}, {"title": f"{TITLE}. Part II"}),
        ({"title": "A new compiler for C"}, {"title": "A new compiler for C++"}),
        ({"title": "Robust designs"}, {"title": "Robust designs"}),
        (
            {"title": "Research on machine translation", "abstract": ONE},
            {"title": "Research on machine translation", "abstract": OTHER},
        ),
        ({"doi": "n/a"}, {"doi": "n/a", "title": "Another paper with no DOI at all"}),
        (
            {"doi": "10.1/a", "abstract": ONE},
            {"doi": "10.1/a", "title": "Roman walls", "abstract": OTHER},
        ),
        (
            {"title": None, "abstract": "Thank you all."},
            {"title": None, "abstract": "Thank you all."},
        ),
    ],
)
def test_different_works_stay_apart(first, second):
    assert copies(first, second) == 0


@pytest.mark.parametrize("shared_field", [{"title": TITLE}, {"doi": "10.1/book"}, {"id": "speech"}])
def test_passages_of_one_work_are_all_kept(shared_field):
    passages = papers(30).select(pl.lit(2001).alias("year"), "abstract")
    frame = passages.with_columns(**{name: pl.lit(value) for name, value in shared_field.items()})
    assert reasons(frame) == [None] * 30


def test_chapters_with_their_books_doi_are_all_kept():
    assert reasons(papers(5).drop("abstract").with_columns(doi=pl.lit("10.1/book"))) == [None] * 5


def test_fields_are_merged_whatever_the_order():
    empty = dict.fromkeys(["venue", "keywords", "month"])
    rows = [
        PAPER | empty | {"abstract": "We prove it."},
        PAPER | empty | {"doi": "10.1/a", "abstract": "[No abstract available]", "month": 5},
        PAPER | empty | {"doi": "10.1/a", "year": None, "venue": "Mind", "keywords": "logic"},
    ]
    for order in permutations(rows):
        corpus = tt.read_corpus(pl.DataFrame(order), text="title,abstract,keywords")
        kept = corpus.to_frame().filter(pl.col("excluded").is_null())
        assert kept.select("abstract", "doi", "venue", "date").rows() == [
            ("We prove it.", "10.1/a", "Mind", "2001-05")
        ]
        assert documents(corpus)["keywords"].to_list() == ["logic"]


def test_a_file_given_twice_counts_once_unless_asked():
    assert reasons(papers(20), papers(20)) == [None] * 20 + ["duplicate"] * 20
    assert reasons(papers(20), papers(20), drop_duplicates=False) == [None] * 40
    corpus = tt.read_corpus(papers(20), papers(20), preset="tattershall")
    assert len(corpus) == 40
    assert "20 records are copies" in corpus.warnings[0]


def test_stock_titles_identify_nothing():
    titles = [TITLE] * 30 + ["Another title from the same stock"] * 3
    assert reasons(pl.DataFrame({"year": 2001, "title": titles, "abstract": ONE})) == [None] * 33


@pytest.mark.parametrize("each", [2, 3, 5])
def test_a_title_that_comes_again_and_again_is_no_copy(each):
    rows = [PAPER | {"year": year, "abstract": ONE} for year in range(2000, 2004)] * each
    assert reasons(rows) == [None] * len(rows)


def test_a_yearly_column_is_still_merged_across_files(tmp_path):
    for name in "ab":
        pl.DataFrame({"year": range(2000, 2004), "title": TITLE}).write_csv(tmp_path / name)
    assert tt.read_corpus(tmp_path).summary.excluded["duplicate"] == 4


def test_copies_in_two_files_may_differ_by_a_year_and_in_their_venue():
    corpus = tt.read_corpus([PAPER | {"venue": "Mind"}], [PAPER | {"year": 2002, "venue": "M."}])
    assert len(corpus) == 1


def test_a_record_that_could_be_either_joins_no_two_works():
    works = [PAPER | {"doi": f"10.1/{name}"} for name in "ab"]
    for order in permutations([*works, PAPER | {"abstract": ONE}]):
        used = tt.read_corpus(list(order)).to_frame().filter(pl.col("excluded").is_null())
        assert sorted(used["doi"]) == ["10.1/a", "10.1/b"]


def test_statements_of_one_title_all_stay():
    dates = [f"{year}-{month:02}-15" for year in range(2000, 2012) for month in (2, 6, 10)]
    frame = papers(36).select("abstract", title=pl.lit(TITLE), date=pl.Series(dates))
    assert len(tt.read_corpus(frame)) == 36


def test_people_places_and_citations_are_merged():
    first = PAPER | {"doi": "10.1/a", "abstract": ONE, "authors": ["Quill, A."], "citations": 3}
    first |= {"countries": ["NO"], "index_keywords": ["Logic"], "institutions": ["Mind College"]}
    second = PAPER | {"doi": "10.1/a", "authors": ["Quill, Ada", "Vellum, Bo"], "citations": 7}
    second |= {"countries": ["NO", "PE"], "index_keywords": ["LOGIC", "Proof"]}
    for inputs in permutations([[first], [second]]):
        corpus = tt.read_corpus(*inputs, text="index_keywords")
        names = "authors", "institutions", "countries", "index_keywords", "citations"
        assert corpus.metadata(*names).select(names).rows() == [
            (second["authors"], ["Mind College"], ["NO", "PE"], ["Logic", "Proof"], 7)
        ]
        assert documents(corpus)["keywords"].to_list() == ["Logic; Proof"]


def test_of_lists_as_long_the_one_that_spells_its_names_out_stays():
    first = PAPER | {"doi": "10.1/a", "abstract": ONE, "authors": ["Quill, A.", "Vellum, B."]}
    second = PAPER | {"doi": "10.1/a", "authors": ["Quill, Ada", "Vellum, Bo"]}
    third = PAPER | {"doi": "10.1/a", "authors": ["Quill, Ada Augusta Wilhelmina"]}
    for inputs in permutations([[first], [second], [third]]):
        assert tt.read_corpus(*inputs).metadata("authors")["authors"].to_list() == [
            second["authors"]
        ]


def test_records_are_counted_by_source(tmp_path):
    for name, frame in {
        "a/x.csv": papers(5),
        "b/x.csv": papers(3),
        "y.csv": papers(2, seed=1),
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        frame.write_csv(tmp_path / name)
    sources = tt.read_corpus(tmp_path).summary.sources
    assert {name: (n["read"], n["duplicate"], n["used"]) for name, n in sources.items()} == {
        "a/x.csv": (5, 0, 5),
        "b/x.csv": (3, 3, 0),
        "y.csv": (2, 0, 2),
    }


def test_a_joint_conference_listed_under_both_its_names_counts_once():
    listed = papers(5, years=[2001]).select("year", "title")
    both = (listed.with_columns(venue=pl.lit(name)) for name in ("Mind", "Synthese"))
    assert reasons(*both).count("duplicate") == 5


@given(st.lists(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=12)))
def test_connected_records_match_the_twin(batches):
    groups = {}
    for one, other in (link for batch in batches for link in batch):
        joined = groups.get(one, {one}) | groups.get(other, {other})
        groups |= dict.fromkeys(joined, joined)
    links = (np.array(batch, np.uint32).reshape(-1, 2).T for batch in batches)
    records, firsts = connect(links, 30)
    assert dict(zip(records, firsts, strict=True)) == {n: min(own) for n, own in groups.items()}


def test_copies_are_settled_alike_in_any_number_of_batches(monkeypatch):
    works = papers(60).drop("id").with_columns(doi=pl.format("10.1/{}", pl.int_range(60)))
    # A chain of three, of which the outer two share nothing; and a joint meeting, which shows only
    # in the number of its titles.
    middle = works[:40].with_columns(abstract=None, keywords=pl.lit("walls"))
    last = works[:40].with_columns(title="On " + pl.col("title"))
    meeting = papers(3, seed=1, years=[2001]).select("year", "title")
    joint = (meeting.with_columns(venue=pl.lit(name)) for name in ("Mind", "Synthese"))
    frame = together(works.drop("doi"), middle, last, *joint)
    whole = tt.read_corpus(frame)
    monkeypatch.setattr(loading, "SHARD_BYTES", frame.estimated_size() // 4)
    monkeypatch.setattr(loading, "KEYED_RECORDS", 40)
    monkeypatch.setattr(threads, "_FRAMES_PER_DEAL", 2)
    spread = tt.read_corpus(frame)
    assert len(gather_suspects(spread._loaded)) > 2
    assert whole.summary.excluded["duplicate"] == 83
    assert_frame_equal(spread.to_frame(), whole.to_frame())
