"""The history of any one phrase in a run's corpus, however rare it is."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.timeline import Timeline
from termtide.analysis.trends import curves
from termtide.concordance.forms import WordForms
from termtide.errors import InputError, NotEnoughData, SettingError
from termtide.results import Result
from termtide.run.job import StrPath
from termtide.run.opening import open_run
from termtide.settings import Settings, takes
from termtide.terms import Concordance, TermTable
from termtide.topics import detect_bursts
from termtide.wording import amount, counted, percent

CONTEXT = 110
"""Characters that a quotation shows on either side of the phrase."""
BAR = 30
_BURST = {
    **dict.fromkeys(("start", "peak", "end"), pl.String),
    **dict.fromkeys(("strength", "q_value", "ratio"), pl.Float64),
}
_QUOTATION = dict.fromkeys(("period", "id", "title", "quotation", "venue", "doi"), pl.String)


@dataclass(frozen=True, eq=False, repr=False)
class TermHistory(Result):
    """One phrase's curve, bursts and quotations."""

    table: TermTable
    """Its counts, as a table of one row."""
    bursts: pl.DataFrame
    """`start`, `peak`, `end`, `strength`, `q_value` and `ratio`, strongest first."""
    quotations: pl.DataFrame
    """From its first use to its last: `period`, `id`, `title`, `quotation`, `venue` and `doi`."""
    warnings: tuple[str, ...] = ()

    def to_frame(self) -> pl.DataFrame:
        """A row per period that has documents."""
        return curves(self.table)

    def describe(self) -> list[str]:
        """The history as lines of plain text."""
        term, documents, occurrences = self.table.terms["term", "documents", "occurrences"].row(0)
        lines = [f"{term}: {counted(documents, 'document')}, {counted(occurrences, 'occurrence')}"]
        if documents:
            lines += ["", *self._curve(), "", "Bursts" if self.bursts.height else "No bursts"]
        dates = Timeline(self.table.periods).dates_in_full
        for start, peak, end, strength, q_value, _ in self.bursts.rows():
            chance = "" if q_value is None else f", q = {q_value:.2g}"
            when = f"{dates(start, end)}: peak {dates(peak)}"
            lines.append(f"  {when}, strength {amount(strength)}{chance}")
        lines += ["", "Quotations"] if self.quotations.height else []
        for period, name, title, quotation, _, doi in self.quotations.rows():
            source = ", ".join(filter(None, [title != quotation and title, doi or name]))
            lines += [f"  {period}  {quotation}", *[f"      {source}"] * bool(source)]
        return lines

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


@takes()
def trace_term(run: Findings | StrPath, phrase: str, *, quotations: int = 10) -> TermHistory:
    """Count any phrase as a run would have, and give its bursts and dated quotations.

    A term that the run examined has the run's own bursts. Any other is tested alone, by the run's
    method.

    Args:
        run: An `Analysis`, or its output folder.
        phrase: Any word or phrase, however rare.
        quotations: How many quotations to give.

    >>> trace_term(tt.analyze("papers.csv", only="bursts"), "unheard of").quotations.height
    0
    """
    if quotations < 0:
        raise SettingError(f"The number of quotations cannot be {quotations}.")
    source = run if isinstance(run, Findings) else open_run(run)
    whole, concordance = source.table, source.table.concordance
    if concordance is None:
        table, notes = _row_of(whole, phrase), ["The run has no documents to quote."]
    else:
        table, notes = _count(concordance, phrase), []

    key = table.terms["key"].item()
    known = whole.terms.filter(key=key)
    bursts = None if source.bursts is None else source.bursts.bursts.filter(key=key)
    table = replace(table, terms=table.terms.with_columns(selected=True), concordance=None)
    if known.height:
        table = replace(table, terms=table.terms.with_columns(known["term"]))
    if bursts is None or not known["selected"].any():
        bursts = _test_alone(table, source.settings)
        if bursts.height:
            notes.append("The run did not test this phrase for bursts, so it was tested alone.")
    quoted = _quote(concordance, table, quotations)
    return TermHistory(table, bursts.select(*_BURST), quoted, (*source.notes, *notes))


def _count(concordance: Concordance, phrase: str) -> TermTable:
    [key] = concordance.keys_of([phrase])
    if not key:
        raise InputError(f'"{phrase}" holds no word that this run counts. Give a word or a phrase.')
    table = concordance.tabulate([[key]], [key])
    label = concordance.rules.targets.get(key, " ".join(phrase.split()))
    return replace(table, terms=table.terms.with_columns(term=pl.lit(label)))


def _row_of(table: TermTable, phrase: str) -> TermTable:
    """Find a phrase by its label, or else in any of its forms."""
    [key] = WordForms(table.settings, table.languages).keys_of([phrase])
    labels = table.terms["term"].str.to_lowercase()
    rows = [*(labels == phrase.lower()).arg_true(), *(table.terms["key"] == key).arg_true()]
    if not rows:
        raise InputError(f'The run\'s table has no term "{phrase}", and no documents to search.')
    return table.take(rows[:1])


def _test_alone(table: TermTable, settings: Settings) -> pl.DataFrame:
    if table.documents.any():
        with suppress(NotEnoughData):
            return detect_bursts(table, settings=settings.without("topics")).bursts
    return pl.DataFrame(schema=_BURST)


def _quote(concordance: Concordance | None, table: TermTable, count: int) -> pl.DataFrame:
    """A document from the first period of use, and the others from even stretches after it."""
    used = np.flatnonzero(table.documents[0])
    if concordance is None or not count or not len(used):
        return pl.DataFrame(schema=_QUOTATION)
    later = np.array_split(used[1:], max(count - 1, 1))
    spans = [(int(part[0]), int(part[-1])) for part in [used[:1], *later] if len(part)]
    key = table.terms["key"].item()
    found = concordance.examples([[key]] * len(spans), count, spans)
    turn = pl.int_range(pl.len()).over("group")
    chosen = found.sort(turn, "group").head(count).sort("period", "record")
    records = concordance.corpus.records(chosen["record"])
    fields = [name for name in ("abstract", "title") if name in concordance.corpus.settings.text]
    passages = [pl.Series([None] * len(records), dtype=pl.String)]
    for name in fields:
        texts = records[name].fill_null("").to_list()
        found_in = map(_passage, texts, concordance.locate(key, texts))
        passages.append(pl.Series(list(found_in), dtype=pl.String))
    quotation = pl.coalesce(*passages, "title")
    return records.with_columns(quotation=quotation).select(*_QUOTATION)


def _passage(text: str, place: tuple[int, int] | None) -> str | None:
    """The whole words around a place in a text."""
    if place is None:
        return None
    start = text.rfind(" ", 0, max(place[0] - CONTEXT, 0)) + 1
    end = text.find(" ", place[1] + CONTEXT)
    passage = " ".join(text[start : None if end < 0 else end].split())
    return "…" * (start > 0) + passage + "…" * (end >= 0)
