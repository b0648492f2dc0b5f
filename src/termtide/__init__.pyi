# Made by: python -m termtide.settings.reference
# fmt: off
# ruff: noqa: E501, I001
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypedDict, Unpack

from termtide.comparison.compare import compare as compare
from termtide.comparison.result import Comparison as Comparison
from termtide.corpus.corpus import Corpus as Corpus
from termtide.errors import Cancelled as Cancelled
from termtide.errors import InputError as InputError
from termtide.errors import NotEnoughData as NotEnoughData
from termtide.errors import SettingError as SettingError
from termtide.errors import TermtideError as TermtideError
from termtide.forecast.result import Forecast as Forecast
from termtide.harvesting.job import harvest as harvest
from termtide.lifecycles.criteria import score_partition as score_partition
from termtide.lifecycles.results import Eras as Eras
from termtide.lifecycles.results import Lifecycles as Lifecycles
from termtide.lifecycles.smoothing import Smoothing as Smoothing
from termtide.lifecycles.smoothing import smooth as smooth
from termtide.report.figures.export import plot as plot
from termtide.run.analysis import Analysis as Analysis
from termtide.run.analysis import analyze as analyze
from termtide.run.lookup import TermHistory as TermHistory
from termtide.run.lookup import trace_term as trace_term
from termtide.settings import Settings as Settings
from termtide.terms.table import TermTable as TermTable
from termtide.topics.result import Bursts as Bursts
import termtide.corpus.corpus
import termtide.forecast.result
import termtide.lifecycles.results
import termtide.terms.table
import termtide.topics.result

__version__: str

class _LifecycleSettings(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
    preset: Literal['trevisani-tuzzi', 'tattershall'] | None
    seed: int
    threads: int | None
    cluster_method: Literal['mixture', 'kmeans']
    clusters: int | None
    cluster_range: Iterable[Any] | str | float
    eras: int | None
    lifecycle_terms: int | Literal['all'] | None
    normalisation: Literal['d1', 'none', 'c1', 'c2', 'c3', 'c4', 'r1', 'r2', 'r3', 'c1r1', 'c1r2', 'c1r3', 'c2r1', 'c2r2', 'c2r3', 'c3r1', 'c3r2', 'c3r3', 'c4r1', 'c4r2', 'c4r3'] | None
    distance: Literal['euclidean', 'manhattan', 'correlation', 'derivative', 'dtw'] | None
    dtw_band: float
    restarts: int
    spline_order: int | None
    spline_penalty: int | None
    spline_log10_lambda: float | None
    time_axis: Literal['real', 'index']
    criterion_votes: Literal['family', 'each']

class _CountSettings(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
    preset: Literal['trevisani-tuzzi', 'tattershall'] | None
    seed: int
    threads: int | None
    text: Iterable[Any] | str | float
    period: str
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
    drop_contentless: bool
    strip_markup: bool
    strip_placeholders: bool
    strip_headings: bool
    strip_notices: bool
    strip_recurring: bool
    scheduler: Any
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
    glossary: Any
    stop_words: Any
    thesaurus: Any

class _BurstSettings(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
    preset: Literal['trevisani-tuzzi', 'tattershall'] | None
    seed: int
    threads: int | None
    macd_spans: Iterable[Any] | str | float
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

class _ForecastSettings(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
    preset: Literal['trevisani-tuzzi', 'tattershall'] | None
    seed: int
    threads: int | None
    macd_spans: Iterable[Any] | str | float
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

class _CorpusSettings(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
    preset: Literal['trevisani-tuzzi', 'tattershall'] | None
    seed: int
    threads: int | None
    text: Iterable[Any] | str | float
    period: str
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
    drop_contentless: bool
    strip_markup: bool
    strip_placeholders: bool
    strip_headings: bool
    strip_notices: bool
    strip_recurring: bool
    scheduler: Any

class _TermSettings(TypedDict, total=False):
    progress: Callable[[str, float], object] | None
    preset: Literal['trevisani-tuzzi', 'tattershall'] | None
    seed: int
    threads: int | None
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
    glossary: Any
    stop_words: Any
    thesaurus: Any

def cluster_lifecycles(table: termtide.terms.table.TermTable, **options: Unpack[_LifecycleSettings]) -> termtide.lifecycles.results.Lifecycles: ...
def count_terms(corpus: Any, **options: Unpack[_CountSettings]) -> termtide.terms.table.TermTable: ...
def detect_bursts(table: termtide.terms.table.TermTable, **options: Unpack[_BurstSettings]) -> termtide.topics.result.Bursts: ...
def find_eras(table: termtide.terms.table.TermTable, **options: Unpack[_LifecycleSettings]) -> termtide.lifecycles.results.Eras: ...
def forecast_terms(table: termtide.terms.table.TermTable, *, topics: termtide.terms.table.TermTable | None = None, **options: Unpack[_ForecastSettings]) -> termtide.forecast.result.Forecast: ...
def read_corpus(*inputs: Any, **options: Unpack[_CorpusSettings]) -> termtide.corpus.corpus.Corpus: ...
def read_term_table(path: Any, totals: Any = None, **options: Unpack[_TermSettings]) -> termtide.terms.table.TermTable: ...
