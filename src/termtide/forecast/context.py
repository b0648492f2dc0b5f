"""A term's context: the other words of its documents, and their venues.

A term's own counts are few, but the thousands of words around it tell how its subject fares.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.forecast.constants import CONTEXT_MINIMUM
from termtide.forecast.window import Rows, Values, Window

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_PLAIN_WORDS, _PLAIN_DOCUMENTS = 3.0, 4.0
"""Words without a trend that are added to each document, and average documents to each term."""
_STEEPEST = 0.2


class Documents(NamedTuple):
    """Some of an origin's documents."""

    held: "csr_array"
    """Ones, by document and term."""
    venue: Rows

    @classmethod
    def of(cls, pairs: pl.DataFrame, columns: NDArray, width: int, venues: NDArray) -> "Documents":
        """From a concordance's holdings, the column of each group, and each record's venue."""
        from scipy.sparse import csr_array

        lengths, records = pairs["record"].rle().struct.unnest()
        starts = np.append(0, lengths.cum_sum()).astype(np.int32)
        entries = np.ones(pairs.height, bool), columns[pairs["group"]], starts
        return cls(csr_array(entries, (len(lengths), width)), venues[records].astype(np.int64))

    def take(self, documents: Rows) -> "Documents":
        return Documents(self.held[documents], self.venue[documents])

    @property
    def counts(self) -> Values:
        return np.ones(len(self.venue)) @ self.held


def context_of(window: Window, slopes: Values, documents: Documents | None) -> Values:
    """Three rows, with a column per term, or zeros where no documents are at hand.

    The first two are means over the term's documents, in standard deviations of all documents: of
    the slope of the other words, and of set phrases per word, which mark a crowded subject. The
    third is `venue_excess`.
    """
    if documents is None:
        return np.zeros((3, len(slopes)))
    held, counts = documents.held, documents.counts
    is_word = (~window.is_phrase & (window.recent >= CONTEXT_MINIMUM)).astype(float)
    length = held @ is_word + _PLAIN_WORDS

    def around(values: Values, own: Values | float) -> Values:
        scores = held @ values / length
        spread = max(scores.std(), 1e-3)
        standard = np.clip((scores - scores.mean()) / spread, -2, 2)
        return (standard @ held - own / spread * (1 / length @ held)) / (counts + _PLAIN_DOCUMENTS)

    slopes = _STEEPEST * np.tanh(slopes / _STEEPEST) * is_word
    excess = venue_excess(documents)
    return np.array([around(slopes, slopes), around(window.is_phrase.astype(float), 0), excess])


def venue_excess(documents: Documents) -> Values:
    """The fraction of each term's documents that one venue holds beyond chance."""
    size, counts = len(documents.venue), documents.counts
    venues = type(documents.held)((np.ones(size), (documents.venue, np.arange(size))))
    held = (venues @ documents.held).tocoo()
    # A venue of longer documents holds more of every term.
    expected = counts[held.col] * (np.bincount(held.row, held.data) / counts.sum())[held.row]
    excess = np.zeros(len(counts))
    np.maximum.at(excess, held.col, held.data - expected - 2 * np.sqrt(expected) - 1)
    return excess / (counts + 2)
