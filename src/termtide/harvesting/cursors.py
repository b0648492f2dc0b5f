"""OpenAlex and Crossref, which both hand out JSON records page by page, by cursor."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from termtide.harvesting.client import Refused
from termtide.harvesting.service import Service

START = "*"
WALKS = 3
"""The most times that a list is paged through."""


class Page(NamedTuple):
    records: dict[str, bytes]
    total: int
    cursor: str | None


class CursorService(Service):
    """Walks the list of results, and again if records are missing at its end.

    Results shift while they are paged, and a cursor that the server advances by itself skips the
    page whose answer was lost.
    """

    suffixes = (".jsonl", ".json")
    tolerance: ClassVar[float] = 0
    """The share of records that may be missing without another walk."""

    @abstractmethod
    def parameters(self) -> dict[str, str | int]:
        """The parameters of every request, but for the cursor. Empty ones are left out."""

    @abstractmethod
    def parse(self, body: bytes) -> Page: ...

    def warnings(self) -> list[str]:
        return []

    def fetch(self) -> Iterator[None]:
        store, state = self.store, self.store.state
        if "cursor" not in state:
            store.save(cursor=START, walks=0, warnings=self.warnings())
        parameters = {name: value for name, value in self.parameters().items() if value}
        cursor, refusals = state["cursor"], 0
        while cursor:
            try:
                page = self.client.ask("works", {**parameters, "cursor": cursor}, self.parse)
            except Refused:
                # The cursor has expired, if the same search without it is accepted.
                refusals += 1
                if cursor == START or refusals == WALKS:
                    raise
                cursor = START
                continue
            promised = page.total if cursor == START else state["promised"]
            seen = len(page.records) + (0 if cursor == START else state["seen"])
            walks, cursor = state["walks"], page.cursor
            received = store.received + sum(id not in store for id in page.records)
            short = received < promised * (1 - self.tolerance)
            circling = seen > 2 * received
            if not page.records or not cursor or circling or (walks and not short):
                walks += 1
                cursor = START if short and walks < WALKS else None
            store.save(page.records, cursor=cursor, promised=promised, seen=seen, walks=walks)
            yield


class OpenAlex(CursorService):
    # Another walk spends the budget again, which a few records withdrawn meanwhile do not merit.
    tolerance = 0.001
    page = 100

    def parameters(self) -> dict[str, str | int]:
        first, last = self.search.years
        filters = {
            "primary_location.source.issn": "|".join(self.search.issn),
            "from_publication_date": first and f"{first}-01-01",
            "to_publication_date": last and f"{last}-12-31",
        }
        return {
            # In `filter` a comma of the query would start another filter. Plain `search` also
            # matches full texts, which only some papers have.
            "search.title_and_abstract": self.search.query,
            "filter": ",".join(f"{name}:{value}" for name, value in filters.items() if value),
            # The default order, by relevance, changes between requests.
            "sort": "publication_date" if self.search.query else "",
            "select": "id,doi,title,publication_year,publication_date,type,language,biblio,"
            "primary_location,abstract_inverted_index",
            "per_page": self.page,
        }

    def parse(self, body: bytes) -> Page:
        answer = json.loads(body)
        records = {}
        for work in answer["results"]:
            match work:
                case {"primary_location": {"source": {"display_name": venue}}}:
                    work["primary_location"] = {"source": {"display_name": venue}}
            records[str.strip(work["id"])] = _line(work)
        meta = dict(answer["meta"])
        return Page(records, int(meta["count"]), meta.get("next_cursor"))


class Crossref(CursorService):
    page = 1000

    def parameters(self) -> dict[str, str | int]:
        first, last = self.search.years
        filters: list[tuple[str, object]] = [("issn", issn) for issn in self.search.issn]
        filters += [("from-pub-date", first and f"{first}-01-01")]
        filters += [("until-pub-date", last and f"{last}-12-31")]
        return {
            "query.bibliographic": self.search.query,
            "filter": ",".join(f"{name}:{value}" for name, value in filters if value),
            # Crossref refuses `language` here.
            "select": "DOI,title,subtitle,abstract,issued,container-title,type,volume",
            "rows": self.page,
        }

    def parse(self, body: bytes) -> Page:
        message = json.loads(body)["message"]
        records = {str.lower(work["DOI"]): _line(work) for work in message["items"]}
        return Page(records, int(message["total-results"]), message.get("next-cursor"))

    def warnings(self) -> list[str]:
        if len(re.findall(r"\w+", self.search.query)) < 2:
            return []
        return [
            "Crossref knows no phrases and no AND: it returns records with any word of the query."
            " Narrow them with --containing when you analyse, or harvest from OpenAlex."
        ]


def _line(work: dict[str, Any]) -> bytes:
    # JSON can spell half a surrogate pair, which UTF-8 cannot.
    return json.dumps(work, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
