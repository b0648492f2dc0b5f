"""How the findings changed when records were added or taken away, or terms were edited."""

from collections.abc import Iterator

import polars as pl

from termtide.analysis.findings import Findings
from termtide.terms.rules import describe_unmatched
from termtide.themes import Themes
from termtide.wording import listed, percent

_NAMED = 6
MOSTLY = 0.5
"""A theme goes on in the one that has at least this part of its documents, under any label."""
_KINDS = {"themes": "theme", "bursts": "topic", "emerging": "emerging subject"}
_STATES = {"too few": "too rare to say"}


def describe_changes(before: Findings, after: Findings) -> Iterator[str]:
    """A sentence for each difference that a reader would notice.

    If the number of documents is the same, they tell only of the user's rules that lost their hold.
    """
    if before.table is after.table:
        return
    heirs = _heirs(before.themes, after.themes) if before.themes and after.themes else {}
    old, new = (findings.table.periods["documents"].sum() for findings in (before, after))
    if old != new:
        yield f"There are now {new:,} documents, where there were {old:,}."
        for analysis, kind in _KINDS.items():
            if analysis in before.skipped or analysis in after.skipped:
                continue
            was, now = _states(before, kind), _states(after, kind)
            successors = {name: heir for name, (heir, part) in heirs.items() if part >= MOSTLY}
            yield from _differences(kind, was, now, successors if kind == "theme" else {})
    if before.themes and after.themes:
        labels = after.themes.themes["label"]
        for name in before.themes.themes.drop_nulls("found_as")["label"]:
            heir, part = heirs.get(name, ("", 0))
            if name in labels and (heir != name or part < MOSTLY):
                most = f" The largest part, {percent(part)}, is in {heir}." * (
                    heir not in ("", name)
                )
                yield f"Check your theme {name}: most of its papers are now in other themes.{most}"
            elif name not in labels:
                yield from (warning for warning in after.themes.warnings if name in warning)
    unmatched = after.table.unmatched.join(before.table.unmatched, ["list", "entry"], "anti")
    yield from describe_unmatched(unmatched)


def _heirs(before: Themes, after: Themes) -> dict[str, tuple[str, float]]:
    """For each earlier theme, the one that has most of its remaining documents, and what part."""
    old, new = (
        each.documents.unique("id", keep="none").join(each.themes, "theme")["id", "label"]
        for each in (before, after)
    )
    flows = old.join(new, "id").group_by("label", "label_right").len()
    flows = flows.with_columns(pl.col("len") / pl.col("len").sum().over("label"))
    return {name: (heir, part) for name, heir, part in flows.sort("len", "label_right").rows()}


def _differences(
    kind: str, was: dict[str, str], now: dict[str, str], successors: dict[str, str]
) -> Iterator[str]:
    successors = {name: name if name in now else successors.get(name, "") for name in was}
    pairs = [(name, heir) for name, heir in successors.items() if heir]
    differences = {
        f"New {kind}s": [name for name in now if name not in successors.values()],
        f"No longer among the {kind}s": [name for name in was if not successors[name]],
        "Under another name": [f"{name} (now {heir})" for name, heir in pairs if heir != name],
        f"Changed {kind}s": [
            f"{heir} (was {was[name]}, now {now[heir]})"
            for name, heir in pairs
            if was[name] != now[heir]
        ],
    }
    for opening, names in differences.items():
        more = [f"{len(names) - _NAMED:,} more"] * (len(names) > _NAMED)
        if names:
            yield f"{opening}: {listed([*names[:_NAMED], *more])}."


def _states(findings: Findings, kind: str) -> dict[str, str]:
    state = pl.col("state").cast(pl.String).replace(_STATES)
    if kind == "theme" and findings.themes is not None:
        return dict(findings.themes.themes.select("label", state).rows())
    if kind == "topic" and findings.bursts is not None:
        return dict(findings.bursts.topics.select("label", state).rows())
    if kind == "emerging subject" and findings.emerging is not None:
        return dict.fromkeys(findings.emerging.subjects["term"], "emerging")
    return {}
