"""How likely a bursting term is to name a subject, going by how the corpus's authors use it."""

import numpy as np
import polars as pl

from termtide.arrays import Floats, Mask
from termtide.bursts.curves import spans_of
from termtide.bursts.tuning import CONNECTED, DOUBTFUL, ISOLATED, NO_KEYWORD
from termtide.bursts.usage import IS_WORD, as_keyword, has_only_titles, is_unsung
from termtide.terms import TermTable


def judge(
    table: TermTable, bursts: pl.DataFrame, names: pl.DataFrame, links: pl.DataFrame
) -> tuple[Floats, Mask]:
    """The part of its strength that each burst brings to a topic, and whether it may lead one.

    A date leads none, nor does a term that hardly a title has, a plain word that goes with any
    other ("global"), or a word or piece that authors pass over as a keyword ("century CE").
    """
    some, is_unnamed = table.take(bursts["row"].to_numpy()), names["whole"].is_null().to_numpy()
    plain, dated, words = (column.to_numpy() for column in some.terms["plain", "dated", "words"])
    is_bound, goes_on, keyword = (column.to_numpy() for column in names["bound", "open", "keyword"])
    is_word = some.terms.select(IS_WORD).to_series().to_numpy() & is_unnamed
    chosen, is_passed_over = as_keyword(some, keyword)
    is_vague = (is_word | is_bound) & is_passed_over | is_word & is_bound & (chosen < 1)
    may_lead = ~(dated | is_unsung(some, spans_of(bursts, table)) | is_vague)
    if table.concordance is None or table.measure != "documents":
        return np.ones(len(bursts)), may_lead

    promise = np.where(plain, _rising(ISOLATED, (_company(links, len(bursts)) / CONNECTED) ** 2), 1)
    is_doubtful = goes_on & is_unnamed & (chosen < 1)
    if 5 * np.count_nonzero(keyword) >= len(bursts):
        promise *= _rising(np.take(NO_KEYWORD, words == 1), chosen)
    else:
        is_doubtful |= is_word & has_only_titles(table)
    return promise * np.where(is_doubtful, DOUBTFUL, 1), may_lead


def _rising(least: Floats | float, evidence: Floats) -> Floats:
    return least + (1 - least) * np.minimum(evidence, 1)


def _company(links: pl.DataFrame, count: int) -> Floats:
    """The summed closeness of each burst's three closest others. Words of style have none."""
    others = links.filter(~pl.col("within"), ~pl.col("same"), pl.col("closeness") > 0)
    best = others.group_by("one").agg(pl.col("closeness").top_k(3).sort().sum())
    return np.bincount(best["one"], best["closeness"], count).astype(float)
