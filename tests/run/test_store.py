"""A change redoes only the stages after it, and the store never changes a result."""

import pickle
import shutil
from contextlib import chdir

import pytest
import small_field

import termtide as tt
from termtide import cli
from termtide.progress import watching

EARLY = {"Reading records", "Cleaning records", "Finding words", "Counting terms"}
WRITING = {"Writing the results", "Storing the stages"}


def analyze(*arguments):
    """Run the command, and give the names of the steps that it took."""
    steps = set()
    with watching(lambda label, _: steps.add(label)), pytest.MonkeyPatch.context() as patch:
        patch.setattr("termtide.cli.commands.showing", lambda: watching(None))
        assert cli.main(["analyze", *map(str, arguments)]) == 0
    return steps


def results(folder):
    files = [*folder.glob("tables/*"), *folder.glob("*.suggested.*"), folder / "corpus.parquet"]
    return {path.name: path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    small_field.papers().write_csv(folder / "papers.csv")
    with chdir(folder):
        assert analyze("papers.csv", "-o", "out") >= EARLY
    return folder


@pytest.fixture
def here(first, tmp_path, monkeypatch):
    shutil.copytree(first, tmp_path / "here")
    monkeypatch.chdir(tmp_path / "here")
    return tmp_path / "here"


def test_the_same_run_computes_nothing(here, first):
    assert analyze("papers.csv", "-o", "out") == WRITING
    assert analyze("--config", "out", "-o", "copy") == WRITING
    assert results(here / "out") == results(here / "copy") == results(first / "out")


@pytest.mark.parametrize("rule", ["topics", "thesaurus"])
def test_a_changed_rule_counts_nothing_again_and_gives_a_fresh_run(here, rule):
    run = tt.open_run("out")
    one, two = run.bursts.topics["terms"][0].split("; ")[0], run.table.terms["term"][0]
    lines = {
        "topics": f"label,terms\nRenamed,{one}\n",
        "thesaurus": f"label\treplace by\n{two}\t{one}\n",
    }
    (here / "rule.txt").write_text(lines[rule])
    steps = analyze("papers.csv", f"--{rule}", "rule.txt", "-o", "out")
    everything = analyze("papers.csv", f"--{rule}", "rule.txt", "-o", "fresh")
    assert steps.isdisjoint(EARLY)
    assert rule != "topics" or not any("burst" in step or "life" in step for step in steps)
    assert everything > steps
    assert results(here / "out") == results(here / "fresh")
    assert tt.open_run("out").tables["topics"].equals(tt.open_run("fresh").tables["topics"])


def test_an_input_that_changed_under_its_name_is_read_again(here):
    small_field.papers().head(-7).write_csv("papers.csv")
    assert analyze("papers.csv", "-o", "out", "--only", "bursts") >= EARLY
    assert tt.open_run("out").corpus.summary.read == small_field.papers().height - 7


def test_a_damaged_store_is_made_again(here, first):
    files = sorted((here / "out/.termtide/store").iterdir())
    for number, path in enumerate(files[:-1]):
        data = bytearray(path.read_bytes())
        data[len(data) // 3] ^= 1
        spoilt = [data, data[:5], files[-1].read_bytes()]
        if number % 5 < 3:
            path.write_bytes(spoilt[number % 5])
        elif number % 5 == 3:
            path.unlink()
    analyze("papers.csv", "-o", "out")
    assert results(here / "out") == results(first / "out")
    assert analyze("papers.csv", "-o", "out") == WRITING


@pytest.mark.parametrize("has_store", [True, False])
def test_a_run_opens_without_its_inputs(here, first, has_store):
    (here / "papers.csv").unlink()
    if not has_store:
        shutil.rmtree(here / "out/.termtide")
        assert not tt.open_run("out").notes
    steps = []
    run = tt.open_run("out", progress=lambda label, _: steps.append(label))
    assert steps == []
    run.save("again")
    tables = [path.name for path in (first / "out/tables").iterdir()]
    assert [
        name for name in tables if results(here / "again")[name] != results(first / "out")[name]
    ] == []


def test_an_open_run_takes_rules_as_values(here):
    run, steps = tt.open_run("out"), set()
    word = run.table.terms.filter(words=1)["term"][0]
    (here / word).mkdir()
    cleaned = tt.analyze(run, stop_words=[word], progress=lambda label, _: steps.add(label))
    assert steps.isdisjoint(EARLY)
    assert word not in cleaned.table.terms["term"]
    cleaned.save("out")
    assert tt.analyze(config="out").settings.stop_words == (word,)


def test_the_store_holds_no_pickle_and_no_path(first):
    for path in (first / "out/.termtide/store").iterdir():
        assert not path.read_bytes().startswith(b"\x80\x05")
        assert str(first).encode() not in path.read_bytes()


def test_results_can_be_pickled(first):
    run = tt.open_run(first / "out")
    for result in run.table, run.lifecycles, run.eras, run.bursts, run.forecast, run.corpus, run:
        assert pickle.loads(pickle.dumps(result)).to_frame().equals(result.to_frame())
    assert pickle.loads(pickle.dumps(run.table)).concordance is None


def test_documents_are_looked_up_only_when_shown_and_alike_on_any_threads(first):
    steps = set()
    with watching(lambda label, _: steps.add(label)):
        run = tt.analyze(first / "papers.csv", threads=1)
        assert "Reading the subjects' documents" not in steps
        topic = tt.trace_term(run, "topic:1").profile.examples
        assert "Reading the subjects' documents" in steps
    assert topic.height
    for other in (tt.open_run(first / "out"), pickle.loads(pickle.dumps(run))):
        assert tt.trace_term(other, "topic:1").profile.examples.equals(topic)
        assert other.evidence.examples.equals(run.evidence.examples)
        assert other.evidence.related.equals(run.evidence.related)


def test_large_shards_are_searched_where_they_lie(first, monkeypatch):
    read = tt.trace_term(first / "out", "and the neural network").to_frame()
    monkeypatch.setattr("termtide.store.packing._BLOCK", 4096)
    run = tt.open_run(first / "out")
    assert isinstance(run.table.concordance.shards[0].load().tokens.base.base, memoryview)
    assert read["documents"].sum()
    assert tt.trace_term(run, "and the neural network").to_frame().equals(read)


def test_cancelling_leaves_earlier_results_whole(here, first):
    def cancel(label, fraction):
        if fraction > 0:
            raise tt.Cancelled

    with pytest.raises(tt.Cancelled):
        tt.analyze("papers.csv", progress=cancel)
    with pytest.raises(tt.Cancelled):
        tt.analyze("papers.csv", only="bursts").save("out", progress=cancel)
    assert results(here / "out") == results(first / "out")
