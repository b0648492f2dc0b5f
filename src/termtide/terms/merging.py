"""Merging, leaving out and tagging counted terms: by default, and as the user's lists say."""

from dataclasses import replace

import numpy as np
import polars as pl

from termtide.concordance.cells import Cells
from termtide.settings import TermSettings
from termtide.store import stage
from termtide.terms.rules import describe_unmatched
from termtide.terms.selection import FACTS
from termtide.terms.table import Concordance, TermTable
from termtide.terms.wording import WORDING, describe_wording

_SPELT_OUT = 0.25
"""An acronym names the merged term if its phrase has less than this part of its documents."""
_EARLIER = 0.02
"""The part of an acronym's documents that may be older than its phrase. One always may."""


def find_merges(table: TermTable) -> list[tuple[str, str, str, str]]:
    """The merges that need no judgement: the key and label of a term, then of its new name."""
    terms = table.terms["key", "term", "documents", "variant_of", "stands_for", "sole"]
    terms = terms.with_row_index("row")
    named = terms.select("row", "documents", new="key", name="term")
    spellings = terms.drop_nulls("variant_of").join(
        named, left_on="variant_of", right_on="new", coalesce=False
    )
    acronyms = terms.filter("sole").join(
        named, left_on="stands_for", right_on="new", coalesce=False
    )
    short, long = (table.take(acronyms[name]).documents for name in ("row", "row_right"))
    # Uses from before the phrase was first written meant something else.
    earlier = (short * (long.cumsum(axis=1) == 0)).sum(axis=1)
    acronyms = acronyms.filter(earlier <= np.maximum(1, _EARLIER * short.sum(axis=1)))
    is_usual = pl.col("documents_right") < _SPELT_OUT * pl.col("documents")
    columns = "key", "term", "new", "name"
    return [
        *spellings.sort("key").select(columns).rows(),
        *acronyms.filter(~is_usual).sort("key").select(columns).rows(),
        *acronyms.filter(is_usual).sort("key").select("new", "name", "key", "term").rows(),
    ]


@stage("Merging terms")
def apply_rules(table: TermTable, concordance: Concordance) -> TermTable:
    """The table under the concordance's rules. Merged and added terms are counted from tokens."""
    rules, settings, members = concordance.rules, concordance.settings, concordance.merged
    entries = list({**rules.glossary, **rules.stopped, **rules.labels})
    if not entries and not members:
        return replace(table, settings=settings, concordance=concordance).flagged()
    cells = concordance.count([*members.values(), *([key] for key in entries)])
    documents, occurrences, _ = cells.totals(np.ones(len(table.times)))[0]
    listed = pl.DataFrame({"key": [*members, *entries], "occurrences": occurrences})
    listed = listed.with_columns(term=pl.col("key").replace(rules.glossary | rules.targets))
    key, is_merged = pl.col("key"), np.arange(len(listed)) < len(members)

    # A glossary's entry is matched whole, even if it is longer than other terms may be.
    function_words = concordance.vocabulary.forms.function_words
    wordy = [
        entry
        for entry in rules.glossary
        if set(entry.split()) - function_words and any(map(str.isalpha, entry))
    ]
    is_new = listed["key"].is_in(wordy) & ~listed["key"].is_in(list(members))
    is_new &= ~listed["key"].is_in(table.terms.filter(key.is_in(wordy))["key"].implode())
    is_added = (is_merged | is_new.to_numpy()) & settings.is_frequent(documents, occurrences)
    listed = listed.join(_inherited(table.terms, members), "key", "left", maintain_order="left")
    home = pl.col("folded_into")
    terms = pl.concat(
        [
            table.terms.select(*WORDING, *FACTS, "folded_into", kept=~key.is_in(list(members))),
            describe_wording(listed, table.languages[0]).with_columns(
                kept=is_added, own=pl.col("written") / pl.col("occurrences")
            ),
        ],
        how="diagonal",
        rechunk=True,
    )
    terms = terms.with_columns(
        part_of=pl.when(~rules.allows(terms["folded_into"])).then(
            home.replace({old: new or old for old, new in rules.replacements.items()})
        ),
        glossary=key.is_in([rules.replacements.get(entry, entry) for entry in rules.glossary]),
    )
    rows = (terms["kept"] & rules.allows(terms["key"])).arg_true()
    counted, added = rows.filter(rows < len(table)), rows.filter(rows >= len(table))
    added = added.gather(terms["key"].gather(added).arg_sort())
    places = terms["key"].gather(counted).search_sorted(terms["key"].gather(added))
    order = np.insert(counted.to_numpy(), places.to_numpy().astype(int), added.to_numpy())
    terms, cells = terms[order], Cells.stack([table.cells, cells]).take(order)
    unmatched = rules.unmatched(set(listed["key"].filter(~is_merged & (documents > 0))))
    return replace(
        concordance.table(terms, cells, settings).flagged(),
        unmatched=unmatched,
        warnings=describe_unmatched(unmatched) + cautions(settings),
    )


def _inherited(terms: pl.DataFrame, members: dict[str, list[str]]) -> pl.DataFrame:
    """What each merged term keeps of the counted terms that it stands for."""
    pairs = [(member, target) for target, own in members.items() for member in own]
    own = pl.DataFrame(pairs, {"key": str, "target": str}, orient="row").join(terms, "key")
    is_target, term = pl.col("key") == pl.col("target"), pl.col("term")
    links = pl.col("number", "without_last", "without_first", "first_word", "last_word")
    return (
        own.sort("documents", "key", descending=[True, False])
        .group_by("target")
        .agg(
            links.filter(is_target).first(),
            pl.col("generic_wording").filter(is_target).first(),
            pl.sum("keyword"),
            written=pl.col("occurrences").filter(is_target).sum(),
            variants=term.filter(~is_target).str.join("; ").replace("", None),
            acronym=term.filter(
                pl.col("stands_for").is_in(pl.col("key").implode()) & ~is_target
            ).first(),
        )
        .rename({"target": "key"})
    )


def cautions(settings: TermSettings) -> tuple[str, ...]:
    """What a reader of the table should know of how its terms were chosen."""
    if settings.top_phrases is None or settings.glossary:
        return ()
    return (f"With no glossary, the {settings.top_phrases} phrases of highest IS were selected.",)
