"""Where a subject stands in a document, and the words around it."""

import string
from itertools import product

import polars as pl

AROUND = 90
"""Characters that a passage shows on either side of the subject."""
LONGEST_WORD = 25
_UNSPACED = r"[^\x00-\u0dff]"
"""Thai and the scripts after it may have no spaces between words."""
_PLAIN = dict.fromkeys(string.punctuation + "\t\n\r\xa0‐‑–—‘’“”«»", " ") | {"İ": "i"}
_FIELDS = ("title", "abstract")
_SLICE = pl.col("start"), pl.col("end")


def quote(documents: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """For each document, the `mention` of a `name` of its `row`, and the `passage` around it
    unless the title shows it. An untitled text always has a passage."""
    texts = documents.select("row", "record", pl.col(_FIELDS).fill_null("")).with_row_index("place")
    left, found = texts, []
    for spellings, field in product(_spellings(names), _FIELDS):
        found.append(_find(left, spellings, field))
        if (left := left.join(found[-1], "place", "anti")).is_empty():
            break
    texts = texts.join(pl.concat(found), "place", "left", maintain_order="left").with_columns(
        pl.col("start", "end").fill_null(0), pl.col("in_title").fill_null(pl.col("title") != "")
    )
    text, start, end = pl.when("in_title").then("title").otherwise("abstract"), *_SLICE
    quoted = texts.select(
        mention=text.str.slice(start, end - start),
        passage=_passage(pl.when(~pl.col("in_title")).then("abstract")),
    )
    return quoted.select(pl.all().replace("", None))


def _plain(text: pl.Expr) -> pl.Expr:
    """In lower case, with spaces for punctuation and one at either end. Nothing else moves."""
    return " " + text.str.replace_many(_PLAIN).str.to_lowercase() + " "


def _spellings(names: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each `row` with a `form` to look for in plain text: whole words, and else their stems."""
    name = pl.col("name")
    plain = _plain(name).str.replace_all(r"\s+", " ").str.strip_chars()
    listed = names.with_columns(name=plain).filter(name != "").unique(maintain_order=True)
    is_unspaced, length = name.str.contains(_UNSPACED), name.str.len_chars().cast(pl.Int64)
    whole = (
        pl.when(is_unspaced)
        .then(pl.concat_list(name, name.str.replace_all(" ", "")))
        .otherwise(pl.concat_list(" " + name + " ", " " + name + "s "))
    )
    stems = listed.filter(~is_unspaced, length > 3)
    return (
        listed.select("row", form=whole).explode("form", empty_as_null=False),
        stems.select("row", form=" " + name.str.head((length - 2).clip(4))),
    )


def _find(texts: pl.DataFrame, spellings: pl.DataFrame, field: str) -> pl.DataFrame:
    """Where a field holds a spelling, the `start` and `end` of the first, up to a word's end."""
    plain, form = pl.col("plain"), pl.col("form")
    texts = texts.join(spellings, "row", "semi")
    plains = texts.unique("record").select("record", plain=_plain(pl.col(field)))
    found = (
        texts.select("place", "row", "record")
        .join(plains, "record")
        .join(spellings, "row", maintain_order="right")
        .filter(plain.str.contains(form, literal=True))
        .unique("place", keep="first")
        .with_columns(plain.str.splitn(form, 2).struct.rename_fields(["before", "after"]))
        .unnest("plain")
    )
    before, is_word = pl.col("before").str.len_chars().cast(pl.Int64), form.str.starts_with(" ")
    is_stem = is_word & ~form.str.ends_with(" ")
    rest = pl.when(is_stem).then(pl.col("after").str.extract("^[^ ]*", 0))
    length = form.str.strip_chars(" ").str.len_chars() + rest.str.len_chars().fill_null(0)
    start = before - 1 + is_word
    return found.select("place", start=start, end=start + length, in_title=field == "title")


def _passage(text: pl.Expr) -> pl.Expr:
    """The whole words around the slice of a text."""
    start, end = _SLICE
    first, last = (start - AROUND).clip(0), (end + AROUND).clip(2 * AROUND)
    before, after = text.str.slice(first, start - first), text.str.slice(start, last - start)
    word = f"[^ ]{{0,{LONGEST_WORD - 1}}}"
    before = pl.when(first > 0).then("… " + before.str.replace(f"^{word} ", "")).otherwise(before)
    is_cut = last < text.str.len_chars()
    after = pl.when(is_cut).then(after.str.replace(f" {word}$", "") + " …").otherwise(after)
    return (before + after).str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
