"""Turns clicks into lines of the ordinary rule files."""

import csv
import io
from itertools import chain, zip_longest
from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl
from pydantic import BaseModel, Field, StringConstraints

from termtide.analysis.findings import Findings
from termtide.errors import InputError
from termtide.files import csv_bytes, unguard_formulas
from termtide.readers import read_grid
from termtide.run.recipe import full_name
from termtide.settings import Settings, TermSettings
from termtide.settings.rules import Rule
from termtide.terms import Concordance
from termtide.terms.rules import Rules
from termtide.terms.suggestions import list_merges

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
    """One click. Subjects go by their names, since their numbers change from run to run.

    `reset` removes a subject's rules, and `allow` takes a term off the stop list.
    """

    kind: Literal["term", "topic", "theme"]
    action: Literal["rename", "merge", "hide", "stop", "split", "reset", "allow"]
    names: Annotated[list[Text], Field(min_length=1)]
    targets: list[Text] = []
    """The new name, or the subject to join, for each of `names`; or the terms to split off."""

    @classmethod
    def of_list(cls, path: Path, setting: str) -> "Edit":
        """The edit that takes over a thesaurus, or else a stop list."""
        name = "thesaurus" if setting == "thesaurus" else "stop_words"
        try:
            rules = Rules.read(TermSettings.resolve({name: path}), list)
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None
        pairs = rules.replacements or dict.fromkeys(rules.stopped, "")
        if not pairs:
            raise InputError(f"{path.name} holds no terms.")
        action: Any = "merge" if name == "thesaurus" else "stop"
        return cls(kind="term", action=action, names=[*pairs], targets=[*pairs.values()])

    @property
    def setting(self) -> str:
        of_terms = "stop_words" if self.action in ("stop", "allow") else "thesaurus"
        return {"term": of_terms, "topic": "topics", "theme": "theme_rules"}[self.kind]

    def __str__(self) -> str:
        what = f"“{self.names[0]}”" if len(self.names) == 1 else f"{len(self.names)} {self.kind}s"
        return f"{self.action} {what}"

    def applied(self, rule: Rule, findings: Findings) -> str:
        """The text of the rule file after this edit."""
        lacks_name = self.action == "rename" or (self.action == "merge" and self.kind != "term")
        lacks_name &= not all(self.targets)
        if lacks_name or (
            self.action in ("rename", "merge") and len(self.targets) != len(self.names)
        ):
            raise InputError(f"To {self.action} a {self.kind}, give a name.")
        columns = _COLUMNS[self.setting]
        lines = read_lines(rule, self.setting)
        if self.action in ("reset", "allow"):
            gone = set(map(str.casefold, self.names))
            lines = [line for line in lines if line[columns[0]].casefold() not in gone]
        else:
            lines = (self._on_terms if self.kind == "term" else self._on_groups)(lines, findings)
        if self.kind != "term":
            return csv_bytes(_frame(lines, columns)).decode()
        text = io.StringIO()
        rows = [columns, *([line.get(name, "") for name in columns] for line in lines)]
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        if self.setting == "thesaurus" and (concordance := findings.table.concordance):
            _check_thesaurus(rows, concordance)
        return text.getvalue()

    def _on_terms(self, lines: list[Line], findings: Findings) -> list[Line]:
        # Variants that were merged by default would come back without their term.
        merged = list_merges(findings.table).filter(pl.col("term").is_in(self.names))
        if self.action == "stop":
            names = [line["term"] for line in lines], map(_entry, [*self.names, *merged["variant"]])
            return [{"term": name} for name in dict.fromkeys(chain(*names))]
        # A term that replaces itself stays apart, and one without a replacement is left out.
        targets = {"split": self.names, "hide": [""] * len(self.names)}.get(self.action)
        asked = dict(zip(map(_entry, self.names), targets or self.targets, strict=True))
        own = {line["label"].casefold(): (line["label"], line["replace by"]) for line in lines}
        if self.action in ("hide", "rename"):
            own = {
                old.casefold(): (old, new) for old, new in merged["variant", "term"].rows()
            } | own
        for old, new in asked.items():
            # The target may itself have been replaced by this very term, as in a renaming undone.
            way = [new.casefold()]
            while way[-1] in own and (then := own[way[-1]][1].casefold()) not in way:
                way.append(then)
            if old.casefold() in way[1:]:
                del own[way[0]]
            own.pop(old.casefold(), None)
            # Of several spellings of a target, the first is the one that is shown.
            entry = {old.casefold(): (old, new)}
            own = entry | own if self.action == "rename" else own
            own |= entry
        return [{"label": old, "replace by": new} for old, new in own.values()]

    def _on_groups(self, lines: list[Line], findings: Findings) -> list[Line]:
        for name, target in zip_longest(self.names, self.targets[: len(self.names)]):
            own = self._lines_of(name, lines, findings)
            if self.action == "split":
                return self._split(own, lines)
            if self.action == "merge":
                self._lines_of(target, lines, findings)
            if target and any(line["hide"] for line in _named(target, lines)):
                raise InputError(f"A hidden {self.kind} is named “{target}”. Choose another name.")
            for line in own:
                line |= {"label": target} if target else {"hide": "yes"}
        return lines

    def _split(self, own: list[Line], lines: list[Line]) -> list[Line]:
        """Move the `targets` from a subject's `own` lines to new ones."""
        parted, label = [], next(iter(self.targets), self.names[0])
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
        if own := _named(name, lines):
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


def own_rule(settings: Settings, name: str, folder: Path) -> Rule:
    """The rules that an edit changes. Of the stop lists, that is only the project's own."""
    rule = getattr(settings, name)
    if name != "stop_words":
        return rule
    return next((each for each in rule if each == Path(full_name(folder / FILES[name]))), None)


def _entry(term: str) -> str:
    """A line that begins with # would be a comment."""
    return term.lstrip("#")


def _named(name: str, lines: list[Line]) -> list[Line]:
    return [line for line in lines if line["label"].casefold() == name.casefold()]


def _check_thesaurus(rows: list[Any], concordance: Concordance) -> None:
    """Refuse now what would stop the analysis, such as a name without a word."""
    settings = TermSettings.resolve({"thesaurus": rows})
    Rules.read(settings, concordance.vocabulary.keys_of)


def read_lines(rule: Rule, setting: str) -> list[Line]:
    """A setting's rules, each with all the columns of its file."""
    columns = _COLUMNS[setting]
    rows = [row for row in (read_grid(rule) if isinstance(rule, Path) else rule or ()) if any(row)]
    names = [[cell.lower().replace("_", " ") for cell in row] for row in rows]
    top = next((n for n, row in enumerate(names) if {columns[0], columns[-1]} & set(row)), None)
    header, rows = (columns, rows) if top is None else (names[top], rows[top + 1 :])
    lines = [dict(zip(header, row, strict=False)) for row in rows]
    return unguard_formulas(_frame(lines, columns)).fill_null("").to_dicts()


def _frame(lines: list[Line], columns: tuple[str, ...]) -> pl.DataFrame:
    rows = [[line.get(name) or None for name in columns] for line in lines]
    return pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row")
