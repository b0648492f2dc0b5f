"""What `compare` returns."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from termtide import report
from termtide.results import Result
from termtide.run.folder import Folder
from termtide.run.job import StrPath
from termtide.run.output import summary_file, table_files, write_files
from termtide.run.recipe import stored_options
from termtide.settings import Settings
from termtide.terms import TermTable
from termtide.wording import counted

FILES = (
    *("report.html", "summary.json", "termtide.xlsx"),
    *("tables/comparison.csv", "tables/compared_periods.csv", "tables/compared_themes.csv"),
)
NAMED_TERMS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """The terms of two corpora, A and B, side by side."""

    names: tuple[str, str]
    """What to call A and B."""
    terms: pl.DataFrame
    """A row per term, those that differ first and the clearest of them first. Its columns are
    those of comparison.csv, which the page and the workbook define."""
    periods: pl.DataFrame
    """The periods of either corpus, in order: `period`, `time`, `documents_a`, `documents_b`."""
    themes: pl.DataFrame
    """Each `corpus`'s own themes: `theme`, `label`, `documents`, `share`, `terms`."""
    tables: tuple[TermTable, TermTable]
    """The curves in A and in B of every term, over each one's own periods. Use `rows_of`. A
    term's `scale` takes its shares to the mix of text lengths in which the two were compared."""
    compared: tuple[int, int]
    """The documents of A and of B that have a match in period and length in the other."""
    settings: Settings
    files: tuple[Path, ...]
    """The local files and folders that were read."""
    warnings: tuple[str, ...] = ()

    def to_frame(self) -> pl.DataFrame:
        return self.terms

    @property
    def frames(self) -> dict[str, pl.DataFrame]:
        """The tables, by the names of their CSV files."""
        return {
            "comparison": self.terms,
            "compared_periods": self.periods,
            "compared_themes": self.themes,
        }

    def describe(self) -> list[str]:
        """What sets each corpus apart, in a few lines."""
        lines = []
        for side, name, documents in zip("AB", self.names, self.compared, strict=True):
            lines.append(f"{side} is {name}, with {counted(documents, 'document')} compared.")
            commoner = self.terms.filter(more_in=side)
            earlier = self.terms.filter(pl.col("lead").is_not_null(), first=side)
            for terms, heading in (
                (commoner, "More common in"),
                (earlier, "New to both, and first in"),
            ):
                subjects = terms.filter(~pl.col("generic") | pl.col("generic").all())
                named = "; ".join(subjects["term"].head(NAMED_TERMS))
                ending = f", such as {named}." if named else "."
                if terms.height or terms is commoner:
                    lines.append(f"  {heading} {side}: {counted(terms.height, 'term')}{ending}")
        return lines

    def save(self, folder: StrPath) -> None:
        """Write the page, the tables and the workbook, in place of an earlier comparison."""
        sides = {
            side: {"name": name, "used": table.periods["documents"].sum(), "compared": compared}
            for side, name, table, compared in zip(
                "ab", self.names, self.tables, self.compared, strict=True
            )
        }
        options = stored_options(self.settings.options(), lambda path: path.name)
        files: dict[str, str | bytes | pl.DataFrame] = {
            **summary_file("compare", documents=sides, warnings=self.warnings, options=options),
            **table_files(self.frames),
            "report.html": report.render_comparison(self),
        }
        target = Folder(folder, self.files)
        target.refuse_mixing()
        with target.replacing() as staging:
            write_files(staging.path, files)
