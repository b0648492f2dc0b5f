import logging
import threading
import time
import traceback
from email.utils import formatdate

import pytest
from harvest_server import HANG_UP, Answer, numbers

import termtide as tt
from termtide.harvesting import ServiceError, client

ALL = list(range(1000, 1045))
KEY = "0a1b2c3d-secret"
only_openalex = pytest.mark.parametrize("source", ["openalex"])


def budget(remaining, reset):
    headers = {"Remaining": remaining, "Credits-Required": 10, "Reset": reset}
    return Answer("", 429, tuple((f"X-RateLimit-{name}", n) for name, n in headers.items()))


@pytest.mark.parametrize(
    "mishap",
    [
        HANG_UP,
        Answer("Bad gateway", 502),
        Answer("Rate limit exceeded", 403),
        Answer("<html>Down for maintenance</html>"),
        Answer({"error": "Search backend failed"}),
        Answer({"meta": None, "results": [None], "message": ["failed"]}),
        Answer("<eFetchResult><ERROR>Unable to obtain query</ERROR></eFetchResult>"),
        Answer("<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"),
        Answer("{", headers=(("Content-Length", 500),)),
        lambda usual: Answer(str(usual.body)[:150]),
    ],
)
def test_passing_failures_are_retried(source, output, server, mishap):
    server.script = {1: mishap, 4: mishap}
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL


@only_openalex
def test_a_silent_server_times_out(source, output, server, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.3)
    over = threading.Event()
    server.script[1] = lambda usual: over.wait(60) and HANG_UP
    tt.harvest(source, "tides", output)
    over.set()
    assert server.requests[1].parameters["page"] == "1"


@only_openalex
def test_a_lasting_failure_backs_off_and_then_says_what_came(source, output, server, waits):
    server.script = dict.fromkeys(range(99), Answer("<h1>Out of\n\x1border</h1>", 503))
    with pytest.raises(ServiceError, match=r"failed 6 times \(status 503: Out of order\)"):
        tt.harvest(source, "tides", output)
    assert waits == [1, 2, 4, 8, 16]
    assert not list(output.parent.iterdir())


def test_a_refusal_is_not_repeated(source, output, server):
    server.script[1] = Answer({"message": "Unknown operator"}, 400)
    with pytest.raises(ServiceError, match=r"refused the search.*Unknown operator"):
        tt.harvest(source, "tides", output)
    assert len(server.requests) == 1


@only_openalex
def test_an_oversized_answer_is_refused(source, output, monkeypatch):
    monkeypatch.setattr(client, "ANSWER_BYTES", 1000)
    with pytest.raises(ServiceError, match="went past"):
        tt.harvest(source, "tides", output)


@pytest.mark.parametrize(
    ("source", "key", "pause"),
    [("pubmed", "", 1 / 3), ("pubmed", KEY, 0.1), ("crossref", "", 0.02)],
)
def test_requests_keep_the_documented_pace_or_that_of_the_headers(
    source, output, server, waits, monkeypatch, key, pause
):
    monkeypatch.setenv("NCBI_API_KEY", key)
    tt.harvest(source, "tides", output)
    assert waits == pytest.approx([pause] * (len(server.requests) - 1))


@only_openalex
@pytest.mark.parametrize("spell", [str, lambda seconds: formatdate(time.time() + seconds)])
def test_retry_after_is_obeyed(source, output, server, waits, spell):
    server.script[1] = lambda usual: Answer("", 429, (("Retry-After", spell(90)),))
    tt.harvest(source, "tides", output)
    assert waits[0] == pytest.approx(90, abs=10)


@only_openalex
def test_too_fast_slows_down_and_goes_on(source, output, server, waits):
    server.script[2] = budget(remaining=500, reset=40_000)
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL
    assert waits[:3] == pytest.approx([0.1, 1, 0.19])


@only_openalex
@pytest.mark.parametrize("remaining", [0, 9])
def test_a_spent_budget_stops_at_once_and_resumes_without_paying_twice(
    source, output, server, remaining
):
    server.script[3] = budget(remaining, reset=40_000)
    with pytest.raises(ServiceError, match=r"spent.*11 h 7 min.*OPENALEX_API_KEY.*20 of 45"):
        tt.harvest(source, "tides", output)
    assert len(server.requests) == 3
    assert not output.exists()
    tt.harvest(source, "tides", output)
    assert numbers(output) == ALL
    assert len(server.requests) == 6 + 1


def test_a_long_pause_ends_the_run(source, output, server):
    server.script[1] = Answer("", 503, (("Retry-After", 3600),))
    with pytest.raises(ServiceError, match="again in 1 h 0 min"):
        tt.harvest(source, "tides", output)


@pytest.mark.parametrize("status", [200, 302, 400, 401, 500])
def test_a_key_goes_to_its_service_and_nowhere_else(
    source, output, server, monkeypatch, caplog, status
):
    site = client.SITES[source]
    monkeypatch.setenv(site.key_variable, f" {KEY}\n")
    caplog.set_level(logging.DEBUG)
    echo = {"error": "API key invalid", "api-key": KEY}
    moved = (("Location", f"{server.url}/elsewhere"),)
    server.script = dict.fromkeys(range(4, 99), Answer(echo, status, moved))
    server.withheld = {1044}
    with pytest.raises(ServiceError, match="so far are kept") as caught:
        tt.harvest(source, "tides", output)

    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text
    assert [KEY.encode() in file.read_bytes() for file in output.parent.iterdir()] == [False]
    for request in server.requests:
        assert request.path.startswith(f"/{source}/")
        assert KEY not in request.address
        if site.key_header:
            assert request.headers[site.key_header] == f"Bearer {KEY}"
        else:
            assert request.parameters["api_key"] == KEY


@pytest.mark.parametrize(("source", "parameter"), [("crossref", "mailto"), ("pubmed", "email")])
def test_the_email_is_passed_on(source, output, server, monkeypatch, parameter):
    monkeypatch.setenv("TERMTIDE_EMAIL", "a+b@example.org")
    tt.harvest(source, "tides", output)
    assert {request.parameters[parameter] for request in server.requests} == {"a+b@example.org"}


@only_openalex
@pytest.mark.parametrize(
    ("variable", "value"), [("OPENALEX_API_KEY", "sec\nret"), ("TERMTIDE_OPENALEX_URL", "none")]
)
def test_a_faulty_variable_is_named_but_not_shown(source, output, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(tt.SettingError, match=variable) as caught:
        tt.harvest(source, "tides", output)
    assert value not in str(caught.value)
