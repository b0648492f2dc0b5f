import shutil

import polars as pl
import pytest
from small_field import papers

import termtide as tt


def test_a_counted_term_has_the_runs_own_counts_and_bursts(analysis, saved):
    stored = pl.read_parquet(saved / "tables/terms.parquet").filter(key="quantum dot")
    columns = ["term", "period", "documents", "occurrences", "share", "adjusted_share"]
    for run in saved, analysis:
        history = tt.trace_term(run, "Quantum Dots")
        assert history.to_frame().filter(pl.col("documents") > 0)[columns].equals(stored[columns])
        bursts = analysis.bursts.bursts.filter(key="quantum dot")
        assert history.bursts.rows() == bursts[history.bursts.columns].rows() != []
        quoted = history.quotations
        assert quoted["quotation"].str.contains("quantum dot").to_list() == [True] * 10
        assert quoted["period"].is_sorted() and quoted["period"][0] == stored["period"][0]


def test_a_rare_phrase_is_counted_by_the_rules_as_they_were(run, tmp_path):
    rare = pl.DataFrame(
        {"year": [1990, 2003, 2007], "title": ["Odd ducks", "An odd duck", "Rare birds"]}
    )
    thesaurus = tmp_path / "thesaurus.txt"
    thesaurus.write_text("label\treplace by\nrare bird\todd duck\n")
    result = tt.analyze(papers(), rare, years="2000:", thesaurus=thesaurus, only="bursts")
    assert "odd duck" not in result.table.terms["key"]
    thesaurus.unlink()
    result.save("out")
    printed = run("term", "out", "odd", "ducks")
    assert "odd duck: 2 documents" in printed
    assert "2003  An odd duck" in printed and "2007  Rare birds" in printed


def test_an_absent_phrase_has_no_documents_and_a_blank_one_is_refused(run, saved):
    assert (
        run("term", saved, "unheard of thing") == "unheard of thing: 0 documents, 0 occurrences\n"
    )
    assert "holds no word" in run("term", saved, "?!", status=1)


def test_a_table_without_documents_gives_its_own_terms(analysis, run, source):
    run("count", source, "-o", "out")
    history = tt.trace_term("out", "quantum dots")
    assert history.to_frame().equals(tt.trace_term(analysis, "quantum dot").to_frame())
    assert history.bursts["start", "end"].rows() == [("2010", "2012")]
    with pytest.raises(tt.InputError, match="no documents to search"):
        tt.trace_term("out", "odd duck")


def test_results_that_had_to_be_made_from_other_documents_say_so(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "out", ignore=shutil.ignore_patterns("store"))
    pl.read_parquet(saved / "corpus.parquet").head(700).write_parquet(folder / "corpus.parquet")
    assert "may differ from those in its report" in tt.trace_term(folder, "quantum dot").warnings[0]


def test_a_corpus_saved_as_shards_replaces_a_file_and_is_traced(
    analysis, saved, tmp_path, monkeypatch
):
    folder = shutil.copytree(saved, tmp_path / "out", ignore=shutil.ignore_patterns("store"))
    analysis = tt.analyze(analysis.table, seed=1, only="bursts")
    monkeypatch.setattr("termtide.corpus.saving.FILE_BYTES", 0)
    analysis.save(folder)
    assert (folder / "corpus.parquet").is_dir()
    shutil.rmtree(folder / ".termtide/store")
    found, expected = (tt.trace_term(run, "punched cards") for run in (folder, analysis))
    assert found.describe() == expected.describe()


def test_a_countrys_share_is_of_the_papers_that_name_a_country():
    field = papers()
    is_late, place = pl.col("year") >= pl.max("year") - 2, pl.int_range(pl.len())
    country = pl.when(place % 4 == 0).then(pl.lit("Brazil")).otherwise(pl.lit("Japan"))
    field = field.with_columns(countries=pl.when(is_late | (place % 5 == 0)).then(country))
    run = tt.analyze(field, only="actors")
    history = tt.trace_term(run, "country:BR")
    assert history.state == "steady"
    listed = run.tables["actor_curves"].filter(name="BR")["share"]
    assert history.to_frame().filter(pl.col("documents") > 0)["share"].equals(listed)
