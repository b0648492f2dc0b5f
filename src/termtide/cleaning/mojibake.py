"""Text that was saved as UTF-8 and read as Windows' Latin, as in "naÃ¯ve"."""

import polars as pl

from termtide.cleaning.rewriting import rewrite

_TRAIL = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_SIGN = rf"[Â-ÄÆ-ß]{_TRAIL}|Å[{_TRAIL}--²³]|[à-ï]{_TRAIL}{{2}}|â€"
"""Square ångströms are no sign."""


def repair_mojibake(records: pl.DataFrame) -> pl.DataFrame:
    """These records with the letters that their authors wrote: the same frame, if it has them."""
    for name in ("title", "abstract", "keywords", "venue"):
        if repairs := _repairs(records[name]):
            garbled = records[name].is_in(list(repairs))
            records = records.with_columns(
                rewrite(records[name], garbled, pl.Series.replace, repairs)
            )
    for name in ("authors", "institutions", "index_keywords"):
        if repairs := _repairs(records[name].explode()):
            records = records.with_columns(records[name].list.eval(pl.element().replace(repairs)))
    return records


def _repairs(texts: pl.Series) -> dict[str, str]:
    if texts.null_count() == len(texts):
        return {}
    # Every sign begins with this byte, which is found far faster than any pattern.
    accented = texts.filter(texts.cast(pl.Binary).bin.contains(b"\xc3"))
    if accented.is_empty() or (garbled := accented.filter(accented.str.contains(_SIGN))).is_empty():
        return {}
    from ftfy import fix_encoding

    return {text: fix_encoding(text) for text in garbled.unique()}
