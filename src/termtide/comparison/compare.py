"""From two corpora to their comparison."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from termtide.analysis.findings import Findings
from termtide.analysis.overlap import side_by_side
from termtide.comparison.contrast import Overlap, contrast
from termtide.comparison.result import Comparison
from termtide.comparison.terms import count_alike
from termtide.errors import InputError, NotEnoughData
from termtide.progress import step
from termtide.run.job import Counted, Job, StrPath, carried_options
from termtide.run.opening import is_run, open_run
from termtide.run.recipe import full_name, read_recipe
from termtide.settings import Settings, TermSettings, takes
from termtide.settings.reference import own_fields
from termtide.terms import TermTable
from termtide.themes import find_themes
from termtide.wording import percent

_COLUMNS = (
    *("key", "term", "more_in", "documents_a", "documents_b", "share_a", "share_b", "ratio"),
    *("strength", "q_value", "uptake_a", "uptake_b", "first", "lead", "generic"),
)
_THEMES: dict[Any, Any] = {
    "theme": pl.Int64,
    "label": pl.String,
    "documents": pl.Int64,
    "share": pl.Float64,
    "terms": pl.String,
}
_ALIKE = ("preset", "text", *own_fields(TermSettings))
"""The settings that must be the same on both sides."""
_UNDATED = {"partial_from": None}
MOSTLY = 0.9


@takes(Settings)
def compare(a: Any, b: Any, *, config: StrPath | None = None, **options: Any) -> Comparison:
    """Find the terms that are more common in one corpus, and which took each up first.

    A run keeps its own choice of records. Its way of counting terms applies to both sides, and A's
    prevails over B's. Periods are years. The settings given, then those of `config`, override that.

    Args:
        a: A run's output folder, an `Analysis`, or any one input of `analyze`.
        b: The one to compare it with.
        config: An earlier run's settings.toml.

    >>> compare("papers.csv", "papers.csv").terms["more_in"].count()
    0
    """
    given = (read_recipe(config).options if config is not None else {}) | options
    Settings.resolve(given)
    sources = [open_run(source) if is_run(source) else source for source in (a, b)]
    opened = [_open(source) for source in sources]
    earlier = opened[1][1] | opened[0][1]
    shared = (
        {name: earlier[name] for name in _ALIKE if name in earlier} | {"period": "year"} | given
    )
    jobs = [
        Job(
            data,
            options=({} if own.get("period", "year") == shared["period"] else _UNDATED) | shared,
        )
        for data, own in opened
    ]
    sides = [job.count() for job in jobs]
    with step("Comparing"):
        (rows, tables, overlap), *themes = side_by_side(
            max((side.table for side in sides), key=lambda table: table.stratum_tokens.sum()),
            partial(_contrast, sides[0].table, sides[1].table),
            *(partial(_themes, *each) for each in zip("AB", sides, sources, strict=True)),
        )
    one, other = (
        replace(table, terms=table.terms.with_columns(scale=rows[f"scale_{side}"]))
        for side, table in zip("ab", tables, strict=True)
    )
    folders = [Path(source) for source in (a, b) if is_run(source)]
    return Comparison(
        names=_names(a, b),
        terms=rows.sort(pl.col("more_in").is_null(), -pl.col("strength"), "key").select(_COLUMNS),
        periods=overlap.periods,
        themes=pl.concat(themes),
        tables=(one, other),
        compared=(int(overlap.documents[0].sum()), int(overlap.documents[1].sum())),
        settings=Settings.resolve(shared),
        files=(*folders, *jobs[0].files, *jobs[1].files),
        warnings=tuple(_cautions(sides, overlap)),
    )


def _open(source: Any) -> tuple[Any, dict[str, Any]]:
    """What to read for one side, and the options with which it was made."""
    data = source.table if isinstance(source, Findings) else source
    if isinstance(data, TermTable) and data.concordance is None:
        raise InputError("A ready-made table has no documents to compare. Give the records.")
    return data, carried_options(data)


def _contrast(a: TermTable, b: TermTable) -> tuple[pl.DataFrame, tuple[TermTable, ...], Overlap]:
    terms, tables = count_alike(a, b)
    overlap = Overlap.of(*tables)
    return terms.hstack(contrast(*tables, overlap)), tables, overlap


def _themes(name: str, side: Counted, source: Any) -> pl.DataFrame:
    """One corpus's own themes, as its run shows them. The papers' procedures have none."""
    themes = pl.DataFrame(schema=_THEMES)
    if isinstance(source, Findings) and source.themes is not None and source.table is side.table:
        themes = source.themes.themes.select(*_THEMES)
    elif side.settings.preset is None:
        with suppress(NotEnoughData):
            themes = find_themes(side.table, settings=side.settings).themes.select(*_THEMES)
    return themes.select(pl.repeat(name, pl.len()).alias("corpus"), pl.all()).cast(_THEMES)


def _names(*sources: Any) -> tuple[str, str]:
    paths = [
        Path(full_name(source)) if isinstance(source, str | os.PathLike) else Path(f"corpus {side}")
        for side, source in zip("AB", sources, strict=True)
    ]
    parts = 2 if paths[0].name == paths[1].name else 1
    first, second = ("/".join(path.parts[-parts:]) for path in paths)
    return first, second


def _cautions(sides: list[Counted], overlap: Overlap) -> Iterator[str]:
    if not overlap.by_period:
        yield "The corpora share no period, so any difference may be one of time alone."
    if sides[0].table.languages[0] != sides[1].table.languages[0]:
        yield "The corpora are in different languages, so nearly every term will differ."
    for name, side, documents in zip("AB", sides, overlap.documents, strict=True):
        matched = documents.sum() / side.table.periods["documents"].sum()
        if matched < MOSTLY:
            yield (
                f"Shares rest on the {percent(matched)} of {name}'s documents that are from a "
                "period, and of a length, that the other corpus has too."
            )
        yield from (f"{name}: {warning}" for warning in side.warnings)
