import shutil
import tomllib
from dataclasses import replace

import pytest
from small_field import papers

import termtide as tt
from termtide.errors import TermtideError
from termtide.run.job import Job
from termtide.run.recipe import MACHINE, Recipe, full_name, read_recipe, write_recipe
from termtide.settings import Settings


def written(folder, recipe):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.toml").write_text(write_recipe(recipe, folder), encoding="utf-8")
    return folder / "settings.toml"


def settings_of(config, **options):
    return Job("papers.csv", config=config, options=options).settings


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"preset": "tattershall"},
        {"preset": "trevisani-tuzzi", "top_phrases": None, "ngrams": "1:4"},
        {"years": "1985:", "text": "title,keywords", "venues": ["a, b"], "seed": 7},
        {"years": ":2000", "title": 'A "quoted"\n[run] \\ title', "lifecycle_terms": "all"},
    ],
)
def test_settings_come_back_as_they_were(tmp_path, options):
    settings = Settings.resolve(options)
    config = written(tmp_path, Recipe(settings.options()))
    assert settings_of(config) == settings
    stored = tomllib.loads(config.read_text(encoding="utf-8"))
    listed = {name for name, value in settings if value is not None and name not in MACHINE}
    assert set(stored) == listed | {"run"}


def test_an_option_overrides_the_file_and_the_file_its_preset(tmp_path):
    config = tmp_path / "own.toml"
    config.write_bytes(b'\xef\xbb\xbfpreset = "tattershall"\r\nngrams = [1, 4]\r\nmin_run = 2\r\n')
    settings = settings_of(config, min_run=5)
    assert (settings.word_forms, settings.ngrams, settings.min_run) == ("lemmas", (1, 4), 5)


@pytest.mark.parametrize("earlier", [None, "tattershall"])
def test_a_new_preset_replaces_all_but_what_the_user_chose(tmp_path, earlier):
    chosen = {"years": "1990:2000", "fold_fragments": True}
    config = written(tmp_path, Recipe(Settings.resolve({"preset": earlier} | chosen).options()))
    expected = Settings.resolve({"preset": "trevisani-tuzzi"} | chosen)
    assert dict(settings_of(config, preset="trevisani-tuzzi")) == dict(expected)


def test_edits_to_a_runs_file_count(tmp_path):
    config = written(tmp_path, Recipe())
    text = config.read_text(encoding="utf-8").replace("min_run = 1", "min_run = 2")
    config.write_text(text.replace("# preset =", 'preset = "tattershall"'), encoding="utf-8")
    assert dict(settings_of(config)) == dict(
        Settings.resolve({"preset": "tattershall", "min_run": 2})
    )


def test_files_are_found_when_the_project_or_only_its_settings_move(tmp_path):
    project = tmp_path / "project"
    papers, words = project / "papers.csv", project / "words.txt"
    config = written(project / "out", Recipe({"glossary": (words,)}, inputs=(str(papers),)))
    papers.touch()
    words.touch()
    assert read_recipe(shutil.copy(config, tmp_path)).inputs == (str(papers),)
    moved = project.rename(tmp_path / "moved")
    recipe = read_recipe(moved / "out/settings.toml")
    assert recipe.inputs == (str(moved / "papers.csv"),)
    assert recipe.options == {"glossary": (moved / "words.txt",)}


def test_nothing_that_may_be_secret_is_stored(tmp_path):
    url = full_name("https://me:SECRET@example.org:8443/a/papers.csv?key=SECRET#SECRET")
    assert url == "https://example.org:8443/a/papers.csv"
    recipe = Recipe({"scheduler": "tcp://SECRET@example.org"}, inputs=(url,))
    assert "SECRET" not in write_recipe(recipe, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ngrams = ", "not a settings file in TOML"),
        ("ngram = [1, 2]", "no setting ngram here. Did you mean ngrams"),
        ("glossary = 3", "Setting glossary cannot be 3"),
        ("inputs = 3", "inputs"),
        ("[run]\nformat = 2", "another version"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(TermtideError, match=rf"bad\.toml.*{message}"):
        read_recipe(tmp_path / "bad.toml")


def test_a_period_stays_unfinished_only_for_the_same_records(tmp_path, source):
    recipe = replace(Job(source).count().recipe, partial_from="2019")
    config = written(tmp_path, recipe)
    assert Job(config=config).read().periods.filter("partial")["period"].to_list() == ["2019"]
    assert not Job(papers(seed=1), config=config).read().periods["partial"].any()


def test_a_run_from_a_frame_with_named_columns_repeats_from_its_copy(tmp_path):
    first = tt.analyze(papers().rename({"title": "heading"}), title_column="heading", only="bursts")
    first.save(tmp_path)
    again = tt.analyze(config=tmp_path / "settings.toml")
    assert again.bursts.bursts.equals(first.bursts.bursts)
    assert again.warnings == first.warnings


def test_paths_start_from_the_folder_or_from_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    own, other = tmp_path / "project/stop.txt", tmp_path / "papers.csv"
    own.parent.mkdir()
    recipe = Recipe({"stop_words": (own,)}, (str(other),), hashes=((str(own), "0"),))
    config = written(own.parent, recipe)
    assert tmp_path.name not in config.read_text()
    assert read_recipe(config).inputs == recipe.inputs
    moved = own.parent.rename(tmp_path / "moved")
    assert read_recipe(moved / config.name).options == {"stop_words": (moved / own.name,)}
