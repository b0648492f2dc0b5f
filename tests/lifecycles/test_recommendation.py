import numpy as np

from termtide.lifecycles.recommendation import Advice, advise, keep_stable


def advice(*gains):
    found = advise(np.array(gains, float), 25, 0.025, "clusters", range(2, len(gains) + 1))
    return found.structure, found.candidates[0]


def test_one_unlucky_last_fit_makes_no_groups_of_a_continuum():
    assert advice(4660, 1978, 722, 535, 302, 285, 214, 193, 95, 91, 83, 18) == ("continuum", 7)


def test_real_groups_are_found_at_the_end_of_the_range():
    assert advice(900, 700, 500, 400, 10) == ("groups", 5)


def stable(first, **stabilities):
    given = {int(k[1:]): np.array(values) for k, values in stabilities.items()}
    return keep_stable(Advice("groups", (first,), "As it was."), given, np.array([900, 90, 60, 9]))


def test_a_number_that_survives_resampling_is_kept():
    assert stable(3, k2=[1, 1], k3=[0.9, 0.8, 0.6]) == ("groups", (3, 2), "As it was.")


def test_one_that_does_not_gives_way_to_the_nearest_that_does_and_gains_more_than_noise():
    found = stable(4, k2=[1, 1], k3=[0.9, 0.7, 0.7], k4=[1, 1, 1, 0.4], k5=[1] * 5)
    assert found[:2] == ("continuum", (2, 3, 4)) and "suggest 4" in found.reason


def test_where_none_survives_the_reason_says_so():
    found = stable(3, k2=[0.6, 0.6], k3=[0.9, 0.3, 0.3])
    assert found.candidates[0] == 2 and "No number of clusters is firm" in found.reason
    assert stable(3, k2=[0.8, 0.3], k3=[0.9, 0.3, 0.3]).candidates == (1, 3)
