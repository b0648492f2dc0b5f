"""Turns clicks into lines of the ordinary rule files."""

import csv
import io
from pathlib import Path
from typing import Annotated, Literal

import polars as pl
from pydantic import BaseModel, Field, StringConstraints

from termtide.analysis.findings import Findings
from termtide.errors import InputError
from termtide.files import csv_bytes, unguard_formulas
from termtide.readers import read_grid
from termtide.settings.rules import Rule

Line = dict[str, str]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^\P{Cc}*$")
]
FILES = {
    "thesaurus": "edits/thesaurus.txt",
    "stop_words": "edits/stop-words.txt",
    "topics": "edits/topics.csv",
    "theme_rules": "edits/themes.csv",
}
"""Where each setting's rules are kept in a project."""
_COLUMNS = {
    "thesaurus": ("label", "replace by"),
    "stop_words": ("term",),
    "topics": ("label", "period", "pin", "draw", "hide", "terms"),
    "theme_rules": ("label", "hide", "terms"),
}


class Edit(BaseModel):
    """One click. Subjects go by their names, since their numbers change from run to run."""

    kind: Literal["term", "topic", "theme"]
    action: Literal["rename", "merge", "hide", "stop", "split"]
    names: Annotated[list[Text], Field(min_length=1)]
    targets: list[Text] = []
    """The new name, or the subject to join, for each of `names`; or the terms to split off."""

    @property
    def setting(self) -> str:
        of_terms = "stop_words" if self.action == "stop" else "thesaurus"
        return {"term": of_terms, "topic": "topics", "theme": "theme_rules"}[self.kind]

    def __str__(self) -> str:
        what = f"“{self.names[0]}”" if len(self.names) == 1 else f"{len(self.names)} {self.kind}s"
        return f"{self.action} {what}"

    def applied(self, rule: Rule, findings: Findings) -> str:
        """The text of the rule file after this edit."""
        needs_targets = self.action in ("rename", "merge")
        if needs_targets and (len(self.targets) != len(self.names) or not all(self.targets)):
            raise InputError(f"To {self.action} a {self.kind}, give a name.")
        columns = _COLUMNS[self.setting]
        lines = _read(rule, columns)
        lines = self._on_terms(lines) if self.kind == "term" else self._on_groups(lines, findings)
        if self.kind == "term":
            text = io.StringIO()
            rows = [columns, *([line.get(name, "") for name in columns] for line in lines)]
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
            return text.getvalue()
        return csv_bytes(_frame(lines, columns)).decode()

    def _on_terms(self, lines: list[Line]) -> list[Line]:
        if self.action == "stop":
            return lines + [{"term": name} for name in self.names]
        # A term that replaces itself stays apart, and one without a replacement is left out.
        targets = {"split": self.names, "hide": [""] * len(self.names)}.get(self.action)
        new = dict(zip(self.names, targets or self.targets, strict=True))
        # The target of a merge may have been replaced by this very term, as in a renaming undone.
        gone = {name.casefold() for name in new}
        kept = [
            line
            for line in lines
            if line["label"].casefold() not in gone
            and new.get(line["replace by"], "").casefold() != line["label"].casefold()
        ]
        return kept + [{"label": old, "replace by": target} for old, target in new.items()]

    def _on_groups(self, lines: list[Line], findings: Findings) -> list[Line]:
        name = self.names[0]
        if self.action == "split" and not self.targets:
            return [line for line in lines if line["label"].casefold() != name.casefold()]
        own = self._lines_of(name, lines, findings)
        if self.action == "merge":
            self._lines_of(self.targets[0], lines, findings)
        if self.action == "split":
            return self._split(own, lines)
        for line in own:
            line |= {"label": self.targets[0]} if self.targets else {"hide": "yes"}
        return lines

    def _split(self, own: list[Line], lines: list[Line]) -> list[Line]:
        """Move the `targets` from a subject's `own` lines to new ones."""
        parted, label = [], self.targets[0]
        for line in own:
            terms = [term.strip() for term in (line["terms"] or line["label"]).split(";")]
            line["terms"] = "; ".join(term for term in terms if term not in self.targets)
            if moved := "; ".join(term for term in terms if term in self.targets):
                parted.append(line | {"label": label, "terms": moved})
        if label.casefold() == self.names[0].casefold() or not any(line["terms"] for line in own):
            raise InputError(f"Leave the term that names the {self.kind} in it.")
        return [line for line in lines if line["terms"] or line not in own] + parted

    def _lines_of(self, name: str, lines: list[Line], findings: Findings) -> list[Line]:
        """The lines about a topic or theme. If it has none, one that describes it is added."""
        if own := [line for line in lines if line["label"].casefold() == name.casefold()]:
            return own
        found = pl.DataFrame({"label": []}, {"label": pl.String})
        if self.kind == "topic" and findings.bursts is not None:
            found = findings.bursts.suggested_topics()
        elif self.kind == "theme" and findings.themes is not None:
            found = findings.themes.suggested_rules()
        if not (own := found.filter(label=name).fill_null("").to_dicts()):
            raise InputError(f"There is no {self.kind} named “{name}”. It may have been renamed.")
        lines += own
        return own


def _read(rule: Rule, columns: tuple[str, ...]) -> list[Line]:
    rows = [row for row in (read_grid(rule) if isinstance(rule, Path) else rule or ()) if any(row)]
    names = [[cell.lower().replace("_", " ") for cell in row] for row in rows]
    top = next((n for n, row in enumerate(names) if {columns[0], columns[-1]} & set(row)), None)
    header, rows = (columns, rows) if top is None else (names[top], rows[top + 1 :])
    lines = [dict(zip(header, row, strict=False)) for row in rows]
    return unguard_formulas(_frame(lines, columns)).fill_null("").to_dicts()


def _frame(lines: list[Line], columns: tuple[str, ...]) -> pl.DataFrame:
    rows = [[line.get(name) or None for name in columns] for line in lines]
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
