"""The backtest in plain words."""

import polars as pl

from termtide.forecast.backtest import FEWEST_FORECASTS, FEWEST_ORIGINS, Choice
from termtide.forecast.constants import RECENT
from termtide.forecast.result import MODELS
from termtide.wording import counted

_USUAL_COVERAGE = (0.7, 0.9)


def judge_untested(periods: int, unit: str) -> tuple[str, list[str]]:
    """The verdict, which is a warning too, where this many complete periods gave no record."""
    needed = RECENT + FEWEST_ORIGINS
    cause = (
        f"The history is too short to test a forecast, which takes {needed} complete {unit}s."
        if periods < needed
        else "Too few terms are frequent enough to test a forecast, which takes "
        f"{FEWEST_FORECASTS} trials from {FEWEST_ORIGINS} past {unit}s. A longer `period` "
        "would hold more."
    )
    verdict = (
        f"{cause} So each forecast is the term's moving average, every term has the same chance of "
        "a rise, and the intervals are untested."
    )
    return verdict, [verdict]


def judge(scores: pl.DataFrame, horizon: int, choice: Choice, unit: str) -> tuple[str, list[str]]:
    """The verdict on the record at one horizon, and those of its sentences that are warnings."""
    value = _values(scores, horizon)
    ratio = value.get(("pooled", "error_ratio"), 1.0)
    is_used = choice.share == "pooled"
    sentences = [
        "The pooled model is used."
        if is_used
        else "The pooled model did not beat the naive forecasts on this corpus's past, so the best "
        f"of them is used: {MODELS[choice.share]}.",
        f"Tested {counted(horizon, unit)} ahead, over {value['forecast', 'forecasts']:,.0f} "
        f"forecasts from {value['forecast', 'origins']:.0f} past {unit}s of this corpus, the "
        f"model's error was {ratio:.2f} times that of the best naive forecast.",
    ]
    warnings = [] if is_used else [" ".join(sentences)]
    coverage = value["forecast", "coverage"]
    sentences.append(f"The 80% intervals held {coverage:.0%} of the outcomes.")
    if not _USUAL_COVERAGE[0] <= coverage <= _USUAL_COVERAGE[1]:
        warnings.append(f"The forecast's 80% intervals held {coverage:.0%} of past outcomes.")
    sentences.append(
        f"Rises and falls were called right {value['pooled', 'balanced_accuracy']:.0%} of the time "
        "(chance is 50%)."
        if choice.direction == "pooled"
        else "The model's chances of a rise were not clearly better than the past rate of rises, "
        "so that rate is given to all."
    )
    return " ".join(sentences), warnings


def judge_subjects(
    kind: str, scores: pl.DataFrame, horizon: int | None, choice: Choice, unit: str
) -> str:
    """The verdict on topics or themes."""
    if horizon is None:
        return (
            f"There are too few {kind} to test their forecasts, so their shares are forecast as "
            "the terms' are, and none is called likely to rise or fall."
        )
    how = {
        "topics": f"were formed afresh in each past {unit}, from what had burst by then",
        "themes": "are today's, followed back in time",
    }
    return f"For this test the {kind} {how[kind]}. " + judge(scores, horizon, choice, unit)[0]


def judge_forest(sweep: pl.DataFrame, scores: pl.DataFrame, horizon: int, unit: str) -> str:
    """The paper's score at the lowest threshold, beside the checks on it."""
    row = sweep.filter(pl.col("interval") == horizon).row(0, named=True)
    if row["accuracy"] is None:
        return "There are too few bursty terms to validate the paper's random forest."
    split = _values(scores, horizon).get(("forest", "balanced_accuracy"))
    checks = {
        f"with the {unit}s shuffled, when there is nothing to foresee": row["accuracy_shuffled"],
        "out of time": row["accuracy_out_of_time"],
        "out of time on split counts of all frequent terms, where chance earns no credit": split,
    }
    return (
        f"By the paper's validation, the random forest calls {row['accuracy']:.0%} of rises and "
        f"falls {counted(horizon, unit)} ahead."
    ) + "".join(f" It scores {part:.0%} {how}." for how, part in checks.items() if part is not None)


def _values(scores: pl.DataFrame, horizon: int) -> dict[tuple[str, str], float]:
    return {(model, name): value for model, at, name, value in scores.iter_rows() if at == horizon}
