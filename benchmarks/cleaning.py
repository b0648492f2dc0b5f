"""How much dirt cleaning finds in real corpora, and how much good text it takes with it.

python benchmarks/cleaning.py FOLDER_OF_CORPORA
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl

import termtide as tt

NOTICE = "Brought to readers in {} by the Quillon Foundation for Open Scholarship."
Row = tuple[str, pl.Series]


def used_texts(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.concat(shard.load() for shard in tt.read_corpus(frame).texts)


def notices(name: str, frame: pl.DataFrame, field: str) -> Iterator[Row]:
    """Add a notice to five years' texts, and see whether each is cleaned as if it had none."""
    text, notice = pl.col(field), pl.format(NOTICE, "year")
    frame = frame.with_columns(text.str.strip_chars_end(". "))
    chosen = frame.select(pl.col("year").is_between(2010, 2014) & text.is_not_null()).to_series()
    before = used_texts(frame)
    for place, noticed in {
        "as the last sentence": text + ". " + notice,
        "glued on without a full stop": text + " " + notice,
    }.items():
        after = used_texts(
            frame.with_columns(pl.when(chosen).then(noticed).otherwise(text).alias(field))
        )
        both = before.join(after, on="record").filter(text.is_not_null())
        same = both[field].str.strip_chars_end(". ") == both[f"{field}_right"].str.strip_chars_end(
            ". "
        )
        yield (
            f"{name} restored after an invented notice, {place}",
            same.filter(chosen.gather(both["record"])),
        )


def debris(frame: pl.DataFrame) -> Iterator[Row]:
    """Give a fifth of the later records some debris or some recurring content, in turn."""
    # What follows a copyright notice goes with it, so such abstracts would show nothing.
    noticed = pl.col("abstract").str.contains(r"(?i)\(c\) |©|copyright|published by")
    frame = frame.filter(pl.col("abstract").str.ends_with("."), ~noticed)[::4]
    chosen = frame.select((pl.col("year") >= 2010) & (pl.int_range(pl.len()) % 5 == 0))[:, 0]
    before = used_texts(frame)
    for field, added, goes in [
        ("abstract", "&lt;&lt;ETX&gt;&gt;", True),
        ("abstract", " (Loud cheers.)", True),
        ("abstract", " Supplied by the Quillon Foundation.", True),
        ("title", " (Extended Abstract)", True),
        ("abstract", " Mendelian randomization analysis was performed.", False),
        ("title", "? Evidence from a Natural Experiment", False),
    ]:
        changed = frame.with_columns(
            pl.col(field) + pl.when(chosen).then(pl.lit(added)).otherwise(pl.lit(""))
        )
        both = before.join(used_texts(changed), on="record").drop_nulls(field)
        after = both[f"{field}_right"]
        right = after == both[field] if goes else after.str.ends_with(added)
        verb = "restored after" if goes else "that keep"
        yield (
            f"Archaeology {field}s {verb} `{added.strip()}`",
            right.filter(chosen.gather(both["record"])),
        )


def languages(acl: pl.DataFrame) -> Iterator[Row]:
    """The Anthology's own labels are the truth, so they are withheld."""
    foreign = tt.read_corpus(acl.drop("language")).to_frame()["excluded"].eq_missing("language")
    yield "ACL records labelled French that are excluded", foreign.filter(acl["language"] == "fra")
    yield "ACL records labelled Chinese that are excluded", foreign.filter(acl["language"] == "zho")
    yield "ACL records labelled English that are kept", ~foreign.filter(acl["language"] == "eng")


def duplicates(archaeology: pl.DataFrame) -> Iterator[Row]:
    """Add each record as another database might give it: no DOI or abstract, and in capitals."""
    copies = archaeology.select("year", title=pl.col("title").str.to_uppercase() + ".")
    excluded = tt.read_corpus(archaeology, copies).to_frame()["excluded"].eq_missing("duplicate")
    yield (
        "Archaeology copies with only a title and year that are found",
        excluded[archaeology.height :],
    )
    early = copies.with_columns(pl.col("year") - 1)
    excluded = tt.read_corpus(archaeology, early).to_frame()["excluded"].eq_missing("duplicate")
    yield "The same, dated a year earlier", excluded[archaeology.height :]


def main() -> None:
    acl, neurips, archaeology = (
        pl.read_parquet(Path(sys.argv[1], f"{name}.parquet"))
        for name in ("acl", "neurips", "archaeology")
    )
    print("| Check | Records | Right |\n|---|--:|--:|")
    for label, right in (
        *notices("NeurIPS abstracts", neurips, "abstract"),
        *notices("ACL titles", acl.drop("abstract"), "title"),
        *debris(archaeology),
        *languages(acl),
        *duplicates(archaeology),
    ):
        print(f"| {label} | {len(right):,} | {right.sum() / len(right):.1%} |")


if __name__ == "__main__":
    main()
