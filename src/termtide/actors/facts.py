"""The table of main facts with which a review opens."""

import numpy as np
import polars as pl

from termtide.corpus import Corpus
from termtide.wording import amount, percent, span

PLURALS = {
    "venue": "venues",
    "author": "authors",
    "institution": "institutions",
    "country": "countries",
}
_FEWEST_YEARS = 5


def main_facts(
    corpus: Corpus, actors: pl.DataFrame, members: pl.DataFrame, documents: pl.DataFrame
) -> pl.DataFrame:
    """Rows of `fact`, `value` and the `documents` that it rests on: at least a tenth of all."""
    periods, total = corpus.periods, len(corpus)
    facts = [
        ("Time span", span(periods["period"][0], periods["period"][-1]), total),
        ("Documents", f"{total:,}", total),
    ]
    whole = periods.filter(~pl.col("partial"))
    is_yearly = corpus.settings.period == "year"
    if is_yearly and (whole["documents"] > 0).sum() >= _FEWEST_YEARS:
        facts.append(("Growth per year", percent(_growth(whole)), int(whole["documents"].sum())))
    for kind, plural in PLURALS.items():
        rows = (actors["kind"] == kind).arg_true()
        each = (
            members.filter(pl.col("actor").is_in(rows.implode()))["record"]
            .unique_counts()
            .to_numpy()
        )
        if not len(each):
            continue
        facts.append((plural.capitalize(), f"{len(rows):,}", len(each)))
        if kind == "author":
            facts.append(("Authors per document", amount(each.mean()), len(each)))
            facts.append(("Documents by one author", percent(float(np.mean(each == 1))), len(each)))
        if kind == "country":
            facts.append(
                ("Documents from several countries", percent(float(np.mean(each > 1))), len(each))
            )
    if len(citations := documents["citations"].drop_nulls().to_numpy()):
        facts += [
            ("Citations", f"{citations.sum():,}", len(citations)),
            ("Citations per document, mean", amount(citations.mean()), len(citations)),
            ("Citations per document, median", amount(np.median(citations)), len(citations)),
        ]
    schema = {"fact": pl.String, "value": pl.String, "documents": pl.Int64}
    return pl.DataFrame(facts, schema, orient="row").filter(10 * pl.col("documents") >= total)


def _growth(years: pl.DataFrame) -> float:
    """The steady rate that fits the documents of all years best (Poisson regression): the one at
    which their mean year is as found. A rate from the first and last years hangs on those two."""
    ages = (years["time"] - years["time"][-1]).to_numpy()
    found, low, high = np.average(ages, weights=years["documents"]), -3.0, 3.0
    for _ in range(40):
        logs = (low + high) / 2 * ages
        is_low = np.average(ages, weights=np.exp(logs - logs.max())) < found
        low, high = ((low + high) / 2, high) if is_low else (low, (low + high) / 2)
    return round(float(np.expm1(low)), 4) + 0.0
