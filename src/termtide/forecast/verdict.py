"""The backtest in plain words."""

import polars as pl

from termtide.forecast.backtest import BEYOND_CHANCE, FEWEST_FORECASTS, FEWEST_ORIGINS, Choice
from termtide.forecast.constants import RECENT
from termtide.forecast.result import MODELS
from termtide.wording import counted

_USUAL_COVERAGE = (0.7, 0.9)


def judge_untested(periods: int) -> tuple[str, list[str]]:
    """The verdict, which is a warning too, where this many complete periods gave no record."""
    needed = RECENT + FEWEST_ORIGINS
    cause = (
        f"The history is too short to test a forecast, which takes {needed} complete periods."
        if periods < needed
        else "Too few terms are frequent enough to test a forecast, which takes "
        f"{FEWEST_FORECASTS} trials from {FEWEST_ORIGINS} past periods. A longer period "
        "would hold more."
    )
    verdict = (
        f"{cause} So each forecast is the term's moving average, every term has the same chance of "
        "a rise, and the intervals are untested."
    )
    return verdict, [verdict]


def judge(scores: pl.DataFrame, horizon: int, choice: Choice) -> tuple[str, list[str]]:
    """The verdict on the record at one horizon, and those of its sentences that are warnings."""
    value = _values(scores, horizon)
    ratio = value.get(("pooled", "error_ratio"), 1.0)
    is_used = choice.share == "pooled"
    sentences = [
        "The pooled model is used."
        if is_used
        else "The pooled model did not beat the naive forecasts on this corpus's past, so the best "
        f"of them is used: {MODELS[choice.share]}.",
        f"Tested {counted(horizon, 'period')} ahead, over {value['forecast', 'forecasts']:,.0f} "
        f"forecasts from {value['forecast', 'origins']:.0f} past periods of this corpus, the "
        f"model's error was {ratio:.2f} times that of the best naive forecast.",
    ]
    warnings = [] if is_used else [" ".join(sentences)]
    coverage = value["forecast", "coverage"]
    sentences.append(f"The 80% intervals held {coverage:.0%} of the outcomes.")
    if not _USUAL_COVERAGE[0] <= coverage <= _USUAL_COVERAGE[1]:
        warnings.append(f"The forecast's 80% intervals held {coverage:.0%} of past outcomes.")
    accuracy = value.get(("pooled", "balanced_accuracy"))
    if choice.direction == "pooled" and accuracy is not None:
        is_clear = accuracy - 0.5 > BEYOND_CHANCE * 0.5 / value["forecast", "forecasts"] ** 0.5
        sentences.append(
            f"Rises and falls were called right {accuracy:.0%} of the time (chance is 50%)."
            if is_clear
            else "The chances of a rise beat the past rate of rises over all horizons, but at this "
            f"one only {accuracy:.0%} of the calls were right, which luck could explain."
        )
    elif choice.direction != "pooled":
        sentences.append(
            "The model's chances of a rise were not clearly better than the past rate of rises, "
            "so that rate is given for every term."
        )
    return " ".join(sentences), warnings


def judge_subjects(scores: pl.DataFrame, horizon: int | None, choice: Choice) -> str:
    """The verdict on topics or themes, whose name is left to fill in as `{kind}`."""
    if horizon is None:
        return (
            "There are too few {kind} to test their forecasts, so they are made as the terms' are."
        )
    return "The {kind} have a record of their own. " + judge(scores, horizon, choice)[0]


def judge_forest(sweep: pl.DataFrame, scores: pl.DataFrame, horizon: int) -> str:
    """The paper's score at the lowest threshold, beside the checks on it."""
    row = sweep.filter(pl.col("interval") == horizon).row(0, named=True)
    if row["accuracy"] is None:
        return "There are too few bursty terms to validate the paper's random forest."
    split = _values(scores, horizon).get(("forest", "balanced_accuracy"))
    checks = {
        "with the periods shuffled, when there is nothing to foresee": row["accuracy_shuffled"],
        "out of time": row["accuracy_out_of_time"],
        "out of time on split counts of all frequent terms, where chance earns no credit": split,
    }
    return (
        f"By the paper's validation, the random forest calls {row['accuracy']:.0%} of rises and "
        f"falls {counted(horizon, 'period')} ahead."
    ) + "".join(f" It scores {part:.0%} {how}." for how, part in checks.items() if part is not None)


def _values(scores: pl.DataFrame, horizon: int) -> dict[tuple[str, str], float]:
    return {(model, name): value for model, at, name, value in scores.iter_rows() if at == horizon}
