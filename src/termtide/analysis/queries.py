"""The documents that answer a query: phrases and subjects, joined by AND, OR and NOT."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.passages import quote
from termtide.analysis.profiles import Profiles, profiles_of
from termtide.analysis.subjects import ACTORS, SUBJECTS
from termtide.arrays import Mask
from termtide.errors import InputError
from termtide.terms import Concordance

MOST_PARTS = 200
_KINDS = "|".join(("term", "topic", "theme", "emerging", "cluster", "era", *ACTORS))
_PART = re.compile(
    r'"(?P<quoted>(?:[^"]|"")*)"|“(?P<curled>[^”]*)”|(?P<operator>[()]|\b(?:AND|OR|NOT)\b)'
    r'|(?P<words>(?:(?!\b(?:AND|OR|NOT)\b)[^"“()])+)'
)


@dataclass(frozen=True, eq=False)
class Answer:
    """The documents that a query picks out."""

    documents: pl.DataFrame
    """`record`, `period` as an index, and whether the title alone would answer: `in_title`."""
    names: list[str]
    """The words to mark in them."""
    findings: Findings

    def between(self, start: str | None, end: str | None) -> Self:
        """Those from one period to another, by their labels."""
        labels = self.findings.table.periods["period"]
        first = labels.index_of(start) if start else 0
        last = labels.index_of(end) if end else len(labels)
        if first is None or last is None:
            raise InputError(f"The periods run from {labels[0]} to {labels[-1]}.")
        documents = self.documents.filter(pl.col("period").is_between(first, last))
        return replace(self, documents=documents)

    def papers(self, start: int = 0, count: int | None = None) -> pl.DataFrame:
        """Some of them, oldest first: `Corpus.records`, with a `mention` and its `passage`."""
        chosen = self.documents.sort("period", "record").slice(start, count)["record"]
        records = _concordance(self.findings).corpus.records(chosen)
        names = pl.DataFrame({"name": self.names}, {"name": pl.String})
        return records.hstack(quote(records.with_columns(row=0), names.with_columns(row=0)))

    def records(self) -> pl.DataFrame:
        """All of them, with every field as it was read."""
        corpus = _concordance(self.findings).corpus
        return corpus.to_frame(self.documents["record"]).drop("excluded")

    def profile(self, subject: str) -> Profiles:
        """These documents as a subject, such as `search:tea OR coffee`."""
        run, name = self.findings, subject.partition(":")[2]
        keys = _concordance(run).keys_of(self.names) if self.names else []
        rows = pl.DataFrame([{"subject": subject, "keys": keys, "terms": self.names}], SUBJECTS)
        by_length = ["in_title"] * (run.table.measure == "documents")
        members = self.documents.select("record", *by_length, subject=pl.lit(subject), fit=0.0)
        found = profiles_of(run, run.look_up(rows, members, examples=30))
        return replace(found, subjects=found.subjects.with_columns(name=pl.lit(name)))


def is_compound(query: str) -> bool:
    """Whether a query joins several phrases."""
    return any(part["operator"] not in (None, "(", ")") for part in _PART.finditer(query))


def answer(findings: Findings, query: str) -> Answer:
    """NOT binds most tightly, then AND, then OR. Words side by side are one phrase, and a subject
    is named as in `topic:3`, `"theme:coral reef"` or `"author:Kim, J."`."""
    documents = _concordance(findings).corpus.outcomes.drop_nulls("period")["record", "period"]
    parts = [
        (found.lastgroup, found[found.lastindex or 0].strip()) for found in _PART.finditer(query)
    ]
    parts = [part for part in reversed(parts) if part[1]]
    if len(parts) > MOST_PARTS:
        raise InputError(f"A query may have {MOST_PARTS} phrases, brackets and operators at most.")
    names: list[str] = []

    def takes(operator: str) -> bool:
        return parts[-1:] == [("operator", operator)] and bool(parts.pop())

    def either() -> Mask:
        found = both()
        while takes("OR"):
            found |= both()
        return found

    def both() -> Mask:
        found = one()
        while parts and parts[-1] not in (("operator", "OR"), ("operator", ")")):
            takes("AND")
            found &= one()
        return found

    def one() -> Mask:
        if takes("NOT"):
            wanted = len(names)
            found = ~one()
            del names[wanted:]
            return found
        if takes("("):
            found = either()
            if not takes(")"):
                raise InputError("A bracket in the query is not closed.")
            return found
        if not parts or parts[-1][0] == "operator":
            raise InputError("Give a word or a phrase, and one on each side of AND and OR.")
        held, own = _holders(findings, parts.pop()[1].replace('""', '"'))
        names.extend(own)
        titles = held.filter("in_title") if "in_title" in held else held
        return np.array([documents["record"].is_in(x["record"].implode()) for x in (held, titles)])

    found, in_title = either()
    if parts:
        raise InputError("The query closes a bracket that it did not open.")
    return Answer(documents.with_columns(in_title=in_title).filter(found), names, findings)


def _holders(findings: Findings, text: str) -> tuple[pl.DataFrame, list[str]]:
    """A row for each `record` of a phrase or a subject, and the terms that stand for it."""
    concordance, (kind, _, name) = _concordance(findings), text.partition(":")
    if kind in ("topic", "theme"):
        name = str(_numbers(findings, kind).get(name, name))
    known = findings.subjects.filter(subject=f"{kind}:{name}")
    keys, terms = known["keys", "terms"].row(0) if known.height else ([name], [name])
    if not re.fullmatch(_KINDS, kind) or not name:
        keys, terms = concordance.keys_of([text]), [text]
        if not keys[0]:
            raise InputError(f'"{text}" holds no word that this run counts.')
    elif kind in ACTORS and (actors := findings.actors) is not None:
        is_named = (pl.col("name") == name) | (pl.col("label") == name)
        rows = actors.actors.with_row_index("actor").filter(is_named, kind=kind)["actor"]
        return actors.members.filter(pl.col("actor").is_in(rows.implode())), []
    elif kind == "theme" and findings.themes is not None and known.height:
        return findings.themes.documents.filter(theme=int(name)), terms
    elif kind != "term" and not known.height:
        raise InputError(f"The run has no {kind} {name}.")
    variants = [each for key in keys for each in concordance.merged.get(key, [])]
    return concordance.holdings([keys], at_most=len(concordance.corpus)), [*terms, *variants]


def _numbers(findings: Findings, kind: str) -> dict[str, int]:
    """The number of each topic or theme, by its label."""
    if kind == "topic":
        return dict(findings.bursts.topics["label", kind].rows()) if findings.bursts else {}
    return dict(findings.themes.themes["label", kind].rows()) if findings.themes else {}


def _concordance(findings: Findings) -> Concordance:
    if findings.table.concordance is None:
        raise InputError("This run began from a table of counts, so it has no documents.")
    return findings.table.concordance
