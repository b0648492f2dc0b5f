"""Bringing together the records that may be copies of each other.

The workers compare the hashes. The caller only learns which records share one, and holds a few
bytes for each record while it works out which are connected.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.markup import strip_markup
from termtide.cleaning.rewriting import rewrite
from termtide.corpus.loading import Loaded
from termtide.corpus.passages import PASSAGE_NUMBER
from termtide.workers import Kept, detached


def gather_suspects(loaded: Loaded) -> list[Kept[pl.DataFrame]]:
    """The raw records that share one of their `keys` with another. They come in batches of about
    a shard's size, and no two batches share a key."""
    workers = loaded.workers
    listed = [kept for kept, _ in workers.keep(_list_keys, loaded.shards, loaded.starts)]
    records, groups = connect(workers.map(_links, loaded.by_key(listed, "key")), loaded.count)
    if not len(records):
        return []
    parts = loaded.split(pl.DataFrame({"record": records, "group": groups}))
    rows = (row for row in zip(loaded.shards, loaded.starts, parts, strict=True) if row[2].height)
    chosen = [kept for kept, _ in workers.keep(_choose, *zip(*rows, strict=True))]
    count = -(-len(records) * len(loaded.shards) // loaded.count)
    return workers.exchange(chosen, col("group").hash() % count, count)


def bare_doi() -> pl.Expr:
    """The column `doi` without a link's prefix or escapes, and null where it holds no DOI."""
    doi = col("doi").str.replace_all("%2[fF]", "/").str.extract(r"10\.[0-9.]+/\S*[^\s.,;]", 0)
    return doi.str.replace_all("\\", "", literal=True)


def letters(texts: pl.Series) -> pl.Series:
    """What stays the same between databases: letters and digits, in lower case, without accents."""
    accented = texts.str.len_bytes() > texts.str.len_chars()
    plain = rewrite(texts, accented, lambda some: some.str.normalize("NFKD"))
    plain = plain.str.to_lowercase().str.replace_all(r"\sand\s", " ")
    # The commonest separator goes first, as a literal, which is far faster.
    return (
        plain.str.replace_all(" ", "", literal=True)
        .str.replace_all(r"[^\p{L}\p{N}\p{Mc}+#]+", "")
        .replace("", None)
    )


def own_title(titles: pl.Series) -> pl.Series:
    """Without the title in another language that some databases add in square brackets."""
    translated = r"(.{20}) \[\p{Lu}(?:[^\s\[\]0-9:]+ ){4}[^\[\]]+\]$"
    plain = strip_markup(titles)
    return rewrite(plain, plain.str.ends_with("]"), lambda s: s.str.replace(translated, "$1"))


def keys(raw: pl.DataFrame, titles: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Hashes of each record's DOI and of its `own_title`."""
    passage = raw["id"].str.extract(PASSAGE_NUMBER)
    doi = raw.select(bare_doi().str.to_lowercase()).to_series()
    return fingerprint(doi, passage), fingerprint(letters(titles), passage)


def _list_keys(raw: pl.DataFrame, start: int) -> tuple[pl.DataFrame, None]:
    """A row for each `key` of a `record`. Without a title, copies share their id."""
    doi, title = keys(raw, own_title(raw["title"]))
    untitled = raw["id"].set(title.is_not_null(), None)
    same = fingerprint(untitled, raw["date"], raw["abstract"].str.len_bytes())
    record = pl.int_range(start, start + raw.height, dtype=pl.UInt32, eager=True)
    listed = (pl.DataFrame({"record": record, "key": key}) for key in (doi, title, same))
    return pl.concat(listed).drop_nulls(), None


def _links(listed: pl.DataFrame) -> NDArray[np.uint32]:
    """Two rows of records, which connect all that have the same key."""
    record, key = listed.sort("key")
    same = key[1:] == key[:-1]
    return np.array([record[1:].filter(same), record[:-1].filter(same)], np.uint32)


def connect(
    links: Iterable[NDArray[np.uint32]], count: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Of `count` records, those that have a link, and the first that each is connected with."""
    earlier, is_linked = np.arange(count, dtype=np.uint32), np.zeros(count, bool)

    def first(records: NDArray[np.uint32]) -> NDArray[np.uint32]:
        while ((found := earlier[records]) != earlier[found]).any():
            earlier[records] = earlier[found]
        return found

    for ends in links:
        is_linked[ends] = True
        while ends.size:
            ends = np.sort(first(ends), axis=0)
            ends = ends[:, ends[0] != ends[1]]
            np.minimum.at(earlier, ends[1], ends[0])
    linked = np.arange(count, dtype=np.uint32)[is_linked]
    return linked, first(linked)


def _choose(raw: pl.DataFrame, start: int, wanted: pl.DataFrame) -> tuple[pl.DataFrame, None]:
    return detached(raw[wanted["record"] - start].hstack(wanted.cast(pl.Int64))), None
