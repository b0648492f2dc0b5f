"""Every constant that was chosen for the forecast.

Each feature and factor was taken out in turn, on corpora that it had not been chosen on, and those
that gained nothing were dropped. docs/forecast.md and docs/emerging.md have the methods.
"""

import numpy as np

RECENT = 3
"""The latest periods, in which a term must be frequent."""
WINDOW = 15
"""The periods of a term's past that are read."""
SUBJECT_MINIMUM = 10
"""The recent documents of a topic or theme from which the model learns."""
PAST_TOPICS = 150
"""The most terms from which a past origin's topics are formed."""
UNCLEAR = 8
"""An interval whose ends are this many times apart, or half the documents, tells nothing."""
SAMPLE = 1000
"""The most terms that are followed from a past origin."""
RHYTHM_EVIDENCE = 14.0
"""The gain in chi-square at which a term is periodic. Chance gives it to under 1 term in 200."""

DAMPING = 0.7
"""The part of a slope that is left one period later."""
VARIANCES = np.kron([[0.001], [0.008], [0.05], [0.25]], [[2.0, 0.3, 0.03], [0.1, 0.3, 0.6]])
"""A row for each Kalman filter: the variances of a passing excess, and of a period's change in
level and in slope."""
DISCOUNT = 0.85
"""A period's weight in a filter's likelihood falls by this factor with each later one, and so does
the part that context adds to each further period ahead."""
BASELINE_DISCOUNT = 0.6
"""The same for the mean of past shares, to which the features are added."""

CONTEXT_MINIMUM = 15
"""A word serves as context once it has been in this many documents."""
FAST, SLOW = 0.25, 0.75
"""Its trend sets one mean of its shares against another, which discount each period by these."""
PROSE = 0.13
"""Added to the trend of a word of general prose, since jargon alone marks a crowded subject."""
FAST_FIELD = 0.09
"""The typical slope of a field in which context has its full weight."""
PAST_WORDS, LAST_WORDS, NEWCOMER_WORDS = 250_000, 1_000_000, 2_500_000
"""The most text that is read for context: at a past origin, at the last, and for newcomers."""

PRIOR = {
    "level": 0.6,
    "slope": 1.0,
    # If the expected share holds, the median of its log sinks by half of the variance.
    "variance": -0.5,
    "zigzag": 0.15,
    # Beyond that, the volatile terms of a fast field give way to new ones.
    "turnover": -0.12,
    # Chosen on the corpora of benchmarks/forecast.py, as zigzag and turnover were.
    "context_trend": 0.66,
    "one_venue": -0.34,
    # These matter in abstracts, in a direction that each corpus has to show.
    "repetition": 0.0,
    "phrase": 0.0,
}
"""The features, and their coefficients before the model has seen any outcome."""
RIDGE = np.array([1e5 if name == "turnover" else 100.0 for name in PRIOR])
"""How firmly they are held to the prior. Turnover is alike for all terms of a period, so a few
periods cannot tell it from the luck of those periods."""
ODDS_PRIOR, ODDS_RIDGE = np.array([0, 1.2, 0]), np.array([300.0, 5.0, 10.0])
"""The same for the log odds of a rise: a constant, the foreseen change and the past one."""
LAGS, MEMORY = 3, 8
"""The model learns from outcomes this many periods ahead at most, in this many latest periods."""
EVIDENCE = 500
"""The terms of one period share its fashions, so they count as at most this many."""
CAUTION = 1.2
"""Widens the variance: the future is less like known outcomes than they are like each other."""

# Emerging subjects. A span is a first and last number of years before the origin, or after it.
BASELINE, LATER, LASTING = (2, 6), (2, 3), 3
"""A subject lasts if its later share is this many times its baseline, and no lower than now."""
NEWCOMER_MINIMUM = 10
"""The recent documents that a candidate needs."""
SMALL, FEW, LARGE = 0.02, 15, 0.15
"""It is small below this share of the last year, or in few documents that are no large share."""
ABOUT, REPEATS = 0.19, 0.4
"""The signs of a subject: its part of `TermTable.about` when a tenth of its documents have it in
their title, and its further occurrences per abstract."""
FALSE_ALARMS = 0.01
"""The chance that a corpus without any history gets a list."""
FALSE_RISES = 0.5
"""The false discovery rate among the rises that are weighed for a list."""
RISE_EVIDENCE = 2.0
"""The log-likelihood ratio for a rise that a listed term needs: p is about 0.025."""
LASTING_ODDS = {
    "constant": 0.23,
    "margin": 1.38,
    "doubt": -1.81,
    "slope": 4.19,
    "rise": 0.2,
    "phrase": -0.5,
    "trend": 0.64,
    "one_venue": -1.51,
}
"""The log odds of lasting, fitted by benchmarks/emerging.py to corpora that it does not score."""
WITHIN = 0.6
"""A term is a variant of another that is in this much of its recent documents."""
LEAST_CHANCE, LISTED = 0.15, 30
MOST_CHANCE = 0.65
"""However strong a rise is, the field may turn. This changes no subject's rank."""
FIRMNESS = 8.0
"""How firmly the log odds are held against the corpus's own record: as by 40 subjects."""
TESTED_STEPS = (3, 5, 7)
"""How many years ago the list is tried."""
