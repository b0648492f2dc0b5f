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
    """The raw records that share a DOI or title with another, with the hashes `doi_key` and
    `title_key`. They come in batches of about a shard's size, and no two batches share either."""
    workers = loaded.workers
    keys = [kept for kept, _ in workers.keep(_keys, loaded.shards, loaded.starts)]
    listed = [kept for kept, _ in workers.keep(_one_to_a_row, keys)]
    records, groups = connect(workers.map(_links, loaded.by_key(listed, "key")), loaded.count)
    if not len(records):
        return []
    parts = loaded.split(pl.DataFrame({"record": records, "group": groups}))
    rows = zip(loaded.shards, keys, loaded.starts, parts, strict=True)
    chosen = workers.keep(_choose, *zip(*(row for row in rows if row[-1].height), strict=True))
    count = -(-len(records) * len(loaded.shards) // loaded.count)
    return workers.exchange([kept for kept, _ in chosen], col("group").hash() % count, count)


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


def _keys(raw: pl.DataFrame, start: int) -> tuple[pl.DataFrame, None]:
    """Hashes of what copies share. Those without a title share their `id_key`."""
    passage = raw["id"].str.extract(PASSAGE_NUMBER)
    title = fingerprint(letters(own_title(raw["title"])), passage)
    untitled = raw["id"].set(title.is_not_null(), None)
    keys = raw.select(
        record=pl.int_range(start, start + raw.height, dtype=pl.UInt32),
        doi_key=fingerprint(raw.select(bare_doi().str.to_lowercase()).to_series(), passage),
        title_key=title,
        id_key=fingerprint(untitled, raw["date"], raw["abstract"].str.len_bytes()),
    )
    return keys, None


def _one_to_a_row(keys: pl.DataFrame) -> tuple[pl.DataFrame, None]:
    return keys.unpivot(index="record", value_name="key")["record", "key"].drop_nulls(), None


def _links(keys: pl.DataFrame) -> NDArray[np.uint32]:
    """Two rows of records, which connect all that have the same key."""
    record, key = keys.sort("key")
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


def _choose(
    raw: pl.DataFrame, keys: pl.DataFrame, start: int, wanted: pl.DataFrame
) -> tuple[pl.DataFrame, None]:
    rows = raw.hstack(keys)[wanted["record"] - start]
    return detached(rows.with_columns(col("record").cast(pl.Int64), wanted["group"])), None
