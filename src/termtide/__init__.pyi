# Made by: python -m termtide.settings.reference
# fmt: off
# ruff: noqa: E501, I001, UP037
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict, Unpack

from termtide.actors.describing import Actors as Actors
from termtide.comparison.result import Comparison as Comparison
from termtide.corpus.corpus import Corpus as Corpus
from termtide.errors import Cancelled as Cancelled
from termtide.errors import InputError as InputError
from termtide.errors import NotEnoughData as NotEnoughData
from termtide.errors import SettingError as SettingError
from termtide.errors import TermtideError as TermtideError
from termtide.forecast.emerging import Emerging as Emerging
from termtide.forecast.result import Forecast as Forecast
from termtide.lifecycles.results import Eras as Eras
from termtide.lifecycles.results import Lifecycles as Lifecycles
from termtide.lifecycles.smoothing import Smoothing as Smoothing
from termtide.run.analysis import Analysis as Analysis
from termtide.run.lookup import TermHistory as TermHistory
from termtide.settings import Settings as Settings
from termtide.terms.table import TermTable as TermTable
from termtide.themes.result import Themes as Themes
from termtide.topics.result import Bursts as Bursts
import altair
import collections.abc
import numpy
import os
import termtide.actors.describing
import termtide.analysis.findings
import termtide.comparison.result
import termtide.corpus.corpus
import termtide.forecast.emerging
import termtide.forecast.result
import termtide.harvesting.job
import termtide.lifecycles.results
import termtide.lifecycles.smoothing
import termtide.results
import termtide.run.analysis
import termtide.run.lookup
import termtide.terms.table
import termtide.themes.result
import termtide.topics.result

__version__: str

class _Progress(TypedDict, total=False):
    progress: Callable[[str, float], object] | None

class _Part(_Progress, total=False):
    preset: Literal['trevisani-tuzzi', 'tattershall'] | None
    seed: int
    threads: int | None

class _CorpusSettings(_Part, total=False):
    text: Iterable[Any] | str | float
    period: str
    passages: bool
    partial_from: str | None
    language: str | None
    years: Iterable[Any] | str | float | None
    venues: Iterable[Any] | str | float
    types: Iterable[Any] | str | float
    containing: Iterable[Any] | str | float
    date_column: str | None
    title_column: str | None
    abstract_column: str | None
    keywords_column: str | None
    venue_column: str | None
    id_column: str | None
    date_order: Literal['dmy', 'mdy', 'ymd'] | None
    encoding: str | None
    drop_duplicates: bool
    drop_non_articles: bool
    drop_foreign: bool
    keep: Iterable[Any] | str | float
    drop_contentless: bool
    repair_encoding: bool
    strip_markup: bool
    strip_placeholders: bool
    strip_headings: bool
    strip_notices: bool
    strip_recurring: bool
    scheduler: Any

class _TermSettings(_Part, total=False):
    ngrams: Iterable[Any] | str | float
    word_forms: Literal['inflection', 'stems', 'lemmas', 'none']
    letters_only: bool
    function_words: Literal['inside', 'dropped']
    min_documents: int | None
    min_occurrences: int
    min_share: float
    min_run: int
    min_is: float
    top_phrases: int | None
    fold_fragments: bool
    merge_variants: bool
    learn_generic: bool
    glossary: Any
    stop_words: Any
    thesaurus: Any

class _LifecycleSettings(_Part, total=False):
    cluster_method: Literal['mixture', 'kmeans']
    clusters: int | None
    cluster_range: Iterable[Any] | str | float
    eras: int | None
    lifecycle_terms: int | Literal['all'] | None
    allow_for_coverage: bool
    normalisation: Literal['d1', 'none', 'c1', 'c2', 'c3', 'c4', 'r1', 'r2', 'r3', 'c1r1', 'c1r2', 'c1r3', 'c2r1', 'c2r2', 'c2r3', 'c3r1', 'c3r2', 'c3r3', 'c4r1', 'c4r2', 'c4r3'] | None
    distance: Literal['euclidean', 'manhattan', 'correlation', 'derivative', 'dtw'] | None
    dtw_band: float
    restarts: int
    spline_order: int | None
    spline_penalty: int | None
    spline_log10_lambda: float | None
    time_axis: Literal['real', 'index']
    criterion_votes: Literal['family', 'each']

class _MacdSettings(_Part, total=False):
    macd_spans: Iterable[Any] | str | float

class _BurstSettings(_MacdSettings, total=False):
    burst_method: Literal['scan', 'macd', 'kleinberg']
    false_discovery_rate: float
    min_burst_ratio: float
    min_burst_strength: float | None
    top_bursts: int | None
    kleinberg_ratio: float
    kleinberg_cost: float
    topic_grouping: Literal['leaders', 'hierarchical']
    topic_similarity: float
    max_topics: int
    drawn_topics: int
    topics: Any

class _ThemeSettings(_Part, total=False):
    themes: int | None
    theme_rules: Any
    theme_sample: int
    model: str | None

class _ForecastSettings(_MacdSettings, total=False):
    forecast_method: Literal['pooled', 'forest']
    forecast_horizon: int
    forecast_min_documents: int
    backtest_origins: int
    forest_trees: int
    forest_depth: int
    forest_window: int
    forest_origins: int
    forest_folds: int
    forest_intervals: Iterable[Any] | str | float
    forest_thresholds: Iterable[Any] | str | float

class _ReportSettings(_Part, total=False):
    only: Iterable[Any] | str | float
    figures: Literal['svg', 'pdf', 'png'] | None
    figure: Iterable[Any] | str | float
    title: str | None
    credit: str | None

class _Settings(_ReportSettings, _ForecastSettings, _ThemeSettings, _BurstSettings, _LifecycleSettings, _TermSettings, _CorpusSettings, total=False):
    ...

class _CountSettings(_TermSettings, _CorpusSettings, total=False):
    ...

def analyze(*data: Any, config: str | os.PathLike[str] | None = None, table: str | os.PathLike[str] | None = None, totals: str | os.PathLike[str] | None = None, **options: Unpack[_Settings]) -> termtide.run.analysis.Analysis: ...
def cluster_lifecycles(table: termtide.terms.table.TermTable, **options: Unpack[_LifecycleSettings]) -> termtide.lifecycles.results.Lifecycles: ...
def compare(a: Any, b: Any, *, config: str | os.PathLike[str] | None = None, **options: Unpack[_Settings]) -> termtide.comparison.result.Comparison: ...
def count_terms(corpus: Any, **options: Unpack[_CountSettings]) -> termtide.terms.table.TermTable: ...
def describe_actors(corpus: termtide.corpus.corpus.Corpus, **options: Unpack[_Progress]) -> termtide.actors.describing.Actors: ...
def detect_bursts(table: termtide.terms.table.TermTable, **options: Unpack[_BurstSettings]) -> termtide.topics.result.Bursts: ...
def find_emerging(table: termtide.terms.table.TermTable, *, actors: termtide.actors.describing.Actors | None = None, **options: Unpack[_Progress]) -> termtide.forecast.emerging.Emerging: ...
def find_eras(table: termtide.terms.table.TermTable, **options: Unpack[_LifecycleSettings]) -> termtide.lifecycles.results.Eras: ...
def find_themes(table: termtide.terms.table.TermTable, eras: termtide.lifecycles.results.Eras | None = None, **options: Unpack[_ThemeSettings]) -> termtide.themes.result.Themes: ...
def forecast_terms(table: termtide.terms.table.TermTable, *, topics: termtide.terms.table.TermTable | None = None, themes: termtide.terms.table.TermTable | None = None, **options: Unpack[_ForecastSettings]) -> termtide.forecast.result.Forecast: ...
def harvest(source: str, query: str | None, output: str | os.PathLike[str], *, issn: str | collections.abc.Sequence[str] | None = (), years: str | int | tuple[int | None, int | None] | None = None, **options: Unpack[_Progress]) -> termtide.harvesting.job.Harvest: ...
def open_run(folder: str | os.PathLike[str], **options: Unpack[_Progress]) -> termtide.run.analysis.Analysis: ...
def plot(result: termtide.results.Result, figure: str | None = None, *, terms: str | collections.abc.Iterable[str] = (), **options: Unpack[_Progress]) -> 'altair.LayerChart | altair.ConcatChart | altair.FacetChart': ...
def read_corpus(*inputs: Any, **options: Unpack[_CorpusSettings]) -> 'Corpus': ...
def read_term_table(path: Any, totals: Any = None, **options: Unpack[_TermSettings]) -> termtide.terms.table.TermTable: ...
def score_partition(curves: Any, labels: Any, **options: Unpack[_Progress]) -> dict[str, float]: ...
def smooth(curves: Any, *, times: Any = None, order: int | numpy.integer | None = None, penalty: int | numpy.integer | None = None, log10_lambda: float | int | numpy.number | None = None, **options: Unpack[_Progress]) -> termtide.lifecycles.smoothing.Smoothing: ...
def trace_term(run: termtide.analysis.findings.Findings | str | os.PathLike[str], phrase: str, *, quotations: int = 10, **options: Unpack[_Progress]) -> termtide.run.lookup.TermHistory: ...
