"""The methods section of a paper, from the settings that a run really used."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version

from termtide.analysis.findings import Findings
from termtide.analysis.timeline import Timeline
from termtide.corpus import Corpus
from termtide.forecast.result import Forecast
from termtide.lifecycles.results import Eras, Lifecycles
from termtide.report.columns import EXCLUSIONS
from termtide.terms import TermTable
from termtide.topics import Bursts
from termtide.wording import amount, counted, listed, percent

REFERENCES = {
    "Benjamini and Hochberg": "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society, Series B, 57(1), 289–300.",
    "Kleinberg": "Kleinberg, J. (2003). Bursty and hierarchical structure in streams. Data "
    "Mining and Knowledge Discovery, 7(4), 373–397.",
    "Porter": "Porter, M. F. (1980). An algorithm for suffix stripping. Program, 14(3), 130–137.",
    "Tattershall et al.": "Tattershall, E., Nenadic, G. and Stevens, R. D. (2020). Detecting "
    "bursty terms in computer science research. Scientometrics, 122(1), 681–699. "
    "https://doi.org/10.1007/s11192-019-03307-5",
    "Trevisani and Tuzzi": "Trevisani, M. and Tuzzi, A. (2018). Chronological corpora curve "
    "clustering: from scientific corpora construction to knowledge dynamics discovery through word "
    "life-cycles clustering. MethodsX.",
}
_CLEANING = {
    "markup": "markup",
    "placeholders": "placeholder text",
    "headings": "the headings of structured abstracts",
    "notices": "notices of copyright or availability",
    "recurring": "sentences that recur across many documents",
    "foreign": "translations",
}
_DISTANCES = {"euclidean": "Euclidean", "manhattan": "Manhattan", "dtw": "dynamic time warping"}


@dataclass(frozen=True)
class Methods:
    paragraphs: list[str]
    references: list[str]
    """Those that the paragraphs cite, in alphabetical order."""


def describe_methods(findings: Findings) -> Methods:
    settings = findings.settings
    preset = f" under its {settings.preset} preset" if settings.preset else ""
    opening = f"We used termtide {version('termtide')}{preset}, with random seed {settings.seed}."
    stages = [[opening, *_corpus(findings.corpus, findings.table), *_terms(findings)]]
    if findings.lifecycles is not None:
        stages.append([*_lifecycles(findings.lifecycles, findings.table), *_eras(findings.eras)])
    elif findings.eras is not None:
        stages.append(list(_eras(findings.eras)))
    if findings.bursts is not None:
        stages.append(list(_bursts(findings.bursts, findings.corpus is not None)))
    if findings.forecast is not None:
        stages.append(list(_forecast(findings.forecast, Timeline(findings.table.periods))))
    paragraphs = [" ".join(sentences) for sentences in stages if sentences]
    text = " ".join(paragraphs)
    cited = [
        full for name, full in REFERENCES.items() if f"({name}, " in text or f"{name} (" in text
    ]
    return Methods(paragraphs, cited)


def _corpus(corpus: Corpus | None, table: TermTable) -> Iterator[str]:
    labels = table.periods["period"].filter(table.observed)
    timeline, empty = Timeline(table.periods), table.periods.height - len(labels)
    gaps = f", not counting {empty:,} empty" if empty else ""
    extent = timeline.dates_in_full(labels[0], labels[-1])
    dates = f"{counted(len(labels), timeline.unit)} ({extent}{gaps})"
    if corpus is None:
        yield f"We started from a table of {counted(len(table), 'term')} over {dates}."
        return
    summary, settings = corpus.summary, corpus.settings
    reasons = [f"{EXCLUSIONS[reason]}: {n:,}" for reason, n in summary.excluded.items() if n]
    if reasons:
        yield (
            f"Of {counted(summary.read, 'record')}, we excluded {summary.read - summary.used:,} "
            f"({'; '.join(reasons)}), which left {counted(summary.used, 'document')} over {dates}."
        )
    else:
        yield f"We used all {counted(summary.used, 'record')}, over {dates}."
    if timeline.is_numbered:
        yield f"Each {settings.period} was a period, dated by the mean year of its documents."
    filters = [
        f"{name} {listed(values)}"
        for name, values in (
            ("the venues", settings.venues),
            ("the document types", settings.types),
            ("texts that hold any of", settings.containing),
        )
        if values
    ]
    if settings.years and any(settings.years):
        ends = zip(("from", "up to"), settings.years, strict=True)
        filters.append("the years " + " ".join(f"{word} {year}" for word, year in ends if year))
    if filters:
        yield f"The filters kept only {'; '.join(filters)}."
    has_abstracts = corpus.periods["abstracts"].sum() > 0
    fields = [name for name in settings.text if name != "abstract" or has_abstracts]
    names = {"title": "titles", "abstract": "abstracts", "keywords": "keywords"}
    if not table.terms["titles"].sum() and "abstract" in fields:
        fields, names["abstract"] = [name for name in fields if name != "title"], "texts"
    removed = [what for rule, what in _CLEANING.items() if summary.cleaned.get(rule)]
    cleaning = f", after removing {listed(removed)}" if removed else ""
    yield f"We read their {listed(names[field] for field in fields or settings.text)}{cleaning}."
    if len(partial := table.periods["period"].filter(table.periods["partial"])):
        yield f"We treated {listed(partial)} as unfinished."


def _terms(findings: Findings) -> Iterator[str]:
    table, settings = findings.table, findings.table.settings
    if findings.corpus is not None:
        low, high = settings.ngrams
        is_english = table.languages[:1] == ("en",)
        forms = {
            "inflection": "with plurals folded into singulars"
            if is_english
            else "reduced to lemmas",
            "stems": "reduced to " + ("Porter stems (Porter, 1980)" if is_english else "stems"),
            "lemmas": "reduced to lemmas",
            "none": "as they were written",
        }
        length = counted(high, "word") if low == high else f"{low} to {high} words"
        dropped = ", after dropping function words" if settings.function_words == "dropped" else ""
        yield (
            f"Terms were runs of {length} that cross no punctuation, "
            f"{forms[settings.word_forms]}{dropped}."
        )
    if settings.thesaurus:
        yield "Variants were merged by a thesaurus."
    yield from _selection(table)
    if findings.settings.preset:
        return
    if table.measure == "occurrences":
        yield "Trends were measured in occurrences, against each period's total."
    elif table.stratum_documents.any(axis=0).sum() > 1:
        yield "Shares of documents were adjusted for the changing mix of text lengths."


def _selection(table: TermTable) -> Iterator[str]:
    settings = table.settings
    conditions = []
    if (settings.min_documents or 0) > 1:
        conditions.append(f"were in at least {settings.min_documents:,} documents")
    if settings.min_occurrences > 1:
        conditions.append(f"occurred at least {settings.min_occurrences:,} times")
    if settings.min_share:
        run = f" for {settings.min_run} periods running" if settings.min_run > 1 else ""
        conditions.append(
            f"were in over {percent(settings.min_share)} of a period's documents{run}"
        )
    if settings.glossary:
        conditions.append("stood in the glossary")
    elif settings.top_phrases is not None:
        conditions.append(
            f"were single words or among the {settings.top_phrases:,} phrases of highest IS index"
        )
    if settings.min_is:
        conditions.append(f"had, if phrases, a relative IS index of at least {settings.min_is:g}")
    if settings.stop_words:
        conditions.append("were not on a stop list")
    if settings.fold_fragments and table.concordance is not None:
        conditions.append("were not mere fragments of a longer phrase")
    which = f" that {listed(conditions)}" if conditions else ""
    yield f"We analysed the {counted(table.terms.filter('selected').height, 'term')}{which}."


def _lifecycles(result: Lifecycles, table: TermTable) -> Iterator[str]:
    settings, terms = result.settings, counted(len(result.table), "term")
    if len(result.table) < table.terms["selected"].sum():
        yield (
            f"For life cycles and eras we took the {terms} most likely to name a subject, judged "
            "by how they are used in titles and texts, and never by their trend."
        )
        terms = "these terms"
    tried = f"{result.evidence['k'].min()!s} to {result.evidence['k'].max()!s} clusters"
    if (fit := result.smoothing) is None:
        yield (
            f"We grouped the life cycles of {terms}, in the spirit of Trevisani and Tuzzi (2018), "
            "with a multinomial mixture of smooth curves that lets each term come a little early "
            f"or late and weighs its counts by their sampling noise. We tried {tried}."
        )
    else:
        searched, distance = fit.search.height > 1, settings.distance or "euclidean"
        yield (
            f"Following Trevisani and Tuzzi (2018), the occurrences of {terms} were normalised "
            f"({settings.normalisation or 'd1'}) and smoothed with B-splines of order {fit.order}, "
            f"a roughness penalty of order {fit.penalty} and log₁₀ λ = {fit.log10_lambda:g} "
            f"({amount(fit.df)} degrees of freedom)"
            f"{', chosen by generalised cross-validation' if searched else ''}, on "
            f"{'real time' if settings.time_axis == 'real' else 'evenly spaced periods'}."
        )
        yield (
            f"The curves were clustered by k-means with the {_DISTANCES.get(distance, distance)} "
            f"distance and {counted(settings.restarts, 'k-means++ start')} for each of {tried}, "
            f"and {result.criteria['criterion'].n_unique()} quality criteria voted on their number."
        )
        if settings.criterion_votes == "family":
            yield "Variants of one criterion shared a vote."
    if result.structure == "none":
        yield "The life cycles differed no more than chance would make them."
    elif result.structure == "continuum":
        yield "The life cycles shade into each other, so no number of clusters is the true one."
    if result.k == result.recommended:
        yield f"We kept the recommended number, {result.k}."
    else:
        yield f"We chose {result.k}, where the evidence recommended {result.recommended}."


def _eras(result: Eras | None) -> Iterator[str]:
    if result is None:
        return
    if result.eras.is_empty():
        yield "No eras were dated."
        return
    chosen = ", a number that we chose," if result.settings.eras else ""
    yield (
        f"Separately, we cut the periods into {counted(result.eras.height, 'era')}{chosen} by "
        "minimising Ward's criterion on their chi-square profiles, and described each by the "
        "terms of highest standardised log ratio against the other eras."
    )


def _bursts(result: Bursts, has_documents: bool) -> Iterator[str]:
    settings = result.settings
    terms = counted(result.tested, "term")
    if settings.burst_method == "scan":
        yield (
            f"Bursts were found by scanning every span of periods of {terms} with a "
            "likelihood-ratio test that allows for overdispersion. We held the false discovery "
            f"rate to {percent(settings.false_discovery_rate)} by a weighted form of the "
            "procedure of Benjamini and Hochberg (1995), and required a share at least "
            f"{settings.min_burst_ratio:g} times its baseline."
        )
    elif settings.burst_method == "macd":
        yield (
            f"The prevalence of {terms} was scored by moving average convergence divergence with "
            f"spans of {listed(settings.macd_spans)} periods, scaling the histogram by the square "
            "root of the highest prevalence (Tattershall et al., 2020)."
        )
    else:
        yield (
            f"Bursts of {terms} were found by the batched two-state model (Kleinberg, 2003), with "
            f"s = {settings.kleinberg_ratio:g} and γ = {settings.kleinberg_cost:g}."
        )
    if settings.min_burst_strength:
        yield f"We kept bursts stronger than {settings.min_burst_strength:g}."
    is_cut = settings.top_bursts or (
        settings.burst_method == "macd" and settings.min_burst_strength is None
    )
    found = counted(result.bursts.height, "burst")
    yield f"We report the strongest {found}." if is_cut else f"This gave {found}."
    if result.topics.height:
        grouping = "by the words and the timing that they share"
        if has_documents:
            grouping = {
                "leaders": "around leading terms whose documents and timing they share",
                "hierarchical": "by hierarchical clustering of their co-occurrence in documents",
            }[settings.topic_grouping] + f" (similarity {settings.topic_similarity:g})"
        edited = ", which we then edited" if settings.topics else ""
        which = "The stronger ones" if result.bursts["topic"].has_nulls() else "They"
        yield (
            f"{which} were grouped {grouping} into "
            f"{counted(result.topics.height, 'topic')}{edited}."
        )


def _forecast(result: Forecast, timeline: Timeline) -> Iterator[str]:
    settings = result.settings
    if settings.forecast_method == "forest":
        yield (
            f"Following Tattershall et al. (2020), a random forest ({settings.forest_trees} trees "
            f"of depth {settings.forest_depth}) called rises and falls of bursty terms "
            f"{listed(settings.forest_intervals)} periods ahead, from the MACD features of "
            f"{settings.forest_window} periods, with balanced classes and "
            f"{settings.forest_folds}-fold cross-validation. We also tested it out of time, and "
            "with the periods shuffled."
        )
    else:
        yield (
            f"From {timeline.dates_in_full(result.origin)}, we forecast the shares of "
            f"{counted(result.terms['key'].n_unique(), 'term')}, each in at least "
            f"{settings.forecast_min_documents} documents of the last three periods, up to "
            f"{counted(settings.forecast_horizon, timeline.unit)} ahead, with 80% intervals and a "
            "probability of rising. The candidates were one regression, pooled over all terms, and "
            "four naive forecasts."
        )
    yield result.verdict
