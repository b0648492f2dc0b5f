"""One output folder at work: its plan, its results, and the thread that keeps them in step."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from termtide.analysis.changes import describe_changes
from termtide.app.edits import FILES, Edit
from termtide.app.plan import Plan
from termtide.corpus import Corpus
from termtide.errors import Cancelled, InputError, explain
from termtide.files import replacing
from termtide.progress import step, watching
from termtide.run.analysis import Analysis, run_job
from termtide.run.job import Job, read_rules
from termtide.run.opening import is_run, open_run
from termtide.run.recipe import is_url, map_paths
from termtide.settings import Settings
from termtide.store import Store

MOST_UNDONE = 100


class Project:
    """Changes go to disk at once. The work follows on a thread, and newer work cancels older."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.plan = folder, Plan.read(folder)
        self.corpus: Corpus | None = None
        self.run: Analysis | None = None
        self.lock = threading.RLock()
        self._state: dict[str, Any] = {"step": None, "error": None, "revision": 0, "news": []}
        self._thread, self._turn = ThreadPoolExecutor(1), 0
        self._memory: Store | None = None
        self.start(self._open)

    def status(self) -> dict[str, Any]:
        """All that the page needs to show where the project stands."""
        plan = self.plan
        return self._state | {
            "name": self.folder.name,
            "folder": str(self.folder),
            "inputs": plan.inputs,
            "options": plan.options,
            "is_done": plan.is_done,
            "has_results": self.run is not None,
            "undo": plan.history[-1]["label"] if plan.history else None,
        }

    def tell(self, sentences: list[str]) -> None:
        """Put news at the top of the page."""
        self._state["news"] = sentences

    def results(self) -> Analysis:
        if self.run is None:
            raise InputError("There are no results yet. Add records, and press Analyse.")
        return self.run

    def change(self, **changes: Any) -> None:
        """Change the inputs or options, and show what they give before any analysis."""
        with self.lock:
            plan = self.plan.changed(**changes)
            self._settings(plan)
            self._adopt(plan)
            self.start(self._read)

    def edit(self, edit: Edit) -> None:
        with self.lock:
            options, name, file = self.plan.options, edit.setting, FILES[edit.setting]
            path, rule = self.folder / file, getattr(self._settings(self.plan), name)
            value: str | list[str] = file
            if name == "stop_words":
                rule = path if path in rule else None
                value = list(dict.fromkeys([*options.get(name, []), file]))
            text = edit.applied(rule, self.results())
            before = {"label": str(edit), "setting": name, "value": options.get(name)}
            before["text"] = path.read_bytes().decode(errors="replace") if path.exists() else None
            history = [*self.plan.history, before][-MOST_UNDONE:]
            # The file may be in use already, so the results must first be marked as out of date.
            self._adopt(self.plan.changed())
            self._write(path, text)
            self._adopt(self.plan.changed(options=options | {name: value}, history=history))
            self.analyse()

    def undo(self) -> None:
        with self.lock:
            if not self.plan.history:
                raise InputError("There is no edit to undo.")
            *history, before = self.plan.history
            options = self.plan.options | {before["setting"]: before["value"]}
            options = {name: value for name, value in options.items() if value is not None}
            self._adopt(self.plan.changed())
            if before["text"] is not None:
                self._write(self.folder / FILES[before["setting"]], before["text"])
            self._adopt(self.plan.changed(options=options, history=history))
            self.analyse()

    def analyse(self) -> None:
        self.start(self._analyse)

    def start(self, work: Callable[[], object] | None) -> None:
        """Cancel what is running, and do this instead."""

        def show(label: str, fraction: float) -> None:
            if turn != self._turn:
                raise Cancelled
            self._state |= {"step": label, "fraction": fraction}

        def attempt() -> None:
            error = None
            try:
                with watching(show):
                    show("Working", 0)
                    if work is not None:
                        work()
            except BaseException as failure:  # A panic in Polars is no Exception.
                error = explain(failure)
            with self.lock:
                if turn == self._turn:
                    self._state |= {"step": None, "error": error}

        with self.lock:
            self._turn = turn = self._turn + 1
            self._state |= {"step": "Working" if work else "Stopping", "fraction": 0, "error": None}
            self._thread.submit(attempt)

    def _open(self) -> None:
        if not is_run(self.folder):
            return self._read()
        run = open_run(self.folder)
        self._show(run)
        rules = read_rules(self._settings(self.plan).options())
        if not self.plan.is_done or sorted(rules.values()) != sorted(run.counted.rules.values()):
            self._analyse()
        return None

    def _read(self) -> None:
        self.corpus = None
        if self.plan.inputs:
            job = self._job(self.plan)
            with job.store.using():
                self.corpus = job.read()
            self._memory = job.store

    def _analyse(self) -> None:
        plan, before = self.plan, self.run
        run = run_job(self._job(plan))
        self._show(run)
        if before is not None and (changes := list(describe_changes(before, run))):
            self.tell(changes)
        run.save(self.folder)
        with self.lock:
            if self.plan is plan:
                self._adopt(replace(plan, is_done=True))

    def _show(self, run: Analysis) -> None:
        with step("Drawing the report"):
            assert run.page
        self.run, self.corpus, self._memory = run, run.corpus, run.counted.store
        self._state["revision"] += 1

    def _job(self, plan: Plan) -> Job:
        return Job(
            *self._inputs(plan),
            table=None if plan.inputs else plan.table,
            totals=None if plan.inputs else plan.totals,
            earlier=self._settings(plan).options(),
            output=self.folder,
            memory=self._memory,
        )

    def _inputs(self, plan: Plan) -> Iterator[str | Path]:
        return (name if is_url(name) else self.folder / name for name in plan.inputs)

    def _settings(self, plan: Plan) -> Settings:
        settings = Settings.resolve({}, plan.options, self.folder)
        return settings.settled(**map_paths(settings.options(), self.folder.joinpath))

    def _adopt(self, plan: Plan) -> None:
        plan.write(self.folder)
        self.plan = plan

    @staticmethod
    def _write(path: Path, text: str) -> None:
        with replacing(path) as new:
            new.write_bytes(text.encode())
