"""Hand each file to the reader of its format."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import polars as pl

from termtide.files import read_data
from termtide.readers import columnar, documents, prose, workbooks
from termtide.readers.columns import Names
from termtide.readers.fields import to_batches
from termtide.readers.files import File, Opener
from termtide.readers.recognition import HTML, of_document, recognise
from termtide.readers.records import BATCH_BYTES, Batch, Columns, Log, Unreadable
from termtide.readers.rows import Row, to_frames
from termtide.readers.sources import Source
from termtide.readers.text import decode

_HEAD_BYTES = 2**18
_Blocks = Callable[[Log, int | None], Iterator[str]]
"""Gives a file's text, in blocks of that size or else of the usual one."""


def read_source(source: Source, columns: Columns = Columns()) -> Iterator[Batch]:  # noqa: B008
    """The records of a source, in order.

    A file that cannot be used raises `InputError` if it was named, and is reported as skipped if
    it was found in a folder or archive.
    """
    names = Names(columns)
    if source.skipped:
        yield Batch(skipped=source.skipped)
    if source.rows is not None:
        read = partial(columnar.read_rows, source.rows, source.first_row)
        yield from to_batches(read, names, Log(source.name))
    texts: list[Row] = []
    size = 0
    with Opener() as opener:
        for file in source.files:
            started = False
            try:
                for item in _read_file(file, opener, names, Log(file.name, source.outdated)):
                    if isinstance(item, Batch):
                        started = started or item.records.height > 0
                        yield item
                    else:
                        texts.append(item)
                        size += len(item["abstract"] or "")
            except Unreadable as error:
                if file.inside is None or started:
                    raise
                yield Batch(skipped=(error.unquoted,))
            if size > 8 * BATCH_BYTES:
                yield from _gathered(texts, columns)
                texts, size = [], 0
    if texts:
        yield from _gathered(texts, columns)


def _gathered(texts: list[Row], columns: Columns) -> Iterator[Batch]:
    """Plain texts as one table, so that their dates are read as a column."""
    names = Names(Columns(period=columns.period, date_order=columns.date_order))
    read = lambda *_: to_frames((1, text) for text in texts)  # noqa: E731
    for batch in to_batches(read, names, Log("The folder of documents", format="documents")):
        yield replace(batch, records=batch.records.with_columns(source="id"))


def _read_file(file: File, opener: Opener, names: Names, log: Log) -> Iterator[Batch | Row]:
    """A file's batches, or its row if it is one document."""
    with closing(opener.blocks(file, Log(file.name), _HEAD_BYTES)) as start:
        head = next(start, b"")
    if head.startswith(columnar.MAGIC):
        log.format = "Parquet"
        for batch in to_batches(partial(_read_parquet, file, opener), names, log):
            yield _without(batch, file.without) if file.without else batch
        return
    for magic, predicate in read_data("readers/values")["unsupported"].items():
        if re.match(magic.encode(), head):
            raise log.refusal(predicate)
    if head.startswith(b"%PDF-") and file.among_exports:
        raise log.refusal(prose.ATTACHED)
    if not head.startswith((*workbooks.MAGIC, b"%PDF-")):

        def blocks(log: Log, size: int | None) -> Iterator[str]:
            return decode(opener.blocks(file, log, size), names.columns.encoding, log)

        # A text is gone through several times, so a short one is decoded once.
        held = list(blocks(log, None)) if len(head) < _HEAD_BYTES else None
        yield from _read_text(file, blocks if held is None else _held(held), False, names, log)
    elif documents.is_document(data := b"".join(opener.blocks(file, log))):
        text = documents.read_document(data, log)
        yield from _read_text(file, _held([text]), True, names, log)
    else:
        yield from _read_sheets(workbooks.read_sheets(data, log), names, log)


def _held(blocks: list[str]) -> _Blocks:
    return lambda _, size: iter(["".join(blocks)] if size else blocks)


def _without(batch: Batch, sources: frozenset[str]) -> Batch:
    """Format 1 names sources by their whole paths, and any format a sheet in brackets."""
    name = pl.col("source").str.extract(r"([^/\\]*?)(?: \[.*\])?$")
    again = batch.records.select(name).to_series().is_in(list(sources))
    notes = [
        f"{source} is read itself, in place of the records that corpus.parquet has from that name."
        for source in batch.records["source"].filter(again).unique().sort()
    ]
    return replace(batch, records=batch.records.filter(~again), notes=(*batch.notes, *notes))


def _read_text(
    file: File,
    blocks: _Blocks,
    is_typeset: bool,
    names: Names,
    log: Log,
) -> Iterator[Batch | Row]:
    """The same for a text file, or for the text of one that `is_typeset`: PDF or Word."""
    head = next(blocks(Log(file.name), _HEAD_BYTES), "")[:_HEAD_BYTES]
    is_text, date = is_typeset or prose.is_text(file), prose.date_of(file, dating := Log(file.name))
    is_dated = is_text and bool(date or file.among_texts)
    if not head.strip() and not is_dated:
        raise log.refusal("is empty.")
    if HTML.match(head) and "<table" in head.lower() and not is_dated:
        yield from _read_sheets(workbooks.read_html_tables("".join(blocks(log, None))), names, log)
        return
    if found := of_document(head) if is_typeset else recognise(head, names, is_text, is_dated, log):
        log.format, parse, usual = found

        def read(names: Names, log: Log) -> Iterator[pl.DataFrame]:
            return parse(blocks(log, _HEAD_BYTES if names.everything else None), names, log)

        yield from to_batches(read, Names(names.columns, usual) if usual else names, log)
    elif not is_dated:
        raise log.refusal(prose.UNDATED)
    elif is_typeset and file.among_exports:
        raise log.refusal(prose.ATTACHED)
    else:
        body = ""
        for block in blocks(log, None):
            body += block
            log.check_size(1, len(body))
        # One sentence does for all the documents of an encoding.
        log.notes = [x.replace(f"{file.name} was read", "Some text was read") for x in log.notes]
        log.notes += dating.notes
        if log.notes or log.problems:
            yield log.batch()
        yield {"id": file.name, "date": date, "abstract": documents.running_text(body)}


def _read_parquet(file: File, opener: Opener, names: Names, log: Log) -> Iterator[pl.DataFrame]:
    with opener.stored(file) as stream:
        packed = file.member is not None or stream.read(4) != columnar.MAGIC
        data = io.BytesIO(b"".join(opener.blocks(file, log))) if packed else stream
        yield from columnar.read_parquet(data, file, names, log)


def _read_sheets(sheets: dict[str, list[list[str]]], names: Names, log: Log) -> Iterator[Batch]:
    """Every sheet that has a date and a text column."""
    if not sheets:
        raise log.refusal("is empty.")
    scores = {name: names.find_header(rows)[1] for name, rows in sheets.items()}
    chosen = [name for name in sheets if scores[name] >= 2] or [max(scores, key=scores.__getitem__)]
    for name in chosen:
        sheet_log = Log(
            f"{log.source} [{name}]" if len(chosen) > 1 else log.source, format="spreadsheet"
        )
        yield from to_batches(partial(workbooks.read_sheet, sheets[name]), names, sheet_log)
    if others := [name for name in sheets if name not in chosen]:
        log.note(f"has sheets without a date and a text column, not read: {', '.join(others)}.")
        yield log.batch()
