"""A corpus's keywords, each as a whole."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from termtide.cleaning.markup import strip_markup
from termtide.corpus import Corpus
from termtide.workers import Totals, add_up, detached

COLUMNS = ("keywords", "index_keywords")
_SHARD = 100_000
_FEW = 5000
_SEMICOLON, _COMMA = r"[;；|\n]| · ", "[,，、]"


def keyword_texts(corpus: Corpus, columns: Sequence[str]) -> list[pl.DataFrame]:
    """Shards like `corpus.texts`, whose only text is these columns' keywords."""
    rows = pl.concat(corpus.map(_keywords, *columns, "source", **_reading(corpus)))
    none = pl.lit(None, pl.String)
    return list(rows.with_columns(title=none, abstract=none).iter_slices(_SHARD))


def shared_keywords(corpus: Corpus) -> pl.DataFrame:
    """The `documents` of each author `keyword`, in its commonest case. Where there are many,
    those of a single document are left out."""
    if not (reading := _reading(corpus))["by_commas"]:
        return pl.DataFrame(schema={"keyword": pl.String, "documents": pl.Int64})
    return (
        add_up(corpus.map(_count, "keywords", "source", **reading))
        .to_frame()
        .sort("records", "keyword", descending=True)
        .group_by(lower=pl.col("keyword").str.to_lowercase(), maintain_order=True)
        .agg(pl.first("keyword"), documents=pl.sum("records"))
        .filter(((pl.col("documents") > 1) | (pl.len() < _FEW)) & (pl.col("keyword") != ""))
        .drop("lower")
    )


def _reading(corpus: Corpus) -> dict[str, Any]:
    """The options of `_keywords`. A comma may stand inside a keyword, so it divides them only in
    a file that seldom has anything else between them."""
    signs = add_up(corpus.map(_count_signs, "keywords", "source")).to_frame()
    by_commas = dict(signs.select("source", pl.col("commas") > 2 * pl.col("semicolons")).rows())
    return {"by_commas": by_commas, "has_markup": corpus.settings.strip_markup}


def _count_signs(rows: pl.DataFrame) -> Totals:
    holds = pl.col("keywords").str.contains
    signs = {"semicolons": holds(_SEMICOLON).sum(), "commas": holds(_COMMA).sum()}
    return Totals(rows.drop_nulls("keywords").group_by("source").agg(**signs), "source")


def _keywords(rows: pl.DataFrame, *, by_commas: dict[str, bool], has_markup: bool) -> pl.DataFrame:
    """Each document's `record`, `period` and `keywords`, with semicolons between them."""
    own = pl.col("keywords").str.replace_all(_SEMICOLON, ";")
    sources = [source for source, is_so in by_commas.items() if is_so]
    has_commas = pl.col("source").cast(pl.String).is_in(sources) & ~own.str.contains(";")
    own = pl.when(has_commas).then(own.str.replace_all(_COMMA, ";")).otherwise(own)
    names = [name for name in rows.columns if name in COLUMNS]
    lists = [own if name == "keywords" else pl.col(name).list.join(";") for name in names]
    keywords = pl.concat_str(lists, separator=";", ignore_nulls=True)
    rows = rows.select("record", "period", keywords=keywords)
    return rows.with_columns(strip_markup(rows["keywords"])) if has_markup else rows


def _count(rows: pl.DataFrame, **reading: Any) -> Totals:
    keyword = pl.col("keyword")
    listed = (
        _keywords(rows.drop_nulls("keywords"), **reading)
        .select("record", keyword=pl.col("keywords").str.split(";"))
        .drop_nulls()
        .explode("keyword", empty_as_null=False)
        .with_columns(keyword.str.strip_chars())
        .filter(pl.struct("record", keyword.str.to_lowercase()).is_first_distinct())
    )
    return Totals(detached(Totals.of(listed, "keyword").to_frame()), "keyword")
