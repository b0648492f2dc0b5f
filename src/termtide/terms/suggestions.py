"""The thesaurus for the user to review: the merges that were made, and some that might be."""

import numpy as np
import polars as pl

from termtide.terms.rules import OFFERED, Rules
from termtide.terms.table import TermTable

_PER_COMMENT = 100


def list_merges(table: TermTable) -> pl.DataFrame:
    """A row for each `variant` that is counted under a `term`, commonest terms first."""
    merged = table.terms.drop_nulls("variants").sort("documents", "key", descending=[True, False])
    variants = pl.col("variants").str.split("; ")
    return merged.select("key", "term", "documents", variant=variants).explode(
        "variant", empty_as_null=False
    )


def list_spellings(table: TermTable) -> pl.Series:
    """For each whole keyword, the others that are counted as it, apart from mere case."""
    assert table.concordance is not None
    known, merged = table.concordance.vocabulary, table.concordance.merged
    word = np.repeat(
        np.arange(known.first_rare),
        np.diff(known.spellings.starts, append=len(known.spellings.texts)),
    )
    targets = {member: target for target, members in merged.items() for member in members}
    spelt = pl.DataFrame(
        {"key": known.keys.gather(word).replace(targets), "text": known.spellings.texts}
    )
    others = spelt.join(table.terms["key", "term"], "key").filter(pl.col("text") != pl.col("term"))
    listed = others.group_by("key").agg(pl.col("text").sort().str.join("; "))
    return table.terms.select("key").join(listed, "key", "left", maintain_order="left")["text"]


def suggest_thesaurus(table: TermTable) -> str:
    """A thesaurus in VOSviewer's format: the user's own lines, the default merges, then others.

    So the file can be edited and passed back round after round, and nothing in it is lost.
    """
    concordance, columns = (
        table.concordance,
        ("key", "term", "documents", "variant_of", "stands_for"),
    )
    rules, terms = concordance.rules if concordance else Rules(), table.terms.select(columns)
    names = dict(terms["key", "term"].iter_rows())
    lines = {
        key: (label, rules.targets.get(rules.replacements[key], ""))
        for key, label in rules.labels.items()
    }
    if concordance:
        made = list_merges(table)
        keys = concordance.vocabulary.keys_of(made["variant"].to_list())
        lines |= {
            k: row
            for k, row in zip(keys, made["variant", "term"].rows(), strict=True)
            if k not in lines
        }
        # A long form that only ever defines its acronym adds nothing to it.
        repeated = concordance.tokens.acronyms.filter(pl.col("documents") > 1)["phrase"]
        names = dict(zip(repeated, concordance.vocabulary.spell(repeated), strict=True)) | names
    # What the user has already ruled on stays as it is.
    ruled = {
        *rules.replacements,
        *rules.rejected,
        *(rules.replacements[key] for key in rules.labels),
    }
    others = terms.sort("documents", "key", descending=[True, False]).select(
        "key", pl.coalesce("variant_of", "stands_for")
    )
    for old, new in others.drop_nulls().iter_rows():
        if new in names and old not in rules.targets and not {old, new} & ruled:
            lines[old] = names[old], names[new]
    offered = sorted({*(label for label, _ in lines.values()), *rules.rejected.values()})
    comments = (
        (OFFERED, "; ".join(offered[start : start + _PER_COMMENT]))
        for start in range(0, len(offered), _PER_COMMENT)
    )
    rows = [("label", "replace by"), *lines.values(), *comments]
    return "".join(f"{old}\t{new}\n" for old, new in rows)
