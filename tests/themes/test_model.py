import json
import sys

import numpy as np
import polars as pl
import pytest
from themed_papers import COMMON, NAMES, OWN, papers

import termtide as tt
from termtide.themes import embedding


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny model that knows each subject's words, and that two common words mean the same."""
    onnx = pytest.importorskip("onnx", reason="needs the extra named dev")
    pytest.importorskip("onnxruntime", reason="needs the extra named embeddings")
    folder, random = tmp_path_factory.mktemp("model"), np.random.default_rng(0)
    meanings = {word: random.normal(size=48) for word in ["?", *COMMON]}
    for words in OWN.values():
        centre = random.normal(size=48)
        meanings |= {word: centre + random.normal(size=48) for word in words}
    meanings[COMMON[1]] = meanings[COMMON[0]]
    numbers = {word: number for number, word in enumerate(meanings)}
    (folder / "tokenizer.json").write_text(
        json.dumps(
            {
                "version": "1.0",
                "added_tokens": [],
                "normalizer": {"type": "Lowercase"},
                "pre_tokenizer": {"type": "Whitespace"},
                "model": {"type": "WordLevel", "vocab": numbers, "unk_token": "?"},
            }
        )
    )
    table = np.array([0 * meanings["?"], *list(meanings.values())[1:]], np.float32)
    make, types = onnx.helper, onnx.TensorProto
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "words",
        [make.make_tensor_value_info("input_ids", types.INT64, [1, None])],
        [make.make_tensor_value_info("vectors", types.FLOAT, [1, None, 48])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")
    return folder


@pytest.fixture(scope="module")
def titles():
    """Each title has one word of its subject, so only their meaning can join the words."""
    random = np.random.default_rng(0)
    truth = random.choice(NAMES[:3], 400)
    texts = [f"{random.choice(OWN[name])}, {random.choice(COMMON[:40])}" for name in truth]
    years = 2000 + np.arange(400) % 20
    return pl.DataFrame(
        {"id": np.arange(400).astype(str), "year": years, "title": texts, "truth": truth}
    )


@pytest.fixture(scope="module")
def table():
    return tt.count_terms(papers(60).drop("truth"))


def test_a_model_joins_words_that_never_meet_and_suggests_synonyms(folder, titles):
    def purity(result):
        placed = titles.join(result.documents, "id").group_by("theme", "truth").len()
        return placed.group_by("theme").max()["len"].sum() / 400

    table = tt.count_terms(titles.drop("truth"), min_documents=2, drop_duplicates=False)
    helped, alone = (tt.find_themes(table, model=model, themes=3) for model in (folder, None))
    assert purity(helped) > 0.9 > 0.6 > purity(alone)
    assert [set(row[:2]) for row in helped.synonyms.rows()] == [set(COMMON[:2])]
    assert alone.synonyms is None


def test_vectors_are_stored_with_the_run(folder, tmp_path, monkeypatch):
    papers(120).drop("truth").write_csv(file := tmp_path / "papers.csv")
    tt.analyze(file, model=folder, only="themes").save(tmp_path / "out")
    monkeypatch.setattr(embedding.Model, "embed", None)
    again = tt.analyze(tt.open_run(tmp_path / "out"), themes=2)
    assert again.themes.themes.height == 2


def test_without_the_libraries_one_line_says_what_to_install(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(tt.SettingError, match=r"pip install \"termtide\[embeddings\]\""):
        tt.find_themes(table, model="any")


def test_a_model_that_cannot_be_had_is_explained(folder, table, tmp_path, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    with pytest.raises(tt.SettingError, match="Check your connection and the name"):
        tt.find_themes(table, model="some/model")
    with pytest.raises(tt.SettingError, match="needs a folder with tokenizer"):
        tt.find_themes(table, model=tmp_path)
    (tmp_path / "tokenizer.json").write_bytes((folder / "tokenizer.json").read_bytes())
    (tmp_path / "model.onnx").write_text("half a download")
    with pytest.raises(tt.SettingError, match="is damaged"):
        tt.find_themes(table, model=tmp_path)
