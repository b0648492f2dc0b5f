"""What holds for every format: round trips, any block size, truncation and damage."""

import gzip
import io
import random

import polars as pl
import pytest
from export_formats import FORMATS, parts
from hypothesis import given
from hypothesis import strategies as st
from reading import read, saved

from termtide.errors import InputError
from termtide.readers import files, records

RECORDS = [
    (
        1990 + n,
        f"Gödel, proof number {n}",
        f'On "case" {n}: ∀x < y & more; ' + "word " * 20 + "end.",
    )
    for n in range(8)
]
each_format = pytest.mark.parametrize("name", FORMATS)


def text(name, rows=RECORDS):
    start, body, end = parts(name, rows)
    return "".join([start, *body, end])


def expected(name):
    return [(year, title, None if "DBLP" in name else text) for year, title, text in RECORDS]


def found(batch):
    return batch.records.select("year", "title", "abstract").rows()


@each_format
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_records_and_their_lines_survive_any_block_size(
    tmp_path, monkeypatch, name, encoding, newline
):
    start, body, _ = parts(name, RECORDS)
    lines = [1 + "".join([start, *body[:n]]).count("\n") for n in range(len(body))]
    path = saved(tmp_path, text(name).replace("\n", newline).encode(encoding))
    for size in (2**20, 302, 90):
        monkeypatch.setattr(files, "BATCH_BYTES", size)
        batch = read(path)
        assert found(batch) == expected(name)
        assert batch.records["line"].to_list() == lines
        assert (batch.problems, batch.notes) == ((), ())


@each_format
def test_joined_files_give_the_records_of_both(tmp_path, name):
    batch = read(saved(tmp_path, "\ufeff" + text(name) + "\ufeff" + text(name)))
    assert (found(batch), batch.problems) == (expected(name) * 2, ())


@each_format
def test_a_cut_file_keeps_every_whole_record(tmp_path, name):
    start, body, _ = parts(name, RECORDS)
    generator = random.Random(name)
    for whole in range(1, len(body)):
        last = body[whole].encode()
        data = "".join([start, *body[:whole]]).encode() + last[: generator.randrange(len(last))]
        assert found(read(saved(tmp_path, data)))[:whole] == expected(name)[:whole]


@each_format
def test_a_record_cut_in_half_is_reported_and_costs_no_other(tmp_path, name):
    start, body, end = parts(name, RECORDS)
    half = body[3][: body[3].index("proof")] + "\n" * body[3].endswith("\n")
    batch = read(saved(tmp_path, "".join([start, *body[:3], half, *body[4:], end])))
    assert set(expected(name)) - set(found(batch)) == {expected(name)[3]}
    # MEDLINE marks no record's end.
    line = 1 + "".join([start, *body[:3]]).count("\n")
    assert [problem.line for problem in batch.problems] == ([] if name == "MEDLINE" else [line])


def damaged(data, generator):
    for _ in range(generator.randint(1, 4)):
        at, other = generator.randrange(len(data) + 1), generator.randrange(len(data) + 1)
        junk = generator.choice(
            [
                *(bytes([x]) for x in b'"{}[]<>,\\\n\t\0&@'),
                generator.randbytes(3),
                data[other : other + 40],
                b"",
            ]
        )
        data = data[:at] + junk + data[at + generator.choice([0, 1, 30]) :]
    return data


def binary(name):
    stream = io.BytesIO()
    frame = pl.DataFrame(RECORDS, ["year", "title", "abstract"], orient="row")
    if name == "gzip":
        return gzip.compress(text("RIS").encode(), mtime=0)
    (frame.write_parquet if name == "Parquet" else frame.write_excel)(stream)
    return stream.getvalue()


@pytest.mark.parametrize("name", [*FORMATS, "Parquet", "Excel", "gzip"])
def test_random_damage_gives_records_or_one_clear_line(tmp_path, name, rounds=10):
    data = text(name).encode() if name in FORMATS else binary(name)
    generator = random.Random(name)
    for _ in range(rounds):
        path = saved(tmp_path, damaged(data, generator))
        try:
            batch = read(path)
        except InputError as error:
            assert str(error).startswith(path.name)
            assert "\n" not in str(error)
        else:
            assert batch.records.height >= len(RECORDS) - 4 or batch.problems or batch.notes


CELLS = st.text(alphabet='ab ,;\t"\n\\é', min_size=1, max_size=12).map(lambda x: f"x{x}y")


@given(
    st.lists(st.tuples(st.integers(1900, 2020), CELLS), min_size=1),
    st.sampled_from(",;\t|"),
    st.booleans(),
)
def test_any_well_formed_table_reads_back(tmp_path_factory, rows, separator, ragged):
    table = pl.DataFrame(rows, ["year", "text"], orient="row").write_csv(separator=separator)
    # A ragged row takes the whole block off the fast path.
    path = saved(tmp_path_factory.getbasetemp(), table + f"2000{separator}z{separator}\n" * ragged)
    batch = read(path)
    assert batch.records.select("year", "abstract").rows() == rows + [(2000, "z")] * ragged
    assert not batch.problems


@each_format
def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(records, "RECORD_BYTES", 2**15)
    monkeypatch.setattr(files, "BATCH_BYTES", 2**12)
    path = saved(tmp_path, text(name, [*RECORDS, (2000, "long " * 30_000, "")]))
    with pytest.raises(InputError, match=r"line \d+: a record is larger than the limit"):
        read(path)


def test_a_cut_gzip_file_keeps_what_it_can(tmp_path):
    data = gzip.compress(text("RIS", RECORDS * 300).encode(), compresslevel=0)
    batch = read(saved(tmp_path, data[: len(data) // 2]))
    assert batch.records.height == pytest.approx(1200, abs=2)
    assert any(problem.lost and "cut off" in problem.reason for problem in batch.problems)
