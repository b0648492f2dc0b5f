"""Markers: a few words that recur in brackets or as a label, and take no part in a sentence.

`words/markers.toml` has the places to look in. The words are learnt from the corpus.
"""

import polars as pl
from polars import col

from termtide.cleaning.dictionary import is_common
from termtide.cleaning.function_words import function_words
from termtide.cleaning.rewriting import NOTHING_REMOVED, TEXT, trimmed
from termtide.cleaning.word_lists import pattern, word_list
from termtide.workers import Totals

_KINDS = {kind["name"]: kind for kind in word_list("markers")["kind"]}
_FEWEST_DOCUMENTS, _MOST_MARKERS = 5, 200
_SAMPLE = 30_000
_MOSTLY = 2 / 3
_NO_MARKERS = pl.DataFrame(schema={"words": pl.String, "kind": pl.String, "documents": pl.UInt32})


def count_markers(texts: pl.DataFrame, records: int) -> Totals:
    """The `kind`, `words` and `documents` of all that may be a marker.

    Of a corpus with many `records`, a sample of the abstracts is read, drawn by their length.
    """
    drawn = texts.filter(col("abstract").str.len_bytes() % -(-records // _SAMPLE) == 0)
    sample, counts = {"title": texts, "abstract": drawn}, [_NO_MARKERS]
    for name, kind in _KINDS.items():
        text = col(kind["field"])
        if name == "label":
            # An untitled text may be a headline, which opens with its subject: "Brexit: what next".
            text = pl.when(col("title").is_null()).then("…" + text).otherwise(text)
        find = pattern("markers", kind["find"])
        found = (
            sample[kind["field"]]
            .filter(col(kind["field"]).str.contains(kind["sign"]))
            .select(words=text.str.extract_all(find))
            .with_row_index()
            .explode("words")
            .drop_nulls()
        )
        if found.is_empty():
            continue
        groups = found["words"].str.extract_groups(find).struct.unnest()
        words = found.with_columns(words=pl.coalesce(groups.get_columns()))
        # One word in capitals at a title's end is an acronym.
        words = words.filter(col("words").str.contains("[a-z ]") | (name != "tag"))
        grouped = words.group_by(col("words").str.to_lowercase(), kind=pl.lit(name))
        counts.append(grouped.agg(documents=col("index").n_unique()))
    return Totals(pl.concat(counts), "kind", "words")


def recurring_markers(counts: Totals) -> pl.DataFrame:
    """Those of the shards' counts that recur.

    A label such as "We ask:" is part of its sentence, and "(iii)" or "(Quercus sp.)" is no cue.
    A title's "(Spain)" or "(Mus musculus)" is a name, and no tag.
    """
    parts = col("words").str.split(" ")
    in_sentence = pl.any_horizontal(
        word.is_in(sorted(function_words("en") - {"the"}))
        for word in (parts.list.first(), parts.list.last())
    )
    is_word = parts.list.last().str.contains("[^ivx]")
    is_word &= col("words").str.contains("(?:^|[a-z])[a-z]{3}$")
    is_apart = pl.when(kind="cue").then(is_word).otherwise(~in_sentence)
    found = (
        counts.to_frame()["kind", "words", "documents"]
        .filter(col("documents") >= _FEWEST_DOCUMENTS, is_apart)
        .sort("documents", "kind", "words", descending=True)
        .filter(pl.int_range(pl.len()).over("kind") < _MOST_MARKERS)
    )
    rows = found["kind", "words"].rows()
    return found.filter([kind != "tag" or all(map(is_common, own.split())) for kind, own in rows])


def count_mentions(titles: pl.Series, tags: list[str]) -> dict[str, int]:
    """For each tag, the titles that use its words in another way."""
    if not tags:
        return {}
    titles = titles.filter(titles.str.contains(_either(tags)))
    mentions = (
        TEXT.filter(TEXT.str.contains(rf"(?-u:\b){_either([words])}(?-u:\b)"))
        .str.contains(_removal("tag", [words]))
        .not_()
        .sum()
        .alias(words)
        for words in tags
    )
    return titles.to_frame().select(mentions).row(0, named=True)


def choose_markers(markers: pl.DataFrame, mentions: dict[str, int]) -> dict[str, list[str]]:
    """The words of each kind. A tag that has a place in other titles' sentences is content."""
    chosen: dict[str, list[str]] = {}
    for kind, words, documents in markers.rows():
        if kind != "tag" or documents >= _MOSTLY * (documents + mentions[words]):
            chosen.setdefault(kind, []).append(words)
    return chosen


def _either(words: list[str]) -> str:
    return f"(?i:{'|'.join(map(pl.escape_regex, words))})"


def _removal(kind: str, words: list[str]) -> str:
    return pattern("markers", _KINDS[kind]["remove"]).replace("WORDS", _either(words))


def strip_markers(
    texts: pl.Series, markers: dict[str, list[str]]
) -> tuple[pl.Series, pl.DataFrame]:
    """One field's texts without markers, and the `row` and `text` of the first of each kind."""
    removed = [NOTHING_REMOVED]
    for kind, words in markers.items():
        if _KINDS[kind]["field"] == texts.name:
            removal = _removal(kind, words)
            rows = texts.str.contains(_either(words)).arg_true()
            first = texts[rows].str.extract(removal, 0).str.strip_chars('.!?"”’ \r\n')
            found = pl.DataFrame({"row": rows, "text": first}).drop_nulls()
            if found.is_empty():
                continue
            rest = trimmed(texts[found["row"]], TEXT.str.replace_all(removal, "$1 "))
            texts = texts.clone().scatter(found["row"], rest)
            removed.append(found)
    return texts, pl.concat(removed)
