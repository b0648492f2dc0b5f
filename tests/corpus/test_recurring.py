"""Notices that no list knows, and repeated content that is no notice."""

import random

import polars as pl
import pytest
from made_up_papers import NOUNS, documents, papers, sentence, together

import termtide as tt
from termtide.cleaning import recurring

NOTICE = "Brought to readers in {} by the Quillon Foundation for Open Scholarship"
LATE = pl.col("year") >= 2007
ABSTRACT = pl.col("abstract")


def noticed(frame, text, field="abstract"):
    return frame.with_columns(pl.when(LATE).then(text).otherwise(field).alias(field))


def cleaned(frame, field="abstract", **options):
    return documents(tt.read_corpus(frame, **options))[field].to_list()


@pytest.mark.parametrize(
    "text",
    [
        pl.format(f"{{}} {NOTICE}.", ABSTRACT, "year"),
        pl.format(f"{{}}{NOTICE}", ABSTRACT, "year"),
        pl.format(f"{NOTICE}. {{}}", "year", ABSTRACT),
        pl.format(f"{{}} Quillon Media. {NOTICE}. Do not copy.", ABSTRACT, "year"),
        pl.format("{} Quillon Media. Do not copy.", ABSTRACT),
        pl.format("{} Quillon Press, {}.", ABSTRACT, "year"),
        ABSTRACT.str.replace(". ", f". {NOTICE.format(2001)}. ", literal=True),
    ],
    ids=["last", "unspaced", "first", "three sentences", "short ones", "imprint", "inside"],
)
def test_an_unseen_notice_in_some_years_goes(text):
    assert cleaned(noticed(papers(), text)) == papers()["abstract"].to_list()


def test_a_notice_glued_on_without_a_full_stop_goes():
    plain = papers().with_columns(ABSTRACT.str.strip_chars_end("."))
    assert (
        cleaned(noticed(plain, pl.format(f"{{}} {NOTICE}", ABSTRACT, "year")))
        == plain["abstract"].to_list()
    )
    plain = papers().with_columns(abstract="We " + ABSTRACT.str.to_lowercase())
    assert (
        cleaned(noticed(plain, pl.format(f"{NOTICE} {{}}", "year", ABSTRACT)))
        == plain["abstract"].to_list()
    )


@pytest.mark.parametrize("joint", [". ", " "])
def test_a_notice_after_titles_goes(joint):
    titles = papers().drop("abstract")
    found = cleaned(
        noticed(titles, pl.format(f"{{}}{joint}{NOTICE}.", "title", "year"), "title"), "title"
    )
    assert [title.rstrip(".") for title in found] == titles["title"].to_list()


def test_a_notice_in_place_of_an_abstract_leaves_the_title():
    corpus = tt.read_corpus(noticed(papers(), pl.format(NOTICE, "year")))
    assert corpus.periods["abstracts"].to_list() == [12] * 7 + [0] * 3
    assert corpus.summary.notices == ((NOTICE.format(2007), 36, "recurring"),)
    assert (len(corpus), corpus.summary.cleaned["recurring"]) == (120, 36)


def test_the_rule_can_be_switched_off():
    frame = noticed(papers(), pl.format(f"{{}} {NOTICE}.", ABSTRACT, "year"))
    assert cleaned(frame, strip_recurring=False) == frame["abstract"].to_list()


def test_a_sample_of_documents_finds_the_notice_in_all(monkeypatch):
    monkeypatch.setattr(recurring, "SAMPLE", 100)
    frame = noticed(papers(400), pl.format(f"{{}} {NOTICE}.", ABSTRACT, "year"))
    assert cleaned(frame) == papers(400)["abstract"].to_list()


@pytest.mark.parametrize(
    "ending",
    [
        " Quantum widgets.",
        " We study Quantum Widgets.",
        " And the Late Bronze Age Of The Western Isles.",
    ],
)
def test_repeated_terms_and_phrases_survive(ending):
    stem = ABSTRACT.str.strip_chars_end(".") if "Bronze" in ending else ABSTRACT
    frame = noticed(papers(), stem + ending.replace("And", "in"))
    assert cleaned(frame) == frame["abstract"].to_list()


@pytest.mark.parametrize(("pool", "own"), [(1, 0), (4, 0), (30, 0), (30, 1), (300, 0)])
def test_a_corpus_made_of_stock_sentences_keeps_them(pool, own):
    rng = random.Random(0)
    stock = [sentence(rng) for _ in range(pool)]
    texts = [
        " ".join(rng.choices(stock, k=3) + [sentence(rng) for _ in range(own)]) for _ in range(600)
    ]
    assert cleaned(papers(600).with_columns(abstract=pl.Series(texts))) == texts


def test_a_publishers_notice_goes_even_among_stock_sentences():
    texts = pl.Series([f"We study the {noun} in some detail." for noun in NOUNS * 12])
    frame = papers(len(texts)).with_columns(abstract=texts)
    assert cleaned(noticed(frame, ABSTRACT + " Reproduced by leave of Quillon.")) == texts.to_list()


def test_titles_of_a_series_survive():
    frame = noticed(
        papers(),
        "Studies in the history of probability and statistics. " + pl.col("title"),
        "title",
    )
    assert cleaned(frame, "title") == frame["title"].to_list()


def test_no_document_is_emptied():
    posts = papers().select("year", text=ABSTRACT + " Sent from my pocket telephone today.")
    alone = [{"year": 2005, "text": "Sent from my pocket telephone today."}]
    assert cleaned(together(posts, alone)) == [*papers()["abstract"], alone[0]["text"]]


def test_a_common_last_word_is_not_taken_with_a_glued_notice():
    plain = papers(300).with_columns(
        ABSTRACT.str.strip_chars_end(".")
        + pl.when(pl.col("year") == 2008).then(pl.lit(" Corpus")).otherwise(pl.lit(""))
    )
    assert (
        cleaned(noticed(plain, ABSTRACT + " " + NOTICE.format(2001))) == plain["abstract"].to_list()
    )


@pytest.mark.parametrize("field", ["title", "abstract"])
def test_an_english_notice_keeps_no_foreign_record(field):
    titles = together(papers(), papers(10, "fr")).with_columns(abstract=pl.lit(None, pl.String))
    text = pl.concat_str(field, pl.format(NOTICE, "year"), separator=". ", ignore_nulls=True)
    assert tt.read_corpus(noticed(titles, text, field)).summary.foreign == {"fr": 10}


def test_a_record_whose_chosen_field_is_only_a_notice_has_no_text():
    corpus = tt.read_corpus(noticed(papers(), pl.format(NOTICE, "year")), text="abstract")
    assert corpus.summary.excluded["no-text"] == 36


def test_an_opening_of_hundreds_of_titles_is_no_series():
    frame = noticed(papers(400), pl.format(f"{NOTICE}. {{}}", "year", "title"), "title")
    assert cleaned(frame, "title") == papers(400)["title"].to_list()


@pytest.mark.parametrize("stop", [".", ""])
def test_a_notice_hides_no_other_boilerplate(stop):
    frame = papers().with_columns(
        pl.format(
            f"{{}} Code for {{}} is at https://example.org{stop}",
            ABSTRACT,
            pl.col("title").str.to_lowercase(),
        )
    )
    frame = noticed(frame, pl.format(f"{{}} {NOTICE}.", ABSTRACT, "year"))
    assert cleaned(frame) == papers()["abstract"].to_list()


SOME = pl.int_range(pl.len()) % 7 < 2
PAGE = (
    "{} Authors: Ada Quill Mind College View Profile Total Citations{} Get Citation AlertsNew "
    "Citation Alert added!This alert has been added and will be sent to:You will be notified "
    "whenever a record that you have chosen has been cited.Manage my AlertsNew Citation Alert!"
)


def in_some(frame, text, field="abstract"):
    return frame.with_columns(pl.when(SOME).then(text).otherwise(field).alias(field))


@pytest.mark.parametrize(
    "text",
    [
        pl.format(f"{{}} {NOTICE}.", ABSTRACT, "year"),
        ABSTRACT + " Supplied by the Quillon Foundation.",
        ABSTRACT + " This record was supplied under a regional exchange agreement.",
        ABSTRACT + " (Applause.)",
        ABSTRACT + "(ZQX)",
        "<<STX>> " + ABSTRACT,
        ABSTRACT.str.replace(". ", ". {page break} ", literal=True),
        ABSTRACT.str.replace(". ", ". (Loud cheers) ", literal=True),
        ABSTRACT.str.replace(" ", " [laughter] "),
        ABSTRACT.str.replace(". ", ". Areas covered: ", literal=True),
        "Extended abstract: " + ABSTRACT,
    ],
)
def test_debris_in_a_minority_of_documents_goes(text):
    assert cleaned(in_some(papers(), text)) == papers()["abstract"].to_list()


@pytest.mark.parametrize("mark", ["ETX", "Citation Alert", "Sent from my pocket telephone."])
def test_the_mark_of_one_source_goes(mark):
    frame = papers(240).with_columns(venue=pl.when(SOME).then(pl.lit("A")).otherwise(pl.lit("B")))
    assert cleaned(in_some(frame, ABSTRACT + f" {mark}")) == frame["abstract"].to_list()


def test_a_copied_web_page_goes_whole():
    frame = in_some(papers(), pl.format(PAGE, pl.col("title").str.to_titlecase(), "id"))
    assert cleaned(frame) == in_some(papers(), None)["abstract"].to_list()


def test_a_speakers_label_goes():
    speech = ABSTRACT.str.replace(". ", ".\n\nAudience members. ", literal=True)
    found = cleaned(in_some(papers(), speech))
    assert [" ".join(text.split()) for text in found] == papers()["abstract"].to_list()


@pytest.mark.parametrize(
    "text",
    [
        ABSTRACT + " Mendelian randomization analysis was performed.",
        ABSTRACT + " Quantum Widgets.",
        "Quantum widgets. " + ABSTRACT,
        ABSTRACT.str.replace(
            ". ", ". Risk of bias was assessed with the Cochrane tool. ", literal=True
        ),
        ABSTRACT.str.replace(". ", ". We ask: ", literal=True),
        ABSTRACT.str.replace(" ", " (Quercus sp.) [MASK] (in Spain) "),
    ],
)
def test_recurring_content_stays(text):
    frame = in_some(papers(), text)
    assert cleaned(frame) == frame["abstract"].to_list()


def test_a_sentence_on_the_subject_of_its_titles_stays_however_common():
    frame = noticed(
        papers(), ABSTRACT + " A two-sample Mendelian randomization study was performed."
    )
    frame = noticed(frame, pl.col("title") + " by Mendelian randomization", "title")
    assert cleaned(frame) == frame["abstract"].to_list()


@pytest.mark.parametrize(
    "ending",
    [
        "? Evidence from a Natural Experiment",
        "? A Systematic Review and Meta-Analysis of Randomized Controlled Trials",
        ": A Systematic Review and Meta-Analysis of Randomized Controlled Trials",
        " (Mus musculus)",
        " (Spain)",
        " (GAN)",
    ],
)
def test_a_subtitle_stays(ending):
    frame = noticed(papers(), pl.col("title") + ending, "title")
    assert cleaned(frame, "title") == frame["title"].to_list()


def test_a_tag_on_titles_goes_unless_its_words_are_a_subject():
    frame = in_some(papers(), pl.col("title") + " (Extended Abstract)", "title")
    spelt = [{"year": 2001, "title": "Walls of the harbour: extended abstract"}]
    assert cleaned(together(frame, spelt), "title") == [*papers()["title"], "Walls of the harbour"]
    subject = papers(seed=1).with_columns(title="Extended abstract " + pl.col("title"))
    assert cleaned(together(frame, subject), "title")[:120] == frame["title"].to_list()


def test_a_headline_keeps_its_subject():
    frame = in_some(papers(), "Brexit: " + ABSTRACT).drop("title")
    assert cleaned(frame) == frame["abstract"].to_list()
