"""Figures in a notebook and in print."""

import json
import shutil
import struct
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from page_samples import AWKWARD_TERMS

import termtide as tt
from termtide.analysis.curves import rates
from termtide.report import write_figures
from termtide.report.figures.axis import TimeAxis
from termtide.report.figures.catalogue import figures_of
from termtide.report.figures.export import image_of
from termtide.report.figures.labels import place_labels
from termtide.report.figures.results import figures_of_result


def texts_of(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def plots_of(chart):
    return chart.get("concat", [chart.get("spec", chart)])


@pytest.fixture(scope="module")
def paper(awkward):
    """The first paper's procedure, for the figures that only it has."""
    return tt.cluster_lifecycles(
        awkward.table, preset="trevisani-tuzzi", cluster_range=(2, 8), restarts=2
    )


def test_print_figures_keep_awkward_terms_as_text(awkward, tmp_path):
    write_figures(awkward, tmp_path, "svg")
    names = list(figures_of(awkward))
    assert sorted(path.stem for path in tmp_path.glob("*.svg")) == sorted(names)
    assert all((tmp_path / f"{name}.csv").exists() for name in names)
    assert all(f"{name}: " in (tmp_path / "captions.txt").read_text("utf-8") for name in names)
    for path in tmp_path.glob("*.svg"):
        assert not {"undefined", "null", "NaN"} & set(texts_of(path.read_bytes())), path.name
    assert set(AWKWARD_TERMS) <= set(texts_of((tmp_path / "strongest-bursts.svg").read_bytes()))
    assert "'=SUM(A1:A9)" in pl.read_csv(tmp_path / "strongest-bursts.csv")["term"]
    curves = pl.read_csv(tmp_path / "trajectories-raw.csv").filter(term="plaina")
    row = awkward.table.terms["term"].index_of("plaina")
    assert not {"panel", "row", "subject"} & set(pl.read_csv(tmp_path / "overview.csv").columns)
    assert curves["value"].to_list() == awkward.table.occurrences[row].tolist()


def test_no_term_enters_a_specification(awkward):
    for figure in figures_of(awkward).values():
        text = json.dumps(figure.spec(), ensure_ascii=False)
        assert not [
            part for part in ("injected", "SUM", "7 * 7", "ασάφεια", "plaina") if part in text
        ]


def test_every_axis_has_a_title(analysis):
    for figure in figures_of(analysis).values():
        for plot in plots_of(figure.chart):
            places = [layer["encoding"].get(side, {}) for layer in plot["layer"] for side in "xy"]
            axes = [
                place for place in places if "field" in place and place.get("axis", {}) is not None
            ]
            assert axes and all(axis["title"] for axis in axes), figure.name


def test_bitmaps_have_300_dots_per_inch_and_pdfs_are_pdfs(analysis):
    figure = figures_of(analysis)["documents"]
    png = image_of(figure, "png")
    (dots_per_metre,) = struct.unpack_from(">I", png, png.index(b"pHYs") + 4)
    assert round(dots_per_metre * 0.0254) == 300
    assert image_of(figure, "pdf").startswith(b"%PDF")


@pytest.mark.parametrize(
    "name", ["corpus", "table", "trends", "lifecycles", "eras", "bursts", "forecast"]
)
def test_plot_gives_a_valid_chart_of_every_result(analysis, name):
    assert any(tt.plot(getattr(analysis, name)).to_dict()["datasets"].values())


@pytest.mark.parametrize(
    ("name", "title"), [("smoothing", "GCV"), ("number-of-clusters", "Votes of the criteria")]
)
def test_the_first_papers_own_figures_draw(paper, name, title, tmp_path):
    tt.plot(paper, name).save(tmp_path / "chart.svg")
    assert title in texts_of((tmp_path / "chart.svg").read_bytes())


def test_plot_draws_any_phrase_and_names_its_choices(analysis, awkward):
    rows = tt.plot(analysis, terms="Cosmic Rays").datasets["curves"]
    assert (
        sum(row["documents"] for row in rows)
        == analysis.table.terms.filter(key="cosmic ray")["documents"].item()
    )
    with pytest.raises(tt.SettingError, match="Choose from strongest-bursts, topic-timeline"):
        tt.plot(analysis.bursts, "pie")
    with pytest.raises(tt.InputError, match="has no term 'aether'"):
        tt.plot(awkward.table, terms=["aether"])
    with pytest.raises(tt.InputError, match="not list"):
        tt.plot([1, 2])


def line_of(counts, documents):
    return rates(tt.TermTable.from_counts([counts], documents=documents))["smooth"][0]


@given(st.lists(st.integers(0, 500), min_size=1, max_size=40).filter(any))
def test_a_constant_share_is_a_flat_line_with_gaps_left_missing(counts):
    expected = np.where(np.array(counts) > 0, 0.1, np.nan)
    assert line_of(counts, 10 * np.array(counts)) == pytest.approx(expected, rel=1e-3, nan_ok=True)


def test_the_line_follows_a_sudden_rise_and_shows_no_use_before_it():
    line = line_of([0] * 30 + [900] * 4, [2] * 10 + [3000] * 24)
    assert not line[:30].any()
    assert line[31:] == pytest.approx(0.3, rel=0.1)


def test_the_line_reads_no_trend_into_periods_of_one_document():
    line = line_of([0, 0, 0, 1, 0, 0] + [20] * 14, [1] * 6 + [100] * 14)
    assert line == pytest.approx([0] * 3 + [0.2] * 17, abs=0.06)


def test_labels_go_only_where_there_is_room():
    x, y = np.array([0.5, 0.5, 0.5, 0.99]), np.array([0.5, 0.5, 0.5, 0.1])
    assert place_labels(["one", "two", "three", "edge"], x, y, 300, 200) == [
        "right",
        "left",
        None,
        "left",
    ]


def test_periods_of_the_users_own_are_labelled_by_name():
    labels = ["Tang", "Song']", "Ming"]
    timeline = TimeAxis(pl.DataFrame({"period": labels, "time": [0.0, 1.0, 2.0]}))
    assert timeline.parameters["tick_periods"] == labels
    assert "Song" not in json.dumps(timeline.x())


def test_uneven_periods_never_overlap():
    periods = pl.DataFrame({"period": list("abcde"), "time": [0.0, 2, 2.5, 4.5, 10]})
    edges = periods.select(TimeAxis(periods).span("period", "period"))
    assert edges.rows() == [(-1, 1), (1, 2.25), (2.25, 3.5), (3.5, 5.5), (9, 11)]


def test_a_label_hemmed_in_on_both_sides_goes_above():
    x, y = np.array([0.98, 0.9]), np.array([0.5, 0.5])
    assert place_labels(["the strongest", "next"], x, y, 300, 200)[0] == "above"


def figure_of(name):
    table = tt.TermTable.from_counts([[1, 5, 9]], terms=[name], periods=["a\x01", "b", "c"])
    return figures_of_result(table, [name])["terms"]


def test_control_characters_and_chinese_stop_no_figure():
    assert "知识图谱" in texts_of(image_of(figure_of("知识图谱"), "svg"))
    assert "end of text" in texts_of(image_of(figure_of("end\x03of\x00text"), "svg"))
    assert image_of(figure_of("end\x03of\x00text"), "pdf").startswith(b"%PDF")


def test_chinese_is_printed_in_a_font_of_the_machine():
    if not (shutil.which("fc-list") and subprocess.check_output(["fc-list", ":lang=zh-cn"])):
        pytest.skip("no Chinese font is installed")
    page = pypdfium2.PdfDocument(image_of(figure_of("知识图谱"), "pdf"))[0]
    assert set("知识图谱") <= set(page.get_textpage().get_text_range())


def test_letters_without_a_font_give_svg_and_a_message(tmp_path):
    table = tt.TermTable.from_counts([[1, 5, 9]] * 2, terms=["λ", "\U00012480\U00012481"])
    run = tt.analyze(table, only="bursts", figure=("documents", "top-terms"))
    (note,) = write_figures(run, tmp_path, "png")
    assert "letters such as \U00012480 \U00012481, so" in note and "figures (1) were" in note
    images = sorted(path.name for path in tmp_path.glob("*.??g"))
    assert images == ["documents.png", "top-terms.svg"]


def test_a_wild_point_of_a_thin_period_does_not_set_the_scale():
    table = tt.TermTable.from_counts([[50] * 9 + [2]], terms=["a"], documents=[1000] * 9 + [2])
    labels = texts_of(image_of(figures_of_result(table, ["a"])["terms"], "svg"))
    assert 5 <= max(float(label[:-1]) for label in labels if label.endswith("%")) <= 20


def test_a_thin_start_shows_no_use_before_the_first_and_looks_uncertain():
    table = tt.TermTable.from_counts([[0, 0, 1, 1] + [40] * 6], documents=[2, 3, 2, 4] + [200] * 6)
    curve = {name: matrix[0] for name, matrix in rates(table).items()}
    assert not curve["smooth"][:2].any() and not curve["high"][:2].any()
    width = curve["high"] - curve["low"]
    assert width[2] > 1.5 * width[7]


def test_many_clusters_get_a_line_each_and_are_named_by_their_terms(awkward):
    result = tt.cluster_lifecycles(
        awkward.table, preset="trevisani-tuzzi", cluster_range=(12, 12), restarts=1
    )
    labels = texts_of(image_of(figures_of_result(result, ())["clusters-12"], "svg"))
    for cluster, term in result.members.filter(rank=1)["cluster", "term"].rows():
        assert sum(text.startswith(f"{cluster} ") and term[:5] in text for text in labels) == 1


def test_only_the_figures_that_are_named_are_written(awkward, tmp_path):
    settings = awkward.settings.settled(figure=("pie", "documents"))
    (note,) = replace(awkward, settings=settings).save(tmp_path / "out")
    assert [path.name for path in tmp_path.glob("out/figures/*.svg")] == ["documents.svg"]
    assert note.startswith("This run has no figure 'pie', only documents, overview")
