"""What the results of all analyses have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from html import escape

import polars as pl

_ROWS = 30


class Result(ABC):
    """A result that has one main table, and shows it in a notebook."""

    @abstractmethod
    def to_frame(self) -> pl.DataFrame:
        """The main table of this result."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}\n{self.to_frame()}"

    def _shown(self) -> Iterable[str | pl.DataFrame]:
        """The sentences and tables that a notebook shows, above the warnings."""
        return [self.to_frame()]

    def _repr_html_(self) -> str:
        parts = [*self._shown(), *getattr(self, "warnings", ())]
        return "".join(f"<p>{escape(x)}</p>" if isinstance(x, str) else _table(x) for x in parts)


def _table(frame: pl.DataFrame) -> str:
    """Polars' own would cut terms and quotations after 30 characters."""

    def row(values: Iterable[object], tag: str) -> str:
        cells = zip(values, frame.dtypes, strict=True)
        return "<tr>" + "".join(_cell(value, kind, tag) for value, kind in cells) + "</tr>"

    rows = [row(frame.columns, "th"), *(row(x, "td") for x in frame.head(_ROWS).iter_rows())]
    more = f"<p>These are the first {_ROWS} of {frame.height:,} rows.</p>" * (frame.height > _ROWS)
    return f"<table>{''.join(rows)}</table>{more}"


def _cell(value: object, kind: pl.DataType, tag: str) -> str:
    text = "" if value is None else str(value)
    if isinstance(value, float):
        text = f"{value:.{6 if abs(value) >= 1000 else 3}g}"
    side, wrap = "right" if kind.is_numeric() else "left", "nowrap" if len(text) < 20 else "normal"
    return f'<{tag} style="text-align:{side};white-space:{wrap}">{escape(text)}</{tag}>'
