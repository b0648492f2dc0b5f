"""Copies of one record.

Records that share a DOI, or a title and nearly a year, are compared in pairs. Evidence that two
are different works wins over what they share. All of this is done by the workers, on batches of
suspects that share nothing with any other batch. A journal's standing sections show there too.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from termtide.cleaning.boilerplate import is_placeholder, strip_headings, strip_notices
from termtide.cleaning.fingerprints import fingerprint
from termtide.cleaning.markup import strip_markup
from termtide.cleaning.overlap import shared_pairs
from termtide.corpus.loading import Loaded
from termtide.corpus.merging import LISTS, MERGED, NO_CHANGES, SINGLE, merge
from termtide.corpus.suspects import gather_suspects, keys, letters, own_title
from termtide.workers import Bulky, Kept, Totals, collect, detached

_SHORT_TITLE, _LONG_TITLE = 4, 6
"""In words. A short title identifies nothing, and only a long one does so across years."""
_MOST_VERSIONS = 3
"""A DOI or title over more different texts than this names a book, a series or a speech."""
_MOST_COPIES = 6
"""A title and year that more records of one file share is a stock title."""
_STOCK_YEARS = 3
"""So is a title of this many years, wherever two records of one file share it."""
_STANDING_YEARS = 4
"""A title that a journal prints without an abstract in so many years names a standing section."""
_JOINT_TITLES = 3
_NEIGHBOURS = 8
"""With so many others a record is compared, at the most, for each thing that it shares."""
_ALIKE = {"abstract": 1 / 3, "title": 2 / 3}
"""The share of word pairs that two versions of one text have in common, at the least."""


@dataclass(frozen=True, eq=False)
class _Batch(Bulky):
    """Suspects, from the fullest down: their `fields`, what is compared of them, and their
    cleaned title and start of the abstract."""

    fields: pl.DataFrame
    details: pl.DataFrame
    texts: pl.DataFrame


def find_duplicates(loaded: Loaded) -> tuple[list[Kept[pl.DataFrame]], int] | None:
    """Each shard's rows like `NO_CHANGES`, and the number of copies. None if there are no suspects.

    The copy with the longest abstract stays, then the fullest, whatever the order of rows.
    """
    if not (suspects := gather_suspects(loaded)):
        return None
    keep = loaded.workers.keep
    batches, marked = collect(keep(_describe, suspects))
    usual = {name: count > max(20, loaded.count / 5) for name, count in marked.items()}
    pairs, shared = collect(keep(_pair, batches, usual=usual))
    joint = shared.to_frame().filter(col("titles") >= _JOINT_TITLES)
    changes, copies = collect(keep(_settle, batches, pairs, joint=joint))
    return loaded.by_shard(changes), copies


def _describe(raw: pl.DataFrame) -> tuple[_Batch, dict[str, int]]:
    abstract = strip_headings(strip_notices(strip_markup(raw["abstract"]))[0])
    title, abstract = own_title(raw["title"]), abstract.set(is_placeholder(abstract), None)
    details = _with_context(_details(raw, title, abstract))
    fullness = "length", col("filled").bitwise_count_ones(), "content", -col("record")
    order = details.select(pl.arg_sort_by(fullness, descending=True)).to_series()
    texts = pl.DataFrame({"title": title, "abstract": abstract.str.head(1500)})
    batch = _Batch(raw["record", *MERGED][order], details[order], texts[order])
    return batch, details["for_parts", "crowded"].sum().row(0, named=True)


def _details(raw: pl.DataFrame, title: pl.Series, abstract: pl.Series) -> pl.DataFrame:
    """Mostly hashes. The `name` of a title grows by one from a year to the next."""
    doi, named = keys(raw, title)
    period = (fingerprint(raw["period"]).fill_null(0) // 4).cast(pl.Int64)
    joined = raw.select(col(LISTS).list.join(";").replace("", None))
    authors = col("authors").list.head(4).list.join(" ").str.normalize("NFKD").str.to_lowercase()
    # "J Am Chem Soc" has the initials of "Journal of the American Chemical Society".
    initials = raw["venue"].str.to_lowercase().str.replace_all(r"\b(?:of|the|and|for|in|on)\b", "")
    return raw.select(
        "record",
        "year",
        "month",
        doi=doi,
        title=named,
        name=(named // 4).cast(pl.Int64) + raw["year"].cast(pl.Int64).fill_null(period),
        same=fingerprint(raw["id"], named, raw["date"], raw["abstract"].str.len_bytes()),
        day=col("date").str.slice(8).cast(pl.Int8, strict=False),
        text=fingerprint(letters(abstract.str.head(600))),
        # Two characters of a script without spaces are about a word.
        words=title.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[^\s]+"),
        length=abstract.str.len_chars().fill_null(0),
        authors=authors.str.replace_all(r"\p{Mn}", "").str.extract_all(r"\p{L}{2,}"),
        venue=fingerprint(letters(initials.str.replace_all(r"(\p{Ll})\p{Ll}*", "$1"))),
        volume=fingerprint(raw["volume"]),
        in_journal=col("venue").is_not_null() | col("volume").is_not_null() & col("type").is_null(),
        institutions=fingerprint(joined["institutions"]),
        filled=pl.sum_horizontal(
            col(name).is_not_null().cast(pl.Int32) * 2**bit for bit, name in enumerate(SINGLE)
        ),
        lists=fingerprint(raw["citations"].fill_null(0), *joined),
        content=fingerprint(raw["abstract"].fill_null(""), *raw[SINGLE], *joined),
        source=fingerprint(raw["source"]),
        entry=fingerprint(raw["id"].fill_null(raw["line"].cast(pl.String))),
    )


def _with_context(suspects: pl.DataFrame) -> pl.DataFrame:
    """Without the DOIs that identify nothing, and marking the titles that are too `crowded` to.

    One that is shared by the parts of a work is `for_parts`, and identifies only together with the
    very same text.
    """

    def versions(of: str, key: str) -> pl.Expr:
        return pl.when(col(key).is_not_null()).then(col(of).drop_nulls().n_unique().over(key))

    parts = pl.max_horizontal(versions("text", "doi"), versions("text", "name")) > _MOST_VERSIONS
    entries = col("entry").n_unique().over("name", "source").max().over("name")
    most = pl.when(col("years") >= _STOCK_YEARS).then(1).otherwise(_MOST_COPIES)
    return suspects.with_columns(years=versions("name", "title")).with_columns(
        for_parts=parts.fill_null(False),
        crowded=col("name").is_not_null() & (entries > most),
        doi=pl.when(versions("title", "doi") <= _MOST_VERSIONS).then("doi"),
        same=col("same") ^ col("text").fill_null(0),
    )


def _pair(batch: _Batch, usual: dict[str, bool]) -> tuple[pl.DataFrame, Totals]:
    """Two suspects that share a key, side by side, and the titles that two `venues` share in a
    year. The `other_` suspect comes later. A mark that is `usual` in the corpus counts for all."""
    suspects = batch.details.with_row_index("place").with_columns(
        col("for_parts") | usual["for_parts"],
        pl.when(~col("crowded") & (not usual["crowded"])).then("name"),
    )
    places = [np.empty((2, 0), np.uint32)]
    for key, reach in (("doi", 0), ("name", 1), ("same", 0)):
        values, place = suspects[key, "text", "place"].drop_nulls(key).sort(pl.all())[key, "place"]
        for lag in range(1, min(_NEIGHBOURS + 1, len(place))):
            if not (near := values[lag:] - values[:-lag] <= reach).any():
                break
            places.append(np.sort([place[:-lag].filter(near), place[lag:].filter(near)], axis=0))
    first, second = pl.DataFrame(np.hstack(places).T).unique()
    pairs = suspects[first].hstack(suspects[second].select(pl.all().name.prefix("other_")))
    pairs = pairs.with_columns(venues=col("venue") ^ col("other_venue"))
    shared = pairs.filter(_equal("name"), _differ("venue")).group_by("year", "venues")
    return pairs, Totals(shared.agg(titles=col("title").n_unique()), "year", "venues")


def _settle(batch: _Batch, pairs: pl.DataFrame, joint: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    pairs = pairs.join(joint, on=["year", "venues"], how="left", nulls_equal=True)
    group = _groups(_compare(_alike(pairs, batch.texts)), batch.fields.height)
    gains = (col("filled").bitwise_or() != col("filled").first()) | (col("lists").n_unique() > 1)
    gives = batch.details.with_columns(group=group).select(gains.over("group")).to_series()
    fields = batch.fields.with_columns(group=group)
    copies = fields.filter(~group.is_first_distinct()).select("record", duplicate=True)
    sections = batch.details.filter(_is_section()).select("record", section=True)
    merged = [merge(fields.filter(gives))] if gives.any() else []
    changes = pl.concat([NO_CHANGES, copies, sections, *merged], how="diagonal")
    return detached(changes), copies.height


def _is_section() -> pl.Expr:
    """Patents, grants and reprinted books repeat their titles too, but in no journal."""
    is_bare = (col("length") == 0) & col("in_journal")
    years = col("name").filter(is_bare).drop_nulls().n_unique().over("title", "venue")
    return is_bare & (years >= _STANDING_YEARS)


def _equal(name: str) -> pl.Expr:
    return (col(name) == col(f"other_{name}")).fill_null(False)


def _differ(*names: str) -> pl.Expr:
    """Whether both records have one of these, and not the same."""
    return pl.any_horizontal(col(n) != col(f"other_{n}") for n in names).fill_null(False)


def _alike(pairs: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """Whether the `abstracts_alike` and the `titles_alike`, or null where one has none."""
    in_doubt = _differ("text", "title") & ~(_equal("doi") & _equal("title")) & ~col("for_parts")
    rows = pairs.select(in_doubt.arg_true()).to_series()
    one, other = texts[pairs["place"][rows]], texts[pairs["other_place"][rows]]
    for name, key in (("abstract", "text"), ("title", "title")):
        alike = pl.repeat(None, pairs.height, dtype=pl.Boolean, eager=True)
        if len(rows):
            alike.scatter(rows, shared_pairs(one[name], other[name]) >= _ALIKE[name])
        alike = alike.fill_null(pairs[key] == pairs[f"other_{key}"])
        pairs = pairs.with_columns(alike.alias(f"{name}s_alike"))
    return pairs


def _compare(pairs: pl.DataFrame) -> pl.DataFrame:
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
    joint = col("titles").is_not_null() & ~_differ("institutions")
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
        pairs.with_columns(copy=by_id | ((_equal("doi") | by_title) & ~distinct), distinct=distinct)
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
