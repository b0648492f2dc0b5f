"""How the findings changed when records were added or taken away."""

from collections.abc import Iterator

from termtide.analysis.findings import Findings
from termtide.wording import listed

_NAMED = 6


def describe_changes(before: Findings, after: Findings) -> Iterator[str]:
    """A sentence for each difference that a reader would notice. None if the size is the same."""
    old, new = (findings.table.periods["documents"].sum() for findings in (before, after))
    if old == new:
        return
    yield f"There are now {new:,} documents, where there were {old:,}."
    for kind in ("theme", "topic", "emerging subject"):
        was, now = _states(before, kind), _states(after, kind)
        moved = [name for name in now if was.get(name, now[name]) != now[name]]
        differences = {
            f"New {kind}s": [name for name in now if name not in was],
            f"No longer among the {kind}s": [name for name in was if name not in now],
            f"Changed {kind}s": [f"{name} (was {was[name]}, now {now[name]})" for name in moved],
        }
        for opening, names in differences.items():
            more = [f"{len(names) - _NAMED:,} more"] * (len(names) > _NAMED)
            if names:
                yield f"{opening}: {listed([*names[:_NAMED], *more])}."


def _states(findings: Findings, kind: str) -> dict[str, str]:
    if kind == "theme" and findings.themes is not None:
        return dict(findings.themes.themes["label", "state"].rows())
    if kind == "topic" and findings.bursts is not None:
        return dict(findings.bursts.topics["label", "state"].rows())
    if kind == "emerging subject" and findings.emerging is not None:
        return dict.fromkeys(findings.emerging.subjects["term"], "emerging")
    return {}
