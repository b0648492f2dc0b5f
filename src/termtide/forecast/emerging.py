"""What is emerging now, and how such lists fared in the corpus's own past."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from termtide.actors import Actors, describe_actors, find_teams
from termtide.arrays import Floats, Ints
from termtide.errors import NotEnoughData
from termtide.forecast.constants import (
    BASELINE,
    FIRMNESS,
    LASTING,
    LATER,
    LEAST_CHANCE,
    MOST_CHANCE,
    RECENT,
    TESTED_STEPS,
)
from termtide.forecast.history import counted_until
from termtide.forecast.model import chance
from termtide.forecast.newcomers import bar, find_newcomers, share_in, steps_back, within
from termtide.forecast.scores import HALF
from termtide.results import Result
from termtide.settings import takes
from termtide.store import stage
from termtide.terms import TermTable
from termtide.wording import counted, listed, percent, period_noun
from termtide.workers import one_blas_thread

FEWEST_STEPS = 4
_TRIALS = ("origin", "rank", "key", "term", "since", "share", "p_lasting", "later_share", "lasted")


@dataclass(frozen=True, eq=False, repr=False)
class Emerging(Result):
    """The small subjects that are rising, each with its chance of lasting."""

    subjects: pl.DataFrame
    """emerging.csv, likeliest to last first. docs/emerging.md explains the columns."""
    table: TermTable
    """The counts of the subjects, in the same order."""
    backtest: pl.DataFrame
    """The list as it would have read at each past `origin`: `rank`, `key`, `term`, `since`,
    `share` and `p_lasting` then, the `later_share` and whether the subject `lasted`."""
    origin: str
    """The last period, finished or not."""
    verdict: str
    """In a few plain sentences, how the past lists fared."""
    warnings: tuple[str, ...] = ()

    def to_frame(self) -> pl.DataFrame:
        """The subjects."""
        return self.subjects


@takes()
def find_emerging(table: TermTable, *, actors: Actors | None = None) -> Emerging:
    """List the subjects that are new or newly rising and still small, and test the list's past.

    Args:
        table: The counts of the terms, from `count_terms`.
        actors: The corpus's `describe_actors`, if it is at hand, for counting teams and venues.

    >>> counts = [[1, 0, 1, 0, 2, 25, 90], [50, 55, 48, 52, 47, 50, 53]]
    >>> table = tt.TermTable.from_counts(counts, terms=["new", "old"], documents=[9000] * 7)
    >>> tt.find_emerging(table).subjects["term"].to_list()
    ['new']
    """
    result, members = _find(table)
    if table.concordance is None or members.is_empty():
        return result
    actors = actors or describe_actors(table.concordance.corpus)
    venues = actors.members.join(
        actors.actors.with_row_index("actor").filter(kind="venue"), "actor"
    )
    venues = members.join(venues, "record").group_by("number").agg(venues=pl.n_unique("actor"))
    subjects = result.subjects
    for counts in (find_teams(actors, members).select("number", "teams"), venues):
        subjects = subjects.update(counts.cast(pl.Int64), left_on="rank", right_on="number")
    return replace(result, subjects=subjects)


@stage("Finding emerging subjects")
def _find(table: TermTable) -> tuple[Emerging, pl.DataFrame]:
    """The result but for its actors, and the `record`s of each subject's `number` in its rise."""
    steps, labels = steps_back(table.periods), table.periods["period"]
    if (found := len(np.unique(steps[table.observed]))) < FEWEST_STEPS:
        raise NotEnoughData(
            f"To tell what is emerging takes {FEWEST_STEPS} periods, and there are {found}. "
            "Choose a shorter `period`."
        )
    # An outcome is judged only on whole steps.
    is_open = table.periods["partial"][-1] and (steps == 0).sum() == 1
    ends = [int((steps >= back + is_open).sum()) for back in TESTED_STEPS]
    ends = [
        end for end in ends if len(np.unique(steps[:end][table.observed[:end]])) >= FEWEST_STEPS
    ]
    with one_blas_thread():
        now, *past = (find_newcomers(table, end) for end in [len(steps), *ends])
    trials, typical = [_trials(table, now.subjects.clear(), steps, len(steps))], []
    for end, then in zip(ends[::-1], past[::-1], strict=True):
        trials.append(_trials(table, then.subjects, steps, end))
        typical += outcomes(table.take(then.typical), steps, end)[1].tolist()
    record, is_likely = pl.concat(trials), pl.col("p_lasting") >= LEAST_CHANCE
    backtest = record.filter(is_likely).drop("odds")
    subjects = now.subjects.with_columns(p_lasting=chances(now.subjects, record)).filter(is_likely)
    members = pl.DataFrame(schema={"number": pl.Int64, "record": pl.Int64})
    own = table.take(subjects["row"].to_numpy())
    if table.concordance is not None and subjects.height:
        own = table.concordance.tabulate(subjects["keys"].to_list(), subjects["key"].to_list())
        own = counted_until(own, np.arange(len(own)), len(steps))
        own = replace(own, terms=own.terms.with_columns(subjects["term"]))
    described, start = _describe(subjects, own, steps)
    if table.concordance is not None and subjects.height:
        periods = list(range(start.min(), len(steps)))
        pairs = table.concordance.holdings(subjects["keys"].to_list(), periods=periods)
        pairs = pairs.filter(pairs["period"] >= start[pairs["group"]])
        members = pairs.select(number=pl.col("group").cast(pl.Int64) + 1, record="record")
    verdict = _judge(backtest, described.height, bool(ends), typical, period_noun(labels))
    return Emerging(described, own, backtest, labels[-1], verdict), members


def chances(subjects: pl.DataFrame, record: pl.DataFrame | None = None) -> Floats:
    """Each subject's chance of lasting, from its log `odds`. A record of earlier subjects' `odds`,
    and of whether they `lasted`, shifts them all as far as it can be trusted."""
    shift = -np.log(MOST_CHANCE)
    if record is not None:
        odds, lasted, start = record["odds"].to_numpy(), record["lasted"].sum(), shift
        for _ in range(5):
            foretold = MOST_CHANCE * chance(odds + shift)
            miss = lasted - foretold.sum() - FIRMNESS * (shift - start)
            shift += miss / (foretold @ (1 - foretold) + FIRMNESS)
    return MOST_CHANCE * chance(subjects["odds"].to_numpy() + shift)


def outcomes(table: TermTable, steps: Ints, end: int) -> tuple[Floats, np.ndarray]:
    """Each term's share two and three steps after the period before `end`, and if it lasted."""
    counts, exposure, back = table.documents, table.document_exposure, steps - steps[end - 1]
    later = share_in(counts, exposure, within(-back, LATER))
    return later, later >= bar(counts, exposure, back)


def _trials(table: TermTable, subjects: pl.DataFrame, steps: Ints, end: int) -> pl.DataFrame:
    own, back = table.take(subjects["row"].to_numpy()), steps[:end] - steps[end - 1]
    (later, lasted), labels = outcomes(own, steps, end), table.periods["period"]
    counts, sizes = own.documents[:, :end], table.periods["documents"].to_numpy()[:end]
    return subjects.with_columns(
        origin=pl.lit(labels[end - 1]),
        rank=pl.int_range(1, pl.len() + 1),
        since=labels.gather(_start(counts, own.document_exposure[:, :end], back)),
        share=share_in(counts, sizes, back == 0),
        p_lasting=chances(subjects),
        later_share=later,
        lasted=lasted,
    )[*_TRIALS, "odds"]


def _describe(subjects: pl.DataFrame, table: TermTable, steps: Ints) -> tuple[pl.DataFrame, Ints]:
    """The rows of emerging.csv, and the period in which each subject's rise began."""
    counts, exposure = table.documents.astype(float), table.document_exposure
    start = _start(counts, exposure, steps)
    is_since = np.arange(len(steps)) >= start[:, None]
    since, before = (counts * is_since).sum(axis=1), (counts * ~is_since).sum(axis=1)
    share, baseline = (
        share_in(counts, exposure, within(steps, span)) for span in ((0, 0), BASELINE)
    )
    older = [within(steps, (at, at + RECENT - 1)) for at in range(BASELINE[1] + 1, steps.max() + 1)]
    peak = np.max(
        [share * 0, *(share_in(counts - np.sqrt(counts), exposure, run) for run in older)], axis=0
    )
    is_revived = peak >= np.maximum(share / LASTING, LASTING * baseline)
    described = subjects.select(
        rank=pl.int_range(1, pl.len() + 1),
        key="key",
        term="term",
        terms=pl.col("terms").list.join("; "),
        since=table.periods["period"].gather(start),
        documents=since.astype(np.int64),
        share=share_in(counts, table.periods["documents"].to_numpy(), steps == 0),
        ratio=share / share_in(counts, exposure, within(steps, BASELINE), HALF),
        p_lasting="p_lasting",
        kind=pl.Series(
            np.select([before <= 0.1 * since + 1, is_revived], ["new", "revived"], "growing"),
            dtype=pl.String,
        ),
        **dict.fromkeys(("teams", "venues"), pl.Series([None] * len(table), dtype=pl.Int64)),
        keys="keys",
    )
    return described, start


def _start(counts: np.ndarray, exposure: Floats, steps: Ints) -> Ints:
    """The period in which each rise began. Its step best splits the last few into a lower and a
    higher share, or is an earlier one if those between had doubled the share before them."""
    fits, is_raised = [], []
    for step in range(BASELINE[1] + 1):
        late, own, early = (
            within(steps, span) for span in ((0, step), (step, step), (step + 1, step + 5))
        )
        sides = late, within(steps, (step + 1, BASELINE[1] + RECENT))
        fits.append(
            sum(counts @ side * np.log(share_in(counts, exposure, side, 1e-9)) for side in sides)
        )
        is_raised.append(
            share_in(counts, exposure, own, -1)
            > 2 * share_in(counts, exposure, early) + ~early.any()
        )
    is_later = np.arange(len(fits))[:, None] <= np.array(fits).argmax(axis=0)
    onset = np.cumprod(is_later | is_raised, axis=0).sum(axis=0) - 1
    return ((steps <= onset[:, None]) & (counts > 0)).argmax(axis=1)


def _judge(
    trials: pl.DataFrame, found: int, is_tested: bool, typical: list[bool], unit: str
) -> str:
    opening = "" if found else "No small subject is rising clearly enough to be listed. "
    if not is_tested:
        return f"{opening}The history is too short to test such a list on this corpus's past."
    if trials.is_empty():
        return f"{opening}In the past {unit}s that were tried, the list would have been empty."
    lasted, foreseen = trials.select(pl.col("lasted", "p_lasting").mean()).row(0)
    return (
        f"{opening}Made in the same way in {listed(trials['origin'].unique(maintain_order=True))}, "
        f"the list would have named {counted(trials.height, 'subject')}. Of those, "
        f"{percent(lasted)} lasted, where their chances foretold {percent(foreseen)}. "
        f"Of all terms of that size, {percent(float(np.mean(typical or [False])))} did."
        + " The chances of today's list allow for that record."
        * bool(found)
    )
