"""The user's lists: glossaries, stop lists and a thesaurus."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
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
_GLOSS = re.compile(r"(?<=\S) +\([^()]*\)$")
"""As in "bias (statistics)"."""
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

    @classmethod
    def read(cls, settings: TermSettings, keys_of: KeysOf) -> Self:
        def keyed(items: Iterable[Path | str]) -> dict[str, str]:
            lists = (_read_list(item) if isinstance(item, Path) else [item] for item in items)
            entries = [_GLOSS.sub("", entry) for entries in lists for entry in entries]
            pairs = reversed(list(zip(keys_of(entries), entries, strict=True))) if entries else ()
            return {key: entry for key, entry in pairs if key}

        merges = (
            _read_thesaurus(settings.thesaurus, keys_of) if settings.thesaurus else ({}, {}, {})
        )
        return cls(keyed(settings.glossary), keyed(settings.stop_words), *merges)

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


def rule_rows(rule: Path | Rows) -> list[list[str]]:
    """The rows of a rule, whether it is a file or a value, without empty ones and comments."""
    if not isinstance(rule, Path):
        return [list(row) for row in rule if any(row)]
    return [row for row in read_grid(rule) if any(row) and not row[0].startswith("#")]


def _read_list(path: Path) -> list[str]:
    """The entries of a list: a table's column of terms, or else every cell."""
    rows = rule_rows(path)
    for number, row in enumerate(rows[:5]):
        columns = [column for column, cell in enumerate(row) if cell.lower() in _LIST_HEADERS]
        if columns and (number == 0 or len(row) > 1):
            return [cell for row in rows[number + 1 :] for cell in row[columns[0] : columns[0] + 1]]
    if not rows:
        raise InputError(f"{path} holds no terms. Write one a line.")
    return [cell for row in rows for cell in row]


def _read_thesaurus(
    rule: Path | Rows, keys_of: KeysOf
) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    rows, columns = rule_rows(rule), (0, 1)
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
    olds, news = ([row[column] if column < len(row) else "" for row in rows] for column in columns)
    labels, targets, steps = (dict[str, str]() for _ in range(3))
    for old, new, label, target in zip(olds, news, keys_of(olds), keys_of(news), strict=True):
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
