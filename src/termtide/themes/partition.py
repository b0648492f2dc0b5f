"""Dividing documents into groups of like vocabulary, and how far to trust the groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termtide.arrays import Floats, Ints
from termtide.lifecycles.stability import best_matches
from termtide.themes.communities import Labels, find_communities, renumbered, sum_by_group
from termtide.themes.vectors import Dense, Sample, Sparse, leading_directions, unit
from termtide.workers import Workers

MOST_THEMES = 20
RESOLUTION = 1.5
"""Above the usual 1, because merging can mend a needless split and nothing mends a missed one."""
ALIKE = 0.7
"""Two groups are one theme if their documents are this fraction as alike across as within."""
SAME_WAY = 0.5
"""So they are if they depart from the whole corpus in directions that have this cosine."""
ROUNDS = 3
REPEATS = 8
KEPT = 0.7
"""The fraction of the documents in each of the REPEATS."""
_COMMON, _DEALT_WORDS = 0.15, 300_000


@dataclass(frozen=True, eq=False)
class Space:
    """Documents as vectors of length 1, and the network that links the nearest."""

    vectors: Sparse
    links: Sparse

    def take(self, rows: Ints) -> Self:
        return type(self)(self.vectors[rows], self.links[rows][:, rows])

    def favouring(self, divisions: list[Labels]) -> Self:
        """With each link weakened as far as these divisions part its ends."""
        links = self.links.tocoo(copy=True)
        together = np.mean([labels[links.row] == labels[links.col] for labels in divisions], axis=0)
        links.data *= together**2
        return type(self)(self.vectors, links.tocsr())


def find_groups(space: Space, rng: np.random.Generator, count: int | None = None) -> Labels:
    """Each document's group: one of `count`, or of as many as differ, up to MOST_THEMES."""
    resolution, size = RESOLUTION, space.vectors.shape[0]
    labels = _reassign(space.vectors, find_communities(space.links, resolution, rng))
    while count and labels.max() + 1 < count and resolution < size:
        resolution *= 1.5
        labels = _reassign(space.vectors, find_communities(space.links, resolution, rng))
    fewest, most = (count, count) if count else (1, MOST_THEMES)
    smallest = max(5, size / 100, np.sqrt(size) / 2)
    return _reassign(space.vectors, merge_groups(space.vectors, labels, fewest, most, smallest))


def centres(vectors: Sparse, labels: Labels) -> Dense:
    return unit(sum_by_group(labels, vectors))


def cosines(vectors: Sparse, labels: Labels) -> Dense:
    """Each document's cosine with the centre of each group, which is taken without it. With it,
    a document would hold itself in whatever small group it first fell into."""
    sums = sum_by_group(labels, vectors)
    products, squares = vectors @ sums.T, (sums**2).sum(axis=1)
    own = np.arange(len(labels)), labels
    found = products / np.sqrt(squares).clip(1e-9)
    found[own] = (products[own] - 1) / np.sqrt((squares[labels] - 2 * products[own] + 1).clip(1e-3))
    return found


def _reassign(vectors: Sparse, labels: Labels) -> Labels:
    """Move documents to the group whose terms they fit best. No group is emptied."""
    for _ in range(ROUNDS):
        best = cosines(vectors, labels).argmax(axis=1)
        while (is_emptied := np.bincount(best, minlength=len(labels))[labels] == 0).any():
            best[is_emptied] = labels[is_emptied]
        if np.array_equal(best, labels):
            break
        labels = best
    return renumbered(labels)


def merge_groups(
    vectors: Sparse, labels: Labels, fewest: int, most: int, smallest: float
) -> Labels:
    """Join groups by twos: a small one to its like, then those too alike, then by Ward."""
    sums = sum_by_group(labels, vectors).astype(np.float64)
    products, sizes = sums @ sums.T, np.bincount(labels).astype(np.float64)
    while len(sizes) > fewest:
        likeness, directions, gains = _compare(products, sizes)
        if sizes.min() < smallest:
            pair = sizes.argmin(), likeness[sizes.argmin()].argmax()
        elif likeness.max() > ALIKE or directions.max() > SAME_WAY:
            pair = divmod(
                likeness.argmax() if likeness.max() > ALIKE else directions.argmax(), len(sizes)
            )
        elif len(sizes) > most:
            pair = divmod(gains.argmax(), len(sizes))
        else:
            break
        merged = renumbered(np.where(np.arange(len(sizes)) == pair[0], pair[1], range(len(sizes))))
        joining = np.eye(merged.max() + 1)[:, merged]
        labels, sizes, products = merged[labels], joining @ sizes, joining @ products @ joining.T
    return labels


def _compare(products: Floats, sizes: Floats) -> list[Floats]:
    """For each two groups, from the products of their sums: what ALIKE and SAME_WAY are limits of,
    and what their documents' cosines with their centres would gain (a loss) if they were one."""
    squares, lengths = products.diagonal(), np.sqrt(products.diagonal())
    within = sizes * np.sqrt(((squares - sizes) / (sizes * (sizes - 1)).clip(1)).clip(1e-9))
    centring = np.eye(len(sizes)) - sizes[:, None] / sizes.sum()
    departures = centring @ products @ centring.T
    distances = np.sqrt(departures.diagonal().clip(1e-9))
    measures = (
        products / np.outer(within, within),
        departures / np.outer(distances, distances),
        np.sqrt(np.add.outer(squares, squares) + 2 * products) - np.add.outer(lengths, lengths),
    )
    return [np.where(np.eye(len(sizes)), -np.inf, measure) for measure in measures]


def find_consensus(
    space: Space, rng: np.random.Generator, count: int | None, workers: Workers
) -> tuple[Labels, Floats]:
    """The groups on which divisions of random parts of the documents agree, and the stability of
    each: its mean Jaccard index with its best match in those divisions."""
    size = space.vectors.shape[0]

    def repeat(rng: np.random.Generator) -> tuple[Ints, Labels]:
        rows = np.sort(rng.permutation(size)[: int(KEPT * size)])
        part = space.take(rows)
        found = find_groups(part, rng, count)
        labels = (space.vectors @ centres(part.vectors, found).T).argmax(axis=1)
        labels[rows] = found
        return rows, labels

    repeats = list(workers.map(repeat, rng.spawn(REPEATS)))
    labels = find_groups(space.favouring([labels for _, labels in repeats]), rng, count)
    matches = [best_matches(labels[rows], again[rows], labels.max() + 1) for rows, again in repeats]
    return labels, np.mean(matches, axis=0)


def structure(sample: Sample, rng: np.random.Generator) -> float:
    """How much more the documents differ along their main directions than they do when their
    words are dealt out at random.

    Phrases are left out, since they go with their own words, and repeats, since a word goes with
    itself. Common words are thinned, so that dealing seldom gives a document one twice.
    """
    words = sample.terms["words"].to_numpy()
    held = sample.occurrences[:, np.flatnonzero(words == words.min())].tocoo()
    chances = (_COMMON * held.shape[0] / np.bincount(held.col)[held.col]).clip(0, 1)
    is_kept = rng.random(held.nnz) < chances * min(1, _DEALT_WORDS / chances.sum())
    rows, columns = held.row[is_kept], held.col[is_kept]

    def spread(terms: Ints) -> float:
        # Correspondence analysis, with the margins padded so that no rare word makes a direction.
        table = Sparse((np.ones(len(rows), np.float32), (rows, terms)), held.shape).sign()
        by_row, by_column = ((sums + sums.mean()) ** -0.5 for sums in (table.sum(1), table.sum(0)))
        scaled = (table * by_row[:, None] * by_column).tocsr()
        # The first direction is what all documents have in common.
        return float((leading_directions(scaled, 4, rng)[:, 1:] ** 2).sum())

    return spread(columns) / max(spread(rng.permutation(columns)), 1e-9)
