"""Recognise each file by its content, and hand it to the reader of its format."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import polars as pl

from termtide.files import read_data
from termtide.readers import bibtex, columnar, jsons, prose, tagged, workbooks, xmls
from termtide.readers.columns import Names, Usual
from termtide.readers.delimited import find_header, read_delimited
from termtide.readers.fields import Reader, to_batches
from termtide.readers.files import File, Opener
from termtide.readers.records import Batch, Columns, Log, Unreadable
from termtide.readers.rows import Row, to_frames
from termtide.readers.sources import Source
from termtide.readers.text import decode

_HEAD_BYTES = 2**18
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table|\w+>\s*<)", re.IGNORECASE)

_Parse = Callable[[Iterable[str], Names, Log], Iterator[pl.DataFrame]]
_SIGNED: list[tuple[str, _Parse, Usual]] = [
    *((one.sign, partial(tagged.read_tagged, one), one.fields) for one in tagged.DIALECTS),
    (bibtex.SIGN, bibtex.read_bibtex, read_data("readers/names")["bibtex"]),
]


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
    with Opener() as opener:
        for file in source.files:
            started = False
            try:
                for item in _read_file(file, opener, names):
                    if isinstance(item, Batch):
                        started = started or item.records.height > 0
                        yield item
                    else:
                        texts.append(item)
            except Unreadable as error:
                if file.inside is None or started:
                    raise
                yield Batch(skipped=(str(error),))
    if texts:
        yield from _gathered(texts, source.name, columns)


def _gathered(texts: list[Row], name: str, columns: Columns) -> Iterator[Batch]:
    """Plain texts as one table, so that their dates are read as a column."""
    names = Names(Columns(period=columns.period, date_order=columns.date_order))
    read = lambda *_: to_frames((1, text) for text in texts)  # noqa: E731
    for batch in to_batches(read, names, Log(name)):
        yield replace(batch, records=batch.records.with_columns(source="id"))


def _read_file(file: File, opener: Opener, names: Names) -> Iterator[Batch | Row]:
    """A file's batches, or its row if it is a plain text."""
    log, encoding = Log(file.name), names.columns.encoding

    def texts(log: Log) -> Iterator[str]:
        return decode(opener.blocks(file, log), encoding, log)

    with closing(opener.blocks(file, Log(file.name), _HEAD_BYTES)) as start:
        head = next(start, b"")
    if head.startswith(columnar.MAGIC):
        yield from to_batches(partial(_read_parquet, file, opener), names, log)
        return
    if head.startswith(workbooks.MAGIC):
        yield from _read_workbook(b"".join(opener.blocks(file, log)), names, log)
        return
    for magic, predicate in read_data("readers/values")["unsupported"].items():
        if re.match(magic.encode(), head):
            raise log.refusal(predicate)
    text = "".join(decode([head], encoding, Log(file.name)))
    dates = prose.dates_in_name(file) if prose.is_text(file) else []
    may_be_prose = bool(dates) or (file.among_texts and prose.is_text(file))
    if not text.strip() and not may_be_prose:
        raise log.refusal("is empty.")
    if found := _recognise(text, names, may_be_prose, log):
        parse, usual = found
        read: Reader = lambda names, log: parse(texts(log), names, log)  # noqa: E731
        yield from to_batches(read, Names(names.columns, usual) if usual else names, log)
        return
    body = ""
    for block in texts(log):
        body += block
        log.check_size(1, len(body))
    if len({date[:4] for date in dates}) > 1:
        log.note(f"has several years in its name, and was dated {dates[0]}.")
    if log.notes or log.problems:
        yield log.batch()
    yield {"id": file.name, "date": dates[0] if dates else None, "abstract": body}


def _recognise(
    head: str, names: Names, may_be_prose: bool, log: Log
) -> tuple[_Parse, Usual | None] | None:
    """The reader of a text format, and the names of its fields. None for plain prose."""
    if jsons.SIGN.match(head):
        return jsons.read_json, None
    for kind in xmls.DIALECTS if head.lstrip().startswith("<") else ():
        if re.search(kind.sign, head):
            return partial(xmls.read_xml, kind), {field: [field] for field in kind.fields}
    if _MARKUP.match(head) and not may_be_prose:
        raise log.refusal(
            "is a web page, or XML that is not from PubMed, DBLP, arXiv or EndNote. "
            "Export the records as CSV or RIS."
        )
    # A cell of a table may quote a reference, and a reference a header: what comes first decides.
    start, found = len(head), None
    for sign, parse, usual in _SIGNED:
        if match := re.search(sign, head[:start], re.MULTILINE):
            start, found = match.start(), (parse, usual)
    header = find_header(head[:start], names)
    tabbed = header.score and header.line == 1 and "\t" in head.partition("\n")[0].strip()
    if header.score >= 2 or tabbed or not (found or may_be_prose):
        return partial(read_delimited, header), None
    return found


def _read_parquet(file: File, opener: Opener, names: Names, log: Log) -> Iterator[pl.DataFrame]:
    with opener.stored(file) as stream:
        packed = file.member is not None or stream.read(4) != columnar.MAGIC
        data = io.BytesIO(b"".join(opener.blocks(file, log))) if packed else stream
        yield from columnar.read_parquet(data, file, names, log)


def _read_workbook(data: bytes, names: Names, log: Log) -> Iterator[Batch]:
    """Every sheet that has a date and a text column."""
    sheets = workbooks.read_sheets(data, log)
    if not sheets:
        raise log.refusal("is empty.")
    scores = {name: names.find_header(rows)[1] for name, rows in sheets.items()}
    chosen = [name for name in sheets if scores[name] >= 2] or [max(scores, key=scores.__getitem__)]
    for name in chosen:
        sheet_log = Log(f"{log.source} [{name}]" if len(chosen) > 1 else log.source)
        yield from to_batches(partial(workbooks.read_sheet, sheets[name]), names, sheet_log)
    if others := [name for name in sheets if name not in chosen]:
        log.note(f"has sheets without a date and a text column, not read: {', '.join(others)}.")
        yield log.batch()
