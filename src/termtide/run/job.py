"""From what the user asked for to a corpus and its term table, with a record of how."""

import glob
import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from termtide.corpus import Corpus, read_corpus
from termtide.errors import InputError, SettingError
from termtide.files import file_hash
from termtide.run.folder import Folder
from termtide.run.recipe import (
    Recipe,
    full_name,
    is_url,
    map_paths,
    read_recipe,
    rule_files,
    settings_in,
)
from termtide.settings import CorpusSettings, Settings, TermSettings
from termtide.settings.base import Part
from termtide.settings.reference import names_files, own_fields
from termtide.store import Store
from termtide.terms import TermTable, count_terms, read_term_table

StrPath = str | os.PathLike[str]
TERMS_FILE = "tables/terms.parquet"
RECORDS_FILE = "corpus.parquet"


@dataclass(frozen=True, eq=False)
class Counted:
    """A term table, and all that is needed to say where it came from."""

    settings: Settings
    table: TermTable
    recipe: Recipe
    rules: dict[Path, bytes]
    """The glossaries, thesaurus and other rule files, as they were when the run began."""
    notes: tuple[str, ...]
    """How the files differ from those of the run that is being repeated."""
    store: Store

    @property
    def corpus(self) -> Corpus | None:
        return _corpus_of(self.table)

    @property
    def files(self) -> list[Path]:
        """The local files and folders that were read."""
        recipe = self.recipe
        local = [Path(name) for name in recipe.inputs if not is_url(name)]
        return [*local, *_table_files(recipe.table, recipe.totals), *self.rules]

    @property
    def warnings(self) -> tuple[str, ...]:
        early = () if self.corpus is None else self.corpus.warnings
        return tuple(dict.fromkeys([*self.notes, *early, *self.table.warnings]))

    def describe(self) -> list[str]:
        """What was read and counted, in a line each."""
        labels, selected = self.table.periods["period"], self.table.terms["selected"].sum()
        terms = (
            f"{len(self.table):,} terms ({selected:,} selected) from {labels[0]} to {labels[-1]}."
        )
        return [terms] if self.corpus is None else [f"{self.corpus.summary}.", terms]


class Job:
    """Inputs and options that have been checked, before any long work.

    Explicit `options` override those of the `config` file, which override those chosen `earlier`
    and the preset's. The file's inputs are read only if no others are given. Stages are sought in
    the `memory` of an earlier job, and in the stores of `output` and of the file's run. The
    relative paths of rule files start from `base`.
    """

    def __init__(
        self,
        *data: Any,
        config: StrPath | None = None,
        table: StrPath | None = None,
        totals: StrPath | None = None,
        options: Mapping[str, Any] = {},
        earlier: Mapping[str, Any] = {},
        output: StrPath | None = None,
        memory: Store | None = None,
        base: Path = Path(),
    ) -> None:
        self._run = run = data[0] if data and isinstance(data[0], Counted) else None
        if run is not None:
            data, earlier = (run.table, *data[1:]), run.recipe.options
        data = tuple(part for item in data for part in (item if _is_paths(item) else [item]))
        if config is not None and Path(config).is_dir():
            config = Path(config, "settings.toml")
        self._repeated = recipe = Recipe() if config is None else read_recipe(config)
        if not data and table is None:
            data, table = recipe.inputs, recipe.table
            _check_still_there(data, config)
        if table is not None and full_name(table) == recipe.table:
            totals = totals or recipe.totals
        inherited = {**earlier, **recipe.options}
        self._chosen = tuple(options)
        self._reads_copy = (recipe.from_frame and data is recipe.inputs) or _is_run(data, config)
        if self._reads_copy:
            inherited = options_for_copy(inherited)
        _check_sources(data, table, totals)
        if table is not None or (isinstance(data[0], TermTable) and _corpus_of(data[0]) is None):
            _refuse(options, CorpusSettings, "a ready-made table, which has no documents")
            inherited = {k: v for k, v in inherited.items() if k not in own_fields(CorpusSettings)}
        self.data = data
        self._table, self._totals = table, totals
        self.settings = settings_in(base, options, carried_options(*data) | inherited)
        self._rules = rule_bytes(self.settings.options())
        homes = [output, config and Path(config).parent]
        folders = [Folder(home).store for home in homes if home]
        self.store = Store(self.settings, folders, run.store if run else memory)

    @property
    def files(self) -> list[Path]:
        """The local files and folders that this job reads."""
        named = [item for item in self.data if isinstance(item, str | os.PathLike)]
        local = [Path(name).expanduser() for name in named if not is_url(name)]
        return [*local, *_table_files(self._table, self._totals), *self._rules]

    def read(self) -> Corpus:
        """The corpus, screened by this job's settings."""
        if not self.data:
            raise InputError("This command needs documents, and a ready-made table has none.")
        options = self.settings.options(CorpusSettings)
        if (source := _corpus_of(self.data[0])) is not None:
            return source.with_options(**options)
        corpus, then = read_corpus(*self.data, settings=self.settings), self._repeated
        # A period that was unfinished on the day of a run is still so in the same records.
        same = self._reads_copy or set(dict(corpus.inputs).values()) <= set(
            dict(then.hashes).values()
        )
        same &= all(options.get(name) == then.options.get(name) for name in ("period", "years"))
        if same and then.partial_from and corpus.settings.partial_from is None:
            return corpus.with_options(partial_from=then.partial_from)
        return corpus

    def count(self) -> Counted:
        """Read and count, or take up the table that was given."""
        with self.store.using():
            settings, table = self._count()
        recipe = self._recipe(settings, _corpus_of(table))
        notes = recipe.changes_since(self._repeated, self._chosen)
        return Counted(settings, table, recipe, self._rules, notes, self.store)

    def _count(self) -> tuple[Settings, TermTable]:
        settings = self.settings
        options = settings.options(TermSettings)
        given = self.data[0] if self.data and isinstance(self.data[0], TermTable) else None
        if self._table is not None:
            table = read_term_table(self._table, self._totals, **options)
            return _as_counted(table, settings), table
        if given is not None and given.concordance is None:
            clashes = {name: options[name] for name in _changes(given, settings) if name in options}
            _refuse(clashes, TermSettings, "a term table that is already made")
            return _as_counted(given, settings), given
        corpus = self.read()
        is_edited = self._run is not None and self._run.rules != self._rules
        if (
            given is None
            or corpus is not _corpus_of(given)
            or is_edited
            or _changes(given, settings)
        ):
            return settings, count_terms(corpus, **options)
        return settings, given

    def _recipe(self, settings: Settings, corpus: Corpus | None) -> Recipe:
        hashes = [(str(file), file_hash(file)) for file in _table_files(self._table, self._totals)]
        hashes += [
            (str(path), hashlib.sha256(text).hexdigest()) for path, text in self._rules.items()
        ]
        recipe = Recipe(
            settings.options(),
            table=None if self._table is None else full_name(self._table),
            totals=None if self._totals is None else full_name(self._totals),
            hashes=tuple(hashes),
        )
        if self._run is not None and (corpus is None or not corpus.given):
            before = self._run.recipe
            ruled = {hashlib.sha256(text).hexdigest() for text in self._run.rules.values()}
            read = [pair for pair in before.hashes if pair[1] not in ruled]
            return replace(before, options=recipe.options, hashes=(*read, *hashes))
        if corpus is None:
            return recipe
        return replace(
            recipe,
            inputs=tuple(map(full_name, corpus.given)),
            hashes=(*(corpus.inputs if corpus.given else ()), *hashes),
            partial_from=None if settings.partial_from else corpus.settings.partial_from,
            from_frame=not corpus.given,
        )


def options_for_copy(options: dict[str, Any]) -> dict[str, Any]:
    """The options that apply to a run's corpus.parquet, whose columns have their usual names."""
    return {name: value for name, value in options.items() if not name.endswith("_column")}


def _table_files(table: StrPath | None, totals: StrPath | None) -> list[Path]:
    """The files of a ready-made table, which may have been named by their folder."""
    files = [Path(full_name(name)) for name in (table, totals) if name is not None]
    if files and files[0].is_dir():
        files[:1] = [files[0] / TERMS_FILE, files[0] / Path(TERMS_FILE).name]
    return [file for file in files if file.is_file()]


def _is_paths(item: Any) -> bool:
    return isinstance(item, list | tuple) and all(isinstance(x, str | os.PathLike) for x in item)


def _check_sources(data: tuple[Any, ...], table: StrPath | None, totals: StrPath | None) -> None:
    if not data and table is None:
        raise InputError("There is nothing to read. Name files or folders, `table` or `config`.")
    if data and table is not None:
        raise InputError("Give either inputs or a ready-made `table`, not both.")
    if totals is not None and table is None:
        raise InputError("`totals` belongs to a ready-made table. Name that with `table`.")
    if len(data) > 1 and any(isinstance(item, Corpus | TermTable) for item in data):
        raise InputError("Give a corpus or a term table alone, and settings by their names.")


def _is_run(data: tuple[Any, ...], config: StrPath | None) -> bool:
    """Whether the input is the output folder that holds the settings file."""
    if config is None or len(data) != 1 or not isinstance(data[0], str | os.PathLike):
        return False
    folder = Path(full_name(config)).parent
    return full_name(data[0]) == str(folder) and (folder / RECORDS_FILE).exists()


def _check_still_there(inputs: tuple[str, ...], config: StrPath | None) -> None:
    if config is None or not (Path(config).parent / RECORDS_FILE).exists():
        return
    for name in inputs:
        if not (is_url(name) or Path(name).exists() or glob.has_magic(name)):
            raise InputError(
                f"{name}, which {config} names, does not exist. Name the inputs again, or name "
                f"the folder {Path(config).parent} to read the run's own copy of the records."
            )


def rule_bytes(options: Mapping[str, Any]) -> dict[Path, bytes]:
    """The content of each rule file that the options name."""
    try:
        return {path: path.read_bytes() for path in rule_files(options)}
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename}: {error.strerror}. Check the name."
        ) from None


def _corpus_of(item: Any) -> Corpus | None:
    if isinstance(item, TermTable) and item.concordance is not None:
        return item.concordance.corpus
    return item if isinstance(item, Corpus) else None


def carried_options(*data: Any) -> dict[str, Any]:
    """The options with which a corpus was read, or a table counted."""
    made = [found for item in data for found in (_corpus_of(item), item)]
    parts = [item.settings for item in made if isinstance(item, Corpus | TermTable)]
    return {name: value for part in parts for name, value in part.options().items()}


def _refuse(options: Mapping[str, Any], part: type[Part], what: str) -> None:
    for name in own_fields(part):
        if name in options:
            raise SettingError(f"Setting `{name}` does not apply to {what}. Leave it out.")


def _changes(table: TermTable, settings: Settings) -> dict[str, Any]:
    """The table's own value of each setting in which it differs from `settings`."""
    made = map_paths(
        {name: getattr(table.settings, name) for name in own_fields(TermSettings)}, full_name
    )
    asked = map_paths(dict(settings), full_name)
    automatic = {name for name, value in asked.items() if value is None} - settings.model_fields_set
    return {k: value for k, value in made.items() if value != asked[k] and k not in automatic}


def _as_counted(table: TermTable, settings: Settings) -> Settings:
    """A table without documents cannot be counted again, so its own settings are the true ones."""
    fields = own_fields(TermSettings)
    kept = {k: v for k, v in _changes(table, settings).items() if not names_files(fields[k])}
    return Settings.resolve({}, settings.options() | kept)
