"""A loopback server that plays OpenAlex, Crossref and PubMed: their paging, caps and errors."""

import json
import re
import threading
from contextlib import suppress
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

JOURNALS = ("0006-3444", "0162-1459")
ADDRESS = "Moss University, Leeds, UK. ada@example.org"


class Paper(NamedTuple):
    number: int
    day: date
    issn: str = JOURNALS[0]

    @property
    def title(self):
        return f"Gödel’s tides & currents, part {self.number}"


class Request(NamedTuple):
    path: str
    parameters: dict
    headers: dict
    address: str


class Answer(NamedTuple):
    body: str | dict
    status: int = 200
    headers: tuple = ()


HANG_UP = Answer("", status=0)


def papers(count):
    """Papers of two journals, spread over 2000 to 2009."""
    return [
        Paper(1000 + n, date(2000, 1, 1) + timedelta(n * 3652 // count), JOURNALS[n % 2])
        for n in range(count)
    ]


class Services(ThreadingHTTPServer):
    """`script` maps a request's number, from 1, to an Answer or to a function of the usual one.

    The usual answer is always worked out first, as by a server whose answer is then lost.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.papers = papers(45)
        self.page = 10
        self.depth = 10_000
        """How far OpenAlex's numbered pages reach."""
        self.cap = 9999
        self.script = {}
        self.requests = []
        self.withheld = set()
        self.cursors = {}
        self.scrolling = False
        """Whether a cursor stays the same while the server advances it, as Crossref's once did."""
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {
            f"TERMTIDE_{name.upper()}_URL": f"{self.url}/{name}"
            for name in ("openalex", "crossref", "pubmed")
        } | {"no_proxy": "*"}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        usual = {
            "/openalex/works": self._openalex,
            "/crossref/works": self._crossref,
            "/pubmed/esearch.fcgi": self._esearch,
            "/pubmed/efetch.fcgi": self._efetch,
        }[request.path](request.parameters | {"key": request.headers.get("Authorization")})
        scripted = self.script.get(len(self.requests), usual)
        return scripted(usual) if callable(scripted) else scripted

    def _matching(self, issns, first, last):
        first, last = (first or "1000").replace("/", "-"), (last or "3000").replace("/", "-")
        return [
            paper
            for paper in self.papers
            if (not issns or paper.issn in issns) and first <= paper.day.isoformat() <= last
        ]

    def _turn(self, found, cursor, rows):
        """The papers at a cursor and the next cursor, or None if it is unknown."""
        start = 0 if cursor == "*" else self.cursors.get(cursor)
        if start is None:
            return None
        end = start + min(rows, self.page)
        if cursor == "*" or not self.scrolling:
            cursor = f"Ao+/{len(self.requests)}=="
        self.cursors[cursor] = end
        return [paper for paper in found if paper.number not in self.withheld][start:end], cursor

    def _openalex(self, asked):
        filters = dict(pair.split(":") for pair in asked.get("filter", "").split(",") if pair)
        issns = re.findall("[^|]+", filters.pop("primary_location.source.issn", ""))
        days = filters.pop("from_publication_date", None), filters.pop("to_publication_date", None)
        found = self._matching(issns, *days)
        rows, cursor = int(asked["per_page"]), asked.get("cursor")
        if cursor not in (None, "*") and not asked["key"]:
            return Answer({"error": "Cursor paging needs an API key"}, 401)
        if re.search("[*?]", asked.get("search.title_and_abstract", "")):
            return Answer({"error": "Invalid query", "message": "Wildcards need .exact"}, 400)
        if cursor:
            turn = self._turn(found, cursor, rows)
        else:
            end = int(asked["page"]) * rows
            sent = [paper for paper in found if paper.number not in self.withheld]
            turn = (sent[end - rows : end], None) if end <= self.depth else None
        if filters or not turn or rows > 100:
            return Answer({"error": "Invalid query", "message": "Bad filter or paging"}, 400)
        works = [_selected(_work(paper), asked) for paper in turn[0]]
        meta = {"count": len(found), "next_cursor": turn[1] if works else None}
        return Answer({"meta": meta, "results": works})

    def _crossref(self, asked):
        filters = [pair.split(":") for pair in asked.get("filter", "").split(",") if pair]
        if int(asked["rows"]) > 1000 or "language" in asked["select"]:
            return Answer({"status": "failed", "message-type": "validation-failure"}, 400)
        issns = [value for name, value in filters if name == "issn"]
        found = self._matching(issns, *map(dict(filters).get, ("from-pub-date", "until-pub-date")))
        turn = self._turn(found, asked["cursor"], int(asked["rows"]))
        if not turn:
            return Answer({"status": "failed", "message-type": "resource-failure"}, 404)
        items = [_selected(_item(paper), asked) for paper in turn[0]]
        message = {"total-results": len(found), "next-cursor": turn[1], "items": items}
        limits = ("X-Rate-Limit-Limit", "50"), ("X-Rate-Limit-Interval", "1s")
        return Answer({"status": "ok", "message": message}, headers=limits)

    def _esearch(self, asked):
        issns = re.findall(r'"(.{9})"\[ta\]', asked["term"])
        found = self._matching(issns, asked.get("mindate"), asked.get("maxdate"))
        if ids := re.search(r" AND (\d+):(\d+)\[uid\]$", asked["term"]):
            found = [paper for paper in found if int(ids[1]) <= paper.number <= int(ids[2])]
        listed = found[: min(int(asked["retmax"]), self.cap)]
        return Answer(
            f"<eSearchResult><Count>{len(found)}</Count>"
            f"<IdList>{''.join(f'<Id>{paper.number}</Id>' for paper in listed)}</IdList>"
            "</eSearchResult>"
        )

    def _efetch(self, asked):
        wanted = {int(number) for number in asked["id"].split(",")} - self.withheld
        articles = "".join(_article(paper) for paper in self.papers if paper.number in wanted)
        return Answer(
            '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet PUBLIC'
            f' "-//NLM//DTD PubMedArticle//EN" "{self.url}/pubmed.dtd">\n'
            f"<PubmedArticleSet>{articles}</PubmedArticleSet>"
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        parameters = dict(parse_qsl(form or address.query))
        answer = self.server.answer(Request(address.path, parameters, self.headers, self.path))
        if answer is HANG_UP:
            return
        body = (json.dumps(answer.body) if isinstance(answer.body, dict) else answer.body).encode()
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in ({"Content-Length": len(body)} | dict(answer.headers)).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *message):
        pass


def _selected(record, asked):
    return {name: record[name] for name in asked["select"].split(",") if name in record}


def _work(paper):
    return {
        "id": f"https://openalex.org/W{paper.number}",
        "doi": f"https://doi.org/10.5555/{paper.number}",
        "title": paper.title,
        "publication_year": paper.day.year,
        "publication_date": paper.day.isoformat(),
        "type": "article",
        "language": "en",
        "biblio": {"volume": "7"},
        "primary_location": {
            "is_oa": False,
            "source": {"display_name": "Tides", "type": "journal"},
        },
        "abstract_inverted_index": {"The": [0], "sea": [1, 5], "rises": [2], "and": [3]}
        | {"the": [4], "falls.": [6]},
        "authorships": [
            {
                "author": {"display_name": "Ada Quill"},
                "institutions": [{"display_name": "Moss University", "country_code": "GB"}],
                "raw_affiliation_strings": [ADDRESS],
            }
        ],
        "keywords": [{"display_name": "Tide", "score": 0.9}],
        "cited_by_count": 3,
    }


def _item(paper):
    return {
        "DOI": f"10.5555/{paper.number}",
        "title": [paper.title],
        "abstract": "<jats:p>The sea rises and the sea falls.</jats:p>",
        "issued": {"date-parts": [list(paper.day.timetuple()[:3])]},
        "container-title": ["Tides"],
        "type": "journal-article",
        "volume": "7",
        "author": [{"given": "Ada", "family": "Quill", "affiliation": [{"name": ADDRESS}]}],
        "is-referenced-by-count": 3,
    }


def _article(paper):
    pmid = f'<PMID Version="1">{paper.number}</PMID>'
    dated = f"<PubDate><Year>{paper.day.year}</Year></PubDate>"
    text = (
        f"<ArticleTitle>{paper.title.replace('&', '&amp;')}</ArticleTitle>"
        "<Abstract><AbstractText>The <i>sea</i> rises and the sea falls.</AbstractText></Abstract>"
        "<AuthorList><Author><LastName>Quill</LastName><ForeName>Ada</ForeName><AffiliationInfo>"
        f"<Affiliation>{ADDRESS}</Affiliation></AffiliationInfo></Author></AuthorList>"
        "<GrantList><Grant>Tide Fund</Grant></GrantList>"
    )
    doi = f'<ArticleId IdType="doi">10.5555/{paper.number}</ArticleId>'
    ids = f"<ArticleIdList>{doi}</ArticleIdList>"
    if paper.number % 20 == 0:
        book = f"<Book><BookTitle>Tides</BookTitle>{dated}</Book>"
        document = f"<BookDocument>{pmid}{ids}{book}{text}</BookDocument>"
        return f"<PubmedBookArticle>{document}</PubmedBookArticle>"
    journal = f"<Journal><JournalIssue>{dated}</JournalIssue><Title>Tides</Title></Journal>"
    return (
        f"<PubmedArticle><MedlineCitation>{pmid}<Article>{journal}{text}</Article>"
        f"</MedlineCitation><PubmedData>{ids}</PubmedData></PubmedArticle>"
    )


def numbers(path):
    """The papers in a harvested file, by their titles, in order of number."""
    return sorted(map(int, re.findall(r"currents, part (\d+)", path.read_text("utf-8"))))
