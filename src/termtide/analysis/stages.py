"""Every analysis that the data can support, in order."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from termtide.actors import Actors, describe_actors
from termtide.analysis.context import find_context
from termtide.analysis.evidence import find_evidence
from termtide.analysis.findings import Findings
from termtide.analysis.network import term_network
from termtide.analysis.placing import list_suppliers, place_topics
from termtide.analysis.subjects import (
    actor_subjects,
    emerging_subjects,
    standing_subjects,
    theme_subjects,
    topic_subjects,
    with_members,
)
from termtide.analysis.trends import describe_trends
from termtide.corpus.venues import venue_spans
from termtide.errors import NotEnoughData
from termtide.forecast import Emerging, find_emerging, forecast_terms
from termtide.lifecycles import cluster_lifecycles, find_eras
from termtide.settings import Settings
from termtide.store import stage
from termtide.terms import TermTable
from termtide.themes import find_themes
from termtide.topics import detect_bursts

T = TypeVar("T")
EXAMPLES = {"terms": 24_000, "topics": 8_000, "themes": 2_000, "actors": 3_000, "emerging": 600}
"""About as many example documents as a page has room for."""
_ASKED_FOR_AS = {"eras": "lifecycles"}


def find_all(table: TermTable, settings: Settings) -> Findings:
    """Run the analyses that the settings ask for. One that the data cannot support is skipped."""
    skipped: dict[str, str] = {}

    def attempt(name: str, function: Callable[..., T], **more: Any) -> T | None:
        if _ASKED_FOR_AS.get(name, name) not in settings.only:
            by_preset = settings.preset and "only" not in settings.options()
            skipped[name] = (
                f"Not part of the {settings.preset} preset." if by_preset else "Not asked for."
            )
            return None
        try:
            return function(table, **more, settings=settings)
        except NotEnoughData as error:
            skipped[name] = str(error)
            return None

    lifecycles = attempt("lifecycles", cluster_lifecycles)
    eras = attempt("eras", find_eras)
    bursts = attempt("bursts", detect_bursts)
    themes, actors = attempt("themes", find_themes, eras=eras), attempt("actors", _find_actors)
    bursts, topic_actors = place_topics(table, bursts, themes, actors)
    emerging = attempt("emerging", _find_emerging, actors=actors)
    topics = bursts.topic_table if bursts is not None and len(bursts.topic_table) else None
    spans = None if bursts is None else bursts.bursts.drop("topic")
    corpus = None if table.concordance is None else table.concordance.corpus
    context = find_context(table, eras)
    known = standing_subjects(table, context, lifecycles, eras, spans)
    describe = partial(find_evidence, table, context)
    evidence = [
        describe(known, examples=min(EXAMPLES["terms"], 10 * len(corpus or ())), actors=actors)
    ]
    if bursts is not None:
        subjects = with_members(topic_subjects(bursts), known)
        evidence.append(describe(subjects, examples=EXAMPLES["topics"]))
    if emerging is not None and emerging.subjects.height:
        subjects = emerging_subjects(emerging)
        evidence.append(describe(subjects, examples=EXAMPLES["emerging"], actors=actors))
    if themes is not None and themes.themes.height:
        evidence.append(describe(*theme_subjects(themes), examples=EXAMPLES["themes"]))
    if actors is not None and actors.actors.height > 1:
        evidence.append(describe(*actor_subjects(actors), examples=EXAMPLES["actors"]))
    return Findings(
        settings=settings,
        table=table,
        trends=describe_trends(table),
        context=context,
        parts_of_evidence=tuple(evidence),
        network=term_network(table, lifecycles, spans),
        corpus=corpus,
        venues=None if corpus is None else stage()(venue_spans)(corpus),
        lifecycles=lifecycles,
        eras=eras,
        bursts=bursts,
        themes=themes,
        actors=actors,
        subject_actors=list_suppliers(actors, themes, topic_actors),
        forecast=attempt("forecast", forecast_terms, topics=topics, themes=themes and themes.table),
        emerging=emerging,
        skipped=skipped,
    )


def _find_emerging(table: TermTable, *, actors: Actors | None, settings: Settings) -> Emerging:
    return find_emerging(table, actors=actors)


def _find_actors(table: TermTable, *, settings: Settings) -> Actors:
    if table.concordance is None:
        raise NotEnoughData("Actors need the records, and this table has only their counts.")
    return describe_actors(table.concordance.corpus)
