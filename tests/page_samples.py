"""Small corpora and tables with known histories, for the tests of the report."""

import base64
import json
import re
import zlib

import numpy as np
import polars as pl
from lxml import html as lxml_html

YEARS = range(1996, 2021)
EMPTY_YEAR = 1998
FASHIONS = {
    ("ether drift", "vortex atom"): 1997,
    ("cloud chamber", "cosmic ray"): 2004,
    ("quantum dot", "photon echo"): 2011,
    ("graphene ribbon", "moire lattice"): 2020,
}
"""Pairs of terms that come together, and the year of their peak."""
AWKWARD_TITLE = "</script><b id='injected'>\"Maser\" & co</b>"
AWKWARD_TERMS = [
    "</script><b id='injected'>",
    "=SUM(A1:A9)",
    "datum.x['\"] \\",
    "{{ 7 * 7 }}",
    "ασάφεια",
    "量子计算",
    "نظرية الأوتار",
]


def papers():
    """Titles with four fashions in turn. Only three hold "maser", and these hold markup too."""
    random = np.random.default_rng(0)
    filler = [f"{a}{b}on" for a in ("tal", "mer", "vos", "kir", "dun", "pel") for b in "abdgklmt"]
    rows = []
    for year in (year for year in YEARS if year != EMPTY_YEAR):
        for _ in range(120):
            words = list(random.choice(filler, 3, replace=False))
            for pair, peak in FASHIONS.items():
                if random.random() < 0.01 + 0.5 * np.exp(-(((year - peak) / 2.5) ** 2)):
                    words += [term for term in pair if random.random() < 0.8]
            rows.append((year, ", ".join(random.permutation(words))))
    rows += [(2001 + n, f"{AWKWARD_TITLE} {word}") for n, word in enumerate(filler[:12])]
    frame = pl.DataFrame(rows, ["year", "title"], orient="row").with_row_index("id")
    return frame.with_columns(
        doi=pl.format("10.1000/a#{}", "id"),
        venue=pl.format("Journal {}", pl.lit(pl.Series(list("XYZ"))).gather(pl.col("id") % 3)),
        citations=pl.col("id") % 97,
    )


def write_awkward_table(folder):
    """A wide table in which each of `AWKWARD_TERMS` bursts, and the totals of its periods."""
    random = np.random.default_rng(0)
    terms = [*AWKWARD_TERMS, *(f"plain{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")]
    means = np.full((len(terms), len(YEARS)), 20.0)
    for row in range(len(AWKWARD_TERMS)):
        means[row, 2 + 3 * row : 6 + 3 * row] = 200
    counts = pl.from_numpy(random.poisson(means), [str(year) for year in YEARS], orient="row")
    paths = folder / "counts.csv", folder / "totals.csv"
    pl.DataFrame({"term": terms}).hstack(counts).write_csv(paths[0])
    pl.DataFrame({"period": YEARS}).with_columns(documents=2000).write_csv(paths[1])
    return paths


def texts_of(html, path):
    """The text of each element at this XPath, with single spaces."""
    return [
        " ".join(part.text_content().split()) for part in lxml_html.fromstring(html).xpath(path)
    ]


def sentences_of(html):
    """The sentences of the first screen, by their headings."""
    parts = (texts_of(html, f"//*[@class='sentences']/div/{tag}[1]") for tag in ("dt", "dd"))
    return dict(zip(*parts, strict=True))


def methods_of(html):
    """The paragraphs of the methods, and their references."""
    return [
        texts_of(html, f"//*[@id='methods-text']/p[{kind}]") for kind in ("not(@class)", "@class")
    ]


def table_of(html, name):
    """One of the tables of a page's profiles."""
    lines = unpack(html, -1)
    return pl.DataFrame(lines[lines[0]["tables"][name]][0], strict=False)


def unpack(html, part=0):
    """What one part of a page's payload lists, and the tables that it holds, by their line."""
    packed = re.search(r'id="payload">([^<]*)<', html)[1].split()[part]
    lines = zlib.decompress(base64.b64decode(packed)).decode().split("\n")
    return [json.loads(line) for line in lines if line]
