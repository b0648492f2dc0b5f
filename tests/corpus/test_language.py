"""Which records are in the corpus's language."""

import random

import polars as pl
import pytest
from made_up_papers import documents, papers, reasons, together

import termtide as tt
from termtide.cleaning.language import bits
from termtide.cleaning.translations import without_translations

FRENCH = papers(1, "fr").row(0, named=True)
ENGLISH = papers(1, seed=9).row(0, named=True)


@pytest.mark.parametrize(
    ("title", "reason"),
    [
        ("Une méthode pour la détection des erreurs", "language"),
        ("Ein Beitrag zur Theorie der Fehler", "language"),
        (
            "Détection des entités nommées (A method for the detection of named entities)",
            "language",
        ),
        ("Named entities in the press [in French]", "language"),
        ("Named entities in the press [In Norwegian]", "language"),
        (
            "基于深度学习的文本分类方法(A Method for the Classification of Texts by Deep Learning)",
            "language",
        ),
        ("О методах датировки древних поселений", "language"),
        ("Phương pháp nhận dạng thực thể tiếng Việt", "language"),
        ("Bootstrap bias", None),
        ("La Tène brooches", None),
        ("Sima de los Huesos hominins", None),
        ("De novo assembly in vivo", None),
        ("E-mail, de-noising and non-linear filters", None),
        ("α-β γδ ΔΣ designs", None),
        ("The verb 制服 in Mandarin news", None),
    ],
)
def test_a_title_is_foreign_only_on_evidence(title, reason):
    assert reasons(papers(40), [{"year": 2005, "title": title}])[-1] == reason


def test_a_minority_language_goes_and_is_counted():
    corpus = tt.read_corpus(together(papers(100), papers(12, "fr"), papers(3, "de")))
    assert (corpus.languages, len(corpus), corpus.summary.foreign) == (
        ("en",),
        100,
        {"fr": 12, "de": 3},
    )
    assert any('`language="all"`' in warning for warning in corpus.warnings)


def test_a_multilingual_corpus_keeps_its_languages():
    corpus = tt.read_corpus(
        together(papers(50, "de"), papers(40, "fr"), papers(30), papers(2, "es"))
    )
    assert (corpus.languages, corpus.summary.foreign) == (("de", "fr", "en"), {"es": 2})


@pytest.mark.parametrize(
    ("options", "used", "languages"),
    [
        ({"language": "fr"}, 10, ("fr",)),
        ({"language": "FR, en"}, 91, ("fr", "en")),
        ({"language": "all"}, 94, ("en", "fr", "de")),
        ({"drop_foreign": False}, 94, ("en", "fr", "de")),
    ],
)
def test_the_user_chooses_languages(options, used, languages):
    doubtful = [{"year": 2001, "title": "Bootstrap bias"}]
    corpus = tt.read_corpus(
        together(papers(80), papers(10, "fr"), papers(3, "de"), doubtful), **options
    )
    assert (len(corpus), corpus.languages) == (used, languages)


def test_the_abstract_decides_and_a_foreign_title_goes():
    mixed = [FRENCH | {"abstract": ENGLISH["abstract"]}, ENGLISH | {"abstract": FRENCH["abstract"]}]
    corpus = tt.read_corpus(together(papers(40), mixed))
    assert corpus.to_frame()["excluded"].to_list()[-2:] == [None, "language"]
    assert documents(corpus).select("title", "abstract").row(-1) == (None, ENGLISH["abstract"])
    assert reasons(papers(40), mixed, text="title")[-2:] == ["language", None]


@pytest.mark.parametrize("order", [("en", "fr"), ("fr", "en")])
def test_a_translation_beside_the_abstract_goes(order):
    halves = {code: " ".join(papers(2, code, seed=5)["abstract"]) for code in order}
    corpus = tt.read_corpus(
        together(papers(40), [ENGLISH | {"abstract": " ".join(halves.values())}])
    )
    assert documents(corpus)["abstract"][-1] == halves["en"]


def test_a_declared_language_counts_only_where_texts_bear_it_out():
    french = papers(8, "fr").with_columns(language=pl.lit("fre"))
    translated = papers(8, seed=3).with_columns(language=pl.lit("ger"))
    doubtful = [
        {"year": 2001, "title": "Annotation automatique", "language": "fre"},
        {"year": 2001, "title": "Roman pottery", "language": "ger"},
    ]
    assert reasons(papers(80), french, translated, doubtful)[-10:] == [None] * 8 + [
        "language",
        None,
    ]


@pytest.mark.parametrize("language", [None, "sw", "fr"])
def test_texts_that_show_no_language_are_kept(language):
    frame = pl.DataFrame({"year": 2001, "text": [f"kiti meza{n} shule" for n in range(30)]})
    corpus = tt.read_corpus(frame, language=language)
    assert (len(corpus), corpus.languages) == (30, (language or "en",))


def test_acl_loses_its_french_and_chinese_records_and_no_english_one(shared):
    frame = pl.read_parquet(shared / "corpora/acl.parquet").filter(
        pl.col("year").is_in([2005, 2013, 2020])
    )
    declared = frame["language"]
    english = tt.read_corpus(frame.drop("language", "venue")).to_frame()["excluded"] != "language"
    assert english.fill_null(True).filter(declared.is_in(["fra", "zho"])).mean() < 0.03
    assert english.fill_null(True).filter(frame["venue"].is_in(["acl", "emnlp"])).all()
    french = tt.read_corpus(frame, language="fr").to_frame()["excluded"].is_null()
    assert french.filter(declared == "fra").mean() > 0.98
    assert not french.filter(frame["venue"].is_in(["acl", "emnlp"])).any()


@pytest.mark.parametrize("length", [7, 40])
@pytest.mark.parametrize("seed", range(3))
def test_words_that_only_look_like_function_words_exclude_nothing(seed, length):
    rng = random.Random(seed)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = ["".join(rng.choices(syllables, k=rng.randint(1, 4))) for _ in range(600)]
    texts = [" ".join(rng.choices(words, k=length)) for _ in range(200)]
    frame = pl.DataFrame({"year": 2001, "abstract": texts})
    assert reasons(frame, [FRENCH]) == [None] * 200 + ["language"]
    assert tt.read_corpus(frame).languages == ("en",)


FR, EN = "Détection des entités dans la presse", "Detection of entities in the press"


@pytest.mark.parametrize(
    ("title", "language", "own"),
    [
        (f"{FR} ({EN}) [in French]", "fr", FR),
        (f"{EN} ({FR})", "fr", FR),
        (f"{FR} (Named entity detection (NED) tools)", "fr", f"{FR}"),
        (f"{EN} [{FR}]", "en", EN),
        (f"{FR} (DEFT 2021)", "fr", None),
        (f"{FR} (une étude sur des journaux)", "fr", None),
        ("Hominins of the cave (Sima de los Huesos)", "en", None),
    ],
)
def test_a_title_loses_its_translation_and_no_remark(title, language, own):
    assert without_translations(pl.Series([title]), bits([language]))[0] == (own or title)


def test_a_french_corpus_counts_no_english_translation():
    bilingual = [FRENCH | {"id": "both", "title": f"{FR} ({EN}) [in French]"}]
    corpus = tt.read_corpus(together(papers(40, "fr", seed=1), bilingual))
    assert (documents(corpus)["title"][-1], corpus.summary.cleaned["foreign"]) == (FR, 1)


CHINESE = "本文研究了古代城墙的建造方法及其在不同历史时期的演变过程"
JAPANESE = "古代の城壁がどのように造られたかを調べる"


@pytest.mark.parametrize(
    ("titles", "language"),
    [
        ([CHINESE] * 5 + ["古代城墙研究"] * 20 + [JAPANESE], "zh"),
        (["基于CiteSpace的knowledge graph研究综述"] * 5, "zh"),
        ([JAPANESE] * 5 + ["古代城壁研究"] * 20 + [CHINESE], "ja"),
        (["การศึกษากำแพงเมืองโบราณด้วย GIS"] * 5, "th"),
    ],
)
def test_languages_without_spaces_are_named(titles, language):
    frame = pl.DataFrame({"title": [f"{title}{n}" for n, title in enumerate(titles)], "year": 2001})
    corpus = tt.read_corpus(frame)
    assert (corpus.languages, len(corpus)) == ((language,), len(titles) // 5 * 5)
