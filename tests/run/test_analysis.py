import json

import polars as pl
import pytest
from python_calamine import CalamineWorkbook
from small_field import papers

import termtide as tt
from termtide.analysis.tables import define

PROMISED = {
    "periods": "period time documents tokens partial",
    "lifecycles": "key term cluster",
    "cluster_curves": "cluster period value",
    "eras": "era start end terms",
    "bursts": "key term start peak end strength q_value topic",
    "topics": "topic label terms start peak end",
    "forecast": "key term period share low high p_rise",
    "backtest": "model horizon metric value",
}


def test_the_folder_has_the_promised_files_and_columns(saved):
    for name, columns in PROMISED.items():
        header = (saved / f"tables/{name}.csv").read_text("utf-8-sig").partition("\n")[0]
        assert f"{header},".startswith(f"{columns.replace(' ', ',')},")
    summary = json.loads((saved / "summary.json").read_text())
    assert summary["format"] == 2
    assert summary["documents"]["read"] == summary["documents"]["used"] == 800
    assert pl.read_parquet(saved / "corpus.parquet")["id"].equals(papers()["id"])
    assert "quantum dot" in (saved / "report.html").read_text(encoding="utf-8")
    sheets = CalamineWorkbook.from_path(saved / "termtide.xlsx").sheet_names
    assert set(sheets) == {"contents", "columns", *(p.stem for p in saved.glob("tables/*.csv"))}


def test_every_column_is_defined(analysis):
    columns = [
        (name, column) for name, table in analysis.tables.items() for column in table.columns
    ]
    assert [pair for pair in columns if not define(*pair)] == []


def test_the_planted_burst_leads_to_its_documents_and_its_topic_is_forecast(analysis):
    assert analysis.bursts.bursts.filter(key="quantum dot")["start", "end"].rows() == [
        ("2010", "2012")
    ]
    examples = analysis.tables["examples"].filter(subject="burst", name="quantum dot")
    assert examples["opening"].str.contains("quantum dot").to_list() == [True] * 3
    assert set(examples["period"]) <= {"2010", "2011", "2012"}
    assert set(analysis.forecast.topics["term"]) == set(analysis.bursts.topics["label"]) != set()


def test_vosviewer_gets_true_links_and_average_years(saved):
    items = pl.read_csv(saved / "vosviewer/map.txt", separator="\t")
    links = pl.read_csv(saved / "vosviewer/network.txt", separator="\t", has_header=False)
    strengths = {(one, other): strength for one, other, strength in links.rows()}
    card, tube = (
        items.row(by_predicate=pl.col("label") == label)
        for label in ("punched card", "vacuum tube")
    )
    holders = papers().filter(pl.col("abstract").str.contains("punched card"))
    assert items.columns[-1] == "score<Avg. pub. year>"
    assert (card[2], card[-1]) == (holders.height, pytest.approx(holders["year"].mean(), abs=0.006))
    assert strengths[card[0], tube[0]] == holders["abstract"].str.contains("vacuum tube").sum()


def test_what_the_data_cannot_support_is_skipped_and_leaves_no_table(tmp_path):
    result = tt.analyze(papers(years=[2000, 2001]))
    assert result.bursts is None and "periods" in result.skipped["bursts"]
    result.save(tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text())["skipped"] == result.skipped
    assert not (tmp_path / "tables/bursts.csv").exists()
    assert (tmp_path / "report.html").exists()


def test_a_preset_runs_its_papers_analyses_unless_told_otherwise(analysis):
    result = tt.analyze(analysis.corpus, preset="trevisani-tuzzi", cluster_range="2:4", restarts=2)
    assert result.corpus.settings.text == ("title",)
    assert result.table.settings.word_forms == "stems"
    assert result.lifecycles.smoothing is not None
    assert result.skipped["bursts"] == "Not part of the trevisani-tuzzi preset."
    other = tt.analyze(result.table, only="bursts")
    assert other.table is result.table
    assert other.lifecycles is None and other.bursts is not None


def test_a_corpus_or_a_table_is_made_again_only_for_other_settings(analysis):
    corpus, table = analysis.corpus, analysis.table
    assert tt.analyze(corpus, only="bursts").corpus is corpus
    assert tt.analyze(table, only="bursts").table is table
    cut = tt.analyze(table, only="bursts", years="2005:", ngrams=1)
    assert len(cut.corpus) == 600 and cut.table.terms["words"].max() == 1
    assert tt.analyze(cut.table, only="bursts").settings == cut.settings


def test_a_table_without_documents_refuses_what_needs_them(saved):
    table = tt.read_term_table(saved)
    for options in {"years": "2005:"}, {"ngrams": 1}:
        with pytest.raises(tt.SettingError, match="does not apply"):
            tt.analyze(table, **options)


def test_text_that_looks_like_a_formula_is_guarded_in_every_table(tmp_path):
    frame = papers().with_columns(
        title="=" + pl.col("title"), id="@" + pl.col("id"), volume=pl.format("=v{}", "year")
    )
    thesaurus = tmp_path / "thesaurus.txt"
    thesaurus.write_text("label\treplace by\nquantum dot\t=qdot\n")
    tt.analyze(frame, period="volume", thesaurus=thesaurus, only="bursts").save(tmp_path / "out")
    cells = {
        cell
        for path in tmp_path.glob("out/**/*.csv")
        for row in pl.read_csv(path, infer_schema=False).rows()
        for cell in filter(None, row)
    }
    assert {"'=qdot", "'=v2010"} <= cells
    assert not [cell for cell in cells if cell[0] in "=@"]
    assert tt.trace_term(tmp_path / "out", "quantum dots").bursts["start"].to_list() == ["=v2010"]


def test_windows_excel_can_tell_that_tables_are_utf8(saved):
    assert {path.read_bytes()[:3] for path in saved.rglob("*.csv")} == {b"\xef\xbb\xbf"}
