"""The small subjects that are rising at the end of a table, and the chance that each lasts.

Time is counted here in steps before the table's end: years, unless its periods are longer.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts.curves import Curves
from termtide.bursts.significance import contrast, p_values
from termtide.bursts.states import RISING, find_states
from termtide.cleaning.fingerprints import fingerprint
from termtide.forecast import constants
from termtide.forecast.constants import BASELINE, LASTING, LATER, RECENT
from termtide.forecast.context import Documents, venue_excess
from termtide.forecast.dynamics import Dynamics, reach
from termtide.forecast.model import chance
from termtide.forecast.scores import HALF
from termtide.forecast.window import Mask, Rows, Values, Window
from termtide.terms import TermTable, relate
from termtide.terms.coverage import Coverage, find_sources
from termtide.terms.dispersion import Dispersion
from termtide.topics.naming import name_bursts

_STEEPEST, _TYPICAL, _READ = 2000, 1500, 250
"""The terms that are modelled, of the steepest and of all, and those whose documents are read."""


class Newcomers(NamedTuple):
    """What could be said at one origin."""

    subjects: pl.DataFrame
    """Best first: the leading term's `row`, `key`, `term`, features and `p_lasting`, and the `keys`
    and `terms` of all its variants."""
    typical: Rows
    """A random sample of all the terms that were small enough."""


def steps_back(periods: pl.DataFrame) -> Rows:
    """How many steps each period lies before the last that has documents."""
    times, sizes = periods["time"].to_numpy(), periods["documents"].to_numpy()
    held = np.flatnonzero(sizes)
    length = np.median(np.diff(times[held])[-constants.WINDOW :]) if len(held) > 1 else 1.0
    per_step = max(1, min(round(1 / length), len(held) // BASELINE[1]))
    steps = np.rint((times[held[-1]] - times) / length).astype(np.int64) // per_step
    # Too little of an unfinished step would hide the last whole one, so the two count as one.
    if periods["partial"][int(held[-1])] and 2 * sizes[steps == 0].sum() < sizes[steps == 1].sum():
        steps -= steps > 0
    return steps


def within(steps: Rows, span: tuple[int, int]) -> Mask:
    return (span[0] <= steps) & (steps <= span[1])


def share_in(counts: NDArray, exposure: Values, periods: Mask, extra: float = 0) -> Values:
    """The pooled share in these periods, with `extra` added to the count."""
    return (counts @ periods + extra) / np.maximum(exposure @ periods, 1e-9)


def bar(counts: NDArray, exposure: Values, steps: Rows, extra: float = 0) -> Values:
    """The share that a lasting newcomer keeps: thrice its baseline, and no less than it has now."""
    last, recent, baseline = (
        share_in(counts, exposure, within(steps, span), extra)
        for span in ((0, 0), (0, RECENT - 1), BASELINE)
    )
    return np.maximum.reduce([last, recent, LASTING * baseline])


def find_newcomers(table: TermTable, end: int) -> Newcomers:
    """The subjects as they looked when this many periods had passed. Nothing later is used."""
    steps = steps_back(table.periods.head(end))
    rows, is_typical, tested = _candidates(table, steps)
    past = _as_it_stood(table, rows, end)
    window = Window.pooled(past, steps)
    # The filters learn from the typical terms alone how much a term of this corpus moves.
    features = _features(window, Dynamics.of(window, is_typical))
    # An acronym or another spelling of a large subject is nothing new.
    large = table.terms["key"].filter(~_is_small(table, steps)).implode()
    repeats = pl.any_horizontal(pl.col("stands_for", "variant_of").is_in(large)).fill_null(False)
    is_subject = past.terms.select(pl.col("subject") & ~repeats).to_series().to_numpy()
    is_small, evidence = _is_small(past, steps), _evidence(window)
    # A leap from nothing to more than a small share of a small corpus is often one text or issue.
    is_leap = window.counts @ within(window.lags, (1, RECENT - 1)) == 0
    is_subject = is_subject & ~(
        is_leap & (window.counts[:, -1] >= constants.SMALL * window.sizes[-1])
    )
    odds = sum(constants.LASTING_ODDS[name] * values for name, values in features.items())
    listed = np.flatnonzero(
        is_subject & _is_dwelt_on(past, steps) & is_small & (evidence > 1) & ~window.is_periodic
    )
    listed = listed[np.argsort(-np.asarray(odds)[listed], stable=True)[:_READ]]
    checked = np.union1d(listed, np.argsort(-evidence, stable=True)[: _READ // 5])

    # A rise that only a change of sources brings is none.
    by_rate, fitted = (
        np.minimum(evidence[checked], _evidence(Window.pooled(past.take(checked), steps, exposure)))
        for exposure in Coverage.of(past.take(checked)).exposures()
    )
    has_history = (p_values(by_rate) * tested < constants.FALSE_ALARMS).any()
    listed = listed[
        has_history & (fitted[np.searchsorted(checked, listed)] > constants.RISE_EVIDENCE)
    ]
    listed = listed[find_states(past.take(listed))["state"].is_in(RISING).to_numpy()]
    found = past.terms.select("key", "term")[listed].with_columns(
        row=rows[listed], **{name: values[listed] for name, values in features.items()}
    )
    subjects = _named(_subjects(found, past.take(listed), steps), table, steps)
    return Newcomers(subjects.head(constants.LISTED), rows[is_typical & is_small & is_subject])


def _candidates(table: TermTable, steps: Rows) -> tuple[Rows, Mask, int]:
    """The rows to model, which of them are typical, and of how many they are."""
    counts = table.documents[:, : len(steps)]
    recent = counts[:, within(steps, (0, RECENT - 1))].sum(axis=1)
    # Whether the table has a row at all for a rarer term depends on the future.
    is_counted = counts.sum(axis=1) >= (table.settings.min_documents or 0)
    rows = np.flatnonzero((recent >= constants.NEWCOMER_MINIMUM) & is_counted)
    lots = np.argsort(fingerprint(table.terms["key"].gather(rows)).to_numpy(), stable=True)
    rows = rows[lots]
    late, early = (counts[rows] @ within(steps, span) for span in ((0, 1), BASELINE))
    steepest = np.argsort((np.sqrt(late) - late) / (early + 1), stable=True)
    kept = np.union1d(steepest[:_STEEPEST], np.arange(min(_TYPICAL, len(rows))))
    return rows[kept], kept < _TYPICAL, len(rows)


def _is_small(table: TermTable, steps: Rows) -> Mask:
    last = np.flatnonzero(steps == 0)
    size = table.periods["documents"].to_numpy()[last].sum()
    limit = max(constants.SMALL * size, min(constants.FEW, constants.LARGE * size))
    return table.documents[:, last].sum(axis=1) < limit


def _as_it_stood(table: TermTable, rows: Rows, end: int) -> TermTable:
    if end == table.periods.height:
        return table.take(rows)
    # Whether a term is a subject depends on its own words, and on the phrases that hold it.
    terms = table.terms
    ends = terms.select("first_word", "last_word")[rows].to_numpy()
    parts = terms.select("without_first", "without_last").to_numpy()
    number = terms["number"].to_numpy()
    is_related = np.isin(number, ends) | np.isin(parts, number[rows]).any(axis=1)
    kept = np.union1d(rows, np.flatnonzero(is_related & (number >= 0)))
    return (
        table.take(kept).until(table.periods["period"][end - 1]).take(np.searchsorted(kept, rows))
    )


def _is_dwelt_on(table: TermTable, steps: Rows) -> Mask:
    """An abstract comes back to its subject, but says a word in fashion only once. For a phrase it
    is enough to stand in titles, and a name needs neither."""
    recent, strata = steps < RECENT, table.stratum_documents
    if table.concordance is None:
        return np.ones(len(table), bool)
    documents, occurrences = table.documents @ recent, table.occurrences @ recent
    abstracts = documents * strata[recent, 1:].sum() / strata[recent].sum()
    is_named = (table.terms["words"] == 1).to_numpy() | (
        table.about @ recent >= constants.ABOUT * documents
    )
    is_repeated = occurrences - documents >= constants.REPEATS * abstracts
    return is_repeated | (is_named & ~table.terms["plain"].to_numpy())


def _features(window: Window, dynamics: Dynamics) -> dict[str, Values]:
    """How far a term is heading above its bar, the doubt in that, its slope and its last leap."""
    noise = 2 / (window.counts @ within(window.lags, (0, 1)) + 1)
    doubt = np.sqrt(dynamics.variance(LATER[1]) + dynamics.passing + noise)
    heading = dynamics.level + reach(LATER[1])[LATER[0] - 1 :].mean() * dynamics.slope
    margin = heading - np.log(bar(window.counts, window.exposure, window.lags, HALF))
    last, before = window.lags == 0, within(window.lags, (1, 2))
    expected = share_in(window.counts, window.exposure, before, HALF) * (window.exposure @ last)
    surge = np.log((window.counts @ last + 3) / (expected + 3)) * before.any()
    return {"margin": margin / doubt, "doubt": doubt, "slope": dynamics.slope, "surge": surge}


def _evidence(window: Window) -> Values:
    """That the last step, or the last two, stand above the baseline."""
    counts, exposure, lags = window.counts, window.exposure, window.lags
    curves = Curves(np.arange(len(counts)), counts, exposure, Dispersion(True).of(counts, exposure))
    before, *late = (
        np.broadcast_to(within(lags, span), counts.shape) for span in (BASELINE, (0, 0), (0, 1))
    )
    return np.maximum(*(contrast(curves, periods, before) for periods in late))


def _subjects(found: pl.DataFrame, table: TermTable, steps: Rows) -> pl.DataFrame:
    """The terms ranked by their chance, with each variant joined to the best of its subject."""
    shared, one_venue = np.eye(found.height), np.zeros(found.height)
    if (concordance := table.concordance) is not None and found.height:
        periods = np.flatnonzero(steps < RECENT).tolist()
        pairs = concordance.holdings([[key] for key in found["key"]], periods=periods)
        documents = Documents.of(
            pairs, np.arange(found.height), found.height, find_sources(concordance.corpus)[1]
        )
        shared = (documents.held.T.astype(float) @ documents.held).toarray()
        one_venue = venue_excess(documents._replace(held=documents.held.astype(float)))
    found = found.with_columns(one_venue=one_venue, constant=1.0)
    odds = found[list(constants.LASTING_ODDS)].to_numpy() @ list(constants.LASTING_ODDS.values())
    chances = constants.MOST_CHANCE * chance(odds - np.log(constants.MOST_CHANCE))
    inside, same, cognate = relate(found["key"].to_list(), table)
    is_within = shared >= constants.WITHIN * np.maximum(shared.diagonal(), 1)[:, None]
    is_variant, is_repeat = same | is_within, inside | inside.T | cognate
    # The subject is named by its fullest term: not by a piece of that, or an acronym for it.
    fullness = table.terms["words"].to_numpy() + 1 - 1 / (shared.diagonal() + 1)
    is_twin = (same | (is_within & is_within.T)) & (fullness[:, None] < fullness)
    is_part = (is_twin | (inside & is_within)).sum(axis=1) > 0
    groups: dict[int, list[int]] = {}
    for at in np.lexsort([-chances, is_part]).tolist():
        if leaders := [leader for leader in groups if is_variant[at, leader]]:
            groups[leaders[0]].append(at)
        elif not is_part[at] and not is_repeat[at, list(groups)].any():
            groups[at] = [at]
    members = {
        f"{name}s": pl.Series(
            [found[name].gather(group) for group in groups.values()], dtype=pl.List(pl.String)
        )
        for name in ("key", "term")
    }
    leading = found.with_columns(p_lasting=chances)[list(groups)].with_columns(**members)
    return leading.filter(pl.col("p_lasting") >= constants.LEAST_CHANCE)


def _named(subjects: pl.DataFrame, table: TermTable, steps: Rows) -> pl.DataFrame:
    """The subjects under their whole names, but for what is only the end of many ("X-Bench")."""
    observed, rows = steps[table.observed[: len(steps)]], subjects["row"].to_numpy()
    spans = subjects.select("row", "key").with_columns(
        start=int((observed >= RECENT).sum()),
        stop=len(observed),
        documents=table.documents[rows, : len(steps)] @ (steps < RECENT),
    )
    bound, whole = name_bursts(table, spans)
    is_name = (table.terms["words"] == 1) & table.terms["term"].str.contains(r"\p{Lu}")
    named = subjects.with_columns(term=whole.fill_null(subjects["term"]))
    return named.remove(bound & whole.is_null() & is_name.gather(rows))
