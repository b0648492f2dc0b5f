"""Every analysis that the data can support, in order."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from termtide.actors import Actors, describe_actors
from termtide.analysis.describing import Described, describe_subjects
from termtide.analysis.findings import ANALYSES, Findings
from termtide.analysis.overlap import side_by_side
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
from termtide.lifecycles import Eras, Lifecycles, cluster_lifecycles, find_eras
from termtide.settings import Settings
from termtide.store import stage
from termtide.terms import TermTable
from termtide.themes import Themes, find_themes
from termtide.topics import Bursts, detect_bursts

T = TypeVar("T")
NOT_ASKED_FOR = "Not asked for."
_ASKED_FOR_AS = {"eras": "lifecycles"}


def find_all(table: TermTable, settings: Settings) -> Findings:
    """Run the analyses that the settings ask for. One that the data cannot support is skipped."""
    skipped: dict[str, str] = {}

    def attempt(name: str, function: Callable[..., T], **more: Any) -> T | None:
        if _ASKED_FOR_AS.get(name, name) not in settings.only:
            by_preset = settings.preset and "only" not in settings.options()
            skipped[name] = (
                f"Not part of the {settings.preset} preset." if by_preset else NOT_ASKED_FOR
            )
            return None
        try:
            return function(table, **more, settings=settings)
        except NotEnoughData as error:
            skipped[name] = str(error)
            return None

    eras, actors = attempt("eras", find_eras), attempt("actors", _find_actors)
    bursts, themes, lifecycles, emerging, trends = side_by_side(
        table,
        partial(attempt, "bursts", detect_bursts),
        partial(attempt, "themes", find_themes, eras=eras),
        partial(attempt, "lifecycles", cluster_lifecycles),
        partial(attempt, "emerging", _find_emerging, actors=actors),
        partial(describe_trends, table),
    )
    bursts, topic_actors = place_topics(table, bursts, themes, actors)
    topics = bursts.topic_table if bursts is not None and len(bursts.topic_table) else None
    forecast, described, suppliers = side_by_side(
        table,
        partial(attempt, "forecast", forecast_terms, topics=topics, themes=themes and themes.table),
        partial(_describe_all, table, lifecycles, eras, bursts, emerging, themes, actors),
        partial(list_suppliers, actors, themes, topic_actors),
    )
    corpus = None if table.concordance is None else table.concordance.corpus
    return Findings(
        settings=settings,
        table=table,
        trends=trends,
        described=described,
        corpus=corpus,
        venues=None if corpus is None else stage()(venue_spans)(corpus),
        lifecycles=lifecycles,
        eras=eras,
        bursts=bursts,
        themes=themes,
        actors=actors,
        subject_actors=suppliers,
        forecast=forecast,
        emerging=emerging,
        skipped={name: skipped[name] for name in ANALYSES if name in skipped},
    )


def _describe_all(
    table: TermTable,
    lifecycles: Lifecycles | None,
    eras: Eras | None,
    bursts: Bursts | None,
    emerging: Emerging | None,
    themes: Themes | None,
    actors: Actors | None,
) -> dict[str, Described]:
    describe = partial(describe_subjects, table)
    spans = None if bursts is None else bursts.bursts.drop("topic")
    lists, terms = standing_subjects(table, lifecycles, eras, spans)
    described = {"lists": describe(lists), "terms": describe(terms)}
    if bursts is not None:
        described["topics"] = describe(with_members(topic_subjects(bursts), terms))
    if emerging is not None and emerging.subjects.height:
        described["emerging"] = describe(emerging_subjects(emerging))
    if themes is not None and themes.themes.height:
        described["themes"] = describe(*theme_subjects(themes))
    if actors is not None and actors.actors.height > 1:
        described["actors"] = describe(*actor_subjects(actors))
    return described


def _find_emerging(table: TermTable, *, actors: Actors | None, settings: Settings) -> Emerging:
    return find_emerging(table, actors=actors)


def _find_actors(table: TermTable, *, settings: Settings) -> Actors:
    if table.concordance is None:
        raise NotEnoughData("Actors need the records, and this table has only their counts.")
    return describe_actors(table.concordance.corpus)
