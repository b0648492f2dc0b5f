import numpy as np
import polars as pl
import pytest

from termtide.workers import Totals, Workers, add_up, threads, totals


def test_results_come_in_order_and_errors_come_through():
    assert list(Workers(3).map(pow, range(20), exp=2)) == [n**2 for n in range(20)]
    with pytest.raises(ZeroDivisionError):
        list(Workers(3).map(divmod, [1, 1], [1, 0]))


def test_values_beyond_the_memory_limit_come_back_from_disk(monkeypatch):
    monkeypatch.setattr("termtide.workers.kept.MEMORY_BYTES", 0)
    arrays = [np.arange(1000), np.arange(300_001), np.arange(400_000).reshape(-1, 2)]
    values = [*arrays, arrays[2].T, pl.DataFrame({"text": ["tide", None]})]
    kept = [kept for kept, _ in Workers(2).keep(lambda value: (value, None), values)]
    kept[1].load()[:] = 0
    for own, value in zip(kept, values, strict=True):
        assert own.load() is not value
        assert np.array_equal(own.load(), value)


def test_reduce_sees_each_shard_once():
    pool = Workers(3)
    kept = [kept for kept, _ in pool.keep(lambda n: (np.array(2**n), None), range(10))]
    assert sum(pool.reduce(sum, kept)) == 2**10 - 1


def test_an_exchange_gives_each_row_to_its_frame(monkeypatch):
    monkeypatch.setattr(threads, "_FRAMES_PER_DEAL", 2)
    pool, frames = Workers(2), pl.DataFrame({"n": range(20)}).iter_slices(4)
    kept = [kept for kept, _ in pool.keep(lambda frame: (frame, None), list(frames))]
    dealt = pool.exchange(kept, pl.col("n") % 3 * 2, 5)
    assert [part.load()["n"].to_list() for part in dealt] == [
        [n for n in range(20) if n % 3 * 2 == place] for place in range(5)
    ]


def test_notes_add_up_without_being_held(monkeypatch):
    monkeypatch.setattr(totals, "_PENDING_ROWS", 4)
    rows = pl.DataFrame({"venue": ["Mind", None, "Mind"]})
    total = add_up({"venues": Totals.of(rows, "venue"), "more": (1, [n])} for n in range(50))
    assert sum(map(len, total["venues"]._parts)) < 10
    assert dict(total["venues"].to_frame().rows()) == {"Mind": 100, None: 50}
    assert total["more"] == (50, list(range(50)))
