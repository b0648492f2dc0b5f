import pickle
from datetime import date

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from reading import read, saved

from termtide.errors import InputError
from termtide.readers import columnar, files, find_sources, read_source, sources

ROWS = [(2019, "Café, society", "One."), (2020, "Second", None)]
CLEAN = 'Year,Title,Abstract\n2019,"Café, society",One.\n2020,Second,\n'


def found(batch):
    return batch.records.select("year", "title", "abstract").rows()


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.rstrip(),
        '"About the data: Exported on Jan 02, 2024. Criteria: title, year."\n' + CLEAN,
        "Title,My export\n\n,,\n" + CLEAN + ",,\n\n",
        "sep=;\nJahr;Titel;Zusammenfassung\n2019;Café, society;One.\n2020;Second;NA\n",
        'PUB_YEAR , Title (original), text\n2019, "Café, society", One.\n2020 , Second ,\n',
        "year|title|body||\n2019|Café, society|One.\n2020|Second|||\n",
        'year,title,content\n2019,"Café, society",One.\ntitle,content,year\nSecond,,2020\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    batch = read(saved(tmp_path, content))
    assert (found(batch), batch.problems) == (ROWS, ())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["naïve crème", "niño", "Gödel", "it’s"])
def test_one_late_accent(tmp_path, monkeypatch, encoding, word):
    monkeypatch.setattr(files, "BATCH_BYTES", 2**17)
    content = "year,title\n" + f"2019,{'plain words ' * 20}\n" * 1200 + f"2020,{word}\n"
    assert read(saved(tmp_path, content.encode(encoding))).records["title"][-1] == word


@pytest.mark.parametrize("bad", [b"\xe9", "”".encode()[:2]])
def test_a_bad_byte_spoils_only_its_own_line(tmp_path, bad):
    good = "2019,“Gödel”\n".encode() * 100
    path = saved(tmp_path, b"year,title\n" + good + b"2020,caf" + bad + b"\n" + good)
    batch = read(path)
    assert set(batch.records["title"]) == {"“Gödel”", "caf\ufffd"}
    assert ([problem.line for problem in batch.problems], batch.notes) == ([102], ())


@pytest.mark.parametrize("title", ["“Gödel”", "自然语言处理", "История науки"])
def test_a_bad_byte_among_the_first_spoils_no_other_letter(tmp_path, title):
    good = f"2019,{title}\n".encode() * 3
    batch = read(saved(tmp_path, b"year,title\n" + good + b"2020,caf\xe9\n" + good))
    assert set(batch.records["title"]) == {title, "caf\ufffd"}
    assert [problem.line for problem in batch.problems] == [5]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        ("История науки и техники", "cp1251"),
        ("Методы анализа древней керамики (Methods for the analysis of ancient pottery)", "cp1251"),
        ("自然语言处理的历史研究", "gb18030"),
        ("機器翻譯的新方法", "big5"),
        ("機械翻訳のための新しい手法", "shift_jis"),
    ],
)
@pytest.mark.parametrize("rows", [1, 30])
def test_other_code_pages(tmp_path, title, encoding, rows):
    batch = read(saved(tmp_path, ("year,title\n" + f"2019,{title}\n" * rows).encode(encoding)))
    assert set(batch.records["title"]) == {title}


@pytest.mark.parametrize(
    ("row", "wanted"),
    [
        ("Cats, dogs,2019,Text", (2019, "Cats, dogs", "Text")),
        ("Cats,dogs,2019,Text", (2019, "Cats,dogs", "Text")),
        ("Cats, dogs,2019,", (2019, "Cats, dogs", None)),
        ("Cats, dogs,2019,One, two,three", (2019, "Cats, dogs", "One, two,three")),
        ("Cats,2019", (2019, "Cats", None)),
        ('"Cats,2019,Text', (2019, '"Cats', "Text")),
        ('Cats,2019,"Text, never closed', (2019, "Cats", "Text, never closed")),
        ('"On "cats", dogs",2019,"Text"', (2019, 'On "cats", dogs', "Text")),
        ('"Cats, dogs,2019,"Text"', (2019, '"Cats, dogs', "Text")),
    ],
)
def test_a_damaged_row_is_repaired_and_reported(tmp_path, row, wanted):
    batch = read(saved(tmp_path, f'title,year,abstract\nA,2018,a\n{row}\nB,2020,"b, c"\n'))
    assert found(batch) == [(2018, "A", "a"), wanted, (2020, "B", "b, c")]
    assert [(problem.line, problem.lost) for problem in batch.problems] == [(3, False)]


def test_a_line_break_outside_quotes(tmp_path):
    batch = read(saved(tmp_path, "year,title,text\n2019,Cats\nand dogs,One\n2020,B\n2021,C,c\n"))
    assert found(batch) == [(2019, "Cats and dogs", "One"), (2020, "B", None), (2021, "C", "c")]
    assert [problem.line for problem in batch.problems] == [2, 4]


def test_two_stray_quotes_hide_no_rows(tmp_path):
    batch = read(saved(tmp_path, 'year,title\n2018,"One\n2019,Two\n2020,Disks of 3"\n'))
    assert batch.records["year"].to_list() == [2018, 2019, 2020]
    assert [problem.line for problem in batch.problems] == [2]


@pytest.mark.parametrize("closed", [False, True])
def test_a_stray_quote_far_from_the_next(tmp_path, monkeypatch, closed):
    monkeypatch.setattr(files, "BATCH_BYTES", 2**20 if closed else 200)
    monkeypatch.setattr("termtide.readers.records.RECORD_BYTES", 400)
    content = 'year,title\n2018,"One, two\n' + "2019,Next\n" * 100 + '2020,Of 3"\n' * closed
    assert read(saved(tmp_path, content)).records.height == 101 + closed


def test_wrapped_prose_is_not_taken_for_rows(tmp_path):
    text = "The town\nof 1990 had 10,000 people and that\nof 1995 had 20,000."
    batch = read(saved(tmp_path, f'year,text\n2019,"{text}"\n'))
    assert (found(batch), batch.problems) == ([(2019, None, text)], ())


def test_a_line_that_is_no_row_is_reported(tmp_path):
    path = saved(tmp_path, CLEAN + "Exported on Monday\n")
    (problem,) = read(path).problems
    assert problem.lost
    assert str(problem).startswith("papers.txt, line 4: ")


def test_web_of_science_tabs_quote_nothing(tmp_path):
    content = "PT\tTI\tID\tDE\tPY\tEA\tDA\tUT\n"
    content += 'J\t"Smart" cities\tPLUS\town\t\tNOV 2019\t2024-01-05\tW1\t\n'
    batch = read(saved(tmp_path, content))
    row = batch.records.select("id", "date", "title", "keywords").row(0)
    assert (row, batch.problems) == (("W1", "2019-11", '"Smart" cities', "own"), ())


def test_dimensions(tmp_path):
    content = (
        '"About the data: Exported on Jan 02, 2024.",,,,,,\n'
        "Rank,Publication ID,Title,Source title,Publication Date (online),"
        "Publication Date,PubYear\n"
        "1,pub.1,Cats,Felids,2018-12-01,2019-03,2019\n"
    )
    records = read(saved(tmp_path, content)).records
    assert records.select("id", "date", "venue", "line").row(0) == ("pub.1", "2019-03", "Felids", 3)


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("Title,Source\nA,B\n", {}, r"no year column \(found Title, Source\).*`date_column`"),
        ("A notice\nYear;Words\n2019;B\n", {}, r"\(found Year, Words\).*`title_column`"),
        (CLEAN, {"date": "Yaer"}, r"no column 'Yaer' \(found Year, Title, Abstract\)"),
        (CLEAN, {"period": "volume"}, "Correct `period`"),
        ('{"name": "A", "when": 2019}', {}, r"\(found name, when\)"),
    ],
)
def test_a_missing_column_lists_those_found(tmp_path, content, columns, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path, content), **columns)


def test_named_columns_override_the_usual_ones(tmp_path):
    path = saved(tmp_path, "year,Filed,title,Claim Text\n2020,2018,A,B\n")
    assert found(read(path, date="filed", abstract="claim_text")) == [(2018, "A", "B")]


def test_a_period_column_stands_in_for_the_year(tmp_path):
    records = read(saved(tmp_path, "Vol.,Title\n12.0,A\n"), period="volume").records
    assert records.select("year", "period").rows() == [(None, "12")]


def test_the_full_text_does_not_fill_gaps_among_abstracts():
    frame = pl.DataFrame({"year": 2019, "abstract": ["A", None], "text": "Long"})
    assert read(frame).records["abstract"].to_list() == ["A", None]


def test_every_sheet_of_records_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "papers.csv") as book:
        book.add_worksheet("About").write(0, 0, "A search")
        for name, row in zip("AB", ROWS, strict=True):
            sheet = book.add_worksheet(name)
            sheet.write(0, 0, "My papers")
            sheet.write_row(2, 1, ["Date", "Title", "Abstract"])
            sheet.write(3, 1, date(row[0], 3, 4), book.add_format({"num_format": "dd/mm/yy"}))
            sheet.write_row(3, 2, row[1:])
    batch = read(tmp_path / "papers.csv")
    assert found(batch) == ROWS
    assert batch.records.select("month", "line").rows() == [(3, 4)] * 2
    assert "not read: About" in batch.notes[0]


def test_a_sheet_of_too_many_cells_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["year", "title"])
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / "a.xlsx")


def test_frames_and_lists_agree():
    frame = pl.DataFrame(ROWS, ["year", "title", "abstract"], orient="row")
    table = frame.to_pandas()
    mixed = table.astype(object).assign(year=[2019.0, "2020"], other=[object(), 1])
    dated = table.drop(columns="year").set_index(pd.to_datetime(["2019-01-01", "2020-01-01"]))
    nullable = [table.convert_dtypes(), table.astype("category"), table.set_index("year")]
    others = [frame.lazy(), frame.to_arrow(), frame.to_dicts(), frame.to_dict(as_series=False)]
    for given in [frame, table, mixed, dated, *nullable, *others]:
        assert found(read(given)) == ROWS


def test_nested_columns(tmp_path):
    row = {"versions": [{"created": "Mon, 2 Apr 2007"}, {"created": "Tue, 24 Jul 2008"}]}
    row |= {"title": "A", "keywords": ["x", "y"], "journal": {"name": "J"}}
    pl.DataFrame([row]).write_parquet(tmp_path / "a")
    for given in (tmp_path / "a", pd.DataFrame([row]), [row]):
        records = read(given).records
        assert records.select("date", "keywords", "venue").rows() == [("2007-04-02", "x; y", "J")]


def test_keywords_written_as_a_list_in_one_cell():
    frame = pl.DataFrame({"year": 2019, "keywords": ["['a b', 'c']", 'c("a b", "c")', "[]"]})
    assert read(frame).records["keywords"].to_list() == ["a b; c", "a b; c", None]


def test_a_large_parquet_file_is_split_by_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "BATCH_BYTES", 1)
    monkeypatch.setattr(columnar, "BATCH_BYTES", 1)
    monkeypatch.setattr(columnar, "_SOURCE_BYTES", 1)
    frame = pl.DataFrame({"year": range(1990, 1999), "title": "x"})
    frame.write_parquet(tmp_path / "a.parquet", row_group_size=3)
    parts = pickle.loads(pickle.dumps(find_sources([tmp_path / "a.parquet"])))
    assert len(parts) == 3
    assert sum(len(part.digests()) for part in parts) == 1
    records = pl.concat(batch.records for part in parts for batch in read_source(part))
    assert records.select("year", "line").rows() == [(1990 + n, n + 1) for n in range(9)]


def test_partitions_in_folder_names(tmp_path):
    frame = pl.DataFrame(ROWS, ["year", "title", "abstract"], orient="row")
    frame.to_pandas().to_parquet(tmp_path / "set", partition_cols=["year"])
    assert found(read(tmp_path / "set")) == ROWS


def test_a_saved_corpus_keeps_its_origins_and_loses_its_formula_guards(tmp_path):
    content = "year,title,abstract,excluded,source,line\n2019,'=x,''tis,,a.ris,17\n"
    records = read(saved(tmp_path, content)).records
    row = records.select("title", "abstract", "venue", "source", "line").row(0)
    assert row == ("=x", "'tis", None, "a.ris", 17)


def test_only_csv_has_formula_guards():
    frame = pl.DataFrame({"year": [2019], "title": "''tis", "abstract": None, "excluded": None})
    assert read(frame).records["title"][0] == "''tis"


def test_a_corpus_of_a_newer_format_is_refused(tmp_path):
    frame = pl.DataFrame({"year": [2019], "title": "x"})
    frame.write_parquet(tmp_path / "a", metadata={"termtide": "corpus 99"})
    with pytest.raises(InputError, match="newer termtide"):
        read(tmp_path / "a")


def test_the_semicolon_of_an_entity_parts_no_list():
    row = {
        "year": 2019,
        "keywords": "R&amp;D; Q&A; M&amp;amp;A; S&amp; P; men&apos; s",
        "authors": "M&uuml;ller, A; Ng, B",
    }
    records = read([row | {"institutions": "Texas A&amp;M", "venue": "Mind &amp; Brain"}]).records
    assert records.select("keywords", "authors", "institutions", "venue").rows() == [
        ("R&D; Q&A; M&A; S&P; men's", ["Müller, A", "Ng, B"], ["Texas A&M"], "Mind & Brain")
    ]


@pytest.mark.parametrize("row", ["Total,4039,7", "Summe:,,7", ",(AD),count", "[text],yyyy,-"])
def test_rows_of_totals_and_units_are_no_records(tmp_path, row):
    content = f"title,year,citations\nTotal,2019,3\n{row}\nTotal recall,,4\n"
    batch = read(saved(tmp_path, content, "a.csv"))
    assert batch.records.select("title", "year").rows() == [("Total", 2019), ("Total recall", None)]
    assert batch.notes == ("a.csv has totals or units in line 3, which is no record.",)


def test_a_named_column_applies_to_the_files_that_have_it(tmp_path):
    odd = saved(tmp_path, "title,year,filed\nA,2024,2001\n", "odd.csv")
    usual = saved(tmp_path, "title,year\nB,2002\n", "usual.csv")
    batch = read(odd, usual, date="filed")
    assert batch.records["year"].to_list() == [2001, 2002]
    assert "usual.csv has no field 'filed'" in batch.notes[0]
    with pytest.raises(InputError, match=r"odd.csv has no column 'field' \(found title, year"):
        read(odd, usual, date="field")
