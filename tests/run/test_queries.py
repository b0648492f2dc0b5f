import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_field import papers

import termtide as tt
from termtide.analysis.queries import answer

PAPERS = papers()
TEXT = pl.col("title").str.to_lowercase() + " " + pl.col("abstract")
PHRASES = st.sampled_from(["quantum dot", "kaban", "vacuum tube", "lodet", "absent word"])
QUERIES = st.recursive(
    PHRASES.map(lambda phrase: (phrase, TEXT.str.contains(phrase))),
    lambda part: st.one_of(
        part.map(lambda one: (f"NOT ({one[0]})", ~one[1])),
        st.builds(lambda a, b: (f"({a[0]}) AND ({b[0]})", a[1] & b[1]), part, part),
        st.builds(lambda a, b: (f"({a[0]}) OR ({b[0]})", a[1] | b[1]), part, part),
    ),
    max_leaves=4,
)


def ids(analysis, query):
    return answer(analysis, query).records()["id"].to_list()


@given(QUERIES)
def test_a_query_finds_what_a_plain_filter_does(analysis, query):
    assert ids(analysis, query[0]) == PAPERS.filter(query[1])["id"].to_list()


def test_not_binds_before_and_and_and_before_or(analysis):
    loose = ids(analysis, '"quantum dots" OR kaban NOT lodet')
    assert loose == ids(analysis, "quantum dot OR (kaban AND (NOT lodet))")
    assert loose != ids(analysis, "(quantum dot OR kaban) AND NOT lodet")


def test_a_topic_is_its_documents(analysis):
    assert ids(analysis, f'"topic:{analysis.bursts.topics["label"][0]}"') == ids(
        analysis, "topic:1"
    )
    assert len(ids(analysis, "topic:1")) == analysis.bursts.topic_table.terms["documents"][0]


@pytest.mark.parametrize("query", ["", "kaban AND", "(kaban", "kaban)", "?", "topic:99", "(" * 999])
def test_a_broken_query_is_refused(analysis, query):
    with pytest.raises(tt.InputError):
        answer(analysis, query)


def test_a_query_allows_for_missing_abstracts_as_a_term_does():
    early = PAPERS.with_columns(pl.when(pl.col("year") >= pl.max("year") - 3).then("abstract"))
    run = tt.analyze(early, only="actors")
    found = answer(run, "kaban OR absent word").profile("search:either").subjects
    term = tt.trace_term(run, "kaban").profile.subjects
    assert found["state", "counts"].equals(term["state", "counts"])
    assert found["smooth"][0].to_list() == pytest.approx(term["smooth"][0].to_list(), nan_ok=True)
    assert found["state"].item() == "steady"
