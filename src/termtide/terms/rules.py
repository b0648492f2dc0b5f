"""The user's lists: glossaries, stop lists and a thesaurus."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import polars as pl

from termtide.errors import InputError
from termtide.readers import read_grid
from termtide.settings import TermSettings
from termtide.settings.rules import Rows

KeysOf = Callable[[Sequence[str]], list[str]]

_LIST_HEADERS = {
    "term",
    "terms",
    "label",
    "word",
    "words",
    "keyword",
    "keywords",
    "stop words",
    "stopwords",
}
_REPLACE_BY = ("replace by", "replace_by")
_GLOSS = re.compile(r"(?<=\S) +\([^()]*\)$")
"""As in "bias (statistics)"."""
OFFERED = "# offered so far"
"""Begins a comment that lists suggested labels, so that one whose line is gone was rejected."""
_SHOWN = 8


@dataclass(frozen=True)
class Rules:
    """Each mapping leads from a key to the entry as the user typed it."""

    glossary: dict[str, str] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)
    """No term may hold these."""
    labels: dict[str, str] = field(default_factory=dict)
    """The thesaurus's left column."""
    targets: dict[str, str] = field(default_factory=dict)
    """Its right column, once chains are followed to their end."""
    replacements: dict[str, str] = field(default_factory=dict)
    """From the key of a label to that of its target, which is empty if the term is left out."""
    rejected: dict[str, str] = field(default_factory=dict)
    """The labels whose lines the user deleted from a suggested thesaurus."""

    @classmethod
    def read(cls, settings: TermSettings, keys_of: KeysOf) -> Self:
        glossary, stopped = _entries(settings.glossary), _entries(settings.stop_words)
        offered = _entries(_read_offered(settings.thesaurus))
        lines = _read_thesaurus(settings.thesaurus) if settings.thesaurus else []
        typed = [*glossary, *stopped, *offered, *(cell for line in lines for cell in line)]
        keys = dict(zip(typed, keys_of(typed), strict=True))

        def keyed(entries: list[str]) -> dict[str, str]:
            return {keys[entry]: entry for entry in reversed(entries) if keys[entry]}

        name = settings.thesaurus if isinstance(settings.thesaurus, Path) else "The thesaurus"
        merges = _follow(lines, keys, name)
        rejected = {key: label for key, label in keyed(offered).items() if key not in merges[0]}
        return cls(keyed(glossary), keyed(stopped), *merges, rejected)

    def with_merges(self, merges: Sequence[tuple[str, str, str, str]]) -> Self:
        """These rules, and those `merges` (a key and label, then the new ones) that they allow.

        A term that the user has named keeps its name, and one that replaces itself stays apart.
        """
        replacements, targets = dict(self.replacements), dict(self.targets)
        keys = pl.Series([key for merge in merges for key in merge[::2]], dtype=pl.String)
        apart = {*keys.filter(~Rules(stopped=self.stopped).allows(keys)), *self.rejected}
        apart |= {old for old, new in replacements.items() if old == new}
        named = {*self.glossary, *self.labels, *self.targets}
        for old, label, new, name in merges:
            if old in named:
                old, label, new, name = new, name, old, label
            if old not in named and old not in replacements and not {old, new} & apart:
                end = new
                while replacements.get(end, end) != end:
                    end = replacements[end]
                if end not in ("", old):
                    replacements[old] = end
                    targets.setdefault(end, name)
        for old, new in replacements.items():
            while replacements.get(new, new) != new:
                targets.pop(new, None)
                new = replacements[old] = replacements[new]
        return replace(self, replacements=replacements, targets=targets)

    def members(self) -> dict[str, list[str]]:
        """The keys that each merged term stands for."""
        members = {target: [target] for target in self.targets}
        for label, target in self.replacements.items():
            if target and target != label:
                members[target].append(label)
        return members

    def allows(self, keys: pl.Series) -> pl.Series:
        """Which terms are neither stopped, nor left out or replaced by the thesaurus."""
        gone = [label for label, target in self.replacements.items() if label != target]
        allowed = ~keys.is_in(gone)
        if self.stopped:
            allowed &= ~(" " + keys + " ").str.contains_any([f" {key} " for key in self.stopped])
        return allowed

    def unmatched(self, found: set[str]) -> pl.DataFrame:
        """Rows of `list` and `entry` for the entries whose keys are not among `found`."""
        lists = {"glossary": self.glossary, "stop list": self.stopped, "thesaurus": self.labels}
        rows = [
            (name, entry)
            for name, entries in lists.items()
            for key, entry in entries.items()
            if key not in found
        ]
        return pl.DataFrame(sorted(rows), {"list": pl.String, "entry": pl.String}, orient="row")


def describe_unmatched(unmatched: pl.DataFrame) -> tuple[str, ...]:
    """A sentence for each list that has entries which matched nothing."""
    return tuple(
        f"{len(entries):,} {'entry' if len(entries) == 1 else 'entries'} of the {name} matched "
        f"nothing: {'; '.join(entries[:_SHOWN])}{' and more' if len(entries) > _SHOWN else ''}."
        for name, entries in unmatched.group_by("list", maintain_order=True)
        .agg("entry")
        .iter_rows()
    )


def rule_rows(rule: Path | Rows, names: Collection[str] = ()) -> list[list[str]]:
    """The rows of a rule, whether it is a file or a value, without empty ones and comments."""
    if not isinstance(rule, Path):
        return [list(row) for row in rule if any(row) and row[0] != OFFERED]
    return [row for row in read_grid(rule, names) if any(row) and not row[0].startswith("#")]


def _read_offered(rule: Path | Rows | None) -> list[str]:
    rows = read_grid(rule, _REPLACE_BY) if isinstance(rule, Path) else rule or ()
    return [
        label
        for row in rows
        if OFFERED in row[:1]
        for cell in row[1:]
        for label in cell.split("; ")
    ]


def _read_list(path: Path) -> list[str]:
    """The entries of a list: a table's column of terms, or else every cell."""
    rows = rule_rows(path, _LIST_HEADERS)
    for column, cell in enumerate(rows[0] if rows else ()):
        if cell.lower() in _LIST_HEADERS:
            return [cell for row in rows[1:] for cell in row[column : column + 1]]
    if not rows:
        raise InputError(f"{path} holds no terms. Write one a line.")
    return [cell for row in rows for cell in row]


def _entries(items: Iterable[Path | str]) -> list[str]:
    lists = (_read_list(item) if isinstance(item, Path) else [item] for item in items)
    return [_GLOSS.sub("", entry) for entries in lists for entry in entries]


def _read_thesaurus(rule: Path | Rows) -> list[list[str]]:
    """Each label, and what replaces it."""
    rows, columns = rule_rows(rule, _REPLACE_BY), (0, 1)
    path = rule if isinstance(rule, Path) else "The thesaurus"
    for number, row in enumerate(rows):
        names = [cell.lower().replace("_", " ") for cell in row]
        if "label" in names and "replace by" in names:
            rows, columns = rows[number + 1 :], (names.index("label"), names.index("replace by"))
            break
    else:
        if max(map(len, rows), default=0) != 2:
            raise InputError(
                f'{path} is no thesaurus: it needs the columns "label" and "replace by", '
                "with a tab between them."
            )
    return [[row[column] if column < len(row) else "" for column in columns] for row in rows]


def _follow(
    lines: list[list[str]], keys: dict[str, str], path: Path | str
) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    """The `labels`, `targets` and `replacements` of a thesaurus."""
    labels, targets, steps = (dict[str, str]() for _ in range(3))
    for old, new in lines:
        label, target = keys[old], keys[new]
        if new and not target:
            raise InputError(f'{path} replaces "{old}" by "{new}", which holds no word.')
        if label != target and steps.setdefault(label, target) != target:
            other = targets[steps[label]]
            raise InputError(f'{path} replaces "{old}" by both "{other}" and "{new}". Keep one.')
        labels[label] = old
        targets.setdefault(target, new)

    replacements = {}
    for label in filter(None, labels):
        chain = [label]
        while chain[-1] and chain[-1] in steps:
            chain.append(steps[chain[-1]])
            if chain[-1] in chain[:-1]:
                circle = " → ".join(labels[key] for key in chain)
                raise InputError(f"{path} replaces terms in a circle: {circle}. Remove one line.")
        replacements[label] = chain[-1]
    ends = {key: targets[key] for key in replacements.values() if key}
    return {key: labels[key] for key in replacements}, ends, replacements
