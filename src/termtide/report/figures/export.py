"""Figures outside the page: as charts in a notebook, and as files for print."""

import json
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from termtide.analysis.findings import Findings
from termtide.errors import NotEnoughData, SettingError, TermtideError
from termtide.files import write_csv
from termtide.report.figures.catalogue import figures_of
from termtide.report.figures.figure import VEGA_LITE, Figure
from termtide.report.figures.results import figures_of_result
from termtide.results import Result
from termtide.settings.keywords import takes
from termtide.workers import Workers

if TYPE_CHECKING:
    import altair

Format = Literal["svg", "pdf", "png"]
FIGURES_PER_PROCESS = 8
"""Fewer do not repay the start of another."""
_FONTS = {
    "[\u3041-\u3096]": "Noto Sans CJK JP, Hiragino Sans, Yu Gothic",
    "[\uac00-\ud7af]": "Noto Sans CJK KR, Apple SD Gothic Neo, Malgun Gothic",
    "[\u4e00-\u9fff]": "Noto Sans CJK SC, PingFang SC, Microsoft YaHei",
}
"""Left to itself, the renderer may set Chinese in a Japanese font, whose letters differ."""


@takes()
def plot(
    result: Result, figure: str | None = None, *, terms: str | Iterable[str] = ()
) -> "altair.LayerChart | altair.ConcatChart | altair.FacetChart":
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
    kinds: dict[str, Any] = {
        "layer": altair.LayerChart,
        "concat": altair.ConcatChart,
        "facet": altair.FacetChart,
    }
    chart = next(kinds[key] for key in kinds if key in chosen.chart).from_dict(chosen.spec())
    chart.datasets = chosen.datasets()
    return chart


def write_figures(findings: Findings, folder: str | os.PathLike[str], format: Format) -> list[str]:
    """Write each figure into `folder` with its data as CSV, and all captions as captions.txt.

    The settings may name some. A sentence tells of each name that there is no figure for, and one
    of the figures that are SVG for want of a font.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    known = figures_of(findings)
    names = dict.fromkeys(findings.settings.figure or known)
    figures = [known[name] for name in names if name in known]
    images = _images(figures, format, Workers(findings.settings.threads).threads)
    for figure, (image, missing) in zip(figures, images, strict=True):
        (folder / f"{figure.name}.{'svg' if missing else format}").write_bytes(image)
        for name, table in figure.saved_tables().items():
            write_csv(table, folder / f"{name}.csv")
    captions = (f"{figure.name}: {figure.title}. {figure.caption}\n" for figure in figures)
    (folder / "captions.txt").write_text("\n".join(captions), "utf-8", newline="\n")
    unknown, choices = [name for name in names if name not in known], ", ".join(known)
    notes = [f"This run has no figure {name!r}, only {choices}." for name in unknown]
    if lacking := [missing for _, missing in images if missing]:
        notes.append(f"{_no_font(lacking[0])} Such figures ({len(lacking)}) were written as SVG.")
    return notes


def image_of(figure: Figure, format: Format) -> bytes:
    ((image, missing),) = _images([figure], format, 1)
    if missing:
        raise TermtideError(_no_font(missing))
    return image


def _no_font(letters: list[str]) -> str:
    return (
        f"No font on this machine has letters such as {' '.join(letters[:3])}, so a PDF or PNG "
        "would show empty boxes. Install one (for Chinese, Japanese or Korean, Noto Sans CJK), or "
        "use SVG, which takes the fonts of the machine that opens it."
    )


def _images(figures: Sequence[Figure], format: Format, most: int) -> list[tuple[bytes, list[str]]]:
    """What `printer.draw` gives for each figure, from at most this many processes."""
    count = max(min(most, len(figures) // FIGURES_PER_PROCESS), 1)

    def in_turn(first: int) -> list[tuple[bytes, list[str]]]:
        jobs = [(_for_print(figure), VEGA_LITE, format) for figure in figures[first::count]]
        return run_printer("draw", jobs)

    with ThreadPoolExecutor(count) as pool:
        shares = list(pool.map(in_turn, range(count)))
    return [shares[place % count][place // count] for place in range(len(figures))]


def run_printer(function: str, jobs: Sequence[tuple[str, ...]]) -> list[Any]:
    """What one of `printer`'s functions gives for each of these arguments."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("printer.py")), function]
    done = subprocess.run(command, input=pickle.dumps(jobs), capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode(errors="replace"))
    return pickle.loads(done.stdout)


def _for_print(figure: Figure) -> str:
    """The whole specification, in a font for its script and without its unseen points."""
    spec: dict[str, Any] = figure.spec() | {"datasets": figure.datasets()}
    if "layer" in spec:
        spec["layer"] = [each for each in spec["layer"] if each.get("description") != "unseen"]
    text, usual = json.dumps(spec, ensure_ascii=False), spec["config"]["font"]
    fonts = [fonts for letters, fonts in _FONTS.items() if re.search(letters, text)]
    return text.replace(f'"font": "{usual}"', f'"font": "{", ".join([*fonts, usual])}"')
