"""Which spellings are one name. Each function gives a key that such spellings share."""

import polars as pl

MOST_AUTHORS = 50
"""A paper with more authors is no evidence that two of them work together."""
_INITIALS = r"(?:\p{Lu}\.?[ -]?){1,3}"


def _bare(text: pl.Expr) -> pl.Expr:
    """Without case, accents and apostrophes, and with one space for any other punctuation."""
    return (
        text.str.normalize("NFKD")
        .str.replace_all(r"[\u0300-\u036f'’]", "")
        .str.to_lowercase()
        .str.replace_many(["ø", "ł", "ı", "đ", "ß", "æ"], ["o", "l", "i", "d", "ss", "ae"])
        .str.replace_all(r"[^\p{L}\p{M}\p{N}]+", " ")
        .str.strip_chars()
    )


def institution_keys(names: pl.Series) -> pl.Series:
    """Words keep their order: the University of Miami is not Miami University."""
    short = _bare(pl.lit(names)).str.replace_all(r"\b(univ|inst)(?:ersi|itut)\w*", "$1")
    return pl.select(short.str.replace_all(r"\b(?:the|of|and|for|at) ", "")).to_series()


def author_keys(names: pl.Series, papers: pl.DataFrame) -> pl.Series:
    """`papers` has a row for each `record` of each name, by its `place` in `names`.

    A short form, such as "Smith, J.", joins a fuller one only if no other fits it, and if the two
    share a co-author or nobody else has that surname.
    """
    people = _parse(names).with_row_index("place")
    distinct = people.select("key", "surname").unique()
    given, initials = pl.col("given").list, pl.col("given").list.eval(pl.element().str.head(1)).list
    first = given.head(1)
    shorter = initials.head(1), initials.slice(0), first, pl.concat_list(first, initials.slice(1))
    pairs = (
        people.select("surname", full="key", key=pl.concat_list(map(_key, shorter)))
        .explode("key", empty_as_null=False)
        .filter(pl.col("key") != pl.col("full"))
        .join(distinct, "key", "semi")
        .unique()
    )
    pairs = pairs.filter(~pl.col("full").is_in(pairs["key"].implode()))
    bearers = distinct.group_by("surname").len()
    pairs = pairs.filter(pl.col("key").is_unique()).join(bearers, "surname")
    is_sole = pl.col("len") == pl.len().over("full") + 1
    signed = (
        papers.filter(pl.len().over("record") <= MOST_AUTHORS)
        .join(people.select("place", "key", coauthor=_key(shorter[0])), "place")
        .select("record", "key", "coauthor")
    )
    # "Zhi" and "Zhi-Hua" are two names, though the two may well work together.
    has_initial = pl.any_horizontal(pl.col("key", "full").str.ends_with("."))
    doubtful = pairs.filter(~is_sole, has_initial)
    circles = (
        signed.filter(pl.col("key").is_in(pl.concat([doubtful["key"], doubtful["full"]]).implode()))
        .join(signed.select("record", other="coauthor"), "record")
        .filter(pl.col("other") != pl.col("coauthor"))
        .select("key", "other")
        .unique()
    )
    linked = doubtful.join(circles, "key").join(circles.rename({"key": "full"}), ["full", "other"])
    merges = pl.concat([each.select("key", "full") for each in (pairs.filter(is_sole), linked)])
    # Two names on one paper are two people.
    both = merges.join(signed, "key").join(signed.select("record", full="key"), ["full", "record"])
    merges = merges.unique().join(both, "key", "anti")
    return people["key"].replace(merges["key"], merges["full"])


def _parse(names: pl.Series) -> pl.DataFrame:
    """The `surname`, the `given` names and the `key` of each name, whether it is
    written "van Dijk, Aimee E.", "van Dijk AE" or "Aimee E. van Dijk"."""
    forms = (
        r"^(?<family>[^,]+),(?<given>.*)$",
        rf"^(?<family>.*\p{{L}}{{2}}) (?<given>{_INITIALS})$",
        r"^(?<given>.*?[ .])??(?<family>(?:\p{Ll}+ )*[^ .]+\.?)$",
    )
    groups = [pl.col("name").str.extract_groups(form).struct for form in forms]
    parts = names.to_frame("name").select(
        family=pl.coalesce(*(group.field("family") for group in groups), "name"),
        given=pl.coalesce(*(group.field("given") for group in groups), pl.lit("")),
    )
    text = pl.col("given").str.strip_chars()
    # "LI, YU" has initials, unless there is a "Li, Yu".
    written = pl.concat_str("family", text, separator=",").str.to_uppercase()
    is_word = text.str.contains(r"\p{Ll}").any().over(written)
    spaced = pl.when(text.str.contains(rf"^{_INITIALS}$"), ~is_word).then(
        text.str.replace_all("", " ")
    )
    return parts.select(
        surname=pl.coalesce(
            _bare(pl.col("family")).str.replace_all(" ", "").replace("", None), "family"
        ),
        given=_bare(spaced.otherwise(text)).str.extract_all(r"\S+"),
    ).with_columns(key=_key(pl.col("given")))


def _key(given: pl.Expr) -> pl.Expr:
    """Given names run together, so "Tien-Wei" is "Tienwei", but initials stay apart."""
    joined = given.list.join(" ").str.replace_all(r"\b(\w)\b", "$1.").str.replace_all(" ", "")
    return pl.concat_str("surname", joined, separator=" ")
