"""From groups of documents to themes: the user's rules, and the description of what they leave."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.bursts.states import joint_states
from termtide.errors import NotEnoughData
from termtide.lifecycles import Eras
from termtide.settings import ThemeSettings, takes
from termtide.store import stage
from termtide.terms import TermTable
from termtide.terms.documents import cover_documents, tabulate_documents
from termtide.terms.subject_rules import SubjectRule, read_rules
from termtide.themes.embedding import embed_documents, find_model
from termtide.themes.fitting import Groups, group_documents
from termtide.themes.history import theme_bursts, theme_curves, theme_flows
from termtide.themes.naming import SHOWN_TERMS
from termtide.themes.result import Themes
from termtide.themes.synonyms import suggest_synonyms
from termtide.themes.vectors import sampled_records

TITLED = 50_000
"""Up to this many documents, their table has the titles, for reading and coding."""
STABLE = 0.5
OTHER = "other documents"
ENOUGH_TERMS = 4
"""A rule takes each theme that is home to this many of its terms, or to a third of them."""
NO_STRUCTURE = "The documents do not fall into groups that differ in vocabulary beyond chance"


@takes(ThemeSettings)
def find_themes(table: TermTable, eras: Eras | None = None, *, settings: ThemeSettings) -> Themes:
    """Divide the documents into the field's standing subjects, and follow each through time.

    Args:
        table: From `count_terms`. A ready-made table has no documents, and so no themes.
        eras: From `find_eras`. Without them, themes flow through spans of equal size.

    >>> themes = tt.find_themes(tt.count_terms("papers.csv"))
    >>> themes.flows.columns
    ['from_span', 'from_label', 'to_span', 'to_label', 'weight']
    """
    if (concordance := table.concordance) is None:
        raise NotEnoughData("Themes need the documents, and this table has only their counts.")
    embeddings, synonyms = None, None
    if settings.model is not None:
        model = find_model(settings.model)
        records = sampled_records(concordance, settings.theme_sample)
        embeddings = embed_documents(concordance.corpus, records, model, settings=settings)
        synonyms = suggest_synonyms(table, model, settings=settings)
    starts = table.periods["period"].is_in([] if eras is None else eras.eras["start"].to_list())
    groups = group_documents(table, starts.arg_true().to_list(), embeddings, settings=settings)
    rules, warnings = read_rules(settings.theme_rules, table, "theme")
    parts, unused = _apply_rules(groups, rules, table)
    if not (groups.has_structure or settings.themes):
        parts, unused = parts.clear(), []
    as_found = parts.with_columns(label=pl.col("found_as").first().over("theme"))
    themes = form_themes(table, groups, as_found, synonyms, settings=settings)
    if settings.theme_rules is None:
        return themes
    return _rename(themes, groups, parts, (*warnings, *unused), settings)


@stage(ignoring=("theme_rules",))
def form_themes(
    table: TermTable,
    groups: Groups,
    parts: pl.DataFrame,
    synonyms: pl.DataFrame | None,
    *,
    settings: ThemeSettings,
) -> Themes:
    """Describe the themes that `_apply_rules` makes of the groups."""
    assert table.concordance is not None
    corpus = table.concordance.corpus
    numbers, titles = parts.select("group", "theme"), ["title"] * (len(corpus) <= TITLED)
    documents = (
        corpus.metadata("id", *titles)
        .join(groups.documents, "record", maintain_order="left")
        .join(numbers, "group", "left", maintain_order="left")
    )
    documents = documents.with_columns(table.periods["period"].gather(documents["period"]))
    themes = parts.group_by("theme", maintain_order=True).agg(
        pl.col("label").first(),
        pl.col("documents").sum(),
        stability=pl.col("stability").dot("documents") / pl.col("documents").sum(),
    )
    members = documents.drop_nulls("theme").select("record", group=pl.col("theme") - 1)
    counts = tabulate_documents(table.concordance, members, themes["label"].to_list())
    coverage = cover_documents(table.concordance, members, counts)
    terms = (
        groups.terms.with_row_index("row")
        .join(parts.select("group", "theme", "documents"), "group")
        .sort("theme", -pl.col("score") * pl.col("documents"), "key")
        .with_columns(pl.col("home").any().over("theme", "key"))
        .unique(["theme", "key"], keep="first", maintain_order=True)
    )
    leading = terms.filter(pl.int_range(pl.len()).over("theme") < SHOWN_TERMS)
    themes = (
        themes.hstack(joint_states(coverage).select("state", "size", "growth"))
        .join(_describe(leading, groups.together), "theme", "left", maintain_order="left")
        .select(
            *("theme", "label", "documents", "terms", "state", "centrality", "density"),
            pl.when(pl.col("terms").is_not_null()).then("stability"),
            (pl.col("documents") / documents.height).alias("share"),
            "size",
            "growth",
            pl.lit(None, pl.String).alias("found_as"),
        )
    )
    spans, flows = theme_flows(groups, parts)
    bursts = theme_bursts(counts, coverage, themes.drop_nulls("terms"), spans)
    return Themes(
        themes,
        documents.select("id", "period", "theme", "record", "fit", *titles),
        theme_curves(counts),
        bursts,
        flows,
        spans.drop("start"),
        terms.select("theme", "key", "term", "score", "home"),
        counts,
        groups.sampled,
        groups.groups.height if groups.has_structure or settings.themes else 0,
        synonyms,
        settings,
        tuple(_cautions(groups, themes, settings)),
    )


@stage()
def _rename(
    themes: Themes,
    groups: Groups,
    parts: pl.DataFrame,
    warnings: tuple[str, ...],
    settings: ThemeSettings,
) -> Themes:
    """The themes under the user's labels, which is all the work that a new label takes."""
    names = parts.group_by("theme", maintain_order=True).agg(
        pl.col("label").first(), pl.col("found_as").str.join("; ")
    )
    labels, (spans, flows) = names["label"], theme_flows(groups, parts)
    found_as = pl.when(names["found_as"] != labels).then(names["found_as"])
    return replace(
        themes,
        themes=themes.themes.with_columns(labels, found_as),
        bursts=themes.bursts.with_columns(labels.gather(themes.bursts["theme"] - 1)),
        flows=flows,
        spans=spans.drop("start"),
        table=replace(themes.table, terms=themes.table.terms.with_columns(key=labels, term=labels)),
        settings=settings,
        warnings=(*warnings, *themes.warnings),
    )


def _apply_rules(
    groups: Groups, rules: list[SubjectRule], table: TermTable
) -> tuple[pl.DataFrame, list[str]]:
    """The groups that are not hidden, with their `theme` and `label`, and warnings.

    Groups change with new records, so a rule's terms vote for those that they describe best.
    """
    homes = dict(groups.homes.rows()) if rules else {}
    votes = np.zeros((len(rules) + 1, groups.groups.height))
    for row, rule in zip(votes[1:], rules, strict=True):
        keys = set(table.terms["key"].gather([term for term, _ in rule.terms]))
        found = np.bincount([homes[key] for key in keys & homes.keys()], minlength=len(row))
        row[:] = found * (found >= min(ENOUGH_TERMS, len(keys) / 3, found.max()))
    chosen = [[None, *rules][number] for number in votes.argmax(axis=0)]
    parts = groups.groups.with_columns(
        found_as="label",
        label=pl.Series([rule and rule.label for rule in chosen], dtype=pl.String),
        hide=pl.Series([rule is not None and rule.hide for rule in chosen]),
    )
    sizes = groups.documents.group_by("group").agg(documents=pl.len().cast(pl.Int64))
    whole = pl.col("documents").sum().over("label")
    parts = (
        sizes.join(parts, "group", "left")
        .with_columns(pl.col("found_as").fill_null(OTHER))
        .with_columns(pl.col("label").fill_null(pl.col("found_as")))
        .filter(pl.col("hide").ne_missing(True))
        .sort(-whole, pl.col("found_as").min().over("label"), -pl.col("documents"), "group")
        .with_columns(theme=pl.col("label").rle_id().cast(pl.Int64) + 1)
    )
    return parts, [
        f"The rule for the theme {rule.label} fits no theme of its own. Its terms have scattered, "
        "or another rule fits their theme better. Give it terms from themes.suggested.csv."
        for rule in rules
        if rule not in chosen
    ]


def _describe(leading: pl.DataFrame, together: NDArray[np.float32]) -> pl.DataFrame:
    """Each theme's `terms`, and Callon's `centrality` and `density` of them."""
    pairs = together[leading["row"]][:, leading["row"]].astype(np.float64)
    themes, keys = (leading[name].rank("dense").to_numpy() for name in ("theme", "key"))
    links = pairs**2 / np.outer(pairs.diagonal(), pairs.diagonal())
    is_within = np.equal.outer(themes, themes)
    # A term may lead several themes, and is then outside none of them.
    is_own = is_within @ np.equal.outer(keys, keys)
    is_first = leading["key"].is_first_distinct().to_numpy()
    inner, outer = (links * is_within).sum(axis=1) - 1, (links * ~is_own * is_first).sum(axis=1)
    return (
        leading.with_columns(inner=inner, outer=outer)
        .group_by("theme")
        .agg(
            terms=pl.col("term").str.join("; "),
            centrality=10 * pl.col("outer").sum(),
            density=100 * pl.col("inner").mean() / 2,
        )
    )


def _cautions(groups: Groups, themes: pl.DataFrame, settings: ThemeSettings) -> list[str]:
    if not groups.has_structure:
        asked = f"the {settings.themes} themes that you asked for are arbitrary"
        return [f"{NO_STRUCTURE}: {asked if settings.themes else 'there are no themes'}."]
    cautions = []
    if groups.groups.height < (settings.themes or 0):
        cautions.append(
            f"The documents hold only {groups.groups.height} groups, not the {settings.themes} "
            "that `themes` asks for."
        )
    loose = themes.filter(pl.col("stability") < STABLE)
    if 2 * loose.height > themes.height:
        cautions.append(
            f"{loose.height} of the {themes.height} themes are not found again when some documents "
            "are left out. They are one way among several to divide this field."
        )
    return cautions
