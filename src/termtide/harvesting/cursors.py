"""OpenAlex and Crossref, which both hand out JSON records page by page."""

import json
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import Any, ClassVar, NamedTuple

from termtide.harvesting.client import Refused
from termtide.harvesting.service import Service
from termtide.readers import only_needed

START = "*"
WALKS = 3
"""The most times that a list is paged through, or that one page is asked for."""


class Page(NamedTuple):
    records: dict[str, bytes]
    total: int | None
    """The length of the whole list, if the answer tells it."""
    cursor: str | None


class CursorService(Service):
    """Walks the list of results, and again if records are missing at its end.

    Results shift while they are paged, and a cursor that the server advances by itself skips the
    page whose answer was lost. An answer may also be partial, and then understates the total: so
    the largest total is the one promised, and no single answer is believed.
    """

    suffixes = (".jsonl", ".json")
    tolerance: ClassVar[float] = 0
    """The share of records that may be missing without another walk."""

    @abstractmethod
    def turn(self, cursor: str) -> Page: ...

    @abstractmethod
    def warnings(self) -> list[str]: ...

    def fetch(self) -> Iterator[None]:
        checkpoint, state = self.checkpoint, self.checkpoint.state
        if "cursor" not in state:
            checkpoint.save(cursor=START, walks=0, promised=0, warnings=self.warnings())
        cursor, refusals, repeats = state["cursor"], 0, 0
        while cursor:
            try:
                page = self.turn(cursor)
            except Refused:
                # The cursor has expired, if the same search without it is accepted.
                refusals += 1
                if cursor == START or refusals == WALKS:
                    raise
                cursor = START
                continue
            promised = max(state.get("promised", 0), page.total or 0)
            enough = promised * (1 - self.tolerance)
            if page.total is not None and page.total < enough and (repeats := repeats + 1) < WALKS:
                checkpoint.save(page.records)
                continue
            is_alone = cursor == START and not state["walks"]
            seen = len(page.records) + (0 if cursor == START else state["seen"])
            walks, cursor = state["walks"], page.cursor
            received = checkpoint.received + sum(id not in checkpoint for id in page.records)
            circling = seen > 2 * received
            if not page.records or not cursor or circling or (walks and received >= enough):
                walks += 1
                cursor = START if (received < enough or is_alone) and walks < WALKS else None
            checkpoint.save(page.records, cursor=cursor, promised=promised, seen=seen, walks=walks)
            repeats *= page.total is not None and page.total < enough
            yield

    def _ask(self, parameters: dict[str, Any], parse: Callable[[bytes], Page]) -> Page:
        return self.client.ask("works", {x: y for x, y in parameters.items() if y}, parse)


class OpenAlex(CursorService):
    """Cursors need a key. Without one the pages are numbered, and their numbers end at `depth`
    records, where the list starts anew from the last date seen: such a cursor reads "7@2019-03-04".
    """

    # Another walk spends the budget again, which a few records withdrawn meanwhile do not merit.
    tolerance = 0.001
    page, depth = 100, 10_000

    def turn(self, cursor: str) -> Page:
        numbered = re.fullmatch(r"(\d+)@([\d-]*)", cursor)
        if not numbered and self.client.has_key:
            return self._ask(self._parameters("") | {"cursor": cursor}, _read_works)
        number, since = (int(numbered[1]), numbered[2]) if numbered else (1, "")

        def parse(body: bytes) -> Page:
            page, following = _read_works(body), f"{number + 1}@{since}"
            if page.records and (number + 1) * self.page > self.depth:
                last = date.fromisoformat(json.loads(body)["results"][-1]["publication_date"])
                # What one day has beyond that depth is out of reach.
                following = f"1@{last + timedelta(str(last) == since)}"
            return Page(page.records, None if since else page.total, following)

        return self._ask(self._parameters(since) | {"page": number}, parse)

    def _parameters(self, since: str) -> dict[str, Any]:
        first, last = self.search.years
        filters = {
            "primary_location.source.issn": "|".join(self.search.issn),
            "from_publication_date": since or (first and f"{first}-01-01"),
            "to_publication_date": last and f"{last}-12-31",
        }
        return {
            # In `filter` a comma of the query would start another filter. Plain `search` also
            # matches full texts, which only some papers have.
            "search.title_and_abstract" + ".exact" * self._has_wildcard: self.search.query,
            "filter": ",".join(f"{name}:{value}" for name, value in filters.items() if value),
            # The default order, by relevance, changes between requests.
            "sort": "publication_date",
            "select": "id,doi,title,publication_year,publication_date,type,language,biblio,"
            "primary_location,abstract_inverted_index,authorships,keywords,cited_by_count",
            "per_page": self.page,
        }

    @property
    def _has_wildcard(self) -> bool:
        return bool(re.search("[*?]", self.search.query))

    def warnings(self) -> list[str]:
        return [
            "With * or ? in a query, OpenAlex matches every word exactly as it is written. "
            "Give the other words a * too if their plurals and endings are wanted."
        ] * self._has_wildcard


class Crossref(CursorService):
    page = 1000

    def turn(self, cursor: str) -> Page:
        first, last = self.search.years
        filters: list[tuple[str, object]] = [("issn", issn) for issn in self.search.issn]
        filters += [("from-pub-date", first and f"{first}-01-01")]
        filters += [("until-pub-date", last and f"{last}-12-31")]
        parameters = {
            "query.bibliographic": self.search.query,
            "filter": ",".join(f"{name}:{value}" for name, value in filters if value),
            # Crossref refuses `language` here.
            "select": "DOI,title,subtitle,abstract,issued,container-title,type,volume,author,"
            "is-referenced-by-count",
            "rows": self.page,
            "cursor": cursor,
        }
        return self._ask(parameters, _read_items)

    def warnings(self) -> list[str]:
        return [
            "Crossref knows no phrases and no AND: it returns records with any word of the query."
            " Narrow them with `containing` when you analyse, or harvest from OpenAlex."
        ] * (len(re.findall(r"\w+", self.search.query)) > 1)


def _read_works(body: bytes) -> Page:
    answer = json.loads(body)
    records = {str.strip(work["id"]): _line(work) for work in answer["results"]}
    meta = dict(answer["meta"])
    return Page(records, int(meta["count"]), meta.get("next_cursor"))


def _read_items(body: bytes) -> Page:
    message = json.loads(body)["message"]
    records = {str.lower(work["DOI"]): _line(work) for work in message["items"]}
    return Page(records, int(message["total-results"]), message.get("next-cursor"))


def _line(work: dict[str, Any]) -> bytes:
    text = json.dumps(only_needed(work), ensure_ascii=False, separators=(",", ":"))
    # JSON can spell half a surrogate pair, which UTF-8 cannot.
    return text.encode(errors="replace")
