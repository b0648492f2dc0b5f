"""RIS, Web of Science, MEDLINE, BibTeX, XML and JSON."""

import json
import re

import bibtexparser
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import read, saved

from termtide.errors import InputError


@pytest.fixture
def fields(tmp_path):
    def fields(content, *names, problems=0):
        batch = read(saved(tmp_path, content))
        assert len(batch.problems) == problems
        return batch.records.select(names).rows()

    return fields


def test_early_access_dates_a_record_without_a_year(fields):
    content = "PT J\nTI A\nEA NOV 2019\nDA 2024-01-05\nER\nPT J\nTI B\nPY 2020\nEA 2019\nER"
    assert fields(content, "date") == [("2019-11",), ("2020",)]
    assert fields("TY  - JOUR\nTI  - A\nC6  - JUL 2022\nER  -", "date") == [("2022-07",)]


def test_lines_between_ris_records_are_in_no_field(fields):
    record = "TY  - JOUR\nY1  - 2021//\nKW  - a\nb\nT1  - Two\n  lines\n"
    content = f"\ufeff1.\n{record}ER  - \n\nLink to the Full Text: x\n\n2.\n{record}\n3.\n{record}"
    assert fields(content, "title", "keywords", problems=2) == [("Two lines", "a; b")] * 3


def test_ris_records_that_run_together_are_parted(fields):
    content = "TY  - JOUR\nTI  - A\nPY  - 2019\nTI  - B\nPY  - 2020\nER  - \n"
    assert fields(content, "title", "year", problems=1) == [("A", 2019), ("B", 2020)]


def test_medline(fields):
    content = (
        "PMID- 7\nDP  - 1998 Dec-1999 Jan\nTI  - On\n      IL-6.\nLID - S01 [pii]\n"
        "LID - 10.1/x [doi]\nPT  - Letter\nPT  - Comment\nOT  - a\nOT  - b\nMH  - Humans\n"
    )
    row = ("7", "1998-12", "On IL-6.", "10.1/x", "Letter; Comment", "a; b")
    assert fields(content, "id", "date", "title", "doi", "type", "keywords") == [row]


def test_bibtex_with_repeated_keys_strings_and_comments(fields):
    content = """
        @string{j = "Journal"} @comment{not, this}
        % @article{old, title = {Left out}, year = 1900}
        @article{one, title = "A {"}b{"}", journal = j # { of X}, year = 2019, month = mar}
        @Article( one,
          note = {x}, note = {y}, funding_text 1={z},
          title = {B}, abstract = {Let
            n = {3} be odd, me@example{x, y}.}, date = {2020-05-06},
        )
    """
    assert fields(content, "id", "date", "title", "venue", "abstract") == [
        ("one", "2019-03", 'A "b"', "Journal of X", None),
        ("one", "2020-05-06", "B", None, "Let n = 3 be odd, me@examplex, y."),
    ]


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"G{\"o}del, Erd\H{o}s, \v Cech, na\"{\i}ve {\'\i}", "Gödel, Erdős, Čech, naïve í"),
        (r"Stra\ss e \& 5% or 5\% {DNA}", "Straße & 5% or 5% DNA"),
        (r"\textit{In vivo} \emph{a} {\bf b} $\alpha$-helix, $5", "In vivo a b α-helix, $5"),
        (r"$\beta$ cells, \unknown{kept}", "β cells, kept"),
        (r"$\alpha$ and \beta cells", "α and β cells"),
    ],
)
def test_latex(fields, latex, text):
    assert fields(f"@misc{{k, title = {{{latex}}}}}", "title") == [(text,)]


@pytest.mark.parametrize("title", ["{A {b}", "{A} b}", '"A b'])
def test_a_stray_brace_costs_no_other_field(fields, title):
    content = f"@misc{{a,\n title = {title},\n year = {{2019}}\n}}\n@misc{{b, year = 2020}}\n"
    assert fields(content, "year", problems=1) == [(2019,), (2020,)]


@pytest.mark.parametrize(
    "content",
    [
        "@misc{a,\n title = {A}\n}\nmisc{b,\n title = {B}\n}\n",
        '<dblp>icle key="b"></article><article key="a"><title>A</title></article></dblp>',
    ],
)
def test_a_record_without_its_start_is_reported(fields, content):
    assert fields(content, "title", problems=1) == [("A",)]


def test_pubmed_sections_and_inline_markup(fields):
    content = """<PubmedArticle><MedlineCitation><Article>
        <Journal><JournalIssue><PubDate><MedlineDate>1998 Nov-Dec</MedlineDate></PubDate>
        </JournalIssue></Journal><ArticleTitle>The <i>APOE</i> locus</ArticleTitle><Abstract>
        <AbstractText>CO<sub>2</sub> at <mml:math><mml:mi>x</mml:mi></mml:math>.</AbstractText>
        <AbstractText Label="END">It rose.</AbstractText>
        <CopyrightInformation>© Press</CopyrightInformation></Abstract></Article></MedlineCitation>
        <PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1/cited
        </ArticleId></ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>"""
    row = ("1998-11", "The APOE locus", "CO2 at x. It rose.", None)
    assert fields(content, "date", "title", "abstract", "doi") == [row]


def test_dblp_needs_no_dtd_and_loads_nothing(fields, tmp_path):
    secret = saved(tmp_path, "outside", "other.txt")
    content = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE dblp SYSTEM "dblp.dtd" [<!ENTITY x SYSTEM "{secret.as_uri()}">]><dblp>
        <www key="homepages/1"><title>Home Page</title></www><article
        key="a/1"><title>G&ouml;del &x; R&D</title><year>1989</year>
        <ee>https://doi.acm.org/10.1/2</ee></article></dblp>"""
    assert fields(content, "title", "doi", "type") == [("Gödel &x; R&D", "10.1/2", "article")]


def test_endnote_xml(fields):
    content = (
        "<xml><records><record><titles><title><style>A</style></title></titles>"
        "<dates><year><style>2019</style></year></dates></record></records></xml>"
    )
    assert fields(content, "title", "year") == [("A", 2019)]


JATS = """<article article-type="research-article"><front><journal-meta><journal-title-group>
    <journal-title>Tides</journal-title></journal-title-group><issn>1471-0000</issn></journal-meta>
    <article-meta><title-group><article-title>Ebb<xref>*</xref></article-title></title-group>
    <contrib-group><contrib contrib-type="author"><name><surname>Roe</surname>
    <given-names>Ada</given-names></name></contrib><contrib contrib-type="editor"><name>
    <surname>Fox</surname></name></contrib></contrib-group>
    <aff><label>1</label>University of Bergen, Bergen, Norway</aff>
    <pub-date pub-type="epub"><month>11</month><year>2018</year></pub-date>{}
    <abstract abstract-type="teaser"><p>Look.</p></abstract>
    <abstract><sec><title>Aims</title><p>It ebbs.</p></sec><sec><p>It flows.</p></sec></abstract>
    <kwd-group><title>Keywords</title><kwd>ebb</kwd><kwd>flow</kwd></kwd-group></article-meta>
    </front><body><sec><title>One</title><p>Long.</p></sec></body><back><ref-list><ref>
    <article-title>Other</article-title><year>1950</year></ref></ref-list></back></article>"""


@pytest.mark.parametrize(
    ("issue", "date"),
    [
        ("", "2018-11"),
        ('<pub-date pub-type="collection"><year>2018</year></pub-date>', "2018-11"),
        ('<pub-date date-type="collection"><year>2019</year></pub-date>', "2019"),
        ('<pub-date pub-type="ppub"><month>2</month><year>2019</year></pub-date>', "2019-02"),
    ],
)
def test_a_jats_article_is_one_record(fields, issue, date):
    names = "date", "title", "abstract", "keywords", "venue", "authors", "institutions", "countries"
    row = date, "Ebb", "It ebbs. It flows.", "ebb; flow", "Tides", ["Roe, Ada"]
    row, article = (*row, ["University of Bergen"], ["NO"]), JATS.format(issue)
    assert fields(article, *names) == [row]
    assert fields(f"<pmc-articleset>{article * 2}</pmc-articleset>", *names) == [row] * 2


def test_embase_gives_the_journal_and_the_date_in_one_cell(fields):
    content = (
        "Title,Source\nEbb,Tides 2000 (2004) 102:4 (253-258). Date of Publication: 25 Aug 2004\n"
        "Flow,Waves (Leeds) (2014) 3 Article Number: 7. Date of Publication: 2014\n"
    )
    rows = [("Tides 2000", "2004-08-25"), ("Waves (Leeds)", "2014")]
    assert fields(content, "venue", "date") == rows


def test_deep_nesting_costs_only_its_record(fields):
    deep = '{"year": 2018, "title": "A", "x": ' + "[" * 10**5 + "]" * 10**5 + "}\n"
    assert fields(deep + '{"year": 2019, "title": "B"}\n', "title", problems=1) == [("B",)]
    deep = f'<article key="a"><year>2018</year>{"<i>" * 10**4}{"</i>" * 10**4}</article>'
    content = deep + '<article key="b"><title>B</title></article>'
    assert fields(content, "title", problems=1) == [("B",)]


def test_other_xml_is_refused(tmp_path):
    with pytest.raises(InputError, match="XML without a list of records"):
        read(saved(tmp_path, '<?xml version="1.0"?><shop/>'))


def test_openalex_keeps_no_machine_keywords(fields):
    work = {
        "display_name": "A",
        "publication_date": "2019-03-04",
        "created_date": "2024-01-01",
        "abstract_inverted_index": {"to": [0, 4], "be": [1, 5], "or": [2], "not": [3]},
        "keywords": [{"display_name": "Biology"}],
        "primary_location": {"source": {"display_name": "J"}},
    }
    page = {"meta": {"count": 1}, "results": [work], "group_by": []}
    row = ("2019-03-04", "to be or not to be", None, "J")
    for content in (json.dumps(page, indent=1), f"{json.dumps(page)}\n" * 2):
        assert set(fields(content, "date", "abstract", "keywords", "venue")) == {row}
    table = pd.DataFrame(
        [work | {"abstract_inverted_index": json.dumps(work["abstract_inverted_index"])}]
    )
    assert fields(table.to_csv(), "abstract") == [(row[1],)]


def test_crossref_is_dated_by_issue_alone(fields):
    work = {"title": ["Pregel"], "subtitle": ["a system"], "created": {"date-parts": [[2024, 1]]}}
    works = [work | {"issued": {"date-parts": [parts]}} for parts in ([2010, 6], [None])]
    content = "\n".join(json.dumps({"status": "ok", "message": work}) for work in works)
    assert fields(content, "id", "date", "title") == [
        (None, "2010-06", "Pregel: a system"),
        (None, None, "Pregel: a system"),
    ]


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_every_layout_that_pandas_writes(fields, orient):
    table = pd.DataFrame({"title": ["A", "B"], "year": [2019, 2020]})
    assert fields(table.to_json(orient=orient), "title", "year") == [("A", 2019), ("B", 2020)]


def test_a_list_inside_a_record_is_no_page(fields):
    record = {"title": "A", "year": 2019, "data": [{"title": "Cited", "year": 1900}]}
    assert fields(json.dumps(record), "title") == [("A",)]


def test_a_dotted_path_names_a_nested_field(tmp_path):
    path = saved(tmp_path, '{"meta": {"filed": "2019-05"}, "text": "half \\ud83d pair"}')
    records = read(path, date="meta.filed").records
    assert records.select("date", "abstract").rows() == [("2019-05", "half ? pair")]


_TEXT = st.recursive(
    st.text("ab ,=#%()\n", min_size=1, max_size=8).map("x{}y".format),
    lambda inner: st.lists(inner, min_size=1, max_size=3).map(lambda x: "{" + " ".join(x) + "}"),
    max_leaves=5,
)


@given(st.lists(st.tuples(_TEXT, st.sampled_from(["{}", '""'])), min_size=1, max_size=5))
def test_bibtex_agrees_with_bibtexparser(tmp_path_factory, titles):
    content = "".join(
        f"@misc{{k{n},\n title = {marks[0]}{title}{marks[1]},\n year = 2019}}\n"
        for n, (title, marks) in enumerate(titles)
    )
    theirs = [entry["title"] for entry in bibtexparser.parse_string(content).entries]
    batch = read(saved(tmp_path_factory.getbasetemp(), content))
    assert batch.records["title"].to_list() == [
        " ".join(re.sub("[{}]", "", title).split()) for title in theirs
    ]
    assert not batch.problems
