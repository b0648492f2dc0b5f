"""The corpus as a whole: its account of records, filters, presets, invariance and saving."""

import polars as pl
import pytest
from made_up_papers import documents, papers, reasons, together
from polars.testing import assert_frame_equal

import termtide as tt
from termtide.corpus import loading, saving

NOTICE = " Brought to you by the Quillon Foundation."


@pytest.fixture(scope="module")
def dirty():
    return together(
        papers(100).with_columns(
            pl.col("abstract")
            + pl.when(pl.col("year") > 2006).then(pl.lit(NOTICE)).otherwise(pl.lit(""))
        ),
        papers(4).with_columns(
            abstract=None, doi=pl.format("10.1/{}", "id"), id="copy " + pl.col("id")
        ),
        papers(3, "fr"),
        [
            {"id": "a", "year": None, "title": "An undated note on walls"},
            {"id": "b", "year": 2001, "title": "Author Index"},
            {"id": "c", "year": 2001, "abstract": "[No abstract available]"},
            {
                "id": "d",
                "year": 2002,
                "title": "=SUM(A1) in <i>cells</i>",
                "abstract": "'Tis so. © 2002 Quill.",
            },
        ],
    )


def test_every_record_is_accounted_for(dirty):
    corpus = tt.read_corpus(dirty, years="2001:")
    summary = corpus.summary
    assert summary.excluded == {
        "duplicate": 4,
        "undated": 1,
        "filtered": 11,
        "not-article": 1,
        "no-text": 1,
        "language": 2,
    }
    assert summary.read == dirty.height == summary.used + sum(summary.excluded.values())
    assert summary.used == corpus.periods["documents"].sum() == documents(corpus).height
    assert {rule: n for rule, n in summary.cleaned.items() if n} == {
        "markup": 1,
        "notices": 1,
        "recurring": 30,
    }
    assert (
        corpus.to_frame()
        .select("id", "title", "abstract")
        .equals(dirty.select("id", "title", "abstract"))
    )


def test_counts_cover_excluded_records_and_metadata_does_not(dirty):
    corpus = tt.read_corpus(dirty)
    counts = dict(corpus.counts("excluded").rows())
    assert counts == {None: len(corpus)} | {k: n for k, n in corpus.summary.excluded.items() if n}
    assert sum(corpus.map(len, "year")) == corpus.metadata().height == len(corpus)


def test_records_come_cleaned_in_the_order_asked(dirty):
    corpus = tt.read_corpus(dirty)
    found = corpus.records([110, 108, 110]).select("id", "period", "title", "abstract")
    cleaned = ("d", "2002", "=SUM(A1) in cells", "'Tis so.")
    assert found.rows() == [cleaned, ("b", None, "Author Index", None), cleaned]
    assert corpus.records([]).is_empty()
    with pytest.raises(tt.InputError, match="no record 111"):
        corpus.records([111])


@pytest.mark.parametrize("seed", range(2))
def test_shards_threads_order_and_spilling_change_nothing(dirty, monkeypatch, seed):
    def outcome(corpus):
        records = corpus.records(range(corpus.summary.read)).drop("record")
        return records.hstack(corpus.to_frame().select("excluded")).sort("id")

    whole = tt.read_corpus(dirty, threads=1)
    monkeypatch.setattr(loading, "SHARD_BYTES", 6000 + 3000 * seed)
    monkeypatch.setattr("termtide.workers.kept.MEMORY_BYTES", 0)
    sharded = tt.read_corpus(dirty.sample(fraction=1, shuffle=True, seed=seed), threads=3)
    assert len(sharded.texts) > 3
    assert (sharded.summary, sharded.warnings) == (whole.summary, whole.warnings)
    assert_frame_equal(sharded.periods, whole.periods)
    assert_frame_equal(outcome(sharded), outcome(whole))


def test_many_small_files_make_one_shard(tmp_path):
    for n, part in enumerate(papers(30).iter_slices(1)):
        part.write_csv(tmp_path / f"{n}.csv")
    corpus = tt.read_corpus(tmp_path)
    assert (len(corpus), len(corpus.texts), len(corpus.inputs)) == (30, 1, 30)


@pytest.mark.parametrize("name", ["out.parquet", "out.csv", "folder.parquet"])
def test_a_saved_corpus_reads_back_the_same(dirty, tmp_path, monkeypatch, name):
    if name.startswith("folder"):
        monkeypatch.setattr(loading, "SHARD_BYTES", 15000)
        monkeypatch.setattr(saving, "FILE_BYTES", 15000)
    corpus = tt.read_corpus(dirty)
    corpus.save(tmp_path / name)
    corpus.save(tmp_path / name)
    again = tt.read_corpus(tmp_path / name)
    assert [(path.name, path.is_dir()) for path in tmp_path.iterdir()] == [(name, "folder" in name)]
    assert again.summary == corpus.summary
    assert_frame_equal(again.to_frame(), corpus.to_frame())
    assert_frame_equal(documents(again), documents(corpus))


def test_saved_files_are_versioned_and_safe_in_a_spreadsheet(dirty, tmp_path):
    corpus = tt.read_corpus(dirty)
    corpus.save(tmp_path / "out.csv")
    corpus.save(tmp_path / "out.parquet")
    assert pl.read_csv(tmp_path / "out.csv", infer_schema=False)["title"][-1].startswith("'=SUM")
    assert pl.read_parquet_metadata(tmp_path / "out.parquet")["termtide"] == "corpus 2"


def test_a_period_column_is_saved(tmp_path):
    tt.read_corpus(papers(6).with_columns(wave=pl.col("year") % 2), period="wave").save(
        tmp_path / "a.csv"
    )
    assert tt.read_corpus(tmp_path / "a.csv", period="wave").periods["documents"].to_list() == [
        3,
        3,
    ]


def test_saving_replaces_no_folder_of_the_users(tmp_path):
    (tmp_path / "mine.parquet").mkdir()
    (tmp_path / "mine.parquet/notes.txt").write_text("Mine")
    corpus = tt.read_corpus(papers(3))
    with pytest.raises(tt.InputError, match="holds other files"):
        corpus.save(tmp_path / "mine.parquet")
    with pytest.raises(tt.InputError, match=r"ends in \.parquet or \.csv"):
        corpus.save(tmp_path / "out.xlsx")


def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def fail(records, path):
        path.write_text("half")
        raise pl.exceptions.ComputeError("underlying IO error")

    (tmp_path / "out.parquet").write_text("earlier")
    monkeypatch.setattr(saving, "_write", fail)
    with pytest.raises(tt.InputError, match="free space"):
        tt.read_corpus(papers(3)).save(tmp_path / "out.parquet")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_options_change_without_reading_again(dirty, tmp_path):
    dirty.write_parquet(tmp_path / "in.parquet")
    corpus = tt.read_corpus(tmp_path / "in.parquet", years="2001:")
    (tmp_path / "in.parquet").unlink()
    assert corpus.given == (tmp_path / "in.parquet",)
    assert corpus.with_options(period="year") is corpus
    assert corpus.with_options(threads=1).texts is corpus.texts
    changed = corpus.with_options(preset="trevisani-tuzzi")
    assert changed.summary == tt.read_corpus(dirty, years="2001:", preset="trevisani-tuzzi").summary


def test_presets_clean_only_as_their_papers_did(dirty):
    frame = together(dirty, [{"year": 2001, "title": "On the", "abstract": "Walls stand."}])
    first, second = (
        tt.read_corpus(frame, preset=name) for name in ("trevisani-tuzzi", "tattershall")
    )
    counts = [{reason: n for reason, n in c.summary.excluded.items() if n} for c in (first, second)]
    assert counts[0] == {"undated": 1, "not-article": 1, "no-text": 2}
    assert counts[1] == {"undated": 1, "no-text": 1, "language": 3}
    assert documents(first)["abstract"].is_null().all()
    assert documents(second)["abstract"].str.contains("Quill").sum() == 31


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("strip_markup", "On <i>walls</i>"),
        ("strip_placeholders", "Abstract unavailable"),
        ("strip_headings", "AIMS: We dig."),
        ("strip_notices", "We dig. © 2001 Quill."),
    ],
)
def test_each_rule_has_a_switch(rule, text):
    frame = papers(1).with_columns(abstract=pl.lit(text))
    kept = [
        documents(tt.read_corpus(frame, **{rule: on}))["abstract"][0] == text
        for on in (True, False)
    ]
    assert kept == [False, True]


def test_non_articles_are_told_from_articles():
    minor = [
        "Erratum to: Roman walls",
        "Book Review: Walls",
        "Front Matter",
        "Index to Volume 12",
        "Rejoinder",
    ]
    minor += [
        "Author Correction: Walls",
        "Roman walls (vol 12, pg 345, 2001)",
        "Editorial Board",
        "[Obituary]",
    ]
    minor += [
        "Proceedings of the Third Workshop on Walls",
        "Author index: Volumes 1-9",
        "Editorial",
    ]
    minor += ["The Wall, Volume 12, Number 3", "Session 5: Discussion", "Wall Newsletter: Dates"]
    articles = [
        "Correction of spelling errors",
        "Index of refraction",
        "Editorial bias in newspapers",
    ]
    articles += [
        "Introduction of maize to Peru",
        "Reviews as data",
        "Book review mining",
        "Comment spam",
    ]
    articles += [
        "Erratum rates",
        "Index of volatility",
        "Session types",
        "Program of research on walls",
    ]
    found = reasons([{"year": 2001, "title": title} for title in minor + articles])
    assert found == ["not-article"] * len(minor) + [None] * len(articles)


def test_types_mark_non_articles_unless_they_are_what_is_wanted():
    types = [
        "Article",
        "Review",
        "Letter",
        "Editorial Material; Book Chapter",
        "Published Erratum",
        "book-review",
    ]
    frame = papers(6).with_columns(type=pl.Series(types))
    assert reasons(frame) == [None] * 3 + ["not-article"] * 3
    assert reasons(frame, types="book review") == ["filtered"] * 5 + [None]
    assert reasons(frame.with_columns(type=pl.lit("News"))) == [None] * 6


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"venues": "mind"}, [0]),
        ({"venues": ["Mind*", "J. (A)"]}, [0, 1, 2]),
        ({"types": "article"}, [0, 1]),
        ({"types": "conference paper"}, [2]),
        ({"containing": "neural network"}, [0, 1]),
        ({"containing": ["C++", "neur*"], "years": "2001:"}, [1, 2]),
        ({"containing": "net"}, [2]),
    ],
)
def test_filters(options, kept):
    frame = papers(3).with_columns(
        abstract=pl.Series(["On Neural-Networks.", "A neural\nnetwork", "A net in C++."]),
        venue=pl.Series(["Mind", "Mind & Language", "J. (A)"]),
        type=pl.Series(["JOUR", "journal-article", "inproceedings"]),
    )
    assert documents(tt.read_corpus(frame, **options))["record"].to_list() == kept


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"venues": "Mind"}, r"\(3 filtered\)\. No record matches 'Mind' in `venues`"),
        ({"period": "month"}, "They have no month"),
        (
            {"text": "keywords"},
            'They have no keywords: choose other fields, as with `text="abstract"`',
        ),
        ({"language": "de"}, "3 language"),
        ({"language": "English"}, "code of two letters"),
        ({"years": "2009:2001"}, "first year must not be after"),
        ({"partial_from": 1999}, "periods run from 2000 to 2002"),
    ],
)
def test_messages_say_what_to_do(options, message):
    with pytest.raises(tt.TermtideError, match=message):
        tt.read_corpus(papers(3), **options)


def test_archaeology_keeps_no_publishers_text(shared):
    corpus = tt.read_corpus(shared / "corpora/archaeology.parquet")
    left = documents(corpus)["abstract"].str.contains("Elsevier|Wiley|(?i)rights reserved")
    assert left.sum() <= 2
    assert corpus.periods.filter("partial")["period"].to_list() == ["2024"]


@pytest.mark.parametrize(("news", "warned"), [(2, False), (10, True)])
def test_many_non_articles_get_a_warning(news, warned):
    frame = papers(20).with_columns(type=pl.Series(["editorial"] * news + ["blog"] * (20 - news)))
    assert ("`drop_non_articles=False`" in "".join(tt.read_corpus(frame).warnings)) == warned


def test_records_give_only_dois_that_can_be_linked():
    given = ["https://doi.org/10.1/Ab", "doi:10.1%2Fc", "20441187", None]
    corpus = tt.read_corpus(papers(4).with_columns(doi=pl.Series(given)))
    assert corpus.records(range(4))["doi"].to_list() == ["10.1/Ab", "10.1/c", None, None]


def test_a_document_keeps_its_id_when_files_are_added_or_reordered():
    def ids(*frames):
        used = tt.read_corpus(*frames).to_frame().filter(pl.col("excluded").is_null())
        assert used["id"].is_unique().all()
        return set(used.select("id", "abstract").iter_rows())

    thanks = [{"year": 2001, "abstract": "Thank you all."}] * 2
    first, second = together(papers(20).drop("id"), thanks), papers(20, seed=1).drop("id")
    assert len(ids(first)) == 22
    assert ids(first) < ids(second, first.reverse(), first.head(5)) == ids(first, second)


def test_an_article_with_an_abstract_is_not_excluded_for_its_title():
    titles = [
        "Minutes of the FOMC meetings and stock market volatility",
        "Editorial: independence in local newspapers",
        "Front matter in early printed herbals",
        "Correction to: Roman walls",
        "Erratum",
    ]
    frame = papers(5).with_columns(title=pl.Series(titles))
    assert reasons(frame) == [None] * 3 + ["not-article"] * 2


def test_a_newspaper_keeps_its_news_and_a_journal_does_not():
    press = papers(10).with_columns(
        type=pl.Series(["News", "Editorial", "Article"] * 3 + ["Feature"])
    )
    journal = papers(10, seed=1).with_columns(type=pl.Series(["News Item"] * 3 + ["Article"] * 7))
    journal = journal.with_columns(pl.when(pl.col("type") == "Article").then("abstract"))
    found = tt.read_corpus(press, journal).to_frame()["excluded"].to_list()
    assert found == [None] * 10 + ["not-article"] * 3 + [None] * 7


@pytest.mark.parametrize("text", ["The naïve baker’s café", "Łódź à la carte", "Древний 城墙"])
def test_text_that_was_encoded_twice_is_repaired(text):
    garbled = "".join(
        bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in text.encode()
    )
    rows = [{"year": 2001, "title": garbled, "venue": garbled, "authors": ["GÃ¶del, K."]}]
    corpus = tt.read_corpus(rows, language="all")
    assert corpus.with_options(preset="tattershall").to_frame()["title"][0] == garbled
    found = corpus.to_frame()
    assert found.select("title", "venue", "authors").row(0) == (text, text, ["Gödel, K."])


@pytest.mark.parametrize("title", ["«L’ÉTÉ» in SÃO PAULO and „Fuß“", "An area of 900 Å²"])
def test_rare_letters_are_no_sign_of_it(title):
    assert tt.read_corpus([{"year": 2001, "title": title}]).to_frame()["title"][0] == title


def test_the_user_restores_excluded_records(dirty):
    corpus = tt.read_corpus(dirty.drop("id"))
    found = corpus.to_frame().with_row_index()
    out = found.filter(pl.col("excluded").is_in(["duplicate", "not-article", "language"]))
    chosen = out.unique("excluded", keep="first", maintain_order=True)["index"]
    ids = corpus.records(chosen)["id"].to_list()
    restored = corpus.with_options(keep=ids)
    assert len(restored) == len(corpus) + 3
    assert restored.to_frame()[chosen]["id", "excluded"].rows() == [(name, None) for name in ids]


@pytest.mark.parametrize(
    ("years", "columns", "options", "reason"),
    [
        (4, {"venue": "Revue des études"}, {}, "not-article"),
        (4, {"volume": "7"}, {}, "not-article"),
        (4, {"volume": "7", "type": "book"}, {}, None),
        (3, {"venue": "Revue des études"}, {}, None),
        (4, {"venue": ["Annales", "Bulletin"] * 6}, {}, None),
        (4, {"institutions": "A maker of chips"}, {}, None),
        (4, {"venue": "Revue", "abstract": "Nous avons fouillé le site de la ville."}, {}, None),
        (4, {"venue": "Revue des études"}, {"drop_non_articles": False}, None),
        (4, {"venue": "Revue des études"}, {"preset": "trevisani-tuzzi"}, None),
    ],
)
def test_a_title_that_a_journal_prints_year_after_year_is_no_article(
    years, columns, options, reason
):
    titles = ["Vie de la société"] * years + [f"Les fouilles du site {n}" for n in range(years, 12)]
    frame = pl.DataFrame({"title": titles, "year": range(1990, 2002), **columns})
    assert reasons(frame, **options) == [reason] * years + [None] * (12 - years)
