"""The small subjects that are rising at the end of a table, and the chance that each lasts.

Time is counted here in steps before the table's end: years, unless its periods are longer.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.arrays import Floats, Ints, Mask
from termtide.bursts.curves import Curves
from termtide.bursts.significance import contrast, p_values
from termtide.cleaning.fingerprints import fingerprint
from termtide.forecast import constants
from termtide.forecast.constants import BASELINE, LASTING, LATER, RECENT
from termtide.forecast.context import Context, Documents
from termtide.forecast.dynamics import Dynamics, reach
from termtide.forecast.history import counted_until
from termtide.forecast.scores import HALF
from termtide.forecast.seasons import ABSENT
from termtide.forecast.window import Clock, Window
from termtide.terms import TermTable, relate
from termtide.terms.coverage import Coverage
from termtide.terms.dispersion import Dispersion
from termtide.topics.naming import name_bursts

_STEEPEST, _TYPICAL, _READ = 1500, 800, 250
"""The terms that are modelled, of the steepest and of all, and those whose documents are read."""
_NONE = pl.DataFrame(
    schema={"row": pl.Int64, "key": pl.String, "term": pl.String}
    | dict.fromkeys(("keys", "terms"), pl.List(pl.String))
    | dict.fromkeys(("odds", *constants.LASTING_ODDS), pl.Float64)
)


class Newcomers(NamedTuple):
    """What could be said at one origin."""

    subjects: pl.DataFrame
    """Best first: the leading term's `row`, `key`, `term`, features and log `odds`, and the `keys`
    and `terms` of all its variants."""
    typical: Ints
    """A random sample of all the terms that were small enough."""


def steps_back(periods: pl.DataFrame) -> Ints:
    """How many steps each period lies before the last that has documents."""
    times, sizes = periods["time"].to_numpy(), periods["documents"].to_numpy()
    held = np.flatnonzero(sizes)
    length = np.median(np.diff(times[held])[-constants.WINDOW :]) if len(held) > 1 else 1.0
    per_step = max(1, min(round(1 / length), len(held) // BASELINE[1]))
    steps = np.rint((times[held[-1]] - times) / length).astype(np.int64) // per_step
    # Too little of an unfinished step would hide the last whole one, so the two count as one.
    if periods["partial"][int(held[-1])] and 2 * sizes[steps == 0].sum() < sizes[steps == 1].sum():
        steps -= steps > 0
    return steps.clip(0)


def within(steps: Ints, span: tuple[int, int]) -> Mask:
    return (span[0] <= steps) & (steps <= span[1])


def share_in(counts: NDArray, exposure: Floats, periods: Mask, extra: float = 0) -> Floats:
    """The pooled share in these periods, with `extra` added to the count."""
    return (counts @ periods + extra) / np.maximum(exposure @ periods, 1e-9)


def bar(counts: NDArray, exposure: Floats, steps: Ints, extra: float = 0) -> Floats:
    """The share that a lasting newcomer keeps: thrice its baseline, and no less than it has now."""
    last, recent, baseline = (
        share_in(counts, exposure, within(steps, span), extra)
        for span in ((0, 0), (0, RECENT - 1), BASELINE)
    )
    return np.maximum.reduce([last, recent, LASTING * baseline])


def find_newcomers(table: TermTable, end: int) -> Newcomers:
    """The subjects as they looked when this many periods had passed. Nothing later is used."""
    steps, sizes = steps_back(table.periods.head(end)), table.periods["documents"].to_numpy()[:end]
    rows, is_typical, tested = _candidates(table, steps)
    past, clock = counted_until(table, rows, end), Clock(-steps, sizes)
    window, is_small = Window.of(past, clock), _is_small(past.documents, steps, sizes)
    typical = rows[is_typical & is_small & past.terms["subject"].to_numpy()]
    evidence, needed = _evidence(window), constants.FALSE_ALARMS / max(tested, 1)
    if not (p_values(evidence) < needed).any():
        return Newcomers(_NONE, typical)

    least = _least_evidence(evidence, tested)
    last, before = (window.counts / window.exposure).T[[-1, -2]]
    # A leap from nothing to more than a small share of a small corpus is often one text or issue.
    is_leap = window.counts @ within(window.lags, (1, RECENT - 1)) == 0
    is_leap &= window.counts[:, -1] >= constants.SMALL * sizes[steps == 0].sum()
    is_rising = (evidence >= least) & (2 * last >= before) & ~window.is_periodic
    listed = np.flatnonzero(is_small & is_rising & ~is_leap & _is_dwelt_on(past, steps))
    features = _features(window, past.terms["words"].to_numpy() > 1, is_typical)
    listed = listed[np.argsort(-log_odds(features)[listed], stable=True)[: 2 * _READ]]
    then, place = _as_it_stood(table, rows, listed, end)
    listed = listed[_is_subject(then, place[listed], steps, sizes)][:_READ]

    # A rise that only a change of sources brings is none.
    checked = np.union1d(listed, np.argsort(-evidence, stable=True)[: _READ // 5])
    if len((coverage := Coverage.of(past.take(checked))).venues) > 1:
        windows = (Window.of(coverage.table, clock, each) for each in coverage.exposures())
        by_rate, fitted = (np.minimum(evidence[checked], _evidence(each)) for each in windows)
        is_real = fitted[np.searchsorted(checked, listed)] >= least
        listed = listed[is_real & (p_values(by_rate) < needed).any()]

    lags = np.append(steps, np.full(table.periods.height - end, np.inf))[None]
    documents = Documents.of(
        table, lags, 0 * listed, rows[listed], np.array([constants.NEWCOMER_WORDS]), RECENT
    )
    context = documents.context() if documents else Context(*np.zeros((2, len(listed))))
    features = {name: values[listed] for name, values in features.items()} | context._asdict()
    own = then.take(place[listed])
    found = own.terms.select("key", "term").with_columns(
        row=rows[listed], place=place[listed], odds=log_odds(features), **features
    )
    subjects = _joined(found, own, documents.shared() if documents else np.eye(len(listed)))
    subjects = _named(subjects.head(2 * constants.LISTED), then, steps)
    return Newcomers(subjects.head(constants.LISTED).select(_NONE.columns), typical)


def log_odds(features: dict[str, Floats]) -> Floats:
    """Of lasting, going by these features and not yet by the corpus's own record."""
    weights = constants.LASTING_ODDS
    return np.sum([weights[name] * values for name, values in features.items()], axis=0)


def _candidates(table: TermTable, steps: Ints) -> tuple[Ints, Mask, int]:
    """The rows to model, which of them are typical, and of how many they are."""
    counts = table.documents[:, : len(steps)]
    rows = np.flatnonzero(counts[:, steps < RECENT].sum(axis=1) >= constants.NEWCOMER_MINIMUM)
    # Whether the table has a row at all for a rarer term depends on the future.
    rows = rows[counts[rows].sum(axis=1) >= (table.settings.min_documents or 0)]
    lots = np.argsort(fingerprint(table.terms["key"].gather(rows)).to_numpy(), stable=True)
    rows = rows[lots]
    late, early = (counts[rows] @ within(steps, span) for span in ((0, 1), BASELINE))
    steepest = np.argsort((np.sqrt(late) - late) / (early + 1), stable=True)
    kept = np.union1d(steepest[:_STEEPEST], np.arange(min(_TYPICAL, len(rows))))
    return rows[kept], kept < _TYPICAL, len(rows)


def _is_small(counts: NDArray, steps: Ints, sizes: Ints) -> Mask:
    size = sizes @ (steps == 0)
    return counts @ (steps == 0) < max(
        constants.SMALL * size, min(constants.FEW, constants.LARGE * size)
    )


def _as_it_stood(table: TermTable, rows: Ints, chosen: Ints, end: int) -> tuple[TermTable, Ints]:
    """A table in which the `chosen` of these rows have the flags that they had then, and where
    they stand in it."""
    if end == table.periods.height:
        return table, rows
    # Whether a term is a subject depends on its own words, and on the phrases that hold it.
    own, number = table.terms[rows[chosen]], pl.col("number")
    is_related = number.is_in(pl.concat([own["first_word"], own["last_word"]]).implode())
    is_related |= pl.any_horizontal(
        pl.col("without_first", "without_last").is_in(own["number"].implode())
    )
    is_kept = table.terms.select(is_related & (number >= 0)).to_series().to_numpy(writable=True)
    is_kept[rows[chosen]] = True
    return table.take(is_kept).until(table.periods["period"][end - 1]), is_kept.cumsum()[rows] - 1


def _is_subject(table: TermTable, rows: Ints, steps: Ints, sizes: Ints) -> Mask:
    """An acronym or another spelling of a large subject is nothing new."""
    own, others = table.terms[rows], pl.col("stands_for", "variant_of")
    meant = np.flatnonzero(table.terms["key"].is_in(pl.concat(own.select(others)).implode()))
    large = table.terms["key"].gather(meant[~_is_small(table.documents[meant], steps, sizes)])
    repeats = pl.any_horizontal(others.is_in(large.implode())).fill_null(False)
    return own.select(pl.col("subject") & ~repeats).to_series().to_numpy()


def _is_dwelt_on(table: TermTable, steps: Ints) -> Mask:
    """An abstract comes back to its subject, but says a word in fashion ("high-fidelity") only
    once. For a phrase it is enough to be often in titles instead. Like a topic, both need two
    titles at the least. A name needs none of this."""
    terms, recent, strata = table.terms, steps < RECENT, table.stratum_documents
    if table.concordance is None:
        return np.ones(len(table), bool)
    documents, occurrences = table.documents @ recent, table.occurrences @ recent
    abstracts = documents * strata[recent, 1:].sum() / strata[recent].sum()
    is_repeated = occurrences - documents >= constants.REPEATS * abstracts
    titles, is_untitled = table.cells.by_period("titles", len(steps)) @ recent, ~terms["titled"]
    is_word = terms["plain"] | terms["term"].str.contains(r"^[\p{Ll}-]+$")
    is_named = (terms["words"] == 1).to_numpy() | (
        table.about @ recent >= constants.ABOUT * documents
    )
    is_titled = (titles >= 2) | (is_untitled | terms["capital"]).to_numpy()
    return is_titled & (is_repeated | (is_named & ~is_word.to_numpy()))


def _features(window: Window, is_phrase: Mask, is_typical: Mask) -> dict[str, Floats]:
    """How far a term is heading above its bar, the doubt in that, its slope and its rise so far."""
    # The filters learn from the typical terms alone how much a term of this corpus moves.
    dynamics, counts = Dynamics.of(window, is_phrase, is_typical), window.counts
    noise = 2 / (counts @ within(window.lags, (0, 1)) + 1)
    doubt = np.sqrt(dynamics.variance(LATER[1]) + dynamics.passing + noise)
    heading = dynamics.level + reach(np.array(LATER)).mean() * dynamics.slope
    margin = heading - np.log(bar(counts, window.exposure, window.lags, HALF))
    late, early = (
        share_in(counts, window.exposure, within(window.lags, span), HALF)
        for span in ((0, 1), BASELINE)
    )
    rise = np.log(np.minimum(late / early, LASTING + 1))
    return {
        "constant": np.ones(len(counts)),
        "margin": margin / doubt,
        "doubt": doubt,
        "slope": dynamics.slope,
        "rise": rise,
        "phrase": 1.0 * is_phrase,
    }


def _evidence(window: Window) -> Floats:
    """That the last step, or the last two, stand above the baseline."""
    seen = (window.exposure > ABSENT).any(axis=0) | (window.lags == 0)
    counts, exposure, lags = window.counts[:, seen], window.exposure[:, seen], window.lags[seen]
    curves = Curves(np.arange(len(counts)), counts, exposure, Dispersion(True).of(counts, exposure))
    before, *late = (
        np.broadcast_to(within(lags, span), counts.shape) for span in (BASELINE, (0, 0), (0, 1))
    )
    return np.maximum(*(contrast(curves, periods, before) for periods in late))


def _least_evidence(evidence: Floats, tested: int) -> float:
    """What a rise needs, lest most of those that pass be chance (Benjamini and Hochberg)."""
    ranked = np.sort(evidence)[::-1]
    limits = constants.FALSE_RISES * np.arange(1, len(ranked) + 1) / tested
    return max(ranked[p_values(ranked) <= limits].min(), constants.RISE_EVIDENCE)


def _joined(found: pl.DataFrame, table: TermTable, shared: Floats) -> pl.DataFrame:
    """The terms ranked by their odds, with each variant joined to the best of its subject. `shared`
    are the recent documents of each two."""
    inside, same, cognate = relate(found["key"].to_list(), table)
    is_within = shared >= constants.WITHIN * np.maximum(shared.diagonal(), 1)[:, None]
    is_variant, is_repeat = same | is_within, inside | inside.T | cognate
    # The subject is named by its fullest term: not by a piece of that, or an acronym for it.
    fullness = table.terms["words"].to_numpy() + 1 - 1 / (shared.diagonal() + 1)
    is_twin = (same | (is_within & is_within.T)) & (fullness[:, None] < fullness)
    is_part = (is_twin | (inside & is_within)).sum(axis=1) > 0
    groups: dict[int, list[int]] = {}
    for at in np.lexsort([-found["odds"].to_numpy(), is_part]).tolist():
        if leaders := [leader for leader in groups if is_variant[at, leader]]:
            groups[leaders[0]].append(at)
        elif not is_part[at] and not is_repeat[at, list(groups)].any():
            groups[at] = [at]
    members = found[[at for group in groups.values() for at in group]]
    sizes = [len(group) for group in groups.values()]
    members = members.with_columns(group=np.repeat(np.arange(len(groups)), sizes))
    members = members.group_by("group", maintain_order=True).agg(keys="key", terms="term")
    return found[list(groups)].hstack(members.drop("group"))


def _named(subjects: pl.DataFrame, table: TermTable, steps: Ints) -> pl.DataFrame:
    """The subjects under their whole names, but for what is only the end of many ("X-Bench")."""
    observed, own = steps[table.observed], table.take(subjects["place"].to_numpy())
    spans = subjects.select("key", row="place").with_columns(
        start=int((observed >= RECENT).sum()),
        stop=len(observed),
        documents=own.documents @ (steps < RECENT),
    )
    bound, whole = name_bursts(table, spans)
    is_name = (own.terms["words"] == 1) & own.terms["term"].str.contains(r"\p{Lu}")
    phrases = table.terms.filter(pl.col("key").is_in(own.terms["stands_for"].implode()))
    meaning = own.terms["stands_for"].replace_strict(
        phrases["key"], phrases["term"], default=None, return_dtype=pl.String
    )
    named = subjects.with_columns(
        term=pl.coalesce(pl.format("{} ({})", meaning, "term"), whole, "term")
    )
    return named.remove(bound & whole.is_null() & is_name)
