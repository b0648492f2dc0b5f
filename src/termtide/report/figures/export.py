"""Figures outside the page: as charts in a notebook, and as files for print."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from termtide.analysis.findings import Findings
from termtide.errors import NotEnoughData, SettingError
from termtide.files import write_csv
from termtide.report.figures.catalogue import figures_of
from termtide.report.figures.figure import VEGA_LITE, Figure
from termtide.report.figures.results import figures_of_result
from termtide.results import Result
from termtide.settings.keywords import takes

if TYPE_CHECKING:
    import altair

Format = Literal["svg", "pdf", "png"]
DOTS_PER_INCH = 300


@takes()
def plot(
    result: Result, figure: str | None = None, *, terms: str | Iterable[str] = ()
) -> "altair.LayerChart | altair.ConcatChart":
    """An Altair chart of any result, which a notebook shows and `.save("chart.svg")` writes.

    Args:
        result: An analysis, or any of its results.
        figure: The name of one of the result's figures, the first by default.
        terms: Draw the curves of these terms instead, from a term table or a whole analysis.

    >>> tt.plot(tt.read_corpus("papers.csv"), "documents").description
    'Documents per year'
    """
    import altair

    figures = figures_of_result(result, [terms] if isinstance(terms, str) else list(terms))
    kind = type(result).__name__
    if not figures:
        raise NotEnoughData(f"This {kind} holds nothing to draw.")
    if figure is not None and figure not in figures:
        raise SettingError(
            f"This {kind} has no figure {figure!r}. Choose from {', '.join(figures)}."
        )
    chosen = figures[figure or next(iter(figures))]
    chart_type = altair.ConcatChart if "concat" in chosen.chart else altair.LayerChart
    chart = chart_type.from_dict(chosen.spec())
    chart.datasets = chosen.datasets()
    return chart


def write_figures(findings: Findings, folder: str | os.PathLike[str], format: Format) -> list[str]:
    """Write each figure into `folder` with its data as CSV, and all captions as captions.txt.

    The settings may name some. A sentence tells of each name that there is no figure for.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    known = figures_of(findings)
    names = dict.fromkeys(findings.settings.figure or known)
    figures = [known[name] for name in names if name in known]
    for figure in figures:
        (folder / f"{figure.name}.{format}").write_bytes(image_of(figure, format))
        for name, table in figure.saved_tables().items():
            write_csv(table, folder / f"{name}.csv")
    captions = (f"{figure.name}: {figure.title}. {figure.caption}\n" for figure in figures)
    (folder / "captions.txt").write_text("\n".join(captions), "utf-8", newline="\n")
    choices = ", ".join(known)
    return [
        f"This run has no figure {name!r}, only {choices}." for name in names if name not in known
    ]


def image_of(figure: Figure, format: Format) -> bytes:
    import vl_convert

    spec = figure.spec() | {"datasets": figure.datasets()}
    svg = vl_convert.vegalite_to_svg(spec, VEGA_LITE, allowed_base_urls=[])
    if format == "png":
        return vl_convert.svg_to_png(svg, ppi=DOTS_PER_INCH)
    return vl_convert.svg_to_pdf(svg) if format == "pdf" else svg.encode()
