"""A thread on which newer work cancels older."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from termtide.errors import Cancelled, explain
from termtide.progress import watching


class Worker:
    """`step` and `fraction` tell how far the latest work is, and `error` why it failed."""

    def __init__(self) -> None:
        self.step, self.fraction = "", 0.0
        self.error: str | None = None
        self._thread, self._stopped = ThreadPoolExecutor(1), threading.Event()
        self._work = self._thread.submit(lambda: None)
        self._work.result()

    @property
    def is_busy(self) -> bool:
        return not self._work.done()

    def wait(self, seconds: float) -> None:
        wait([self._work], seconds)

    def stop(self) -> None:
        """Cancel the work at its next step, or before it begins."""
        self._stopped.set()
        self.step, self.fraction, self.error = "Stopping", 0.0, None

    def start(self, work: Callable[[], object]) -> None:
        """Do this instead."""
        self.stop()
        self._stopped = stopped = threading.Event()
        self.step = "Working"

        def show(step: str, fraction: float) -> None:
            if stopped.is_set():
                raise Cancelled
            self.step, self.fraction = step, fraction

        def attempt() -> None:
            try:
                with watching(show):
                    show("Working", 0)
                    work()
            except BaseException as failure:  # A panic in Polars is no Exception.
                if not stopped.is_set():
                    self.error = explain(failure)

        self._work = self._thread.submit(attempt)
