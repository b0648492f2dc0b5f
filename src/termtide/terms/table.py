"""The term table: what counting makes and every analysis reads."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from termtide.concordance.cells import Cells
from termtide.concordance.forms import WordForms
from termtide.concordance.index import Groups, Index
from termtide.concordance.strata import are_long
from termtide.errors import InputError
from termtide.files import write_csv
from termtide.results import Result
from termtide.settings import TermSettings
from termtide.terms.exposure import adjust_shares, fit_exposure
from termtide.terms.prominence import documents_about
from termtide.terms.rules import Rules
from termtide.terms.selection import flag_terms
from termtide.terms.storage import save_table
from termtide.workers import Workers

AS_GIVEN = TermSettings.model_construct(min_documents=1, fold_fragments=False, learn_generic=False)
"""Settings under which every row of a table is a subject."""


@dataclass(frozen=True, eq=False, repr=False)
class TermTable(Result):
    """Counts of terms by period and by stratum of text length.

    Matrices have a row per term and a column per period. A period without documents is missing:
    its counts and exposure are zero and its shares are NaN.
    """

    terms: pl.DataFrame
    """A row per term: `key`, `term`, `words`; the totals `documents`, `occurrences` and `titles`
    (null where titles are unknown); Morrone's `is_absolute` and `is_relative`; the flags
    `glossary`, `selected`, `generic`, `fragment`, `dated`, `ubiquitous`, `subject` and `plain`;
    the keys `folded_into`, `variant_of` and `stands_for`; a merged term's `variants` and `acronym`;
    `keyword` and `prominence`. docs/terms.md explains them."""
    periods: pl.DataFrame
    """A row per period, in order: `period`, `time`, `documents`, `tokens`, `partial`."""
    cells: Cells
    stratum_documents: NDArray[np.int64]
    """Documents by period and stratum. Stratum 0 holds titles alone, and the rest are bands."""
    stratum_tokens: NDArray[np.int64]
    """Words by period and stratum."""
    settings: TermSettings
    languages: tuple[str, ...] = ("en",)
    concordance: "Concordance | None" = None
    """The way back to the documents. A table that was read from a file has none."""
    occurrences_only: bool = False
    """Whether `documents` are really occurrences: a ready-made table that exceeds its totals."""
    sizes: dict[str, int] = field(default_factory=dict)
    """Counts of `texts`, `tokens`, `types` and `stems` on the way to this table."""
    unmatched: pl.DataFrame = field(default_factory=lambda: Rules().unmatched(set()))
    """Rows of `list` and `entry`: what in the user's lists matched nothing."""
    warnings: tuple[str, ...] = ()

    @classmethod
    def from_counts(
        cls,
        counts: ArrayLike,
        *,
        terms: Sequence[str] | None = None,
        periods: Sequence[str | int] | None = None,
        times: ArrayLike | None = None,
        documents: ArrayLike | None = None,
        tokens: ArrayLike | None = None,
    ) -> Self:
        """A table from a matrix of counts, in the matrix's order, with every term selected.

        `documents` and `tokens` are each period's totals; either defaults to the other, and both
        to the column sums. `times` default to 0, 1, 2 and so on.
        """
        matrix = _whole(counts, "counts", dimensions=2)
        n_terms, n_periods = matrix.shape
        names = [f"term {row}" for row in range(n_terms)] if terms is None else list(terms)
        given = {"documents": documents, "tokens": tokens}
        totals = [_whole(sizes, name) for name, sizes in given.items() if sizes is not None]
        totals = totals or [matrix.sum(axis=0)]
        for name, values in (given | {"terms": terms, "periods": periods, "times": times}).items():
            needed = n_terms if name == "terms" else n_periods
            if values is not None and np.size(values) != needed:
                raise InputError(f"`{name}` needs {needed:,} values, to match the counts.")
        period_frame = pl.DataFrame(
            {
                "period": [
                    str(label) for label in (range(n_periods) if periods is None else periods)
                ],
                "time": np.asarray(np.arange(n_periods) if times is None else times, np.float64),
                "documents": totals[0],
                "tokens": totals[-1],
                "partial": np.zeros(n_periods, bool),
            }
        )
        term_frame = pl.DataFrame(
            {"key": names, "term": names}, schema_overrides={"key": pl.String, "term": pl.String}
        )
        return cls(
            term_frame,
            period_frame,
            Cells.from_matrices(matrix, matrix),
            totals[0][:, None],
            totals[-1][:, None],
            AS_GIVEN,
        ).flagged()

    def flagged(self) -> Self:
        """The table with its terms' totals and flags worked out from its counts and settings."""
        texts, long = int(self.stratum_documents[:, 1:].sum()), self.measure == "occurrences"
        known = self.terms, self.cells, self.periods, self.settings, self.languages[0]
        terms = flag_terms(*known, texts, long=long)
        return replace(self, terms=terms)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled table is its counts alone, without the documents."""
        return {each.name: getattr(self, each.name) for each in fields(self)} | {
            "concordance": None
        }

    def __len__(self) -> int:
        return self.terms.height

    @property
    def times(self) -> NDArray[np.float64]:
        """Each period's place in time: in years, or in the unit of the period column."""
        return self.periods["time"].to_numpy()

    @property
    def observed(self) -> NDArray[np.bool_]:
        """Which periods have documents."""
        return self.periods["documents"].to_numpy() > 0

    @cached_property
    def documents(self) -> NDArray[np.int32]:
        """Documents that hold each term."""
        return self.cells.by_period("documents", self.periods.height)

    @cached_property
    def occurrences(self) -> NDArray[np.int32]:
        """Occurrences of each term."""
        return self.cells.by_period("occurrences", self.periods.height)

    @property
    def share(self) -> NDArray[np.float64]:
        """The raw fraction of each period's documents that hold the term."""
        return self.documents / np.where(self.observed, self.periods["documents"], np.nan)

    @cached_property
    def adjusted_share(self) -> NDArray[np.float64]:
        """The share if every period had the latest periods' mix of text lengths."""
        sizes = self.periods["documents"].to_numpy()
        return adjust_shares(self.documents, self.document_exposure, sizes)

    @property
    def measure(self) -> Literal["documents", "occurrences"]:
        """What analyses should count. Nearly every long text holds a common term, so only its
        occurrences can show a trend."""
        is_long = are_long(self.stratum_documents, self.stratum_tokens)
        return "occurrences" if is_long or self.occurrences_only else "documents"

    @property
    def counts(self) -> NDArray[np.int32]:
        """`documents` or `occurrences`, as `measure` says."""
        return getattr(self, self.measure)

    @property
    def about(self) -> NDArray[np.float64]:
        """Documents that are about each term, and a tenth of those that only mention it. In long
        texts, its occurrences."""
        if self.measure == "occurrences":
            return self.occurrences.astype(np.float64)
        titled = self.terms["titled"].any()
        titles = self.cells.by_period("titles", self.periods.height) if titled else None
        return documents_about(self.documents, self.occurrences, titles)

    @property
    def exposure(self) -> NDArray[np.float64]:
        """What `counts` are out of, for each term, allowing for the mix of text lengths.

        A title has less chance to hold "results" than an abstract has, and counts for that much
        less. So a term without a trend has `counts` in proportion to its exposure.
        """
        if self.measure == "documents":
            return self.document_exposure
        return np.tile(self.stratum_tokens.sum(axis=1).astype(np.float64), (len(self), 1))

    @cached_property
    def document_exposure(self) -> NDArray[np.float64]:
        """The exposure of `documents`, whatever the `measure`."""
        workers = Workers(self.settings.threads)
        return fit_exposure(self.cells, self.stratum_documents, self.stratum_tokens, workers)

    def take(self, rows: ArrayLike) -> Self:
        """The table of some terms, given as row numbers or as a mask."""
        chosen = np.arange(len(self))[np.asarray(rows)] if np.size(rows) else np.empty(0, np.int64)
        some = replace(self, terms=self.terms[chosen], cells=self.cells.take(chosen))
        if (known := vars(self).get("document_exposure")) is not None:
            vars(some)["document_exposure"] = known.take(chosen, axis=0)
        return some

    def selection(self) -> Self:
        """The table of the selected terms, which is where every analysis starts."""
        return self.take(self.terms["selected"].to_numpy())

    def take_keys(self, keys: Iterable[str]) -> Self:
        """The table of the terms that have these keys, in their order."""
        return self.take(self.rows_of(keys))

    def rows_of(self, keys: Iterable[str]) -> NDArray[np.int64]:
        """The row numbers of these keys."""
        wanted = list(keys)
        rows = np.flatnonzero(self.terms["key"].is_in(pl.Series(wanted, dtype=pl.String).implode()))
        found = dict(zip(self.terms["key"].gather(rows).to_list(), rows.tolist(), strict=True))
        for key in (key for key in wanted if key not in found):
            raise InputError(f"The term table has no key {key!r}.")
        return np.array([found[key] for key in wanted], np.int64)

    def rows_named(self, phrases: Iterable[str]) -> dict[str, int]:
        """The row of each phrase that is a term's label, in any case, or a form of its key."""
        left, found = sorted(set(phrases)), dict[str, int]()
        forms = self.concordance or WordForms(self.settings, self.languages)

        def look_up(names: pl.Series, spellings: list[str]) -> None:
            rows = names.is_in(spellings).arg_true().reverse()
            known = dict(zip(names[rows], rows, strict=True))
            found.update((a, known[b]) for a, b in zip(left, spellings, strict=True) if b in known)
            left[:] = [phrase for phrase in left if phrase not in found]

        look_up(self.terms["term"], left)
        if left:
            look_up(self.terms["term"].str.to_lowercase(), [phrase.lower() for phrase in left])
            look_up(self.terms["key"], forms.keys_of(left))
            look_up(self.terms["key"], left)
        return found

    def until(self, period: str | int) -> Self:
        """The table as it stood when the period with this label ended.

        Its rows are the same, but totals and flags use nothing later. IS, `stands_for` and
        `keyword` need the whole corpus, so they are empty. Merges and the concordance stay whole.
        """
        labels = self.periods["period"].to_list()
        if str(period) not in labels:
            raise InputError(f"There is no period {period}: they run {labels[0]} to {labels[-1]}.")
        end = labels.index(str(period)) + 1
        return replace(
            self,
            terms=self.terms.drop("is_absolute", "is_relative", "stands_for", "keyword"),
            periods=self.periods.head(end),
            cells=self.cells.before(end),
            stratum_documents=self.stratum_documents[:end],
            stratum_tokens=self.stratum_tokens[:end],
        ).flagged()

    def to_frame(self) -> pl.DataFrame:
        """A row per term and period in which it occurs."""
        return self._long(self.documents)

    def curves(self, **labels: pl.Series) -> pl.DataFrame:
        """A row per term and period that has documents, zeros included, after any `labels`."""
        return self._long(np.broadcast_to(self.observed, self.documents.shape), **labels)

    def _long(self, cells: NDArray[Any], **labels: pl.Series) -> pl.DataFrame:
        rows, columns = np.nonzero(cells)
        measures = ("documents", "occurrences", "share", "adjusted_share")
        terms = self.terms.with_columns(**labels).select(*labels, "key", "term")
        return terms[rows].with_columns(
            self.periods["period"].gather(columns),
            *(pl.Series(name, getattr(self, name)[rows, columns]) for name in measures),
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `tables/terms.parquet`, which `read_term_table` opens, and `tables/periods.csv`."""
        tables = Path(folder, "tables")
        tables.mkdir(parents=True, exist_ok=True)
        save_table(self, tables / "terms.parquet")
        write_csv(self.periods, tables / "periods.csv")

    def to_wide(
        self,
        values: Literal["documents", "occurrences", "share", "adjusted_share"] = "occurrences",
    ) -> pl.DataFrame:
        """A row per term and a column per period. Missing periods are empty."""
        matrix = pl.from_numpy(
            getattr(self, values), self.periods["period"].to_list(), orient="row"
        )
        missing = self.periods["period"].filter(~self.observed)
        return self.terms.select("term").hstack(
            matrix.with_columns(pl.lit(None, matrix.dtypes[0]).alias(label) for label in missing)
        )


@dataclass(frozen=True, eq=False, repr=False)
class Concordance(Index):
    """The way from a table's terms to its documents, and from any phrases to a table."""

    rules: Rules

    def keys_of(self, phrases: Sequence[str]) -> list[str]:
        """The key of each phrase, as a person would type it."""
        return [self.rules.replacements.get(key) or key for key in self.vocabulary.keys_of(phrases)]

    def tabulate(self, groups: Groups, names: Sequence[str]) -> TermTable:
        """A table with a row for each group of keys, in order, that counts each document once."""
        return self.count_groups(groups, names).flagged()

    def count_groups(self, groups: Groups, names: Sequence[str]) -> TermTable:
        """The same table before it is `flagged`, which is enough for its curves."""
        return self.named_table(names, self.count(self._members(groups)))

    def named_table(self, names: Sequence[str], cells: Cells) -> TermTable:
        """The table of any counts in this corpus, whose rows no setting selects."""
        terms = pl.DataFrame([pl.Series(column, names, pl.String) for column in ("key", "term")])
        settings = AS_GIVEN.settled(threads=self.settings.threads)
        return self.table(terms, cells, settings)

    def table(self, terms: pl.DataFrame, cells: Cells, settings: TermSettings) -> TermTable:
        """The table of these terms and their counts in this corpus, yet to be `flagged`."""
        periods = self.corpus.periods.with_columns(tokens=self.tokens.stratum_tokens.sum(axis=1))
        documents, vocabulary = self.tokens.stratum_documents.sum(axis=1), self.vocabulary
        return TermTable(
            terms.with_columns(titled=self.tokens.titled),
            periods.select("period", "time", "documents", "tokens", "partial"),
            cells,
            self.tokens.stratum_documents,
            self.tokens.stratum_tokens,
            settings,
            vocabulary.forms.languages,
            self,
            sizes={
                "texts": int(documents.sum()),
                "tokens": int(self.tokens.stratum_tokens.sum()),
                "types": vocabulary.types,
                "stems": vocabulary.stems,
            },
        )


def _whole(values: ArrayLike, name: str, dimensions: int = 1) -> NDArray[np.int64]:
    try:
        numbers = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        numbers = np.array(np.nan)
    if numbers.ndim != dimensions:
        raise InputError(
            f"`{name}` must be a {'matrix' if dimensions == 2 else 'list'} of numbers."
        )
    largest = 2**31 - 1 if dimensions == 2 else 2**53
    for wrong in numbers[~((numbers >= 0) & (numbers <= largest) & (numbers == np.floor(numbers)))]:
        raise InputError(f"`{name}` must be whole numbers from 0 to {largest:,}, not {wrong:g}.")
    return numbers.astype(np.int64)
