import numpy as np
import polars as pl
import pytest
from themed_papers import NAMES, papers

import termtide as tt


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Two fashions of 2011-13. One author wrote the stronger, and many wrote the weaker."""
    field, random = papers(1000, NAMES[:3]), np.random.default_rng(0)
    is_then = pl.col("year").is_between(2011, 2013)
    own = is_then & (pl.col("truth") == NAMES[0])
    shared = is_then & (pl.col("truth") == NAMES[1]) & (pl.int_range(1000) % 7 > 2)
    fashion = pl.when(own).then(pl.lit("larval drift")).when(shared).then(pl.lit("perovskite film"))
    surnames = pl.Series(["Ro" + "".join(random.choice(list("bdgklmn"), 3)) for _ in range(1000)])
    field = field.with_columns(
        title=pl.coalesce(fashion, "title"),
        abstract=pl.concat_str("abstract", fashion, separator=" The ", ignore_nulls=True),
        authors=pl.when(own).then(pl.lit("Fox, Ben")).otherwise(surnames + ", Ada"),
        citations=pl.int_range(1000) % 50,
    )
    folder = tmp_path_factory.mktemp("run")
    field.drop("truth").write_csv(folder / "papers.csv")
    analysis = tt.analyze(
        folder / "papers.csv", only="bursts,themes,actors", themes=3, drop_duplicates=False
    )
    analysis.save(folder / "out")
    return analysis, folder / "out"


def test_a_topic_lies_in_its_theme_and_one_teams_topic_comes_last(run):
    analysis, _ = run
    assert tt.detect_bursts(analysis.table).topics["label"][0] == "larval drift"
    bursts, labels = analysis.bursts, dict(analysis.themes.themes["theme", "label"].rows())
    assert [
        (label, labels[theme], team)
        for label, theme, team in bursts.topics["label", "theme", "team"].rows()
    ] == [
        ("perovskite film", NAMES[1], None),
        ("larval drift", NAMES[0], "Fox, Ben"),
    ]
    assert bursts.topics["topic"].to_list() == [1, 2]
    assert bursts.topic_table.terms["term"].equals(bursts.topics["label"], check_names=False)
    for frame in (bursts.members, bursts.bursts):
        assert frame.filter(term="larval drift")["topic"].to_list() == [2]
    assert set(bursts.examples.filter(topic=2)["title"]) == {"larval drift"}
    supplier = analysis.tables["subject_actors"].filter(subject="topic")
    assert supplier["number", "name"].rows() == [(2, "Fox, Ben")]


def test_the_report_shows_themes_and_actors(run):
    page = (run[1] / "report.html").read_text("utf-8")
    for name in ("thematic-map", "thematic-evolution", "theme-shares", "authors"):
        assert f'data-figure="{name}"' in page
    assert "The most cited papers" in page and "Blondel, V. D." in page
    assert 'data-figure="countries"' not in page


def test_the_suggested_rules_can_be_edited_in_place_and_are_kept(run):
    _, out = run
    rules = out / "themes.suggested.csv"
    rules.write_text(rules.read_text("utf-8").replace(f"{NAMES[0]},", "Reefs,"), "utf-8")
    tt.analyze(config=out / "settings.toml", theme_rules=rules).save(out)
    assert "Reefs" in pl.read_csv(out / "tables/themes.csv")["label"]
    assert "Reefs" in tt.analyze(config=out / "settings.toml").themes.themes["label"]
