"""A corpus's keywords, each as a whole."""

from collections.abc import Sequence

import polars as pl

from termtide.cleaning.markup import strip_markup
from termtide.corpus import Corpus

COLUMNS = ("keywords", "index_keywords")
_SHARD = 100_000
_FEW = 5000


def keyword_texts(corpus: Corpus, columns: Sequence[str]) -> list[pl.DataFrame]:
    """Shards like `corpus.texts`, whose only text is these columns' keywords."""
    rows, none = _keywords(corpus, columns), pl.lit(None, pl.String)
    return list(rows.with_columns(title=none, abstract=none).iter_slices(_SHARD))


def shared_keywords(corpus: Corpus) -> pl.DataFrame:
    """The `documents` of each author `keyword`, in its commonest case. Where there are many,
    those of a single document are left out."""
    keyword = pl.col("keyword")
    rows = _keywords(corpus, ["keywords"]).select(
        "record", keyword=pl.col("keywords").str.split(";")
    )
    rows = (
        rows.drop_nulls()
        .explode("keyword", empty_as_null=False)
        .with_columns(keyword.str.strip_chars())
    )
    return (
        rows.filter(pl.struct("record", keyword.str.to_lowercase()).is_first_distinct())
        .group_by("keyword")
        .len("documents")
        .sort("documents", "keyword", descending=True)
        .group_by(lower=pl.col("keyword").str.to_lowercase(), maintain_order=True)
        .agg(pl.first("keyword"), pl.sum("documents"))
        .filter(((pl.col("documents") > 1) | (pl.len() < _FEW)) & (pl.col("keyword") != ""))
        .drop("lower")
    )


def _keywords(corpus: Corpus, columns: Sequence[str]) -> pl.DataFrame:
    """Each document's `record`, `period` and `keywords`, with semicolons between them."""
    rows = corpus.metadata("source", *columns)
    lists = [
        _with_semicolons(pl.col(name)) if name == "keywords" else pl.col(name).list.join(";")
        for name in columns
    ]
    rows = rows.select(
        "record", "period", keywords=pl.concat_str(lists, separator=";", ignore_nulls=True)
    )
    return (
        rows.with_columns(strip_markup(rows["keywords"])) if corpus.settings.strip_markup else rows
    )


def _with_semicolons(lists: pl.Expr) -> pl.Expr:
    """A comma may stand inside a keyword, so it divides them only in a file that seldom has
    anything else between them."""
    lists = lists.str.replace_all(r"[；|\n]| · ", ";")
    semicolons, commas = (
        lists.str.contains(sign).sum().over("source") for sign in (";", "[,，、]")
    )
    by_commas = (commas > 2 * semicolons) & ~lists.str.contains(";")
    return pl.when(by_commas).then(lists.str.replace_all("[,，、]", ";")).otherwise(lists)
