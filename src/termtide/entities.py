"""HTML's entities, as the characters that they stand for."""

import html.entities

import polars as pl


def unescape(texts: pl.Series, rounds: int = 2) -> pl.Series:
    """Exports often escape twice, as in `&amp;lt;`."""
    marked = texts.filter(texts.str.contains("&", literal=True))
    if marked.is_empty() or not rounds:
        return texts
    found = marked.str.extract_all("&#?[0-9A-Za-z]{1,31};").explode().drop_nulls().unique()
    known = {
        entity: html.unescape(entity).replace("\u00a0", " ")
        for entity in found
        if entity[1] == "#" or entity[1:] in html.entities.html5
    }
    return unescape(texts.str.replace_many(known), rounds - 1) if known else texts
