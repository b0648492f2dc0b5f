"""A random forest that grows only the branches down which its questions go.

The paper's sweep asks a few questions each of 63,000 small trees, so none is kept. Matrices have a
row per feature.
"""

import numpy as np
from numba import njit

from termtide.arrays import Floats, Ints, Mask

Sorted = tuple[Floats, Ints, Ints]
"""The features' values, the order that sorts each, and the ranks that are its inverse."""

_DE_BRUIJN = 0x03F79D71B4CB0A89
"""Times a word with one set bit, it has other top six bits for each place of that bit."""
_PLACE_OF = np.argsort([(_DE_BRUIJN << place) >> 58 & 63 for place in range(64)])


@njit(cache=True, nogil=True)
def _best_split(
    members: Ints, feature: Sorted, draws: Floats, total: float, risen: float, marks: Ints
) -> tuple[float, float]:
    """The purity (by Gini) and threshold of a feature's best split, or -1 if it is constant.

    The members are sorted by marking their ranks as bits, which are left clear again.
    """
    values, order, ranks = feature
    for member in members:
        marks[ranks[member] >> 6] |= 1 << (ranks[member] & 63)
    best, threshold, left, left_risen, previous = -1.0, 0.0, 0.0, 0.0, np.inf
    for word in range(len(marks)):
        bits, marks[word] = marks[word], 0
        while bits:
            member = order[64 * word + _PLACE_OF[(bits & -bits) * _DE_BRUIJN >> 58 & 63]]
            bits &= bits - 1
            if values[member] > previous:
                right = total - left
                purity = left_risen**2 * right + (risen - left_risen) ** 2 * left
                if purity > best * left * right:
                    best, threshold = purity / (left * right), (previous + values[member]) / 2
            left, left_risen = left + draws[0, member], left_risen + draws[1, member]
            previous = values[member]
    return best, threshold


@njit(cache=True, nogil=True)
def _partition(places: Ints, values: Floats, threshold: float) -> int:
    """Move the places whose value is at most the threshold to the front, and count them."""
    count = 0
    for at in range(len(places)):
        place = places[at]
        places[at], places[count] = places[count], place
        count += values[place] <= threshold
    return count


@njit(cache=True, nogil=True)
def _tree_votes(
    examples: Sorted, rose: Mask, questions: Floats, depth: int, rng: np.random.Generator
) -> Floats:
    """The fraction of rises in each question's leaf of a new tree.

    A node chooses among the square root of the features, and draws more only while none varies.
    """
    (values, order, ranks), draws = examples, np.zeros((2, len(rose)))
    for _ in range(len(rose)):
        drawn = int(rng.random() * len(rose))
        draws[0, drawn] += 1
        draws[1, drawn] += rose[drawn]
    votes, tried = np.zeros(questions.shape[1]), int(len(values) ** 0.5)
    members, asked = np.nonzero(draws[0])[0], np.arange(len(votes))
    features, marks = np.arange(len(values)), np.zeros(len(rose) // 64 + 1, np.int64)
    nodes = [(0, len(members), 0, len(asked), 0)]
    while nodes:
        start, stop, first, last, level = nodes.pop()
        here, total, risen = members[start:stop], 0.0, 0.0
        for member in here:
            total, risen = total + draws[0, member], risen + draws[1, member]
        best, chosen, threshold = -1.0, 0, 0.0
        is_open = level < depth and 0 < risen < total and first < last
        for turn in range(len(features) * is_open):
            if turn >= tried and best >= 0:
                break
            drawn = turn + int(rng.random() * (len(features) - turn))
            at = features[drawn]
            features[drawn], features[turn] = features[turn], at
            feature = values[at], order[at], ranks[at]
            purity, cut = _best_split(here, feature, draws, total, risen, marks)
            if purity > best:
                best, chosen, threshold = purity, at, cut
        if best < 0:
            votes[asked[first:last]] = risen / total
        else:
            middle = start + _partition(here, values[chosen], threshold)
            between = first + _partition(asked[first:last], questions[chosen], threshold)
            nodes.append((start, middle, first, between, level + 1))
            nodes.append((middle, stop, between, last, level + 1))
    return votes


@njit(cache=True, nogil=True)
def forest_votes(
    examples: Sorted,
    rose: Mask,
    questions: Floats,
    trees: int,
    depth: int,
    rng: np.random.Generator,
) -> Floats:
    """The mean over trees of each question's chance of a rise."""
    votes = np.zeros(questions.shape[1])
    for _ in range(trees):
        votes += _tree_votes(examples, rose, questions, depth, rng)
    return votes / trees
