import pickle
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from themed_papers import NAMES, papers

import termtide as tt
from termtide.store import Store
from termtide.themes.evolution import _suit
from termtide.themes.vectors import Sparse

FRAMES = ("themes", "curves", "bursts", "flows", "spans", "terms")


def themes_of(frame, **options):
    return tt.find_themes(tt.count_terms(frame.drop("truth")), **options)


def labelled(result, frame):
    return frame.join(result.documents, "id").join(result.themes, "theme", "left")


def is_right(result, frame):
    """The fraction of the papers whose theme is named for their subject."""
    placed = labelled(result, frame)
    return placed.select(pl.col("label").str.starts_with(pl.col("truth")).mean()).item()


def turning(name, year):
    return {"coral reef": 2021 - year, "solar cell": (year > 2008) * 3 + (year > 2017) * 16}.get(
        name, 8
    )


@pytest.fixture(scope="module")
def field():
    return papers(800, weights=turning)


@pytest.fixture(scope="module")
def table(field):
    return tt.count_terms(field.drop("truth"))


@pytest.fixture(scope="module")
def found(table):
    return tt.find_themes(table)


@pytest.mark.parametrize("count", [2, 3, 6])
def test_the_planted_subjects_are_found_counted_and_named(count):
    field = papers(300, NAMES[:count], seed=count)
    result = tt.find_themes(tt.count_terms(field, learn_generic=False))
    assert sorted(result.themes["label"]) == sorted(NAMES[:count])
    assert is_right(result, field) == 1
    assert result.themes["stability"].min() > 0.95 and not result.warnings


def test_tables_agree_with_each_other(found, field):
    assert found.themes["theme"].to_list() == [1, 2, 3, 4]
    assert found.themes["documents"].is_sorted(descending=True)
    assert sorted(found.documents["id"]) == sorted(field["id"])
    plain = found.documents.group_by("theme", "period").len().sort("theme", "period")
    assert (
        found.curves.filter(pl.col("documents") > 0)["theme", "period", "documents"].rows()
        == plain.rows()
    )
    assert np.allclose(found.curves.group_by("period").sum()["share"], 1)
    assert found.table.documents.sum(axis=1).tolist() == found.themes["documents"].to_list()


def test_a_theme_has_the_state_of_its_history(found):
    states = dict(found.themes["label", "state"].rows())
    assert states["coral reef"] in ("fading", "past")
    assert states["solar cell"] in ("growing", "emerging")


def test_themes_flow_into_themselves_and_a_new_one_has_no_source(found):
    assert found.spans["span"].n_unique() == 3
    assert (found.flows["from_label"] == found.flows["to_label"]).all()
    first = found.spans["span"][0]
    assert "solar cell" not in found.spans.filter(span=first)["label"]
    assert found.flows.filter(to_label="solar cell").height == 1
    assert found.spans["documents"].sum() == 800


def test_a_split_shows_in_the_flow_and_a_new_word_in_its_span():
    field = papers(600, NAMES[:3])
    is_early, text = pl.col("year") < 2008, pl.col("abstract")
    twins = papers(1500, NAMES[:2], seed=1).partition_by("truth")
    mixed = [
        " ".join(pair) for pair in zip(*(twin["abstract"][:600] for twin in twins), strict=True)
    ]
    is_mixed = is_early & (pl.col("truth") != NAMES[2])
    is_new = (pl.col("year") > 2014) & (pl.col("truth") == NAMES[2])
    result = themes_of(
        field.with_columns(
            title=pl.when(is_new).then(pl.lit("Video avatar")),
            abstract=pl.when(is_mixed).then(pl.Series(mixed)).otherwise(text),
        ),
        themes=3,
    )
    first, second, last = result.spans.partition_by("span")
    assert (first.height, second.height) == (2, 3)
    assert result.flows.filter(from_span=first["span"][0]).height == 3
    assert last["distinctive"].drop_nulls().str.to_lowercase().to_list() == ["video avatar"]


def test_a_few_old_papers_do_not_get_a_name_that_none_of_them_uses():
    terms = pl.DataFrame({"group": [0], "column": [0], "coverage": [0.4]})
    sample = SimpleNamespace(occurrences=Sparse(np.array([[0.0], [0], [0], [1], [1]])))
    suits = [_suit(terms, np.zeros(5, int), np.arange(count), sample)[0] for count in (3, 4)]
    assert suits == [False, True]


def test_the_spans_are_the_eras(table):
    eras = tt.find_eras(table, eras=2)
    spans = tt.find_themes(table, eras).spans["span"].unique(maintain_order=True)
    assert spans.to_list() == [f"{start}–{end}" for start, end in eras.eras["start", "end"].rows()]


def test_order_and_threads_change_nothing():
    field = papers(400, NAMES, seed=3)
    options = {"themes": 9, "theme_sample": 250}
    one = themes_of(field, threads=1, **options)
    other = themes_of(field.sample(fraction=1, shuffle=True, seed=1), threads=3, **options)
    assert one.themes.height == 9
    for name in FRAMES:
        assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)
    assert_frame_equal(*(each.documents.drop("record").sort("id") for each in (one, other)))


def test_documents_outside_the_sample_join_their_theme(table, field):
    result = tt.find_themes(table, theme_sample=200)
    assert 150 < result.sampled < 250
    assert is_right(result, field) == 1


@pytest.mark.parametrize("count", [60, 400])
def test_words_at_random_have_no_themes(count):
    result = themes_of(papers(count, ()))
    assert result.themes.is_empty() and result.curves.is_empty() and result.flows.is_empty()
    assert result.documents["theme"].null_count() == count
    assert "there are no themes" in result.warnings[0]


def test_themes_that_are_asked_for_without_structure_come_with_a_warning():
    result = themes_of(papers(200, ()), themes=3)
    assert result.themes.height == 3 and "arbitrary" in result.warnings[0]


def test_fewer_themes_join_whole_subjects(table, field):
    placed = labelled(tt.find_themes(table, themes=2), field)
    assert placed["theme"].n_unique() == 2 and placed.n_unique(["truth", "theme"]) == 4


def test_a_document_without_shared_terms_is_not_forced_into_a_theme():
    odd = pl.DataFrame({"id": "odd", "year": 2005, "title": "Quixotic xylophones"})
    result = themes_of(pl.concat([papers(200), odd], how="diagonal_relaxed"))
    last = result.themes.row(-1, named=True)
    assert (last["label"], last["documents"], last["terms"]) == ("other documents", 1, None)
    assert result.documents.filter(id="odd")["theme"].item() == last["theme"]


def test_the_map_follows_callons_formulas(found, table):
    own = found.terms
    pairs, _ = table.concordance.cooccurrence([[key] for key in own["key"]])
    for theme, centrality, density in found.themes["theme", "centrality", "density"].rows():
        inside = np.flatnonzero(own["theme"] == theme)
        links = {
            (i, j): pairs[i, j] ** 2 / pairs[i, i] / pairs[j, j]
            for i in inside
            for j in range(own.height)
        }
        within = sum(link for (i, j), link in links.items() if j in inside and i < j)
        assert density == pytest.approx(100 * within / len(inside))
        assert centrality == pytest.approx(
            10 * sum(link for (_, j), link in links.items() if j not in inside)
        )


def test_rules_rename_merge_and_hide(table, found):
    rules = [
        {"label": "Nature", "terms": "coral reefs"},
        {"label": "Nature", "terms": "soil erosion"},
        {"label": "Energy", "terms": "solar cell"},
        {"label": "sign language", "hide": "yes"},
    ]
    result, sizes = (
        tt.find_themes(table, theme_rules=rules),
        dict(found.themes["label", "documents"].rows()),
    )
    assert result.themes["label", "documents"].rows() == [
        ("Nature", sizes["coral reef"] + sizes["soil erosion"]),
        ("Energy", sizes["solar cell"]),
    ]
    assert set(result.themes["found_as"][0].split("; ")) == {"coral reef", "soil erosion"}
    assert result.documents["theme"].null_count() == sizes["sign language"]
    assert set(result.flows["to_label"]) == {"Nature", "Energy"} and not result.warnings


def test_a_new_label_redoes_nothing_else(table):
    with Store(tt.Settings()).using():
        before = tt.find_themes(table)
        after = tt.find_themes(table, theme_rules={"Energy": ["solar cell"]})
    assert after.documents is before.documents and after.curves is before.curves
    assert "Energy" in after.bursts["label"] and "Energy" in after.spans["label"]
    assert after.table.terms["term"].to_list() == after.themes["label"].to_list()


def test_the_suggested_rules_change_nothing_and_edits_survive_new_records(table, found, field):
    rules = found.suggested_rules()
    assert_frame_equal(tt.find_themes(table, theme_rules=rules).themes, found.themes)
    more = pl.concat([field.head(300), papers(200, NAMES[1:], seed=9)])
    edited = rules.with_columns(pl.col("label").str.to_uppercase())
    labels = dict(labelled(themes_of(more, theme_rules=edited), more)["truth", "label"].rows())
    assert labels == {name: name.upper() if name in NAMES[:4] else name for name in NAMES}


def test_a_rule_that_loses_its_theme_is_reported(table, found):
    terms = found.terms.filter(theme=1)["term"].to_list()
    result = tt.find_themes(table, theme_rules={"Weak": terms[:1], "Strong": terms[:3]})
    assert result.themes["label"][0] == "Strong"
    assert len(result.warnings) == 1 and "theme Weak" in result.warnings[0]


def test_too_little_data_is_refused_with_the_reason():
    with pytest.raises(tt.NotEnoughData, match="need 30 documents"):
        themes_of(papers(20))
    with pytest.raises(tt.NotEnoughData, match="20 themes need 60"):
        themes_of(papers(40), themes=20)
    with pytest.raises(tt.NotEnoughData, match="only their counts"):
        tt.find_themes(tt.TermTable.from_counts([[1, 2], [3, 4]]))


def test_the_result_is_plain_data(found):
    assert_frame_equal(pickle.loads(pickle.dumps(found)).themes, found.themes)


def test_a_real_search_has_the_themes_that_its_reviewers_would_name(shared):
    result = tt.find_themes(tt.count_terms(shared / "searches" / "coffee"))
    labels = "; ".join(result.themes["label"])
    assert 8 <= result.themes.height <= 20
    for subject in ("sugar-sweetened beverage", "dietary pattern", "high-fat diet"):
        assert subject in labels
    assert "double-blind" not in labels


def test_a_theme_bursts_unless_a_new_venue_brings_it(found):
    assert found.bursts.filter(label="solar cell")["end", "venue"].rows() == [("2020", None)]
    field = papers(
        600, NAMES[:3], weights=lambda name, year: 0.05 if name == NAMES[0] and year < 2013 else 1
    )
    is_new = (pl.col("truth") == NAMES[0]) & (pl.col("year") >= 2013) & (pl.int_range(600) % 17 > 0)
    old = pl.format("Old {}", pl.col("title").str.len_chars() % 2 == 0)
    rises = themes_of(
        field.with_columns(venue=pl.when(is_new).then(pl.lit("Reef Letters")).otherwise(old))
    ).bursts
    assert rises.filter(label=NAMES[0])["start", "venue"].rows() == [("2013", "Reef Letters")]


def test_a_journal_that_leaves_does_not_make_its_theme_past():
    field = papers(900, NAMES[:3], weights=lambda name, year: 1)
    is_own = (pl.col("truth") == NAMES[0]) & (pl.int_range(pl.len()) % 12 > 0)
    old = pl.format("Old {}", pl.col("title").str.len_chars() % 2 == 0)
    field = field.with_columns(venue=pl.when(is_own).then(pl.lit("Reef Letters")).otherwise(old))
    field = field.remove(pl.col("year") > 2012, venue="Reef Letters")

    def state(records):
        return themes_of(records).themes.filter(label=NAMES[0])["state"].item()

    assert state(field.drop("venue")) == "past"
    assert state(field) in ("steady", "too few")


def test_missing_abstracts_make_no_theme_rise_or_fall():
    field = papers(900, NAMES[:3]).with_columns(pl.when(pl.col("year") > 2014).then("abstract"))
    # Most of the first subject's titles sound like the second's.
    misleads = (pl.col("truth") == NAMES[0]) & (pl.int_range(pl.len()) // 20 % 4 > 0)
    misleading = pl.format(f"{NAMES[1]}, {{}}", pl.int_range(pl.len()))
    title = pl.when(misleads).then(misleading).otherwise("title")
    result = themes_of(field.with_columns(title=title))
    assert result.bursts.height > 0
    assert set(result.bursts["venue"]) <= {
        "titles without abstracts",
        "short texts",
        "longer texts",
    }
    assert set(result.themes["state"]) <= {"steady", "too few"}


def test_whole_keywords_have_themes():
    field = papers(300, NAMES[:3])
    listed = pl.col("abstract").str.replace_all(", and the ", " study; ").str.slice(4)
    table = tt.count_terms(field.select("id", "year", keywords=listed), text="keywords")
    placed = field.join(tt.find_themes(table).documents, "id")
    assert placed["theme"].n_unique() == placed.n_unique(["theme", "truth"]) == 3


def test_as_many_themes_are_made_as_are_asked_for():
    assert themes_of(papers(200), themes=60).themes.height == 60


def test_a_theme_that_the_glossary_misses_still_has_a_name():
    table = tt.count_terms(papers(200).drop("truth"), glossary=["coral reef"])
    themes = tt.find_themes(table).themes
    assert themes["terms"].count() == 4 and "coral reef" in themes["label"]
