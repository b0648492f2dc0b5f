"""The main terms and their co-occurrences, as VOSviewer's map and network files."""

import numpy as np
import polars as pl

from termtide.analysis.findings import Findings
from termtide.files import guard_formulas
from termtide.settings.corpus import CALENDAR
from termtide.terms import TermTable

MOST_TERMS = 400
MOST_BURSTS = 150


def vosviewer_files(findings: Findings) -> dict[str, str]:
    """The text of each file by its name. Without documents there are no links, and so no files."""
    concordance = findings.table.concordance
    table = _main_terms(findings)
    if concordance is None or not len(table):
        return {}
    pairs, _ = concordance.cooccurrence([[key] for key in table.terms["key"]])
    one, other = np.nonzero(np.triu(pairs, 1))
    links = pl.DataFrame({"one": one + 1, "other": other + 1, "strength": pairs[one, other]})
    period = findings.settings.period
    score = "score<Avg. pub. year>" if CALENDAR.fullmatch(period) else "score<Avg. period>"
    items = pl.DataFrame(
        {
            "id": np.arange(1, len(table) + 1),
            "label": table.terms["term"],
            "weight<Documents>": table.terms["documents"],
            "weight<Occurrences>": table.terms["occurrences"],
            score: table.documents @ table.times / table.documents.sum(axis=1),
        }
    )
    header, rows = "\t".join(items.columns), guard_formulas(items)
    return {
        "map.txt": f"{header}\n"
        + rows.write_csv(
            separator="\t", include_header=False, quote_style="non_numeric", float_precision=2
        ),
        "network.txt": links.write_csv(separator="\t", include_header=False),
    }


def _main_terms(findings: Findings) -> TermTable:
    """The strongest bursts and the commonest clustered terms, or else the commonest of all."""
    pool = findings.table if findings.lifecycles is None else findings.lifecycles.table
    common = pool.terms.filter("selected", generic=False).sort(-pl.col("documents"), "key")["key"]
    keys = common.head(MOST_TERMS).to_list()
    if findings.bursts is not None:
        bursting = findings.bursts.bursts.filter(~pl.col("generic"))["key"]
        keys = [*bursting.unique(maintain_order=True).head(MOST_BURSTS), *keys]
    return findings.table.take(
        findings.table.rows_of(sorted(list(dict.fromkeys(keys))[:MOST_TERMS]))
    )
