"""The errors that termtide raises on purpose. Each message says what, where and what to do."""


class TermtideError(Exception):
    """Base of every error that the command line shows as one line."""

    def _render_traceback_(self) -> list[str]:
        """A notebook shows this in place of a page of termtide's own code."""
        return [f"{type(self).__name__}: {self}"]


class InputError(TermtideError, ValueError):
    """A file, frame or array cannot be used as it is."""


class SettingError(TermtideError, ValueError):
    """A setting is unknown, or its value is not allowed."""


class Cancelled(TermtideError):
    """Raise this in a `progress` function to stop the work. Earlier results stay whole."""


class NotEnoughData(TermtideError):
    """The data cannot support an analysis. `analyze` skips it and reports the reason."""


def explain(error: BaseException) -> str:
    """Any error as a sentence or two for the user."""
    if isinstance(error, TermtideError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Raise `min_documents`, or narrow `years` or `ngrams`."
    if isinstance(error, OSError):
        place = error.filename or "a file (temporary ones go where TMPDIR says)"
        return f"Cannot use {place}: {error.strerror or error}."
    return (
        f"A fault in termtide itself ({type(error).__name__}: {str(error)[:300]}). "
        "Set TERMTIDE_TRACEBACK=1 and run again for the details to report."
    )
