"""Puts the page together."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import cache
from importlib.metadata import version
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

import jinja2
import polars as pl

from termtide import wording
from termtide.analysis import highlights
from termtide.analysis.curves import unit_of
from termtide.analysis.describing import only_curves
from termtide.analysis.evidence import Evidence
from termtide.analysis.findings import Findings
from termtide.analysis.profiles import Profiles, profiles_of
from termtide.analysis.subjects import members_of, term_subjects
from termtide.analysis.tables import TABLES, define
from termtide.analysis.timeline import Timeline
from termtide.bursts.states import recent_periods
from termtide.corpus.summary import RULES
from termtide.forecast.result import METRICS, MODELS
from termtide.report.figures.bursts import LISTED_BURSTS
from termtide.report.figures.catalogue import figures_of, leading_figure
from termtide.report.figures.comparison import (
    Compared,
    comparison_figures,
    leading_terms,
    search_figure,
    side_names,
)
from termtide.report.figures.curves import search_figures
from termtide.report.figures.figure import Figure
from termtide.report.figures.theme import STATES, colours_in_time
from termtide.report.page import assets
from termtide.report.page.payload import pack
from termtide.report.page.subjects import (
    LISTED_DIFFERENCES,
    STEPS,
    compared_tables,
    pack_profiles,
    subject_tables,
)
from termtide.terms import distinct

MOST_BYTES = 9_500_000


def render_page(findings: Findings, *, hosted: bool = False) -> str:
    """The text of report.html: one file that works offline and is under 10 MB.

    A `hosted` page has no scripts and no documents. Its host adds the former, and gives profiles.
    """
    profiles, named = profiles_of(findings, brief=hosted), set[str]()
    # Packing the profiles hardly needs the interpreter.
    with ThreadPoolExecutor(1) as pool:
        packing = pool.submit(pack_profiles, profiles, brief=hosted)
        head, tail = _frame(findings, profiles, named, hosted)
    packed, room = packing.result(), MOST_BYTES - len(f"{head}{tail}".encode())
    while len(packed) > room and not hosted and (lighter := _lighter(profiles, named)):
        profiles, packed = lighter, pack_profiles(lighter)
    return head + packed + tail


def _frame(
    findings: Findings, profiles: Profiles, named: set[str], hosted: bool
) -> tuple[str, str]:
    """The page before and after its profiles. It notes the subjects that are `named` on it."""
    table, timeline = findings.table, Timeline(findings.table.periods)
    headlines, unit = highlights.headlines(findings, profiles), unit_of(table)
    figures = figures_of(findings, profiles, headlines) | search_figures(table)
    tables = findings.result_tables if hosted else findings.tables
    seen = table.periods["period"].filter(table.observed)
    head, tail = _fill(
        "report.html",
        figures,
        hosted,
        named=named,
        findings=findings,
        timeline=timeline,
        lately=timeline.since(seen[-max(recent_periods(table), 1)]),
        unit=unit,
        headlines=headlines,
        outlooks=highlights.headline_outlooks(headlines, profiles),
        leading=leading_figure(findings, figures),
        definitions={"terms": table.take([]).to_frame(), **tables},
        partitions=findings.partitions,
    )
    tables = {"periods": timeline.dated}
    if not hosted:
        groups = profiles.subjects.filter(pl.col("kind").is_in(["theme", "emerging"]))
        named.update(_subjects_in(figures.values()), term_subjects(members_of(groups))["subject"])
        if (others := _other_terms(findings, named)).height:
            tables |= subject_tables(profiles_of(findings, Evidence(only_curves(table, others))))
    facts = {"unit": asdict(unit), "steps": STEPS, "has_documents": bool(findings.corpus)}
    return f"{head}{pack(figures.values(), tables, facts)}\n", tail


def _subjects_in(figures: Iterable[Figure]) -> Iterator[str]:
    for table in {id(each): each for figure in figures for each in figure.tables.values()}.values():
        if "subject" in table:
            yield from set(table["subject"].to_list()) - {None}
        elif "key" in table:
            yield from (f"term:{key}" for key in set(table["key"].to_list()))


def _other_terms(findings: Findings, named: set[str]) -> pl.DataFrame:
    """The terms that the page names, but that the run did not describe."""
    missing = named.difference(findings.subjects["subject"].to_list())
    keys = [name.removeprefix("term:") for name in missing if name.startswith("term:")]
    return term_subjects(findings.table.terms["key", "term"].filter(pl.col("key").is_in(keys)))


def _lighter(profiles: Profiles, named: set[str]) -> Profiles | None:
    """Without the later half of the terms that the page does not name, or else of the examples."""
    subjects, examples = profiles.subjects, profiles.examples
    spare = subjects.filter(pl.col("kind") == "term", ~pl.col("subject").is_in(named))["subject"]
    if len(spare):
        shed = pl.col("subject").is_in(spare[len(spare) // 2 :].implode())
        return replace(profiles, subjects=subjects.remove(shed))
    return replace(profiles, examples=examples[: examples.height // 2]) if examples.height else None


def render_comparison(comparison: Compared) -> str:
    """The text of the page that sets two corpora side by side."""
    figures = {figure.name: figure for figure in comparison_figures(comparison)}
    figures["search"], unit = search_figure(comparison), unit_of(comparison.tables[0])
    head, tail = _fill(
        "comparison.html",
        figures,
        comparison=comparison,
        differing=leading_terms(comparison, "more_in", LISTED_DIFFERENCES),
        earlier=leading_terms(comparison, "first", LISTED_DIFFERENCES),
        definitions=comparison.frames,
        unit=unit,
    )
    facts = {"unit": asdict(unit), "steps": STEPS, "sides": side_names(comparison)}
    return head + pack(figures.values(), compared_tables(comparison), facts) + tail


def _fill(
    template: str, figures: Mapping[str, Figure], hosted: bool = False, **context: Any
) -> tuple[str, str]:
    """A page with its styles and scripts, before and after the place of its data."""
    scripts, page = [] if hosted else assets.scripts(), _environment().get_template(template)
    policy, place = assets.security_policy(scripts), '<script type="text/plain" id="payload">'
    context |= {"figures": figures, "hosted": hosted, "scripts": scripts, "policy": policy}
    text = page.render(context, styles=assets.styles())
    head, _, tail = text.partition(place)
    return head + place, tail


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
        bytecode_cache=assets.TemplateCache(),
    )
    environment.filters |= {
        "amount": wording.amount,
        "percent": wording.percent,
        "counted": wording.counted,
        "listed": wording.listed,
        "file_name": lambda path: PurePath(path).name,
    }
    environment.globals |= {
        "address": lambda **state: "#?" + urlencode({k: v for k, v in state.items() if v}),
        "colours_in_time": colours_in_time,
        "version": version("termtide"),
        "define": define,
        "distinct": distinct,
        "highlights": highlights,
        "TABLES": TABLES,
        "LISTED_BURSTS": LISTED_BURSTS,
        "RULES": RULES,
        "MODELS": MODELS,
        "METRICS": METRICS,
        "STATES": STATES,
    }
    return environment
