import socket
from functools import cache

import httpx
import pytest
from harvest_server import Services

from termtide.harvesting import client, cursors

SUFFIXES = {"openalex": ".jsonl", "crossref": ".jsonl", "pubmed": ".xml"}
# Loading the certificates takes longer than most of these tests.
_transport = cache(httpx.HTTPTransport)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """The only address that a test here can look up or reach."""
    look_up = socket.getaddrinfo
    with Services() as services:

        def only_ours(host, port, *rest, **options):
            assert (host, port) == services.server_address
            return look_up(host, port, *rest, **options)

        monkeypatch.setattr(socket, "getaddrinfo", only_ours)
        monkeypatch.setattr(httpx._client, "HTTPTransport", lambda **_: _transport())
        for name, value in services.environment.items():
            monkeypatch.setenv(name, value)
        for name in ("OPENALEX_API_KEY", "CROSSREF_API_KEY", "NCBI_API_KEY", "TERMTIDE_EMAIL"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(cursors.OpenAlex, "page", services.page)
        yield services


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The client's waits, in seconds, on a clock that only they advance."""
    slept = []
    monkeypatch.setattr(client, "sleep", lambda seconds: seconds > 1e-9 and slept.append(seconds))
    monkeypatch.setattr(client, "monotonic", lambda: sum(slept))
    return slept


@pytest.fixture(params=SUFFIXES)
def source(request):
    return request.param


@pytest.fixture
def output(source, tmp_path):
    return tmp_path / f"papers{SUFFIXES[source]}"
