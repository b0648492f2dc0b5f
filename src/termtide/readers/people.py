"""Who wrote a record and where: lists of authors, institutions, countries and index keywords."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial

import polars as pl

from termtide.files import read_data
from termtide.readers.columns import key

_WORDS = read_data("readers/people")
EMAIL = r"(?i)(?:(?:electronic address|e-?mail)s?: *)?[^\s,;(\[<]+@[^\s,;)\]>]+"
_ORGANISATION = f"(?i){'|'.join(_WORDS['outer'])}"
_INITIALS = r"(?:\p{Lu}\.?-?){1,3}(?: \p{Lu}\.?)*"
_EMPTY = pl.lit([], pl.List(pl.String))


def read_people(texts: pl.DataFrame) -> dict[str, pl.Series | pl.Expr]:
    """The lists, from the text that a file has for each. `texts` lacks those that it has none for.

    A cell that holds a semicolon is cut nowhere else, so the readers of true lists end with one.
    """
    texts = texts.with_columns(pl.all().str.normalize("NFC"))
    places = {x: _addresses(texts[x]) for x in ("affiliations", "addresses") if x in texts.columns}
    texts = texts.with_columns(**places)
    ways: dict[str, dict[str, Callable[[pl.Series], pl.Series]]] = {
        "authors": {"authors": lambda cells: _each(_parted_authors(cells), _authors)},
        "index_keywords": {"index_keywords": _index_keywords},
        "institutions": {
            "institutions": lambda cells: _each(_display_names(cells), lambda names: names),
            "affiliations": partial(_each, read=_institutions),
            "addresses": partial(_each, read=_first_parts),
        },
        "countries": {
            "countries": partial(_each, read=partial(_mapped, function=_country)),
            "addresses": partial(_each, read=_countries_of_addresses),
            "affiliations": partial(_each, read=_countries_of_addresses),
        },
    }
    return {field: _first_found(texts, columns) for field, columns in ways.items()}


def _first_found(
    texts: pl.DataFrame, ways: dict[str, Callable[[pl.Series], pl.Series]]
) -> pl.Series | pl.Expr:
    """Each record's list, from the first of these columns that gives it one."""
    found = None
    for name in filter(texts.columns.__contains__, ways):
        if found is None:
            found = ways[name](texts[name])
        elif (wanted := (found.list.len() == 0) & texts[name].is_not_null()).any():
            found = ways[name](texts[name].set(~wanted, None)).zip_with(wanted, found)
    return _EMPTY if found is None else found


def _each(cells: pl.Series, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """The distinct values that `read` finds in each cell's items. It sees each item once."""
    cells = cells.fill_null("").str.replace_all(EMAIL, "").str.replace_all("[|；]", ";")
    items = cells.str.replace_all("; ", ";", literal=True).str.split(";")
    distinct = items.explode().unique()
    values = read(distinct.str.strip_chars())
    values = values.str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars(" ,")
    values = values.str.replace_all(" ,", ",", literal=True)
    known = values.str.contains(r"\p{L}") & ~values.str.to_lowercase().is_in(_WORDS["placeholders"])
    value = pl.element().replace_strict(distinct, values.set(~known.fill_null(False), None))
    return items.list.eval(value.drop_nulls().unique(maintain_order=True))


def _mapped(texts: pl.Series, function: Callable[[str], str | None]) -> pl.Series:
    distinct = texts.drop_nulls().unique()
    found = pl.Series([function(text) for text in distinct], dtype=pl.String)
    return texts.replace_strict(distinct, found, default=None, return_dtype=pl.String)


def _parted_authors(cells: pl.Series) -> pl.Series:
    """With semicolons between the names, where a file has commas, "and" or nothing."""
    cell = pl.col(cells.name).str.replace_all(r"\[[^\]]*\]", "")
    parted = cell.str.replace_all(r",? (?:and|&) |[，、]", ";")
    parted = parted.str.replace_all(r"(\p{Han}), ?", "$1;")
    # A comma follows the family name only in a column that parts its names otherwise.
    commas = cell.str.count_matches(",") > int(cells.str.contains("[;|]").any())
    initials_last = parted.str.contains(rf"^[^,;]+,? {_INITIALS}[,;] ?\S+,? ")
    given_first = commas & parted.str.contains(r"^[^,]+ [^,]+(?:, [^,]+ [^,]+)+$")
    # Springer writes nothing at all between names.
    glued = parted.str.contains(r"^[^,;]+ [^,;]+ [^,;]+$")
    chosen = (
        pl.when(cell.str.contains(f"[;|]|{_ORGANISATION}"))
        .then(cell)
        .when(initials_last)
        .then(parted.str.replace_all(rf"( {_INITIALS}),", "$1;"))
        .when(given_first)
        .then(parted.str.replace_all(",", ";"))
        .when(glued)
        .then(parted.str.replace_all(r"(\p{L}\p{Ll}{3})(\p{Lu})", "$1;$2"))
        .otherwise(parted)
    )
    return cells.to_frame().select(chosen).to_series()


def _authors(names: pl.Series) -> pl.Series:
    """Without titles and numbers, and with a comma before initials that follow the family name."""
    names = names.str.replace_all(r"\(\d*\)|^(?:(?:Prof|Dr)\. )+|,? et al\.?$", "")
    return names.str.strip_chars().str.replace(rf"^([^,]*\p{{Ll}}[^,]*?) ({_INITIALS})$", "$1, $2")


def _index_keywords(cells: pl.Series) -> pl.Series:
    by_commas = cells.str.replace_all(", ", ";", literal=True)
    cells = cells.zip_with(cells.str.contains("[;|]").fill_null(True), by_commas)
    # An asterisk marks a major subject.
    return _each(cells, lambda words: words.str.strip_prefix("*"))


def _display_names(cells: pl.Series) -> pl.Series:
    """OpenAlex's older CSV writes each institution as Python writes a dict."""
    names = cells.str.extract_all(r"""'display_name': ('[^']*'|"[^"]*")""").list.join(";")
    names = names.str.replace_all(r"""'display_name': .([^;]*)['"]""", "$1")
    return names.zip_with(cells.str.contains("'display_name'").fill_null(False), cells)


def _addresses(cells: pl.Series) -> pl.Series:
    """Without the authors that stand before an address, in brackets or before a colon."""
    # Embase puts only a comma before the next author.
    cells = cells.str.replace_all(r", \([^()]*\p{Lu}\.[^()]*\) ", ";")
    cells = cells.str.replace_all(r"\[[^\]]*\]|\([^()]*\)", "").str.replace_all("\n", ";")
    if cells.str.contains(": ", literal=True).any():
        cells = cells.str.replace_all(r"(^|;)[^,;:]+, [^,;:]+: ", "$1")
    return cells


def _institutions(addresses: pl.Series) -> pl.Series:
    """The part of each address that most likely names the whole institution."""
    part = pl.element()
    addresses = addresses.str.replace("(University of California), ", "$1 ")
    parts = addresses.str.strip_suffix(".").str.split(",").list.eval(part.str.strip_chars())
    inner = part.str.contains(rf"(?i:{_WORDS['inner']})|^(\p{{Lu}}\.-? ?)+ \S+$")
    outer = parts.list.filter(~inner)
    matching = [outer.list.filter(part.str.contains(f"(?i){words}")) for words in _WORDS["outer"]]
    # "Faculty of Geology University of Warsaw" lacks its comma.
    matching.insert(1, parts.list.filter(part.str.contains(r"^\D+ University of \D+$")))
    # Without such a word, only a town and a country after it show that a part is no place.
    is_first = (parts.list.len() == 1) | (
        (outer.list.len() > 2) & _countries_of_addresses(addresses).is_not_null()
    )
    found = [addresses.str.extract(_WORDS["chinese"], 0), *(one.list.first() for one in matching)]
    whole = pl.coalesce(*found, pl.when(is_first).then(outer.list.first()))
    return _respelt(pl.select(whole).to_series())


def _first_parts(addresses: pl.Series) -> pl.Series:
    """Web of Science starts with the institution."""
    names = addresses.str.extract("^[^,]*", 0).str.strip_suffix(".")
    names = names.zip_with(names.str.contains(r"\p{Ll}|^\S*$"), names.str.to_titlecase())
    return _respelt(names)


def _respelt(names: pl.Series) -> pl.Series:
    for pattern, replacement in _WORDS["spellings"]:
        names = names.str.replace(pattern, replacement)
    return names


def _countries_of_addresses(addresses: pl.Series) -> pl.Series:
    plain = addresses.str.replace_all(r"[^\s,]*\d[^\s,]*|\.", "").str.strip_chars(" ,")
    # Georgia is a state far more often than a country.
    plain = plain.str.replace(r"(?i)(tbilisi|batumi|kutaisi|rep of).*georgia$", ", GEO")
    return _mapped(plain.str.extract(r",\s*([^,]+)$"), _country_of_place)


@lru_cache(maxsize=2**14)
def _country_of_place(place: str) -> str | None:
    """The country that an address's last part ends in. Two capitals there are an American state."""
    names, states = _names_of_places()
    words = place.split()
    for ending in (key("".join(words[start:])) for start in range(len(words))):
        if ending in states and (len(ending) > 2 or words[-1].isupper()):
            return "US"
        if ending in names:
            return names[ending]
    return "GE" if place == "GEO" else None


def _country(name: str) -> str | None:
    import pycountry

    if re.fullmatch("[A-Z]{3}", name) and (found := pycountry.countries.get(alpha_3=name)):
        return str(found.alpha_2)
    names, code = _names_of_places()[0], name.rpartition("/")[2].upper()
    return names.get(key(name)) or (code if code in names.values() else None)


@cache
def _names_of_places() -> tuple[dict[str, str], set[str]]:
    """The code of each country's names, and the names and codes of the American states."""
    import pycountry

    names = {
        key(getattr(country, kind, country.name)): country.alpha_2
        for country in pycountry.countries
        for kind in ("name", "official_name", "common_name")
    }
    names |= {key(x): code for code, more in _WORDS["countries"].items() for x in more.split("|")}
    return names, set(map(key, _WORDS["states"].replace("\n", "|").split("|"))) - {""}
