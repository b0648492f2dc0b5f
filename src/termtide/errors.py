"""The errors that termtide raises on purpose. Each message says what, where and what to do."""


class TermtideError(Exception):
    """Base of every error that the command line shows as one line."""


class InputError(TermtideError, ValueError):
    """A file, frame or array cannot be used as it is."""


class SettingError(TermtideError, ValueError):
    """A setting is unknown, or its value is not allowed."""


class Cancelled(TermtideError):
    """Raise this in a `progress` function to stop the work. Earlier results stay whole."""


class NotEnoughData(TermtideError):
    """The data cannot support an analysis. `analyze` skips it and reports the reason."""
