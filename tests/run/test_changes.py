"""What a reader is told when a run gives way to another."""

import polars as pl
import pytest
import themed_papers

import termtide as tt
from termtide.analysis.changes import describe_changes

PAPERS = themed_papers.papers(240, themed_papers.NAMES[:3])
REEF = "; ".join(["coral reef", *themed_papers.OWN["coral reef"][:9]])


def themes(papers, **options):
    return tt.analyze(papers.drop("truth"), only="themes", threads=1, **options)


@pytest.fixture(scope="module")
def before():
    return themes(PAPERS, theme_rules={"Reefs": REEF})


def test_a_theme_under_another_label_is_neither_new_nor_gone(before):
    more = themed_papers.papers(80, ["trade union"], seed=1)
    told = list(describe_changes(before, themes(pl.concat([PAPERS, more]))))
    assert told[0] == "There are now 320 documents, where there were 240."
    assert told[1].startswith("New themes: trade union") and "coral reef" not in told[1]
    assert told[2].startswith("Under another name: Reefs (now coral reef")
    assert not any("No longer" in sentence for sentence in told)


def test_only_rules_that_lost_their_hold_are_told_of_the_same_records(before):
    assert list(describe_changes(before, before)) == []
    cells = REEF.replace("coral reef", "solar cell").replace("; b", "; d")
    after = themes(PAPERS, theme_rules={"Reefs": cells}, stop_words=["unheard"])
    moved, unmatched = describe_changes(before, after)
    assert moved.startswith("Check your theme Reefs") and "is in coral reef" in moved
    assert unmatched == "1 entry of the stop list matched nothing: unheard."
