"""What `find_themes` returns."""

from dataclasses import dataclass

import polars as pl

from termtide.results import Result
from termtide.settings import ThemeSettings
from termtide.terms import TermTable


@dataclass(frozen=True, eq=False, repr=False)
class Themes(Result):
    """The standing parts of a field. Where the documents have no such parts, `themes` is empty."""

    themes: pl.DataFrame
    """A row per theme, numbered from 1, the largest first.

    - `theme`, `label` (unique), `documents`
    - `terms`: the most telling first, joined by "; "; null for the documents that fit no theme
    - `state`: emerging, growing, steady, fading, past, or too few
    - `centrality`, `density`: how much its terms go with other themes' terms, and with each other
    - `stability`: how well it is found again in part of the documents, from 0 to 1
    - `share`: its fraction of all documents
    - `size`, `growth`: its share in the latest periods, and that over its share before them
    - `found_as`: the labels that it had before the user's rules renamed or merged it, or null
    """
    documents: pl.DataFrame
    """A row per used document: `id`, `period`, `theme` (null if hidden), `record`, `fit` (the
    cosine of its terms with its theme's) and, unless the corpus is large, `title`."""
    curves: pl.DataFrame
    """A row per theme and period that has documents: `theme`, `period`, `documents`, `share`, and
    the `smoothed` share with the `low` and `high` ends of its uncertainty."""
    bursts: pl.DataFrame
    """A row per span in which a theme was markedly larger than at other times: `theme`, `label`,
    its `terms` at that time, and columns as for a term's bursts. With a `venue`, the rise is
    only that venue's coming or going."""
    flows: pl.DataFrame
    """A row for each theme of a span and what it becomes: `from_span`, `from_label`,
    `to_span`, `to_label`, and as `weight` the cosine of their vocabularies."""
    spans: pl.DataFrame
    """A row per theme of each span of time: `span`, `label`, `documents`, `share` (of the span),
    its `terms` there, those of them that are `distinctive` of that time, and the standing `theme`
    (the largest, where several are one in the span)."""
    terms: pl.DataFrame
    """A row per leading term of each theme: `theme`, `key`, `term`, `score`, and whether the theme
    is its `home`, the one that it describes best."""
    table: TermTable
    """The themes' counts, for any analysis: row `i` is theme `i + 1`."""
    sampled: int
    """How many documents the themes were found in."""
    groups: int
    """How many themes were found, before the user's rules."""
    synonyms: pl.DataFrame | None
    """With a model, terms that may mean the same: `label`, `replace by`, `similarity`."""
    settings: ThemeSettings
    warnings: tuple[str, ...] = ()

    @property
    def is_sampled(self) -> bool:
        return self.documents.height > self.settings.theme_sample

    def to_frame(self) -> pl.DataFrame:
        """The themes, largest first."""
        return self.themes

    def suggested_rules(self) -> pl.DataFrame:
        """Rules that would give these themes their labels again, for the user to edit."""
        own = self.terms.filter("home").group_by("theme").agg(terms=pl.col("term").str.join("; "))
        labelled = self.themes.select("theme", "label").join(own, "theme", maintain_order="left")
        return labelled.select("label", hide=pl.lit(None, pl.String), terms="terms")
