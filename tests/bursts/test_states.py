from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from bursts_accuracy import NOISES, noisy_table, shuffled

import termtide as tt
from termtide.bursts import find_states
from termtide.bursts.states import joint_states
from termtide.terms.coverage import Coverage


def table_of(*counts, documents=2000, partial=False, **options):
    sizes = np.broadcast_to(documents, len(counts[0]))
    table = tt.TermTable.from_counts(counts, documents=sizes, **options)
    is_last = pl.int_range(pl.len()) == pl.len() - 1
    return replace(table, periods=table.periods.with_columns(partial=is_last & partial))


CURVES = [
    ("emerging", [0] * 9 + [5, 15, 40]),
    ("growing", [0] * 9 + [200, 400, 600]),
    ("growing", [40] * 9 + [60, 70, 80]),
    ("growing", [80, 90, 70] + [2] * 6 + [15, 30, 50]),
    ("growing", [round(100 * 1.055**year) for year in range(12)]),
    ("steady", [50, 58, 44, 51, 47, 55, 49, 43, 52, 56, 50, 54]),
    ("steady", [0] * 5 + [100] * 7),
    ("steady", [20, 100] * 6),
    ("fading", [100] * 9 + [70, 60, 50]),
    ("fading", [14] * 6 + [7, 7, 7, 4, 4, 4]),
    ("past", [2, 60, 80, 50, 10, 3, 2, 4, 1, 2, 3, 2]),
    ("too few", [0] * 11 + [1]),
    ("too few", [0, 1, 0, 0, 2, 0, 0, 0, 0, 1, 1, 2]),
    ("too few", [0] * 12),
]


@pytest.mark.parametrize(("state", "counts"), CURVES)
def test_state_of_a_curve(state, counts):
    assert find_states(table_of(counts))["state"].item() == state


def test_a_rare_subject_of_long_ago_is_past():
    table = table_of([0, 2, 3, 2, 2, 1] + [0] * 60, documents=50)
    assert find_states(table)["state"].item() == "past"


def test_no_row_depends_on_another():
    together = find_states(table_of(*(counts for _, counts in CURVES)))
    assert together.equals(pl.concat(find_states(table_of(counts)) for _, counts in CURVES))


def test_a_turn_gives_the_state_and_its_figures():
    state, size, growth = find_states(table_of([0] * 9 + [300, 300, 150])).row(0)
    assert (state, size, growth) == ("fading", 0.075, pytest.approx(0.5, abs=0.01))
    level = find_states(table_of([250] * 9 + [295, 295, 150]))
    assert level["state", "growth"].row(0) == ("fading", pytest.approx(0.5, abs=0.02))


def test_an_unfinished_period_makes_no_turn():
    counts = [100] * 11 + [170]
    assert find_states(table_of(counts))["state"].item() == "growing"
    thin = table_of([100] * 11 + [30], documents=[2000] * 11 + [200], partial=True)
    assert find_states(thin)["state"].item() == "steady"


def test_one_paper_in_thin_periods_is_no_growth():
    table = table_of([3] * 9 + [0, 0, 1], documents=[5000] * 9 + [2, 2, 2])
    assert find_states(table)["state"].item() not in ("emerging", "growing")


def test_seasons_cancel():
    table = table_of(([20] * 9 + [60] * 3) * 3, times=2020 + np.arange(36) / 12)
    assert find_states(table)["state", "growth"].row(0) == ("steady", 1)


@pytest.mark.parametrize("periods", [1, 2, 3])
def test_few_periods_give_finite_figures(periods):
    states = find_states(table_of([30] * periods, partial=True))
    assert states["state"].item() == ("too few" if periods == 1 else "steady")
    assert np.isfinite(states["size", "growth"].to_numpy()).all()


@pytest.mark.parametrize(("noise", "most"), [("none", 0.03), ("gamma, 30%", 0.1)])
def test_noise_is_seldom_called_a_change(noise, most):
    states = find_states(noisy_table(0, NOISES[noise], 2000)[0])["state"]
    assert (~states.is_in(["steady", "too few"])).mean() <= most


def test_shuffled_years_are_seldom_called_a_change(shared):
    papers = pl.read_parquet(shared / "corpora" / "acl.parquet", columns=["year", "title"])
    table = tt.count_terms(shuffled(papers.gather_every(3), 0))
    states = find_states(table.take(table.documents.sum(axis=1) >= 100))["state"]
    assert (states != "steady").mean() <= 0.05


def test_no_term_is_bursting_now_and_fading():
    result = tt.detect_bursts(table_of([5] * 20 + [400] * 8 + [230] * 3, [50] * 31))
    assert result.fading["key", "start"].rows() == [("term 0", "28")]
    assert result.bursts["start", "end", "ongoing"].rows() == [("20", "27", False)]
    assert result.topics["state", "ongoing", "growing"].rows() == [("fading", False, False)]


def test_a_shrinking_topic_is_not_ongoing():
    topics = tt.detect_bursts(table_of([5] * 20 + [400] * 8 + [300] * 3, [50] * 31)).topics
    assert topics["end", "state", "ongoing"].rows() == [("30", "fading", False)]


def test_each_burst_of_a_word_is_a_topic_with_figures_of_its_own_time():
    counts = [3, 80, 90, 80] + [3] * 20 + [60, 150, 400]
    old, new = tt.detect_bursts(table_of(counts, [50] * 27)).topics.sort("order").to_dicts()
    assert (old["median"], old["state"], old["size"], old["growing"]) == ("2", "past", None, False)
    assert (new["median"], new["state"], new["ongoing"]) == ("26", "growing", True)
    assert old["documents"] + new["documents"] == sum(counts)
    assert old["documents"] < 300


def test_an_unfinished_period_is_no_peak():
    table = table_of([5] * 10 + [100, 200, 90], documents=[2000] * 12 + [300], partial=True)
    for method in ("scan", "kleinberg"):
        assert tt.detect_bursts(table, burst_method=method).topics["peak"].item() == "11"


def test_a_lucky_peak_among_few_documents_does_not_make_a_subject_past():
    sizes = [5, 5, 5] + [60] * 9
    lucky = table_of([4, 3, 3, 14, 13, 14, 12, 13, 11, 7, 7, 7], documents=sizes)
    assert find_states(lucky)["state"].item() != "past"
    sizes = [3, 4, 3] + [40] * 12
    as_common_as_ever = table_of([2, 2, 1] + [1, 2, 1] * 4, documents=sizes)
    assert find_states(as_common_as_ever)["state"].item() != "past"


def test_a_thin_tail_is_judged_with_the_years_before_it():
    sizes = [30] * 16 + [3, 2, 1]
    rising, level = [1] * 12 + [9, 10, 12, 11, 0, 0, 0], [6] * 16 + [0, 0, 0]
    states = find_states(table_of(rising, level, documents=sizes))
    assert states["state"].to_list() == ["growing", "steady"]
    assert states["size"].to_list() == pytest.approx([42 / 126, 24 / 126])


def test_subjects_that_are_read_together_seldom_move_by_chance():
    rng = np.random.default_rng(0)
    tables = [table_of(*rng.multinomial(60, [1 / 16] * 16, 20).T, documents=60) for _ in range(60)]

    def moves(states):
        return states["state"].is_in(["emerging", "growing", "fading"]).any()

    assert sum(moves(joint_states(Coverage.of(table))) for table in tables) <= 8
    assert sum(moves(find_states(table)) for table in tables) > 12
    rising = table_of([3] * 17 + [12, 14, 16], *[[4] * 20] * 15, documents=80)
    assert joint_states(Coverage.of(rising))["state"][0] == "growing"
