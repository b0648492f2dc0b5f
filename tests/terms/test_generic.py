import polars as pl
import pytest
from plain_counting import AS_IT_IS, documents, totals_of

import termtide as tt

SUBJECTS = [
    "point process",
    "set theory",
    "change detection",
    "total variation",
    "war and peace",
    "big data",
]
FORMULAS = [
    "case study",
    "annual meeting",
    "test results and analysis",
    "samples drawn",
    "total",
    "big",
]


@pytest.fixture(scope="module")
def generic():
    papers = pl.DataFrame({"year": range(2000, 2012), "text": SUBJECTS + FORMULAS})
    return dict(tt.count_terms(papers, min_documents=1).terms["term", "generic"].rows())


@pytest.mark.parametrize("term", SUBJECTS + FORMULAS)
def test_plain_words_may_name_a_subject_or_only_a_formula(generic, term):
    assert generic[term] == (term in FORMULAS)


STYLES = {"en": ("scalable", "boosting"), "fr": ("deux", "prosodie")}


@pytest.mark.parametrize("language", STYLES)
@pytest.mark.parametrize("titled", [True, False])
def test_a_word_that_no_text_repeats_is_style(language, titled):
    style, subject = STYLES[language]
    rows = []
    for n in range(2000):
        own, word = subject if n % 40 == 0 else f"field{n % 40}x", f"{style}, " * (n % 7 == 0)
        title, text = (f"{word}{own}", "") if titled else (None, word)
        rows.append((2000 + n % 9, title, f"{own}, {text}{own}, tide"))
    papers = pl.DataFrame(rows, {"year": int, "title": str, "abstract": str}, orient="row")
    options = AS_IT_IS | {"language": language}
    terms = tt.count_terms(papers, **options).terms
    generic = dict(terms["key", "generic"].rows())
    assert generic[style] and not generic[subject]
    assert terms.filter("ubiquitous")["key"].to_list() == ["tide"]
    listed = tt.count_terms(papers, **options, learn_generic=False).terms
    assert listed.filter(key=style)["generic"].to_list() == [False]


def test_the_searchs_own_words_are_no_subjects_but_their_phrases_are():
    texts = ["Bluetooth mesh", "Bluetooth beacons", "Bluetooth. Mesh", "Bluetooth. Beacons"] * 30
    subject = totals_of(tt.count_terms(documents(texts)), "subject")
    assert subject["bluetooth mesh"] and not subject["bluetooth"]


def test_style_in_real_abstracts(shared):
    papers = pl.read_parquet(shared / "corpora/neurips.parquet").filter(pl.col("year") < 2021)
    for text in ("title,abstract", "abstract"):
        generic = totals_of(tt.count_terms(papers, ngrams=1, text=text), "generic")
        assert all(generic[key] for key in ("scalable", "enabling", "struggle", "predefined"))
        assert not any(generic[key] for key in ("boosting", "kernel", "pruning", "convex"))
