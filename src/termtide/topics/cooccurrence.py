"""How closely bursts belong together, by the documents that they share."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termtide.bursts._kernels import Mask, Matrix
from termtide.bursts.repeats import Wording, cosines
from termtide.terms import TermTable

_SAMPLE = 200_000


@dataclass(frozen=True, eq=False)
class Cooccurrence:
    """Matrices with a row and a column for each burst."""

    shared: Matrix
    """Documents that hold both terms."""
    cosine: Matrix
    """Those over the geometric mean of the two bursts' documents."""
    closeness: Matrix
    """The cosine, less what two terms of these shares would have by chance."""

    @classmethod
    def of(cls, table: TermTable, keys: list[str], spans: Mask, wording: Wording) -> Self:
        """Count within each burst's periods in `spans`, or without a concordance go by wording."""
        documents = table.periods["documents"].to_numpy()[table.observed]
        if table.concordance is not None and keys:
            within = np.zeros((len(keys), len(table.observed)), bool)
            within[:, table.observed] = spans
            fraction = min(1, _SAMPLE / documents.sum())
            found = table.concordance.cooccurrence([[key] for key in keys], within, fraction)
            shared, counts = found[0].astype(float), found[1][:, table.observed].astype(float)
            documents = documents * fraction
        else:
            shared, counts = wording.shared(), wording.documents
        # Whole numbers multiply exactly, so no number of threads can change this product.
        chance = np.round(counts / documents * 2**20) @ counts.T / 2**20
        sizes = np.diag(shared)
        return cls(shared, cosines(shared, sizes), cosines(shared - chance, sizes))
