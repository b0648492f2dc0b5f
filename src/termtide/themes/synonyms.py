"""Terms that a sentence-embedding model takes to mean the same, for the user to review."""

import numpy as np
import polars as pl

from termtide.settings import ThemeSettings
from termtide.store import stage
from termtide.terms import TermTable
from termtide.terms.relations import are_inside
from termtide.themes.embedding import Model
from termtide.workers import Workers, one_blas_thread

COMPARED = 1000
LEAST_COSINE = 0.85
SYNONYMS = pl.Schema({"label": pl.String, "replace by": pl.String, "similarity": pl.Float64})


@stage("Looking for synonyms", ignoring=("themes", "theme_rules", "theme_sample", "seed"))
def suggest_synonyms(table: TermTable, model: Model, *, settings: ThemeSettings) -> pl.DataFrame:
    """Lines for a thesaurus, among the most prominent terms: the rarer, then the commoner."""
    terms = table.terms.filter("subject").sort(-pl.col("prominence"), "key").head(COMPARED)
    if terms.is_empty():
        return SYNONYMS.to_frame()
    terms = terms.sort(-pl.col("documents"), "key")
    vectors = model.embed(terms["term"].to_list(), Workers(settings.threads)).astype(np.float32)
    with one_blas_thread():
        cosines = np.tril(vectors @ vectors.T, -1)
    # To a model, a phrase is much like its own part, and "type 1" like "type 2".
    inside = are_inside(terms["key"].to_list())
    digits = terms["key"].str.replace_all(r"\D", "").rank("dense").to_numpy()
    cosines *= ~(inside | inside.T) & np.equal.outer(digits, digits)
    pairs = terms["term"], terms["term"].gather(cosines.argmax(axis=1)), cosines.max(axis=1)
    found = pl.DataFrame(dict(zip(SYNONYMS, pairs, strict=True)), SYNONYMS)
    return found.with_columns(pl.col("similarity").round(3)).filter(
        pl.col("similarity") >= LEAST_COSINE
    )
