"""Which terms share a life cycle, and into which eras a field falls."""

from termtide.lifecycles.clustering import cluster_lifecycles
from termtide.lifecycles.criteria import score_partition
from termtide.lifecycles.eras import find_eras
from termtide.lifecycles.normalising import normalise
from termtide.lifecycles.partition import Partition
from termtide.lifecycles.results import Eras, Lifecycles
from termtide.lifecycles.smoothing import Smoothing, smooth
from termtide.terms.smoothing import smooth_shares

__all__ = [
    "Eras",
    "Lifecycles",
    "Partition",
    "Smoothing",
    "cluster_lifecycles",
    "find_eras",
    "normalise",
    "score_partition",
    "smooth",
    "smooth_shares",
]
