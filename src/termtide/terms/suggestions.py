"""Merges for the user to review: acronyms with their definitions, and variants of spelling."""

import polars as pl

from termtide.terms.table import TermTable


def suggest_thesaurus(table: TermTable) -> str:
    """A thesaurus in VOSviewer's format: the user's own lines, then the suggestions.

    So the file can be edited and passed back round after round, and nothing in it is lost.
    """
    terms = dict(table.terms.select("key", "term").iter_rows())
    merges = dict(table.terms.select("key", "variant_of").drop_nulls().iter_rows())
    lines: dict[str, tuple[str, str]] = {}
    if table.concordance:
        rules, acronyms = table.concordance.rules, table.concordance.acronyms
        for label, target in rules.replacements.items():
            lines[label] = rules.labels[label], rules.targets.get(target, "")
        # A long form that only ever defines its acronym adds nothing to it.
        acronyms = acronyms.filter((pl.col("documents") > 1) | pl.col("phrase").is_in(list(terms)))
        spelt = table.concordance.vocabulary.spell(acronyms["phrase"])
        terms = dict(zip(acronyms["phrase"], spelt, strict=True)) | terms
        merges = dict(acronyms.select("acronym", "phrase").iter_rows()) | merges
        # What the user has already ruled on stays as it is.
        ruled = {*rules.labels, *rules.targets}
        merges = {old: new for old, new in merges.items() if not {old, new} & ruled}
    documents = dict(
        table.terms.filter(pl.col("key").is_in(list(merges))).select("key", "documents").iter_rows()
    )
    for key in sorted(documents, key=lambda key: (-documents[key], key)):
        lines[key] = terms[key], terms[merges[key]]
    return "".join(f"{old}\t{new}\n" for old, new in [("label", "replace by"), *lines.values()])
