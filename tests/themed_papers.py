"""An invented literature whose papers each belong to one of a few known subjects."""

import numpy as np
import polars as pl

NAMES = ("coral reef", "solar cell", "sign language", "soil erosion", "trade union", "gene therapy")
YEARS = np.arange(2001, 2021)


def vocabulary(start, count):
    return [f"{start}{a}{b}{c}" for a in "aeiou" for b in "bdfgklmnprt" for c in "ao"][:count]


COMMON = vocabulary("z", 100)
OWN = {name: vocabulary(start, 30) for name, start in zip(NAMES, "bdfgkl", strict=True)}


def papers(count=480, subjects=NAMES[:4], seed=0, weights=None):
    """`weights` gives each subject's weight in a year. With no subjects, words fall at random."""
    random, rows = np.random.default_rng(seed), []
    for number in range(count):
        year = int(YEARS[number % len(YEARS)])
        subject, words = None, random.choice(COMMON, 30).tolist()
        if subjects:
            chances = np.array([weights(name, year) if weights else 1.0 for name in subjects])
            subject = str(random.choice(subjects, p=chances / chances.sum()))
            words[:12] = [
                subject if random.random() < 0.7 else words[0],
                *random.choice(OWN[subject], 11),
            ]
        title, abstract = ", ".join(words[:3]), ", and the ".join(random.permutation(words))
        rows.append((f"p{seed}-{number}", year, title, f"The {abstract}.", subject))
    schema = {"id": str, "year": int, "title": str, "abstract": str, "truth": str}
    return pl.DataFrame(rows, schema, orient="row")
