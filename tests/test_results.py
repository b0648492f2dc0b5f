"""What a notebook shows of results and errors."""

import polars as pl

import termtide as tt
from termtide.results import Result


class Sample(Result):
    warnings = ("1 < 2",)

    def to_frame(self):
        return pl.DataFrame({"terms": "<b>" + "moss; " * 20, "share": [1 / 3] * 40, "time": 1892.5})


def test_texts_are_whole_and_stay_text():
    shown = Sample()._repr_html_()
    assert shown.count("&lt;b&gt;" + "moss; " * 20) == shown.count(">0.333<") == 30
    assert all(text in shown for text in (">1892.5<", "first 30 of 40 rows", "<p>1 &lt; 2</p>"))


def test_an_error_is_its_message():
    assert tt.InputError("No year.")._render_traceback_() == ["InputError: No year."]
