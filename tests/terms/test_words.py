import polars as pl
import pytest
from plain_counting import documents, totals_of

import termtide as tt
from termtide.concordance.forms import WordForms
from termtide.concordance.plurals import french_singulars, singulars
from termtide.settings import TermSettings


def labels(texts, titles=None, **options):
    table = tt.count_terms(documents(texts, titles=titles), **{"min_documents": 1} | options)
    return totals_of(table, "term")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("COVID-19, SARS-CoV-2 and IL6", {"COVID-19", "SARS-CoV-2", "IL6"}),
        ("k-means or in-context C++ R&D", {"k-means", "in-context", "C++", "R&D"}),
        ("GPT-4-based tide–wave", {"GPT-4", "based", "tide", "wave"}),
        ("see https://example.org/tide?x=1, www.example.org or a@example.org", {"see"}),
        ("in 1999, 3.14 or 1,000 (12%) of 1990-1995 2.0 tides", {"tides"}),
        ("the U.S. told us, e.g. so", {"US", "told"}),
        (
            "co\xadoperate™ “quoted” students' O’Brien",
            {"cooperate", "quoted", "students", "O'Brien"},
        ),
    ],
)
def test_where_words_begin_and_end(text, words):
    assert set(labels([text], ngrams=1).values()) == words


@pytest.mark.parametrize(
    "pair",
    """
    model:models llm:llms embedding:embeddings study:studies approach:approaches cache:caches
    bias:biases analysis:analyses corpus:corpora matrix:matrices process:processes movie:movies
    topic:topics gpu:gpus api:apis hypothesis:hypotheses case:cases house:houses virus:viruses
    box:boxes size:sizes series:series species:species physics:physics bayes:bayes idea:ideas
    status:status gas:gases basis:basis class:classes news:news k-means:k-means bureau:bureaus
    """.split(),
)
def test_plurals(pair):
    one, many = pair.split(":")
    assert singulars(pl.Series([one, many])).to_list() == [one, one]


def test_french_plurals():
    many = "syntaxiques données réseaux lexicaux travaux lieux contenus corpus français taux cours"
    one = "syntaxique donnée réseau lexical travail lieu contenu corpus français taux cours"
    assert french_singulars(pl.Series(f"{many} {one}".split())).to_list() == one.split() * 2


@pytest.mark.parametrize(
    ("same", "other"),
    [
        (["LLMs", "LLM", "llms"], "LLaMA"),
        (["transformers", "Transformer", "transformer's"], "transformation"),
        (["embeddings", "embedding"], "embed"),
        (["GPs", "GP"], "GPS"),
        (["pre-trained", "pretrained", "Pre‐Trained"], "trained"),
        (["time-series", "time series", "TIME-SERIES"], "time"),
        (["NEURAL NETWORKS", "neural network"], "neural"),
    ],
)
def test_one_key_for_the_forms_of_a_term(same, other):
    *keys, other_key = WordForms(TermSettings(), ("en",)).keys_of([*same, other])
    assert len(set(keys)) == 1
    assert other_key != keys[0]


def test_the_label_is_the_commonest_spelling_of_the_whole_phrase():
    texts = ["language models"] * 3 + ["language model"] * 2 + ["model"] * 9 + ["zero-shot"] * 2
    found = labels([*texts, "zero shot"])
    assert (found["language model"], found["model"]) == ("language models", "model")
    assert found["zero shot"] == "zero-shot"


def test_capitals_stay_only_on_names_and_acronyms():
    text = "Fitting hidden Markov chains with BERT during Iron Age. An older age, rusty iron."
    found = labels([text] * 3 + ["a hidden MARKOV chain"], ["Fitting Hidden Markov Chains"] * 4)
    wanted = ["fitting", "hidden Markov chains", "Markov", "BERT", "Iron Age", "iron"]
    assert set(wanted) <= set(found.values())


def test_stems_are_labelled_by_the_singular_noun_or_the_typical_word():
    texts = ["modelling"] * 5 + ["models", "model", "estimating", "estimating", "estimated", "used"]
    found = labels(texts, word_forms="stems")
    assert found == {"model": "model", "estim": "estimating", "us_": "used"}


def test_letters_only_cuts_at_digits_and_hyphens():
    assert set(labels(["COVID-19 k-mean"], letters_only=True)) == {"covid", "k", "mean", "k mean"}


def test_lemmas_fold_verbs_and_new_plurals():
    found = tt.count_terms(documents(["ran", "running", "LLMs — «»", "LLM"]), word_forms="lemmas")
    assert totals_of(found) == {"llm": 2, "run": 2}


@pytest.mark.parametrize("word_forms", ["inflection", "stems"])
def test_french_has_its_own_function_words_and_forms(word_forms):
    titles = [
        "L'analyse d’erreurs des réseaux (of the)",
        "Une analyse d'erreurs pour le réseau (of the)",
    ]
    frame = pl.DataFrame({"year": 2000, "title": titles})
    table = tt.count_terms(frame, language="fr", word_forms=word_forms, min_documents=2)
    assert set(table.terms["term"]) == {"analyse", "analyse d'erreurs", "erreurs", "réseau"}


def written(texts, titles=None, **options):
    return set(labels(texts, titles, **options).values())


def test_title_case_and_capitals_throughout_make_no_names():
    titles = ["Relations between Interest Rates", "INTEREST RATES IN CHINA", "TRADE WITH CHINA"] * 3
    texts = ["On interest rates in China."] + ["The interest rate."] * 2 + ["Nothing."] * 6
    assert {"interest rates", "China"} <= written(texts, titles)


def test_a_word_has_its_capital_only_in_the_phrases_that_give_it_one():
    texts = ["Under the Affordable Care Act."] * 2 + ["On health care. An act of care."] * 3
    texts += ["Affordable Care Act rules"] * 8 + [
        "More affordable housing. A non-Gaussian law."
    ] * 2
    assert {"Affordable Care Act", "affordable housing", "health care", "non-Gaussian"} <= written(
        texts, fold_fragments=False
    )


@pytest.mark.parametrize(
    ("language", "usual", "rare", "unaccented"),
    [
        ("de", "das Wort", "die Wörter", ["die Universität", "die Universitat"]),
        ("es", "va el pueblo", "irán los pueblos", ["la educación", "la educacion"]),
    ],
)
def test_no_rare_form_names_a_word_for_having_an_accent(language, usual, rare, unaccented):
    texts = [usual] * 5 + [rare, unaccented[0]] + [unaccented[1]] * 3
    labels = tt.count_terms(documents(texts), language=language, ngrams=1).terms["term"]
    assert set(labels) == {*usual.split(), unaccented[0].split()[1]} - {"das", "el"}


def test_a_german_noun_goes_with_its_plural_and_not_with_a_verb():
    texts = ["das Land", "die Länder", "der Erfolg", "die Erfolge", "es erfolgt", "er landet"] * 2
    table = tt.count_terms(documents(texts), language="de", ngrams=1)
    assert totals_of(table) == {"land": 4, "erfolg": 4, "erfolgen": 2, "landen": 2}
    assert table.concordance.keys_of(["land", "LÄNDER"]) == ["land", "land"]


def test_the_german_spelling_reform_makes_no_term():
    texts = ["er muß große Maße", "er muss größte Masse", "daß großen Schluß", "dass Schlüsse"] * 2
    totals = totals_of(tt.count_terms(documents(texts), language="de", ngrams=1))
    assert (totals["gross"], totals["schluss"]) == (6, 4)
    assert not any(key.startswith(("mu", "mü", "da")) for key in totals)


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", "Maßnahme Maßnahmen"),
        ("de", "Straße Straßen"),
        ("el", "κόσμος κόσμου κόσμο"),
        ("el", "γλώσσα γλώσσας γλώσσες"),
        ("el", "ιστορία ΙΣΤΟΡΙΑ"),
        ("tr", "araştırmaları ARAŞTIRMALARI"),
        ("fr", "œuvre oeuvre OEUVRES"),
        ("ru", "война войны войной"),
        ("pl", "miasto miasta miastem"),
    ],
)
def test_forms_of_one_word_are_one_term_whatever_their_letters(language, forms):
    texts = forms.split() * 2
    assert tt.count_terms(documents(texts), language=language).terms["documents"].to_list() == [
        len(texts)
    ]


def test_a_word_that_only_lacks_its_accents_is_the_accented_word():
    texts = ["le système expert", "un systeme expert", "les systemes", "la marche", "le marché"] * 2
    table = tt.count_terms(documents(texts), language="fr")
    assert totals_of(table) == {
        "système": 6,
        "expert": 4,
        "système expert": 4,
        "marche": 2,
        "marché": 2,
    }
    assert "système" in table.terms["term"]
    assert table.concordance.keys_of(["Systeme"]) == ["système"]
