import pickle
from dataclasses import replace

import polars as pl
import pytest
from bursts_stories import papers

import termtide as tt
from termtide.bursts import find_bursts
from termtide.settings import BurstSettings
from termtide.topics import form_topics, group_bursts


@pytest.fixture
def run(table, tmp_path):
    def run(text, table=table, encoding="utf-8"):
        path = tmp_path / "mine.csv"
        path.write_text(text, encoding=encoding)
        return tt.detect_bursts(table, topics=path)

    return run


def labels_of(result, key):
    numbers = result.bursts.filter(key=key).sort("start")["topic"]
    return result.topics["label"].gather(numbers - 1).to_list()


def test_unedited_suggestion_changes_nothing(run, result):
    again = run(result.suggested_topics().write_csv())
    assert again.topics.drop("acronym").equals(result.topics.drop("acronym"))
    assert again.bursts.equals(result.bursts)
    assert again.warnings == ()


def test_name_takes_the_followers_along(run):
    named = run("label,terms\nTubes,Carbon Nanotube\n")
    assert labels_of(named, "chirality") == labels_of(named, "cnt") == ["Tubes"]


def test_rows_of_one_label_merge(run):
    merged = run("label,terms\nCarbon,carbon nanotubes\ncarbon,graphene oxide\n")
    row = merged.topics.row(by_predicate=pl.col("label") == "Carbon", named=True)
    assert (row["start"], row["end"]) == ("2003", "2014")
    assert row["terms"] == "carbon nanotubes; graphene oxide"
    assert labels_of(merged, "exfoliation") == ["Carbon"]


def test_listed_term_leaves_its_topic(run):
    split = run("label,terms\nHalides,halide\n")
    assert labels_of(split, "halide") == ["Halides"]
    assert labels_of(split, "perovskite") == ["perovskite"]
    assert "halide" not in split.topics.filter(label="perovskite")["terms"].item()


def test_period_tells_two_bursts_of_a_term_apart(run):
    assert labels_of(run("label,terms\nBoth,memristor\n"), "memristor") == ["Both", "Both"]
    revival = run("label,period,terms\nRevival,2018,memristor\n")
    assert labels_of(revival, "memristor") == ["memristor", "Revival"]


def test_pin_draw_and_hide(run):
    result = run("label,pin,draw,hide\nsilicon,yes,,\nperovskite,,x,\ngraphene oxide,,,TRUE\n")
    assert result.topics["label", "pinned", "start"].row(0) == ("silicon", True, None)
    assert result.topics["size"][0] == pytest.approx(0.05, abs=0.025)
    assert result.topics.filter("drawn")["label"].to_list() == ["perovskite"]
    assert "graphene oxide" not in result.topics["label"]
    assert result.bursts.filter(key="exfoliation")["topic"].item() is None


def test_file_outlives_a_rerun_with_more_data(run):
    earlier = tt.detect_bursts(tt.count_terms(papers().filter(pl.col("year") < 2013)))
    edited = earlier.suggested_topics().with_columns(pl.col("label").str.to_uppercase())
    later = run(edited.write_csv())
    [graphene] = labels_of(later, "exfoliation")
    assert graphene.endswith("GRAPHENE OXIDE")
    assert later.topics.filter(label=graphene)["end"].item() == "2014"
    assert labels_of(later, "memristor") == ["MEMRISTOR", "memristor, 2015–2017"]
    assert labels_of(later, "halide") == ["perovskite"]


def test_rules_that_match_nothing_are_reported(run):
    result = run("label,period,terms\nA,,perovskite; phlogiston\nB,,silicon\nC,1066,memristor\n")
    assert result.warnings == (
        "mine.csv, topic A: no term matches phlogiston. A phrase is a term only if it reaches "
        "`min_documents` and fits `ngrams`.",
        "mine.csv, topic C: there is no period 1066, so the row takes every burst of its terms.",
        "The topic B has no burst. Pin it to follow it anyway.",
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('Label;Terms\r\n-Côté;"perovskite; halide"\r\n;\r\n', "utf-8-sig"),
        ("terms\tnote\tlabel\nperovskite;halide\tmine\t'-Côté\n", "utf-16"),
    ],
)
def test_file_as_spreadsheets_save_it(run, table, text, encoding):
    for source in (table, replace(table, concordance=None)):
        assert labels_of(run(text, source, encoding), "halide") == ["-Côté"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,words\nA,b\n", r"no column named label or terms \(found name, words\)"),
        ("label,pin\nsilicon,maybe\n", "topic silicon: pin cannot be 'maybe'"),
    ],
)
def test_faults_are_named(run, text, message):
    with pytest.raises(tt.InputError, match=message):
        run(text)


def test_pinned_topics_keep_the_order_of_the_file(run):
    result = run("label,pin\nsilicon,yes\nperovskite,yes\n")
    assert result.topics["label"].head(2).to_list() == ["silicon", "perovskite"]


@pytest.mark.parametrize(
    "rules",
    [
        {"#Tubes": ["carbon nanotubes", "CNT"]},
        [("label", "terms"), ("#Tubes", "carbon nanotubes; CNT")],
        [{"label": "#Tubes", "terms": "carbon nanotubes; CNT", "pin": False}],
        pl.DataFrame({"label": ["#Tubes"], "terms": ["carbon nanotubes; CNT"], "hide": [None]}),
    ],
    ids=["dict", "rows", "dicts", "frame"],
)
def test_rules_as_values_are_those_of_a_file(run, table, rules):
    from_file = run("label,terms\n#Tubes,carbon nanotubes; CNT\n")
    assert "#Tubes" in from_file.topics["label"]
    assert tt.detect_bursts(table, topics=rules).topics.equals(from_file.topics)


def test_renaming_pinning_and_hiding_read_no_documents(table, result):
    edited = result.suggested_topics().with_columns(
        pl.col("label").str.to_uppercase(),
        pin=pl.col("label") == "perovskite",
        hide=pl.col("label") == "graphene oxide",
    )
    settings = BurstSettings(topics=edited)
    detection = find_bursts(table, settings=settings)
    groups = group_bursts(table, detection, settings=settings)
    renamed = form_topics(replace(table, concordance=None), detection, groups, settings=settings)
    assert renamed.topics["label"][0] == renamed.topic_table.terms["term"][0] == "PEROVSKITE"
    was = result.topics.filter(label="perovskite")["topic"].item()
    assert (renamed.topic_table.documents[0] == result.topic_table.documents[was - 1]).all()


def test_examples_outlive_a_pickle(table, result):
    assert pickle.loads(pickle.dumps(tt.detect_bursts(table))).examples.equals(result.examples)
