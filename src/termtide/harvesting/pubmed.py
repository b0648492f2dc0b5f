"""PubMed, through NCBI's E-utilities: ESearch lists ids, and EFetch turns them into records."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from lxml import etree

from termtide.errors import SettingError
from termtide.harvesting.client import SITES, ServiceError
from termtide.harvesting.service import Service
from termtide.readers.people import EMAIL

CAP = 9999
"""The most ids that one search lists, however it is paged."""
_COMMON = {"db": "pubmed", "retmode": "xml", "tool": "termtide"}
_BULK = (
    "InvestigatorList",
    "ReferenceList",
    "GrantList",
    "ChemicalList",
    "CommentsCorrectionsList",
)
_WARNINGS = SITES["pubmed"].warnings


class Window(NamedTuple):
    """A part of a search: days of publication, as ordinals, and ids. Both ends are included."""

    first: int = date(1000, 1, 1).toordinal()
    last: int = date(2999, 12, 31).toordinal()
    low: int = 1
    high: int = 2**27

    def halves(self) -> list["Window"]:
        """Split by date or, within a day, by id: papers dated by year alone crowd on 1 January."""
        if self.first < self.last:
            middle = (self.first + self.last) // 2
            return [self._replace(last=middle), self._replace(first=middle + 1)]
        middle = (self.low + self.high) // 2
        return [self._replace(high=middle), self._replace(low=middle + 1)]


EVERYTHING = Window()


class Listing(NamedTuple):
    total: int
    ids: list[str]
    warnings: list[str]


class PubMed(Service):
    """Halves the search until each window is under the cap. Nothing is kept on NCBI's history
    server, so nothing expires."""

    suffixes, page = (".xml",), 200

    def fetch(self) -> Iterator[None]:
        _check_balance(self.search.query)
        checkpoint = self.checkpoint
        if "windows" not in checkpoint.state:
            first, last = self.search.years
            days = date(first or 1000, 1, 1), date(last or 2999, 12, 31)
            whole = Window(*map(date.toordinal, days))
            listing = self._list(whole, at_most=0)
            checkpoint.save(windows=[whole], promised=listing.total, warnings=listing.warnings)
            yield
        while checkpoint.state["windows"]:
            window, *rest = (Window(*ends) for ends in checkpoint.state["windows"])
            listing = self._list(window, at_most=CAP)
            if listing.total > CAP:
                rest = window.halves() + rest
            else:
                # EFetch now and then leaves records out without a word, so it is asked twice.
                yield from self._fetch_missing(listing.ids)
                yield from self._fetch_missing(listing.ids)
            checkpoint.save(windows=rest)
            yield

    def _list(self, window: Window, at_most: int) -> Listing:
        journals = " OR ".join(f'"{issn}"[ta]' for issn in self.search.issn)
        clauses = [f"({clause})" for clause in (self.search.query, journals) if clause]
        if (window.low, window.high) != (EVERYTHING.low, EVERYTHING.high):
            clauses.append(f"{window.low}:{window.high}[uid]")
        parameters = _COMMON | {"term": " AND ".join(clauses), "retmax": str(at_most)}
        if window != EVERYTHING:
            first, last = (f"{date.fromordinal(day):%Y/%m/%d}" for day in window[:2])
            parameters |= {"datetype": "pdat", "mindate": first, "maxdate": last}
        listing = self.client.ask("esearch.fcgi", parameters, lambda body: _listing(body, at_most))
        # Halving a search that does not shrink would never end.
        if not all(window.low <= int(id) <= window.high for id in listing.ids):
            raise ServiceError(
                f"PubMed ignores the range of ids that keeps a search under {CAP:,} records."
                " Narrow the query."
            )
        return listing

    def _fetch_missing(self, ids: list[str]) -> Iterator[None]:
        missing = [id for id in ids if id not in self.checkpoint]
        for start in range(0, len(missing), self.page):
            parameters = _COMMON | {"id": ",".join(missing[start : start + self.page])}
            self.checkpoint.save(self.client.ask("efetch.fcgi", parameters, _records))
            yield


def _check_balance(query: str) -> None:
    """An open bracket or quote would swallow the clauses that follow the query."""
    marks = re.findall(r'["()\[\]]', re.sub('"[^"]*"', "", query))
    depths = [0, *accumulate((mark == "(") - (mark == ")") for mark in marks)]
    if '"' in marks or marks.count("[") != marks.count("]") or min(depths) or depths[-1]:
        raise SettingError(f"A quote or bracket has no partner in the query {query!r}. Add it.")


def _root(body: bytes, tag: str) -> etree._Element:
    parser = etree.XMLParser(resolve_entities="internal", load_dtd=False, no_network=True)
    try:
        root = etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        raise ValueError("not XML") from error
    if root.tag != tag or root.find("ERROR") is not None:
        raise ValueError("an error with status 200")
    return root


def _listing(body: bytes, at_most: int) -> Listing:
    root = _root(body, "eSearchResult")
    total = int(root.findtext("Count"))
    ids = [str(int(id.text)) for id in root.iterfind("IdList/Id")]
    if len(ids) < min(total, at_most):
        raise ValueError("fewer ids than counted")
    warnings = [_WARNINGS[node.tag].format(node.text) for node in root.iter(*_WARNINGS)]
    return Listing(total, ids, warnings)


def _records(body: bytes) -> dict[str, bytes]:
    root = _root(body, "PubmedArticleSet")
    etree.strip_elements(root, *_BULK)
    for address in root.iter("Affiliation"):
        address.text = re.sub(EMAIL, "", address.text or "")
    return {
        str(int(record.findtext("*/PMID"))): etree.tostring(
            record, encoding="utf-8", with_tail=False
        )
        for record in root.iterchildren("PubmedArticle", "PubmedBookArticle")
    }
