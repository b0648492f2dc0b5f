"""Copies of one record.

Records that share a DOI, or a title and nearly a year, are compared in pairs. Evidence that two
are different works wins over what they share. Of many suspects, only hashes and a few names leave
the workers, apart from the texts of the pairs that these leave in doubt.
"""

from collections import defaultdict
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from termtide.cleaning.boilerplate import is_placeholder, strip_headings, strip_notices
from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.markup import strip_markup
from termtide.cleaning.overlap import shared_pairs
from termtide.cleaning.rewriting import rewrite
from termtide.corpus.loading import Loaded
from termtide.corpus.merging import LISTS, MERGED, NOTHING_MERGED, SINGLE, merge
from termtide.corpus.passages import PASSAGE_NUMBER

_SHORT_TITLE, _LONG_TITLE = 4, 6
"""In words. A short title identifies nothing, and only a long one does so across years."""
_MOST_VERSIONS = 3
"""A DOI or title over more different texts than this names a book, a series or a speech."""
_MOST_COPIES = 6
"""A title and year that more records of one file share is a stock title."""
_STOCK_YEARS = 3
"""So is a title of this many years, wherever two records of one file share it."""
_JOINT_TITLES = 3
_NEIGHBOURS = 8
"""With so many others a record is compared, at the most, for each thing that it shares."""
_ALIKE = {"abstract": 1 / 3, "title": 2 / 3}
"""The share of word pairs that two versions of one text have in common, at the least."""


class Duplicates(NamedTuple):
    """The records to exclude, and all the merged fields of those that gain any, by `record`."""

    copies: pl.Series
    merged: pl.DataFrame


NO_DUPLICATES = Duplicates(pl.Series("record", [], pl.Int64), NOTHING_MERGED)


def find_duplicates(loaded: Loaded) -> Duplicates:
    """Keep the copy with the longest abstract, then the fullest, whatever the order of rows."""
    keys = pl.concat(loaded.workers.map(_keys, loaded.shards, loaded.starts))
    names, name = col("doi", "name", "same"), col("name")
    suspects = keys.filter(
        pl.any_horizontal(
            names.is_not_null() & names.is_duplicated(),
            *((name + step).is_in(name.implode()) for step in (-1, 1)),
        )
    )
    if suspects.is_empty():
        return NO_DUPLICATES
    years = keys.join(suspects, on="title", how="semi").group_by("title").agg(years=name.n_unique())
    fullness = "length", col("filled").bitwise_count_ones(), "content"
    suspects = (
        suspects.hstack(_select(loaded, _details, suspects[["record"]]))
        .join(years, on="title", how="left", maintain_order="left")
        .sort(fullness, descending=True, maintain_order=True)
    )
    pairs = _compare(_pairs(_with_context(suspects, loaded.count)), loaded)
    copies = suspects.with_columns(group=_groups(pairs, suspects.height))
    copies = copies.filter(col("group").is_duplicated())
    gains = (col("filled").bitwise_or() != col("filled").first()) | (col("lists").n_unique() > 1)
    givers = copies.filter(gains.over("group"))["record", "group"]
    merged = NOTHING_MERGED
    if givers.height:
        fields = loaded.select(itemgetter(["record", *MERGED]), givers[["record"]].sort("record"))
        merged = merge(givers.join(fields, on="record", maintain_order="left"))
    return Duplicates(copies.filter(~col("group").is_first_distinct())["record"].sort(), merged)


def _select(
    loaded: Loaded, function: Callable[[pl.DataFrame], pl.DataFrame], wanted: pl.DataFrame
) -> pl.DataFrame:
    """Fewer records than a shard holds are cleaned together, since each call compiles patterns."""
    if wanted.height * len(loaded.shards) < loaded.count:
        return function(loaded.select(pl.DataFrame.clone, wanted))
    return loaded.select(function, wanted)


def bare_doi() -> pl.Expr:
    """The column `doi` without a link's prefix or escapes, and null where it holds no DOI."""
    doi = col("doi").str.replace_all("%2[fF]", "/").str.extract(r"10\.[0-9.]+/\S*[^\s.,;]", 0)
    return doi.str.replace_all("\\", "", literal=True)


def _letters(texts: pl.Series) -> pl.Series:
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


def _own_title(titles: pl.Series) -> pl.Series:
    """Without the title in another language that some databases add in square brackets."""
    translated = r"(.{20}) \[\p{Lu}(?:[^\s\[\]0-9:]+ ){4}[^\[\]]+\]$"
    plain = strip_markup(titles)
    return rewrite(plain, plain.str.ends_with("]"), lambda s: s.str.replace(translated, "$1"))


def _texts(raw: pl.DataFrame) -> pl.DataFrame:
    abstract = strip_headings(strip_notices(strip_markup(raw["abstract"]))[0])
    abstract = abstract.set(is_placeholder(abstract), None)
    return raw.select("record", title=_own_title(raw["title"]), abstract=abstract)


def _keys(raw: pl.DataFrame, start: int) -> pl.DataFrame:
    """Hashes of what copies share. The `name` of a title grows by one from a year to the next."""
    passage = raw["id"].str.extract(PASSAGE_NUMBER)
    title = fingerprint(_letters(_own_title(raw["title"])), passage)
    period = fingerprint(raw["period"]).fill_null(0) // 4
    return raw.select(
        record=pl.int_range(start, start + raw.height),
        doi=fingerprint(raw.select(bare_doi().str.to_lowercase()).to_series(), passage),
        title=title,
        name=(title // 4).cast(pl.Int64) + col("year").fill_null(period.cast(pl.Int64)),
        same=fingerprint(raw["id"], title, raw["date"], raw["abstract"].str.len_bytes()),
    )


def _details(raw: pl.DataFrame) -> pl.DataFrame:
    _, title, abstract = _texts(raw)
    joined = raw.select(col(LISTS).list.join(";").replace("", None))
    authors = col("authors").list.head(4).list.join(" ").str.normalize("NFKD").str.to_lowercase()
    # "J Am Chem Soc" has the initials of "Journal of the American Chemical Society".
    initials = raw["venue"].str.to_lowercase().str.replace_all(r"\b(?:of|the|and|for|in|on)\b", "")
    return raw.select(
        "year",
        "month",
        day=col("date").str.slice(8).cast(pl.Int8, strict=False),
        text=fingerprint(_letters(abstract.str.head(600))),
        # Two characters of a script without spaces are about a word.
        words=title.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\s]+"),
        length=abstract.str.len_chars().fill_null(0),
        authors=authors.str.replace_all(r"\p{Mn}", "").str.extract_all(r"\p{L}{2,}"),
        venue=fingerprint(_letters(initials.str.replace_all(r"(\p{Ll})\p{Ll}*", "$1"))),
        volume=fingerprint(raw["volume"]),
        institutions=fingerprint(joined["institutions"]),
        filled=pl.sum_horizontal(
            col(name).is_not_null().cast(pl.Int32) * 2**bit for bit, name in enumerate(SINGLE)
        ),
        lists=fingerprint(raw["citations"].fill_null(0), *joined),
        content=fingerprint(raw["abstract"].fill_null(""), *raw[SINGLE], *joined),
        source=fingerprint(raw["source"]),
        entry=fingerprint(raw["id"].fill_null(raw["line"].cast(pl.String))),
    )


def _with_context(suspects: pl.DataFrame, records: int) -> pl.DataFrame:
    """Without the DOIs and titles that identify nothing. One that is shared by the parts of a work
    is `for_parts`, and identifies only together with the very same text."""

    def versions(of: str, key: str) -> pl.Expr:
        return pl.when(col(key).is_not_null()).then(col(of).drop_nulls().n_unique().over(key))

    def is_usual(condition: pl.Expr) -> bool:
        return suspects.select(condition.sum()).item() > max(20, records / 5)

    parts = pl.max_horizontal(versions("text", "doi"), versions("text", "name")) > _MOST_VERSIONS
    entries = col("entry").n_unique().over("name", "source").max().over("name")
    most = pl.when(col("years") >= _STOCK_YEARS).then(1).otherwise(_MOST_COPIES)
    crowded = col("name").is_not_null() & (entries > most)
    return suspects.with_row_index("place").with_columns(
        for_parts=(parts | is_usual(parts)).fill_null(False),
        doi=pl.when(versions("title", "doi") <= _MOST_VERSIONS).then("doi"),
        name=pl.when(~crowded & (not is_usual(crowded))).then("name"),
        same=col("same") ^ col("text").fill_null(0),
    )


def _pairs(suspects: pl.DataFrame) -> pl.DataFrame:
    """Two suspects that share a key, side by side. The `other_` one comes later."""
    places = [np.empty((2, 0), np.uint32)]
    for key, reach in (("doi", 0), ("name", 1), ("same", 0)):
        values, place = suspects[key, "text", "place"].drop_nulls(key).sort(pl.all())[key, "place"]
        for lag in range(1, min(_NEIGHBOURS + 1, len(place))):
            near = values[lag:] - values[:-lag] <= reach
            places.append(np.sort([place[:-lag].filter(near), place[lag:].filter(near)], axis=0))
    first, second = pl.DataFrame(np.hstack(places).T).unique()
    return suspects[first].hstack(suspects[second].select(pl.all().name.prefix("other_")))


def _equal(name: str) -> pl.Expr:
    return (col(name) == col(f"other_{name}")).fill_null(False)


def _differ(*names: str) -> pl.Expr:
    """Whether both records have one of these, and not the same."""
    return pl.any_horizontal(col(n) != col(f"other_{n}") for n in names).fill_null(False)


def _alike(pairs: pl.DataFrame, loaded: Loaded) -> pl.DataFrame:
    """Whether the `abstracts_alike` and the `titles_alike`, or null where one has none."""
    in_doubt = _differ("text", "title") & ~(_equal("doi") & _equal("title"))
    records = pairs.filter(in_doubt & ~col("for_parts"))["record", "other_record"]
    alike = records.with_columns(abstract=None, title=None)
    if records.height:
        wanted = pl.concat(records.get_columns()).unique().sort().to_frame("record")
        texts = _select(loaded, _openings, wanted)
        one, other = (texts[wanted["record"].search_sorted(column)] for column in records)
        alike = records.with_columns(
            (shared_pairs(one[name], other[name]) >= least).alias(name)
            for name, least in _ALIKE.items()
        )
    found = pairs.join(alike, on=records.columns, how="left", suffix="s_alike")
    return found.with_columns(
        abstracts_alike=pl.coalesce(
            col("abstract").cast(pl.Boolean), col("text") == col("other_text")
        ),
        titles_alike=pl.coalesce(
            col("titles_alike").cast(pl.Boolean), col("title") == col("other_title")
        ),
    )


def _openings(raw: pl.DataFrame) -> pl.DataFrame:
    return _texts(raw).with_columns(col("abstract").str.head(1500))


def _compare(pairs: pl.DataFrame, loaded: Loaded) -> pl.DataFrame:
    """Whether each pair is a `copy`, or is known to be `distinct`. It may be neither."""
    same_text = _equal("text") & _equal("length")
    alike, unlike = (
        col("abstracts_alike").eq_missing(True),
        col("abstracts_alike").eq_missing(False),
    )
    authored = pl.all_horizontal(col("authors", "other_authors").list.len() > 0)
    same_authors = col("authors").list.set_intersection("other_authors").list.len() > 0
    other_authors = authored & ~same_authors & ~same_text
    # Databases differ over dates and names, but each agrees with itself.
    one_file, one_year = _equal("source"), col("name") == col("other_name")
    other_day = col("day").is_not_null() & col("other_day").is_not_null()
    other_day &= one_file & _differ("year", "month", "day") & ~(same_text & same_authors)
    elsewhere = one_file & _differ("venue", "volume", "month", "institutions")
    # Two venues that share several titles in a year have published jointly.
    shared = (
        col("title").filter(one_year).n_unique().over("year", col("venue") ^ col("other_venue"))
    )
    joint = _differ("venue") & (shared >= _JOINT_TITLES) & ~_differ("institutions")
    elsewhere &= ~(one_year & (alike | same_authors | joint))
    other_part = (col("for_parts") | col("other_for_parts")) & _differ("text")

    chapters = one_file & _equal("year")
    other_work = (
        col("titles_alike").eq_missing(False) & ~alike & (unlike | other_authors | chapters)
    )
    untitled = col("title").is_null() & col("other_title").is_null()
    doi_differs = other_work | other_part | (untitled & unlike)
    title_differs = _differ("doi") | unlike | other_authors | other_day | elsewhere | other_part

    borne_out = alike | same_authors
    next_year = ((col("name") - col("other_name")).abs() == 1) & (col("years") < _STOCK_YEARS)
    by_title = one_year & ((col("words") >= _SHORT_TITLE) | borne_out)
    by_title |= next_year & (col("words") >= _LONG_TITLE) & (borne_out | ~one_file)
    distinct = pl.when(_equal("doi")).then(doi_differs).otherwise(title_differs).fill_null(False)
    by_id = _equal("same") & ~_differ("doi")
    return (
        _alike(pairs, loaded)
        .with_columns(copy=by_id | ((_equal("doi") | by_title) & ~distinct), distinct=distinct)
        .sort(~_equal("doi"), ~alike, ~_equal("year"), "place", "other_place")
        .select("place", "other_place", col("copy").fill_null(False), "distinct")
    )


def _groups(pairs: pl.DataFrame, count: int) -> pl.Series:
    """Join copies, the surest first, but never so that two distinct records come together."""
    apart: dict[int, list[int]] = defaultdict(list)
    members: dict[int, list[int]] = {}
    for first, second in pairs.filter("distinct", ~col("copy"))["place", "other_place"].iter_rows():
        apart[first].append(second)
        apart[second].append(first)
    group = list(range(count))
    for pair in pairs.filter("copy")["place", "other_place"].iter_rows():
        small, large = sorted((members.get(group[n], [n]) for n in pair), key=len)
        name = group[large[0]]
        if small is not large and all(group[o] != name for n in small for o in apart.get(n, ())):
            members.pop(group[small[0]], None)
            members.setdefault(name, large).extend(small)
            for member in small:
                group[member] = name
    return pl.Series(group)
