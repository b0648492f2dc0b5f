"""The lists in which terms are cleaned many at a time."""

from collections.abc import Iterator
from typing import Literal

import polars as pl

from termtide.analysis.findings import Findings
from termtide.app.edits import FILES, own_rule, read_lines
from termtide.app.project import Project
from termtide.terms.suggestions import list_merges, suggest_thesaurus

Which = Literal["terms", "suggested", "merged", "edits"]
_PAIR = {"name": pl.String, "target": pl.String}


def term_list(project: Project, which: Which, holding: str) -> pl.DataFrame:
    """Each row has a `name` and a `target`: the term that it joins, or its variants."""
    table = (run := project.results()).table
    terms = table.terms.sort("documents", "key", descending=[True, False])
    if which == "terms":
        shown = terms if holding else terms.filter("subject")
        rows = shown.select("key", "documents", name="term", target="variants")
    elif which == "edits":
        schema = _PAIR | dict.fromkeys(("kind", "action", "effect"), pl.String)
        rows = pl.DataFrame(_edits(project), schema, orient="row").unique(maintain_order=True)
    else:
        rows = list_merges(table).select(name="variant", target="term")
        rows = rows if which == "merged" else _suggested(run, rows)
        known = terms.select("key", "documents", name="term").unique("name", keep="first")
        rows = rows.join(known, "name", "left", maintain_order="left")
        rows = rows.join(
            known, left_on="target", right_on="name", how="left", maintain_order="left"
        )
    holds = pl.col(*_PAIR).str.to_lowercase().str.contains(holding.lower().strip(), literal=True)
    return rows.filter(pl.any_horizontal(holds))


def _suggested(run: Findings, made: pl.DataFrame) -> pl.DataFrame:
    if (table := run.table).concordance is None:
        return made.clear()
    settled = {*made["name"], *table.concordance.rules.labels.values()}
    lines = [line.split("\t") for line in suggest_thesaurus(table).splitlines()[1:]]
    if run.themes is not None and run.themes.synonyms is not None:
        lines += map(list, run.themes.synonyms["label", "replace by"].rows())
    lines = [line for line in lines if line[0] not in settled and line[0][0] != "#"]
    return pl.DataFrame(lines, _PAIR, orient="row")


def _edits(project: Project) -> Iterator[tuple[str, str, str, str, str]]:
    """Every rule in force, with the kind and action of the edit that takes it back."""
    settings = project.settings
    lines = {name: read_lines(own_rule(settings, name, project.folder), name) for name in FILES}
    for kind, setting in ("theme", "theme_rules"), ("topic", "topics"):
        for line in lines[setting]:
            terms = ", ".join(line["terms"].split("; ")[:3])
            effect = "hidden" if line["hide"] else "your name for the one with"
            yield line["label"], terms * (not line["hide"]), kind, "reset", effect
    for line in lines["stop_words"]:
        yield line["term"], "", "term", "allow", "stopped, with every phrase that holds it"
    for old, new in (line.values() for line in lines["thesaurus"] if line["label"][:1] != "#"):
        effect = "kept apart" if old == new else "counted as" if new else "hidden"
        yield old, new * (old != new), "term", "reset", effect
