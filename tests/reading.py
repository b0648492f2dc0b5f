"""Reads inputs into one batch, for tests of the readers."""

import polars as pl

from termtide.readers import Batch, Columns, describe_files, find_sources, read_source


def read(*inputs, **columns):
    batches = [
        batch
        for source in find_sources(inputs)
        for batch in read_source(source, Columns(**columns))
    ]
    describe_files(batches)
    return Batch(
        pl.concat([Batch().records, *(batch.records for batch in batches)]),
        tuple(problem for batch in batches for problem in batch.problems),
        tuple(dict.fromkeys(note for batch in batches for note in batch.notes)),
        tuple(reason for batch in batches for reason in batch.skipped),
        next((batch.ambiguous for batch in batches if batch.ambiguous), None),
    )


def saved(folder, content, name="papers.txt"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
