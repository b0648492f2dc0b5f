import numpy as np

from termtide.lifecycles.recommendation import advise


def advice(*gains):
    found = advise(np.array(gains, float), 25, 0.025, "clusters", range(2, len(gains) + 1))
    return found.structure, found.candidates[0]


def test_one_unlucky_last_fit_makes_no_groups_of_a_continuum():
    assert advice(4660, 1978, 722, 535, 302, 285, 214, 193, 95, 91, 83, 18) == ("continuum", 7)


def test_real_groups_are_found_at_the_end_of_the_range():
    assert advice(900, 700, 500, 400, 10) == ("groups", 5)
