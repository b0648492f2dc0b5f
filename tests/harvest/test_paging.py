import re
from datetime import date

import pytest
from harvest_server import HANG_UP, JOURNALS, Answer, Paper, numbers, papers

import termtide as tt
from termtide.harvesting import ServiceError, cursors, pubmed

ALL = list(range(1000, 1045))
only_openalex = pytest.mark.parametrize("source", ["openalex"])
only_pubmed = pytest.mark.parametrize("source", ["pubmed"])


@pytest.fixture
def key(monkeypatch):
    monkeypatch.setenv("OPENALEX_API_KEY", "0a1b")


def by_cursor(test):
    return pytest.mark.parametrize("source", ["openalex", "crossref"])(
        pytest.mark.usefixtures("key")(test)
    )


def test_every_record_arrives_once(source, output):
    result = tt.harvest(source, "tides", output)
    assert numbers(output) == ALL
    assert (result.received, result.promised, result.warnings) == (45, 45, ())
    assert str(result) == f"Received 45 of 45 records promised: {output}"
    assert list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize(
    ("years", "first", "last"),
    [
        ("2002:2004", 2002, 2004),
        ("2007:", 2007, 2009),
        ((None, 2001), 2000, 2001),
        (2005, 2005, 2005),
    ],
)
def test_a_journal_and_years_narrow_the_search(source, output, server, years, first, last):
    tt.harvest(source, "", output, issn="00063444", years=years)
    assert numbers(output) == [
        paper.number
        for paper in server.papers
        if paper.issn == JOURNALS[0] and first <= paper.day.year <= last
    ]


def test_several_journals_add_up(source, output):
    tt.harvest(source, None, output, issn=",".join(JOURNALS))
    assert numbers(output) == ALL


def test_a_query_stays_text(source, output, server):
    query = '"tides, currents" OR (a|b) x[ti],type:book &cursor=1 #+%20 Gödel'
    tt.harvest(source, query, output, years="2000:2009")
    sent = server.requests[0].parameters
    name = {"openalex": "search.title_and_abstract", "crossref": "query.bibliographic"}
    assert sent[name[source]] == query if source in name else sent["term"] == f"({query})"
    assert "book" not in sent.get("filter", "")
    assert numbers(output) == ALL


def test_records_never_sent_are_reported(source, output, server):
    server.withheld = {1003, 1004}
    result = tt.harvest(source, "tides", output)
    assert (result.received, result.promised) == (43, 45)
    assert "did not send 2 of the 45" in result.warnings[0]


def test_no_match_is_an_error_and_leaves_nothing(source, output):
    with pytest.raises(
        tt.InputError, match=f"No record matches {source} 'tides' --years 1950:1950"
    ):
        tt.harvest(source, "tides", output, years=1950)
    assert not list(output.parent.iterdir())


@by_cursor
@pytest.mark.parametrize("shift", [-7, 7])
def test_results_that_shift_between_pages_are_neither_lost_nor_doubled(
    source, output, server, shift
):
    def reorder(usual):
        server.papers = server.papers[shift:] + server.papers[:shift]
        return usual

    server.script[2] = reorder
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL


@by_cursor
def test_an_expired_cursor_starts_the_list_again(source, output, server):
    server.script[2] = lambda usual: server.cursors.clear() or usual
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL


@by_cursor
def test_cursors_that_are_always_refused_end_in_an_error(source, output, server):
    server.script = dict.fromkeys(range(2, 99, 2), Answer("Bad cursor", 400))
    with pytest.raises(ServiceError, match=r"Bad cursor.*10 of 45 records so far are kept"):
        tt.harvest(source, "tides", output)


@by_cursor
def test_a_page_lost_by_a_scrolling_cursor_is_fetched_again(source, output, server):
    server.scrolling = True
    server.script[2] = HANG_UP
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL
    assert len(server.requests) == 6 + 2


@by_cursor
def test_a_list_that_goes_in_circles_ends(source, output, server):
    def rewind(usual):
        server.cursors.update(dict.fromkeys(server.cursors, 0))
        return usual

    server.script = dict.fromkeys(range(1, 99), rewind)
    assert tt.harvest(source, "tides", output).received == 10
    assert len(server.requests) < 10


@only_openalex
@pytest.mark.parametrize(("crowd", "missing"), [(0, 0), (25, 6)])
def test_without_a_key_dates_lead_past_the_last_page(
    source, output, server, monkeypatch, crowd, missing
):
    monkeypatch.setattr(cursors.OpenAlex, "depth", 20)
    server.depth = 20
    server.papers[1:1] = [Paper(5000 + n, server.papers[0].day) for n in range(crowd)]
    result = tt.harvest(source, "tides", output)
    assert (result.promised, result.received) == (45 + crowd, 45 + crowd - missing)
    assert set(ALL) <= set(numbers(output))
    assert ["OPENALEX_API_KEY" in warning for warning in result.warnings] == [True] * bool(missing)


@only_openalex
@pytest.mark.parametrize("keyed", [False, True])
@pytest.mark.parametrize(
    ("request_number", "kept", "is_last"),
    [(1, 4, False), (1, 4, True), (1, 0, True), (3, 4, False)],
)
def test_a_partial_page_with_too_low_a_count_loses_nothing(
    source, output, server, monkeypatch, keyed, request_number, kept, is_last
):
    def partial(usual):
        usual.body["results"] = usual.body["results"][10 - kept :]
        usual.body["meta"] |= {"count": kept} | ({"next_cursor": None} if is_last else {})
        return usual

    monkeypatch.setenv("OPENALEX_API_KEY", "0a1b" * keyed)
    server.script[request_number] = partial
    result = tt.harvest(source, "tides", output)
    assert (numbers(output), result.promised, result.warnings) == (ALL, 45, ())


@only_openalex
@pytest.mark.parametrize("keys", [("", "0a1b"), ("0a1b", "")])
def test_a_harvest_resumes_with_or_without_a_key(source, output, server, monkeypatch, keys):
    server.script[3] = Answer("", 401)
    monkeypatch.setenv("OPENALEX_API_KEY", keys[0])
    with pytest.raises(ServiceError):
        tt.harvest(source, "tides", output)
    monkeypatch.setenv("OPENALEX_API_KEY", keys[1])
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL


@only_openalex
def test_wildcards_are_searched_exactly(source, output, server):
    assert "exactly" in tt.harvest(source, "tid* wom?n", output).warnings[0]
    assert server.requests[0].parameters["search.title_and_abstract.exact"] == "tid* wom?n"


@only_pubmed
def test_single_quotes_make_a_phrase_and_apostrophes_stay(source, output, server):
    tt.harvest(source, "('Crohn's disease'[ti] OR 'a b') 3' end workers' rights", output)
    wanted = """(("Crohn's disease"[ti] OR "a b") 3' end workers' rights)"""
    assert server.requests[0].parameters["term"] == wanted


@pytest.mark.parametrize("source", ["crossref"])
def test_crossref_warns_that_it_matches_any_word(source, output):
    assert "any word" in tt.harvest(source, '"spring tides"', output).warnings[0]


@only_pubmed
def test_pubmed_gets_past_its_cap_even_within_one_day(source, output, server):
    crowd = [Paper(30_000_000 + 7 * n, date(2004, 1, 1)) for n in range(10_050)]
    server.papers = papers(45) + crowd
    result = tt.harvest(source, "tides", output, years=2004)
    assert numbers(output) == [paper.number for paper in server.papers if paper.day.year == 2004]
    assert result.received == result.promised > 10_050


@only_pubmed
def test_pubmed_splits_a_search_without_years(source, output, server, monkeypatch):
    monkeypatch.setattr(pubmed, "CAP", 6)
    server.cap = 6
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL


@only_pubmed
def test_pubmed_is_asked_again_for_what_it_left_out(source, output, server):
    server.withheld = {1010}
    server.script[3] = lambda usual: server.withheld.clear() or usual
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL
    assert server.requests[-1].parameters["id"] == "1010"


@only_pubmed
def test_pubmed_lists_that_are_cut_short_are_not_believed(source, output, server):
    server.script[2] = lambda usual: Answer(re.sub("<Id>101.</Id>", "", usual.body))
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL


@only_pubmed
def test_what_pubmed_dropped_from_the_query_is_a_warning(source, output, server):
    remark = "</IdList><ErrorList><FieldNotFound>titel</FieldNotFound></ErrorList>"
    server.script[1] = lambda usual: Answer(usual.body.replace("</IdList>", remark))
    assert "no field [titel]" in tt.harvest(source, "tides[titel]", output).warnings[0]


@only_pubmed
@pytest.mark.parametrize("query", ["a) OR (b", "(a", '"a', "a[ti"])
def test_a_query_cannot_swallow_pubmeds_other_clauses(source, output, server, query):
    with pytest.raises(tt.SettingError, match="has no partner"):
        tt.harvest(source, query, output)
    assert not server.requests


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"source": "scopus"}, "'openalex', 'crossref' or 'pubmed'"),
        ({"query": " "}, "nothing to search for"),
        ({"query": "caf\udce9"}, "encoding"),
        ({"query": "0006-3444"}, "looks like an ISSN. Give it as `issn`"),
        ({"issn": "0006-3445"}, "check digit"),
        ({"issn": "0006-3444,type:book"}, "type:book is not an ISSN"),
        ({"years": "2010:2000"}, "backwards"),
        ({"years": "85:99"}, "years"),
    ],
)
def test_a_faulty_search_is_refused_before_any_request(tmp_path, server, asked, message):
    with pytest.raises(tt.SettingError, match=message):
        tt.harvest(**{"source": "openalex", "query": "tides"} | asked, output=tmp_path / "a.csv")
    assert not server.requests
