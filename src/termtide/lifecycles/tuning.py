"""Every tuned constant of life cycles and eras. docs/lifecycles.md explains the method.

Eras and the test for structure run under the paper's preset too, whose tables must not change.
"""

USUAL_TERMS = 1000
LEAST_COUNT = 8
"""Rarer terms are not chosen, unless that would leave fewer than `FEW_TERMS`."""
FEW_TERMS = 50
LEFT_BY_VENUES = 0.5
"""A term's curve allows for venues if that leaves less than this fraction of its change."""
THIN = 1 / 3
"""No period is thin that has this fraction of the mean period's documents."""

TERM_EVIDENCE = 120.0
"""The chi-square against a flat life that a very frequent term of typical contrast counts for."""
LEAST_CONTRAST = 0.0025
"""Mean square of the relative changes in share below which they are too small to tell of: 5%."""
SHORT = 12
"""With fewer periods, neighbours differ too much by real change to measure scatter by."""
VERY_SHORT = 8
"""With fewer periods, their order is too little evidence to tell a trend from scatter."""
MOST_FITTED_PERIODS = 64
"""More are pooled for the mixture and the test for structure."""
LEVEL, SHORT_LEVEL = 0.005, 0.02
"""The significance that the test for structure asks for, and that in a short series."""

SPREADS = (0.028, 0.05)
"""Standard deviations of how early or late a term comes in its cluster, in spans of time. The wide
one keeps a loose group whole, but blurs clusters that follow each other, so BIC chooses."""
CLUSTER_COST = 40.0
"""What BIC charges for a cluster: a curve of about 12 degrees of freedom, for 1,000 terms."""
STIFFNESS = 2e-4
"""The weight of the squared bend of a cluster's log curve."""
SETTLED = 0.002
"""EM stops when a step gains less log-likelihood than this for each term."""

NOISE_GAIN = 25.0
"""About the most log-likelihood that a needless cluster gains."""
MINOR_CLUSTER, MINOR_ERA = 0.025, 0.04
"""A further cluster or era is not worth having for less than this fraction of all gains."""
FIRM, DISSOLVED = 0.75, 0.5
"""The customary bounds for the stability of a cluster."""
SHARP = 2.5
"""Gains fall sharply where one is this many times any later one."""

STEADY = 1.5
"""A share is steady if its top is less than this many times its bottom."""
SLIGHT, AGREEMENT = 1.15, 0.8
"""Or than this many times, where this fraction of the terms go one way. Each rare term's curve is
drawn nearly flat, so their mean understates a change that they share."""
FAD = 1 / 6
"""A fad is high for less than this fraction of the whole span."""
ERA_PRIOR = 0.1
"""Log-odds are shrunk by adding this fraction of a term's counts, spread evenly over time."""
