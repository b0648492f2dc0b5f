"""The style sheets and scripts that a page carries within itself."""

import base64
import hashlib
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from threading import Lock, Thread

import jinja2
from platformdirs import user_cache_path

from termtide.files import replacing
from termtide.report.figures.export import run_printer
from termtide.report.figures.figure import VEGA_LITE

_EXPOSE = "window.vegaEmbed = vegaEmbed;"
_BUNDLING = Lock()


class TemplateCache(jinja2.FileSystemBytecodeCache):
    """Compiling the templates takes longer than filling them, so the user's cache keeps them."""

    def __init__(self) -> None:
        super().__init__(str(user_cache_path("termtide")))

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def styles() -> str:
    return _joined("styles")


def scripts() -> list[str]:
    """Vega, then the page's own files as one module, so that they share their top-level names."""
    return [_vega(), f"{_joined('scripts')}\nawait start();"]


def security_policy(allowed: list[str]) -> str:
    """Lets only these scripts run, or without any its host's, and nothing reach the network."""
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()) for text in allowed)
    sources = " ".join(f"'sha256-{digest.decode()}'" for digest in digests) or "'self'"
    return (
        f"default-src 'none'; script-src {sources}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )


def _joined(folder: str) -> str:
    parts = sorted((files(__package__) / folder).iterdir(), key=lambda part: part.name)
    return "\n".join(
        part.read_text("utf-8") for part in parts if part.name.endswith((".css", ".js"))
    )


def prepare() -> None:
    """Begin to bundle Vega, which a first run can have done on another core before it is needed."""

    def attempt() -> None:
        with suppress(RuntimeError):
            _vega()

    Thread(target=attempt, daemon=True).start()


def _vega() -> str:
    """Bundling takes over a second, so the result is kept wherever the user's cache allows."""
    path = user_cache_path("termtide") / f"vega-lite-{VEGA_LITE}-{version('vl-convert-python')}.js"
    with _BUNDLING:
        with suppress(OSError):
            return path.read_text("utf-8")
        bundle = run_printer("bundle", [(_EXPOSE, VEGA_LITE)])[0]
        with suppress(OSError), replacing(path) as draft:
            draft.write_text(bundle, "utf-8")
        return bundle
