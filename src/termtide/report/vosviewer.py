"""The network of terms as VOSviewer's map and network files."""

from termtide.analysis.findings import Findings
from termtide.files import guard_formulas
from termtide.settings.corpus import CALENDAR


def vosviewer_files(findings: Findings) -> dict[str, str]:
    """The text of each file by its name. Without documents there are no links, and so no files."""
    if findings.network is None:
        return {}
    time = "pub. year" if CALENDAR.fullmatch(findings.settings.period) else "period"
    header = f"id\tlabel\tweight<Documents>\tweight<Occurrences>\tscore<Avg. {time}>\n"
    items = guard_formulas(findings.network.terms).write_csv(
        separator="\t", include_header=False, quote_style="non_numeric", float_precision=2
    )
    links = findings.network.links.write_csv(separator="\t", include_header=False)
    return {"map.txt": header + items, "network.txt": links}
