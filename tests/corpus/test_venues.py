import polars as pl
import pytest

import termtide as tt
from termtide.corpus.venues import fold_venues, venue_spans


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("Medieval Tides", ["MEDIEVAL TIDES", "Medieval Tides", "MEDIEVAL TIDES, VOL XL"]),
        ("Tides & Time", ["Tides & Time", "Tides & Time", "The Tides and Time"]),
        ("Marées", ["Marées", "Marées", "MAREES", "Marees"]),
        (
            "Journal of Tidal Research",
            ["J Tidal Res", "J. Tidal Res.", "Journal of Tidal Research"],
        ),
        ("American Tide Letters", ["Am Tide Lett", "AM TIDE LETT", "American Tide Letters"]),
        ("tidecon", ["tidecon2019", "tidecon'20", "tidecon21", "tidecon-2022"]),
        (
            "Conference on Waves",
            [
                "Proceedings of the Twenty-First Conference on Waves (COW)",
                "Proceedings of the 22nd Conference on Waves (Volume 1: Long Papers)",
                "2019 Conference on Waves (COW’19)",
            ],
        ),
    ],
)
def test_spellings_and_years_of_a_venue_fold(name, spellings):
    assert fold_venues(pl.Series([*spellings, None])).to_list() == [name] * len(spellings) + [None]


def test_other_venues_stay_apart_under_their_own_names():
    names = ["Waves A", "Waves B", "Waves (Leeds)", "Waves (Porto)", "3D Waves", "12", "13"]
    names += ["First Monday", "海洋学报", "海洋科学", "Tidal Gene", "Tidal Genetics"]
    names += ["Tidal Rev A", "Tidal Review Applied", "Sea Phys", "Sea Physics", "Sea Physiology"]
    assert fold_venues(pl.Series(names)).to_list() == names
    assert fold_venues(pl.Series([None, None])).to_list() == [None, None]


def test_spans_show_gaps():
    rows = [(2001, "Tides"), (2003, "TIDES"), (2003, "Tides"), (2002, "Waves"), (2002, None)]
    papers = pl.DataFrame(rows, ["year", "venue"], orient="row")
    papers = papers.with_columns(title=pl.Series(["Ebb", "Flow", "Surf", "Foam", "Swell"]))
    expected = [("Tides", "2001", 1), ("Tides", "2003", 2), ("Waves", "2002", 1)]
    assert venue_spans(tt.read_corpus(papers)).rows() == expected
