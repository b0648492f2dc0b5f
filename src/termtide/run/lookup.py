"""The profile of any one subject of a run, even of a phrase that is too rare to be counted."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from termtide.analysis.curves import unit_of
from termtide.analysis.evidence import Evidence
from termtide.analysis.findings import Findings
from termtide.analysis.profiles import Profiles, profiles_of
from termtide.analysis.subjects import ACTORS, LISTED_ACTORS, evenly, term_subjects
from termtide.analysis.timeline import Timeline
from termtide.errors import InputError, NotEnoughData, SettingError
from termtide.results import Result
from termtide.run.job import StrPath
from termtide.run.opening import open_run
from termtide.settings import takes
from termtide.terms import TermTable
from termtide.topics import detect_bursts
from termtide.wording import amount, counted, percent

BAR = 30
_BURST = ("start", "peak", "end", "strength", "q_value", "ratio")


@dataclass(frozen=True, eq=False, repr=False)
class TermHistory(Result):
    """One subject's curve and the rest of its profile, each worked out when it is first used."""

    _counts: TermTable
    subject: str
    """What the report calls it, as in `term:lasso` or `topic:3`."""
    _run: Findings
    _quotations: int

    @cached_property
    def table(self) -> TermTable:
        """Its counts, as a table of one row."""
        if not self.subject.startswith("term:"):
            return self._counts
        table = self._counts if "selected" in self._counts.terms else self._counts.flagged()
        return replace(table, terms=table.terms.with_columns(selected=True), concordance=None)

    def to_frame(self) -> pl.DataFrame:
        """A row per period that has documents."""
        return self._counts.curves()

    @cached_property
    def profile(self) -> Profiles:
        """Its state, bursts, outlook, related subjects and example documents, as in the report."""
        run = self._run
        if not self.subject.startswith("term:"):
            return profiles_of(run, run.evidence_of(self.subject))
        evidence = run.look_up(term_subjects(self.table.terms), examples=self._quotations)
        profile = profiles_of(run, evidence)
        if self._is_tested or not self.table.documents.any():
            return profile
        with suppress(NotEnoughData):
            alone = detect_bursts(self.table, settings=run.settings.without("topics")).bursts
            alone = alone.with_columns(subject=pl.lit(self.subject))
            return replace(profile, bursts=alone.select(profile.bursts.columns))
        return profile

    @property
    def _is_tested(self) -> bool:
        known = self._run.table.terms.filter("selected", key=self.subject.removeprefix("term:"))
        is_term = self.subject.startswith("term:")
        return not is_term or (self._run.bursts is not None and known.height > 0)

    @property
    def state(self) -> str:
        """Emerging, growing, steady, fading, past, or too few documents to say."""
        return self.profile.subjects["state"].item()

    @property
    def bursts(self) -> pl.DataFrame:
        """`start`, `peak`, `end`, `strength`, `q_value` and `ratio`, strongest first."""
        return self.profile.bursts.select(_BURST)

    @property
    def quotations(self) -> pl.DataFrame:
        """From its first use to its last: `period`, `id`, `title`, `quotation`, `venue`, `doi`."""
        rows = self.profile.examples.filter(role="period")
        rows = rows[evenly(np.arange(rows.height), self._quotations)]
        quotation = pl.coalesce("passage", "title").alias("quotation")
        return rows.select("period", "id", "title", quotation, "venue", "doi")

    @property
    def warnings(self) -> tuple[str, ...]:
        notes = list(self._run.notes)
        if self._run.corpus is None:
            notes.append("The run has no documents to quote.")
        if not self._is_tested and self.bursts.height:
            notes.append("The run did not test this phrase for bursts, so it was tested alone.")
        return tuple(notes)

    def _shown(self) -> list[str | pl.DataFrame]:
        quotations = self.quotations.select(x for x in self.quotations if x.count())
        return [self.describe()[0], quotations if quotations.height else self.to_frame()]

    def describe(self) -> list[str]:
        """The profile as lines of plain text."""
        term, documents, occurrences = self.table.terms["term", "documents", "occurrences"].row(0)
        lines = [f"{term}: {counted(documents, 'document')}, {counted(occurrences, 'occurrence')}"]
        if not documents:
            return lines
        lines += [
            *self._standing(),
            "",
            *self._curve(),
            *["", "No bursts"] * self.bursts.is_empty(),
        ]
        for heading, rows in self._sections().items():
            lines += ["", heading, *(f"  {row}" for row in rows)] if rows else []
        return lines

    def _standing(self) -> Iterator[str]:
        state, size, growth = self.profile.subjects["state", "size", "growth"].row(0)
        now = "" if size is None else f" Now {unit_of(self.table).text(size)}."
        now += f" Growth ×{amount(growth, 2)}." if size and state != "too few" else ""
        yield f"State: {state.replace('too few', 'too few documents to say')}.{now}"
        for _, period, share, low, high, chance, unclear, _, turning in self.profile.outlook.rows():
            if unclear:
                yield f"Forecast for {period}: cannot tell."
            elif share is not None:
                interval = f"{percent(low)} to {percent(high)}"
                yield f"Forecast for {period}: {percent(share)} (80% interval {interval})."
            if chance is not None:
                turn = (
                    f", so its recent {'rise' if chance < 0.5 else 'fall'} may well end" * turning
                )
                yield f"Chance that it is higher by {period}: {percent(chance)}{turn}."

    def _curve(self) -> list[str]:
        curve = self.to_frame().filter(pl.col("documents").cum_sum() > 0)
        width = max(6, *map(len, curve["period"]))
        top = max(curve["adjusted_share"])
        unfinished = set(self.table.periods.filter("partial")["period"])
        lines = [f"{'period':<{width}}  documents  occurrences     share  adjusted"]
        for _, _, period, documents, occurrences, share, adjusted in curve.rows():
            bar = "#" * round(BAR * adjusted / top) + " (unfinished)" * (period in unfinished)
            counts = f"{documents:>9,}  {occurrences:>11,}  {percent(share):>8}"
            lines.append(f"{period:<{width}}  {counts}  {percent(adjusted):>8}  {bar}".rstrip())
        return lines

    def _sections(self) -> dict[str, list[str]]:
        dates, profile = Timeline(self.table.periods).dates_in_full, self.profile

        def related(relation: str) -> list[tuple[str, str, str]]:
            return profile.related.filter(relation=relation)["name", "start", "end"].rows()

        def cited(role: str) -> list[str]:
            rows = profile.examples.filter(role=role)
            rows = rows.select("period", pl.coalesce("title", "passage", "id"), "citations")
            return [
                f"{when}  {title}" + f" ({counted(n or 0, 'citation')})" * bool(n)
                for when, title, n in rows.rows()
            ]

        bursts, quotations, companions = [], [], dict[str, list[str]]()
        for start, peak, end, strength, q_value, _ in self.bursts.rows():
            chance = "" if q_value is None else f", q = {q_value:.2g}"
            bursts.append(
                f"{dates(start, end)}: peak {dates(peak)}, strength {amount(strength)}{chance}"
            )
        for period, name, title, quotation, _, doi in self.quotations.rows():
            source = ", ".join(filter(None, [title != quotation and title, doi or name]))
            quotations += [f"{period}  {quotation}", *[f"    {source}"] * bool(source)]
        for name, start, end in related("companion"):
            companions.setdefault(dates(start, end), []).append(name)
        leading = profile.actors.filter(pl.int_range(pl.len()).over("kind") < 3)
        suppliers = leading.select("kind", "label", "documents", "expected")
        others = [f"cluster:{result.k}:" for result in self._run.partitions[1:]]
        wholes = profile.related.filter(relation="part of")["other", "name"].rows()
        wholes = [row for row in wholes if not row[0].startswith(tuple(others))]
        return {
            "Bursts": bursts,
            "Part of": [f"{name} ({other})" for other, name in wholes],
            "First documents in its usual sense": cited("first"),
            "Most cited": cited("cited"),
            "The company it keeps": [
                f"{when}: {'; '.join(own)}" for when, own in companions.items()
            ],
            "Used in like contexts": [
                *filter(None, ["; ".join(row[0] for row in related("similar"))])
            ],
            "Who writes more on it than expected": [
                f"{name} ({kind}): {counted(documents, 'document')}, against {amount(expected, 2)}"
                for kind, name, documents, expected in suppliers.rows()
            ],
            "It rose past": [f"{name} ({dates(when)})" for name, when, _ in related("predecessor")],
            "It was passed by": [
                f"{name} ({dates(when)})" for name, when, _ in related("successor")
            ],
            "Quotations": quotations,
        }


@takes()
def trace_term(run: Findings | StrPath, phrase: str, *, quotations: int = 10) -> TermHistory:
    """Count any phrase as a run would have, and give its profile with dated quotations.

    A term that the run examined has the run's own bursts. Any other is tested alone, by the run's
    method.

    Args:
        run: An `Analysis`, or its output folder.
        phrase: Any word or phrase, however rare, or one of the run's subjects, as in `topic:3`,
            `theme:2` or `country:BR`.
        quotations: How many quotations to give.

    >>> trace_term(tt.analyze("papers.csv", only="bursts"), "unheard of").quotations.height
    0
    """
    if quotations < 0:
        raise SettingError(f"The number of quotations cannot be {quotations}.")
    source = run if isinstance(run, Findings) else open_run(run)
    if phrase.partition(":")[0] in ("topic", "theme", "emerging", *ACTORS) and ":" in phrase:
        return TermHistory(_counts_of(source, phrase), phrase, source, quotations)
    table = _count(source.table, phrase)
    return TermHistory(table, f"term:{table.terms['key'].item()}", source, quotations)


def _counts_of(run: Findings, subject: str) -> TermTable:
    """The row of one of the run's groups of terms, themes or leading actors."""
    kind, _, name = subject.partition(":")
    rows = profiles_of(run, Evidence(run.subjects.filter(subject=subject))).subjects
    if rows.is_empty():
        raise InputError(
            f"The run describes no {subject}. Give a number from topics.csv, themes.csv or "
            f"emerging.csv, or one of the first {LISTED_ACTORS} names of a kind in actors.csv."
        )
    if kind == "topic" and run.bursts is not None:
        return run.bursts.topic_table.take([int(name) - 1])
    if kind == "emerging" and run.emerging is not None:
        return run.emerging.table.take([int(name) - 1])
    among = run.subjects.filter(subject=subject)["exposure"].explode(empty_as_null=False)
    counts, periods = rows["counts"].to_list(), run.table.periods
    periods = periods.with_columns(documents=among.cast(pl.Int64))
    table = TermTable.from_counts(
        counts, terms=rows["name"].to_list(), documents=periods["documents"]
    )
    return replace(table, periods=periods)


def _count(table: TermTable, phrase: str) -> TermTable:
    """The phrase's row, which is counted now if the table has none."""
    if (concordance := table.concordance) is None:
        if not (rows := table.rows_named([phrase])):
            raise InputError(
                f'The run\'s table has no term "{phrase}", and no documents to search.'
            )
        return table.take([rows[phrase]])
    [key] = concordance.keys_of([phrase])
    if not key:
        raise InputError(f'"{phrase}" holds no word that this run counts. Give a word or a phrase.')
    if (row := table.terms["key"].index_of(key)) is not None:
        return table.take([row])
    found = concordance.count_groups([[key]], [key])
    label = concordance.rules.targets.get(key, " ".join(phrase.split()))
    return replace(found, terms=found.terms.with_columns(term=pl.lit(label)))
