import io
import zipfile

import polars as pl
from python_calamine import CalamineWorkbook

from termtide.report.workbook import LONGEST_TEXT, MOST_ROWS, workbook


def sheet(data, name):
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return book.get_sheet_by_name(name, load_merged_cells=False).to_python()


def test_text_stays_text():
    texts = ["=1+1", "+1", "-1", "@a", "{=A1}", "http://a.org", "</t><b>", "<r><t>x</t></r>", "007"]
    texts += ["a\x03b", "_x0041_", "R&D"]
    data = workbook({"bursts": pl.DataFrame({"term": texts})})
    assert [row[0].strip() for row in sheet(data, "bursts")[1:]] == texts
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        xml = archive.read("xl/worksheets/sheet2.xml")
    assert b"<f" not in xml and b"hyperlink" not in xml


def test_what_excel_cannot_hold_is_cut_or_left_blank():
    table = pl.DataFrame(
        {"term": ["😀" * 40_000, "a", None], "ratio": [float("inf"), float("nan"), 2]}
    )
    rows = sheet(workbook({"bursts": table}), "bursts")
    assert rows[1:] == [["😀" * LONGEST_TEXT, ""], ["a", ""], ["", 2]]


def test_a_long_forecast_keeps_its_largest_terms_and_the_contents_say_so():
    shares = [n / 10_000 for n in range(MOST_ROWS + 10)]
    table = pl.DataFrame({"key": map(str, shares), "share": shares, "p_rise": 0.5})
    data = workbook({"forecast": table})
    assert [row[1] for row in sheet(data, "forecast")[1:]] == shares[:9:-1]
    assert sheet(data, "contents")[1] == ["forecast", MOST_ROWS, len(shares), "tables/forecast.csv"]
