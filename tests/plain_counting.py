"""A slow, obvious twin of the counting kernels, and text to try them on."""

import random
import unicodedata
from collections import Counter
from itertools import groupby

import polars as pl

import termtide as tt
from termtide.cleaning.function_words import function_words

AS_IT_IS = {
    "language": "en",
    **{name: False for name in tt.Settings.model_fields if name.startswith(("drop_", "strip_"))},
}
WORDS = """
    wave particle field Field FIELDWORK theory spin of the in and which naïve Naïve nai\u0308ve
    λόγος Λόγος теория Теория भाषा العربية 언어 straße ﬁeld il6 pneumonoultramicroscopic
    pneumonoultramicroscopia sixteenletterwor sixteenletterword
""".split()
GAPS = [
    *[" "] * 14,
    "  ",
    "\n",
    "\t",
    "\xa0",
    ", ",
    ". ",
    " (",
    ") ",
    "—",
    " «",
    "» ",
    "/",
    "…",
    ";",
]


def documents(texts, years=2000, titles=None):
    """A corpus of exactly these texts."""
    frame = pl.DataFrame({"abstract": texts}).with_columns(
        year=pl.Series(years) if isinstance(years, list) else years,
        title=pl.Series(titles) if titles else pl.lit(None, pl.String),
    )
    return tt.read_corpus(frame, **AS_IT_IS)


def random_records(seed, size):
    rng = random.Random(seed)

    def text(most):
        words = rng.choices(
            WORDS, [1 / n for n in range(1, len(WORDS) + 1)], k=rng.randint(0, most)
        )
        return (
            "spin "
            + "".join(word + rng.choice(GAPS) for word in words)
            + f"rare{rng.randrange(size)}"
        )

    rows = [
        (rng.choice([2000, 2001, 2004]), text(6), text(70) if rng.random() < 0.7 else None)
        for _ in range(size)
    ]
    return pl.DataFrame(rows, ["year", "title", "abstract"], orient="row")


def runs_of_words(text):
    """The words between each two marks of punctuation."""
    text = unicodedata.normalize("NFKC", text or "").casefold()
    is_inside = lambda sign: sign.isspace() or unicodedata.category(sign)[0] in "LMN"  # noqa: E731
    return ["".join(run).split() for inside, run in groupby(text, is_inside) if inside]


def count_plainly(records, longest, min_documents, *, drop=False):
    """{(key, period): (documents, occurrences)}."""
    stop, held, used, totals = function_words("en"), Counter(), Counter(), Counter()
    for year, title, abstract in records.select("year", "title", "abstract").iter_rows():
        terms = []
        for words in runs_of_words(title) + runs_of_words(abstract):
            words = [word for word in words if not (drop and word in stop)]
            for length in range(1, longest + 1):
                for start in range(len(words) - length + 1):
                    phrase = words[start : start + length]
                    if phrase[0] not in stop and phrase[-1] not in stop:
                        terms.append(" ".join(phrase))
        used.update((term, str(year)) for term in terms)
        held.update((term, str(year)) for term in set(terms))
        totals.update(set(terms))
    return {cell: (held[cell], used[cell]) for cell in held if totals[cell[0]] >= min_documents}


def cells_of(table):
    rows = table.to_frame().select("key", "period", "documents", "occurrences").iter_rows()
    return {(key, period): (held, used) for key, period, held, used in rows}


def totals_of(table, column="documents"):
    return dict(table.terms.select("key", column).iter_rows())
