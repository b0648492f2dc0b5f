"""One output folder at work: its plan, its results, and the threads that keep them in step."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from termtide.analysis.changes import describe_changes
from termtide.app.edits import FILES, Edit, own_rule
from termtide.app.plan import Plan
from termtide.app.worker import Worker
from termtide.corpus import Corpus
from termtide.errors import InputError
from termtide.files import replacing
from termtide.progress import step
from termtide.report import render_page
from termtide.run.analysis import Analysis, run_job
from termtide.run.job import Job, rule_bytes
from termtide.run.opening import is_run, open_run
from termtide.run.recipe import is_url, settings_in
from termtide.settings import Settings
from termtide.store import Store

MOST_UNDONE = 100
QUIET_SECONDS = 5.0
"""The folder is written once the results are left alone so long, as writing slows all else."""


class Project:
    """A change is on disk before it is accepted. Its results are shown next, and saved last."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.plan = folder, Plan.read(folder)
        self.corpus: Corpus | None = None
        self.page = ""
        """The report as the app shows it."""
        self.news: list[str] = []
        self.compared: list[str] = []
        """The queries and periods of the folder's comparison, while it follows the results."""
        self.lock = threading.RLock()
        self._analyst, self._saver, self._runner = Worker(), Worker(), Worker()
        self._run: Analysis | None = None
        self._memory: Store | None = None
        # Changes are numbered. The results follow change number `_followed`.
        self._changes, self._followed, self._revision, self._saved = 0, -1, 0, 0
        self._last_used = 0.0
        self._start(self._open)

    @property
    def settings(self) -> Settings:
        return settings_in(self.folder, {}, self.plan.options)

    @property
    def is_busy(self) -> bool:
        return self._analyst.is_busy or self._runner.is_busy or self.is_saving

    @property
    def is_saving(self) -> bool:
        return self._saver.is_busy and self._saved != self._revision

    def status(self, patience: float = 0) -> dict[str, Any]:
        """Where the project stands, once its work is done or after `patience` seconds."""
        (self._analyst if self._analyst.is_busy else self._runner).wait(patience)
        with self.lock:
            plan, busy = self.plan, [each for each in (self._analyst, self._runner) if each.is_busy]
            return {
                "step": busy[0].step if busy else None,
                "fraction": busy[0].fraction if busy else 0,
                "is_updating": self._analyst.is_busy,
                "is_saving": self.is_saving,
                "error": self._analyst.error or self._runner.error or self._saver.error,
                "news": self.news,
                "name": self.folder.name,
                "folder": str(self.folder),
                "inputs": plan.inputs,
                "options": plan.options,
                "revision": self._revision,
                "is_current": self._followed == self._changes,
                "is_saved": self._saved == self._revision,
                "compared": self.compared,
                "undo": plan.history[-1]["label"] if plan.history else None,
            }

    def results(self) -> Analysis:
        if self._run is None:
            raise InputError("There are no results yet. Add records, and press Analyse.")
        self._last_used = time.monotonic()
        return self._run

    def change(self, **changes: Any) -> None:
        """Change the inputs or options, and show what they give before any analysis."""
        with self.lock:
            plan = self.plan.changed(**changes)
            settings_in(self.folder, {}, plan.options)
            self._adopt(plan)
            self._start(self._read)

    def edit(self, edit: Edit) -> None:
        with self.lock:
            name, old = edit.setting, self.plan.options.get(edit.setting)
            path = self.folder / FILES[name]
            text = edit.applied(own_rule(self.settings, name, self.folder), self.results())
            before = {"label": str(edit), "setting": name, "value": old}
            before["text"] = path.read_bytes().decode(errors="replace") if path.exists() else None
            lists = [*dict.fromkeys([*(old or ()), FILES[name]])] if name == "stop_words" else None
            self._rule(name, lists or FILES[name], text, [*self.plan.history, before])

    def undo(self) -> None:
        with self.lock:
            if not self.plan.history:
                raise InputError("There is no edit to undo.")
            *history, before = self.plan.history
            self._rule(before["setting"], before["value"], before["text"], history)

    def _rule(self, name: str, value: Any, text: str | None, history: list[dict[str, Any]]) -> None:
        """Set a rule's option and file. Neither moves into place until both are written."""
        options = {k: v for k, v in (self.plan.options | {name: value}).items() if v is not None}
        plan = self.plan.changed(options=options, history=history[-MOST_UNDONE:])
        with ExitStack() as files:
            plan.write(self.folder, files)
            if text is not None:
                files.enter_context(replacing(self.folder / FILES[name])).write_bytes(text.encode())
        if text is None:
            (self.folder / FILES[name]).unlink(missing_ok=True)
        self.plan, self._changes = plan, self._changes + 1
        self.analyse()

    def analyse(self) -> None:
        self._start(self._analyse)

    def run_errand(self, work: Callable[[], object]) -> None:
        """Do long work that neither waits for an analysis nor cancels one."""
        with self.lock:
            self._runner.start(work)

    def cancel(self) -> None:
        with self.lock:
            self._analyst.stop()
            self._runner.stop()

    def save(self, quiet: float = 0) -> None:
        """Write the results into the folder, once no analysis is running."""
        with self.lock:
            self._saver.start(partial(self._save, quiet))

    def _start(self, work: Callable[[], object]) -> None:
        with self.lock:
            self._runner.error = None
            self._analyst.start(work)
            self.save(QUIET_SECONDS)

    def _open(self) -> None:
        if not is_run(self.folder):
            return self._read()
        is_done, changes, run = self.plan.is_done, self._changes, open_run(self.folder)
        rules = rule_bytes(self.settings.options())
        is_done &= sorted(rules.values()) == sorted(run.counted.rules.values())
        page = _draw(run)
        with self.lock:
            self._show(run, page, changes if is_done else -1)
            self._saved = self._revision
        return None if is_done else self._analyse()

    def _read(self) -> None:
        self.corpus = None
        if self.plan.inputs:
            job = self._job()
            with job.store.using():
                self.corpus = job.read()
            self._memory = job.store

    def _analyse(self) -> None:
        with self.lock:
            changes, job = self._changes, self._job()
        run = run_job(job)
        page = _draw(run)
        news = [] if self._run is None else list(describe_changes(self._run, run))
        with self.lock:
            # A rule file that changed meanwhile may have been read in both its forms.
            if changes == self._changes:
                self._show(run, page, changes)
                self.news = news

    def _show(self, run: Analysis, page: str, changes: int) -> None:
        self._run, self.page, self.corpus, self._memory = run, page, run.corpus, run.counted.store
        self._followed, self._revision, self.compared = changes, self._revision + 1, []
        self._last_used = time.monotonic()

    def _save(self, quiet: float) -> None:
        _wait_while(lambda: self._analyst.is_busy)
        with self.lock:
            run, revision, changes = self._run, self._revision, self._followed
        if run is None:
            return
        # The profiles that are likeliest to be asked for share their work with the saving.
        for subject in ("theme:1", "topic:1") * bool(quiet):
            run.evidence_of(subject)
        if revision == self._saved:
            return
        _wait_while(lambda: time.monotonic() < self._last_used + quiet)
        run.save(self.folder)
        with self.lock:
            if changes == self._changes:
                self._adopt(replace(self.plan, is_done=True))
            self._saved = revision

    def _job(self) -> Job:
        plan = self.plan
        return Job(
            *(name if is_url(name) else self.folder / name for name in plan.inputs),
            table=None if plan.inputs else plan.table,
            totals=None if plan.inputs else plan.totals,
            earlier=plan.options,
            output=self.folder,
            memory=self._memory,
            base=self.folder,
        )

    def _adopt(self, plan: Plan) -> None:
        with ExitStack() as files:
            plan.write(self.folder, files)
        self.plan, self._changes = plan, self._changes + (not plan.is_done)


def _wait_while(is_early: Callable[[], bool]) -> None:
    """In steps, so that the wait can be cancelled."""
    while is_early():
        with step("Waiting"):
            time.sleep(0.05)


def _draw(run: Analysis) -> str:
    with step("Drawing the report"):
        return render_page(run, hosted=True)
