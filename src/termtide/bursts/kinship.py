"""Terms that differ only in how they end."""

from termtide.bursts._kernels import Mask
from termtide.terms import relate


def cognates(keys: list[str]) -> Mask:
    return relate(keys).cognate
