"""What the tagged dialects hold beyond the small cases, and PubMed's updates."""

import docx
import pytest
from reading import read, saved

import termtide as tt

RULE = "_" * 60
PROQUEST = f"""{RULE}

Document 1 of 1

Moss on roofs

Publication info: Invented Times ; Leeds [Leeds]. 04 Mar 2019: 1.

Abstract: None available.

Full text: It grows.

Mayor: We know.

Subject: Mosses; Roofs

Publication title: Invented Times; Leeds

First page: 1

Publication date: Mar 4, 2019

{RULE}

Contact ProQuest
"""
NEXIS = """Time Of Request: Friday, March 20, 2024

          1 of 1 DOCUMENTS

          Invented Times

          March 4, 2019 Monday
          Edition 1

Moss on
roofs

BYLINE: By Ada Quill, Reporter

LENGTH: 5 words

DATELINE: LEEDS

It grows.

Mayor: We know.

LOAD-DATE: March 5, 2019

          Copyright 2019 Invented Times
"""
NEXIS_UNI = """Moss on roofs
Invented Times
March 4, 2019 Monday

Copyright 2019 Invented Times All Rights Reserved
Length: 5 words
Byline: Ada Quill
Body

It grows.

Mayor: We know.

Load-Date: March 5, 2019

End of Document
"""
ERIC = """OWN - ERIC
TI  - Moss on roofs
OT  - Mosses
JT  - Invented Times
AB  - It grows. Mayor:
      We know.
DP  - Mar 4, 2019

"""
NOTEEXPRESS = """{Reference Type}: Journal Article
{Title}: Moss on roofs
{Journal}: Invented Times
{Date}: 2019-03-04
{Abstract}: It grows. Mayor: We know.

"""


@pytest.mark.parametrize("content", [PROQUEST, NEXIS, NEXIS_UNI, ERIC, NOTEEXPRESS])
def test_a_dialect_gives_its_records_and_nothing_else(tmp_path, content):
    batch = read(saved(tmp_path, content * 2, "download 2024.txt"))
    row = ("2019-03-04", "Moss on roofs", "Invented Times", "It grows. Mayor: We know.")
    assert batch.records.select("date", "title", "venue", "abstract").rows() == [row] * 2
    assert batch.problems == ()


def test_nexis_uni_as_a_word_file(tmp_path):
    document = docx.Document()
    for line in ("Job Number: 1\nDocuments (2)\n1. Moss on roofs\n" + NEXIS_UNI * 2).split("\n"):
        document.add_paragraph(line.replace(": ", ":\xa0"))
    document.save(tmp_path / "Files (2).DOCX")
    rows = read(tmp_path).records.select("date", "title", "authors").rows()
    assert rows == [("2019-03-04", "Moss on roofs", ["Ada Quill"])] * 2


def test_a_translated_title_starts_no_record(tmp_path):
    content = "TY  - JOUR\nTI  - Moss\nPY  - 2019\nAB  - It grows.\nTI  - Musgo\nER  - \n"
    batch = read(saved(tmp_path, content))
    assert (batch.records.height, batch.problems) == (1, ())


def test_a_chapter_keeps_its_date_when_its_book_is_renewed(tmp_path):
    tagged = "PMID- 1\nCTDT- 20180630\nDP  - 2025 Jan\nTI  - Moss\nBTI - Pearls\n"
    xml = """<PubmedBookArticle><BookDocument><Book><PubDate><Year>2025</Year></PubDate></Book>
        <ArticleTitle>Moss</ArticleTitle><ContributionDate><Year>2018</Year><Month>6</Month>
        <Day>30</Day></ContributionDate></BookDocument></PubmedBookArticle>"""
    for content in (tagged, xml):
        assert read(saved(tmp_path, content)).records["date"].to_list() == ["2018-06-30"]


def test_updates_revise_and_delete_records_in_any_order(tmp_path):
    def article(number, revised, title):
        return f"""<PubmedArticle><MedlineCitation><PMID>{number}</PMID>
            <DateRevised><Year>{revised}</Year></DateRevised><Article><Journal><JournalIssue>
            <PubDate><Year>2019</Year></PubDate></JournalIssue></Journal>
            <ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"""

    first = (
        article(1, 2020, "Moss as first seen")
        + article(2, 2020, "Ferns")
        + article(3, 2020, "Roofs")
    )
    update = (
        article(1, 2021, "Lichens") + '<DeleteCitation><PMID Version="1">2</PMID></DeleteCitation>'
    )
    paths = [
        saved(tmp_path, f"<PubmedArticleSet>{content}</PubmedArticleSet>", name)
        for name, content in (("a.xml", first), ("b.xml", update))
    ]
    for given in (paths, paths[::-1]):
        corpus = tt.read_corpus(*given)
        assert sorted(corpus.to_frame()["title"]) == ["Lichens", "Roofs"]
        assert "a.xml has 2 records that PubMed later revised or deleted" in corpus.warnings[0]


def test_cnki_dates_a_paper_that_is_only_online_by_its_address(tmp_path):
    address = "https://kns.cnki.net/kcms/detail/11.1.R.20210816.1638.002.html"
    record = f"%0 Journal Article\n%T A\n%U {address}\n"
    batch = read(saved(tmp_path, f"{record}\n{record}%D 2022\n"))
    assert batch.records["date"].to_list() == ["2021-08-16", "2022"]
