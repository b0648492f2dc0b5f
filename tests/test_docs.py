"""The docs' examples run, and their links lead somewhere."""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import small_field

import termtide as tt
from termtide.cli.commands import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_field.papers().write_csv("papers.csv")
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_resolve(page):
    text = page.read_text("utf-8").replace("\\\n", " ")
    for line in re.findall(
        r"^(?:\$ )?termtide ((?:app|analyze|read|count|term|compare|harvest|demo) .*)", text, re.M
    ):
        app.parse_args(shlex.split(line, comments=True))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), f"{page.name} links to {file}"
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{page.name} links to {file}#{anchor}"


FUNCTIONS = [name for name in tt.__all__ if name.islower()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_public_function_explains_its_parameters_and_has_an_example(
    name, tmp_path, monkeypatch
):
    function = getattr(tt, name)
    for parameter in inspect.signature(function).parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert re.search(rf"^ +(\w+, )*{parameter.name}[:,]", function.__doc__, re.M), parameter
    monkeypatch.chdir(tmp_path)
    small_field.papers().write_csv("papers.csv")
    names = {"pl": pl, "np": np, "tt": tt} | {each: getattr(tt, each) for each in tt.__all__}
    test = doctest.DocTestParser().get_doctest(function.__doc__, names, name, None, 0)
    assert test.examples
    assert doctest.DocTestRunner().run(test).failed == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_argument_is_told_in_pythons_terms(name):
    with pytest.raises(tt.TermtideError, match=r"^(?!.*--)"):
        getattr(tt, name)(object())


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
