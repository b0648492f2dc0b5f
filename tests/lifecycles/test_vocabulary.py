from itertools import product

import numpy as np
import polars as pl
import pytest

import termtide as tt
from termtide.lifecycles.choosing import choose_terms

WORDS = ["".join(letters) for letters in product("bdfgkm", "aiou", "lnrt", ["ak", "ip"])]
SUBJECTS, PROSE, OLD = WORDS[:80], WORDS[80:100], WORDS[100]


@pytest.fixture(scope="module")
def table():
    """In a made-up language: titles name subjects, to which abstracts return."""
    rng = np.random.default_rng(0)
    rows = []
    for number in range(2000):
        year = 2000 + int(number**0.5 / 4.5)
        first, second = rng.choice(SUBJECTS, 2, replace=False)
        first = OLD if number < 20 else first
        extra = ["vexing", "zorn lemma", "zorn axiom", f"zeval-2009 task, {first}", second][
            number % 5
        ]
        body = [first, first, second, *rng.choice(PROSE, 9), extra if number % 5 else second]
        rows.append((f"{first}, {second}, {extra}", ", ".join(body), year))
    frame = pl.DataFrame(rows, ["title", "abstract", "year"], orient="row")
    return tt.count_terms(tt.read_corpus(frame, language="all"))


def chosen(table, **options):
    return set(choose_terms(table, tt.Settings.resolve(options)).terms["key"])


def test_subjects_come_before_prose_and_pieces_and_dated_names_are_dropped(table):
    junk = {*PROSE, "vexing", "zorn", "zeval-2009 task"}
    assert junk <= chosen(table, lifecycle_terms="all")
    assert chosen(table, lifecycle_terms=83) == {*SUBJECTS, OLD, "zorn lemma", "zorn axiom"}
    assert not chosen(table) & {"zorn", "zeval-2009 task"}


def test_a_number_of_terms_can_be_asked_for(table):
    assert len(chosen(table, lifecycle_terms=30)) == 30


def test_small_and_ready_made_tables_keep_every_term(table):
    assert chosen(table.take(table.rows_of([*PROSE, *SUBJECTS[:9]]))) == {*PROSE, *SUBJECTS[:9]}
    assert len(chosen(tt.TermTable.from_counts(np.ones((3000, 5))))) == 3000


def test_anything_but_a_table_is_refused():
    with pytest.raises(tt.InputError, match="TermTable, not list"):
        tt.find_eras([[1, 2]])
