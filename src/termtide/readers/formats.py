"""Recognise each file by its content, and hand it to the reader of its format."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import polars as pl

from termtide.files import read_data
from termtide.readers import bibtex, columnar, documents, jsons, prose, tagged, workbooks, xmls
from termtide.readers.columns import Names, Usual
from termtide.readers.delimited import find_header, read_delimited
from termtide.readers.fields import to_batches
from termtide.readers.files import File, Opener
from termtide.readers.records import BATCH_BYTES, Batch, Columns, Log, Unreadable
from termtide.readers.rows import Row, to_frames
from termtide.readers.sources import Source
from termtide.readers.text import decode

_HEAD_BYTES = 2**18
_MARKUP = re.compile(
    r"\s*<(\?xml|!doctype|!--|html|table|[a-z][\w:.-]*(\s[^<>]*)?>\s*<)", re.IGNORECASE
)
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|table|meta|head)", re.IGNORECASE)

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
    for batch in to_batches(read, names, Log(texts[0]["id"] or "")):
        yield replace(batch, records=batch.records.with_columns(source="id"))


def _read_file(file: File, opener: Opener, names: Names, log: Log) -> Iterator[Batch | Row]:
    """A file's batches, or its row if it is one document."""
    encoding = names.columns.encoding
    with closing(opener.blocks(file, Log(file.name), _HEAD_BYTES)) as start:
        head = next(start, b"")
    if head.startswith(columnar.MAGIC):
        for batch in to_batches(partial(_read_parquet, file, opener), names, log):
            source = pl.col("source").str.extract(r"([^/\\]*?)(?: \[.*\])?$")
            kept = (
                batch.records.filter(~source.is_in(list(file.without)))
                if file.without
                else batch.records
            )
            yield replace(batch, records=kept)
        return
    for magic, predicate in read_data("readers/values")["unsupported"].items():
        if re.match(magic.encode(), head):
            raise log.refusal(predicate)

    def texts(log: Log, size: int | None = None) -> Iterator[str]:
        return (
            iter([document]) if document else decode(opener.blocks(file, log, size), encoding, log)
        )

    document = None
    if head.startswith((*workbooks.MAGIC, b"%PDF-")):
        data = b"".join(opener.blocks(file, log))
        if not documents.is_document(data):
            yield from _read_sheets(workbooks.read_sheets(data, log), names, log)
            return
        document = documents.read_document(data, log) + "\n"
    text = document or "".join(decode([head], encoding, Log(file.name)))
    is_text, date = document or prose.is_text(file), prose.date_of(file, dating := Log(file.name))
    is_prose = bool(is_text and (date or file.among_texts))
    if not text.strip() and not is_prose:
        raise log.refusal("is empty.")
    if _HTML.match(text) and re.search("(?i)<table", text) and not is_prose:
        yield from _read_sheets(workbooks.read_html_tables("".join(texts(log))), names, log)
    elif (
        found := _signed(text[:_HEAD_BYTES])
        if document
        else _recognise(text, names, bool(is_text), is_prose, log)
    ):
        parse, usual = found[-2:]

        def read(names: Names, log: Log) -> Iterator[pl.DataFrame]:
            return parse(texts(log, _HEAD_BYTES if names.everything else None), names, log)

        yield from to_batches(read, Names(names.columns, usual) if usual else names, log)
    elif not is_prose:
        raise log.refusal(prose.UNDATED)
    elif document and file.inside and not file.among_texts:
        raise log.refusal("is a document among exports. Name it by itself to have it read.")
    else:
        body = ""
        for block in texts(log):
            body += block
            log.check_size(1, len(body))
        log.notes += dating.notes
        if log.notes or log.problems:
            yield log.batch()
        yield {"id": file.name, "date": date, "abstract": body}


def _signed(head: str) -> tuple[int, _Parse, Usual] | None:
    """The tagged or BibTeX dialect whose sign comes first, with the place of that sign."""
    found = None
    for sign, parse, usual in _SIGNED:
        match = re.search(sign, head, re.MULTILINE)
        if match and (found is None or match.start() < found[0]):
            found = match.start(), parse, usual
    return found


def _recognise(
    head: str, names: Names, is_text: bool, is_prose: bool, log: Log
) -> tuple[_Parse, Usual | None] | None:
    """The reader of a text format, and the names of its fields. None for plain prose.

    `is_text` says that the file's name is that of a document, and `is_prose` that it dates one too.
    """
    if jsons.SIGN.match(head):
        return jsons.read_json, None
    for kind in xmls.DIALECTS if head.lstrip().startswith("<") else ():
        if re.search(kind.sign, head):
            return partial(xmls.read_xml, kind), {field: [field] for field in kind.fields}
    if _MARKUP.match(head) and not is_prose:
        if not _HTML.match(head) and (other := xmls.unknown_dialect(head)):
            return partial(xmls.read_xml, other), None
        raise log.refusal("is a web page, or XML without a list of records. Export CSV or RIS.")
    # A cell of a table may quote a reference, and a reference a header: what comes first decides.
    signed = _signed(head)
    header = find_header(head[: signed[0]] if signed else head, names)
    if header.score >= 2 and (len(header.cells) > 1 or not signed):
        return partial(read_delimited, header), None
    if signed:
        return signed[1:]
    if not header.is_regular and (dialect := tagged.unknown_dialect(head, names, log)):
        return partial(tagged.read_tagged, dialect), dialect.fields
    is_tabbed = header.line == 1 and "\t" in head.partition("\n")[0].strip()
    is_likely = header.is_regular or (header.score > 0 and len(header.cells) > 1)
    if not is_text or (is_likely and (is_tabbed or not is_prose)):
        return partial(read_delimited, header), None
    return None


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
        sheet_log = Log(f"{log.source} [{name}]" if len(chosen) > 1 else log.source)
        yield from to_batches(partial(workbooks.read_sheet, sheets[name]), names, sheet_log)
    if others := [name for name in sheets if name not in chosen]:
        log.note(f"has sheets without a date and a text column, not read: {', '.join(others)}.")
        yield log.batch()
