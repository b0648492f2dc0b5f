"""Texts as the vectors of a sentence-embedding model, which runs on this machine by ONNX."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termtide.corpus import Corpus
from termtide.errors import SettingError
from termtide.settings import ThemeSettings
from termtide.store import stage
from termtide.themes.vectors import unit
from termtide.workers import Workers

NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
"""Where a model may keep its network, the fastest first."""
TOKENIZER = "tokenizer.json"
LONGEST = 256
"""A text is cut after this many of the model's tokens, which is about 190 words."""
EXAMPLE = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Model:
    """A model by its name or folder, and the size of each file, which tells if it has changed."""

    name: str
    sizes: tuple[int, ...]

    def embed(self, texts: Sequence[str], workers: Workers) -> NDArray[np.float16]:
        """A vector of length 1 for each text: the mean of its tokens' vectors."""
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        network, words = _files(self.name)
        options, cut = onnxruntime.SessionOptions(), Truncation(max_length=LONGEST)
        options.intra_op_num_threads, options.log_severity_level = 1, 4

        # A quantised network scales its numbers by batch, so each text goes through alone.
        def run(text: str) -> NDArray[np.float32]:
            ids = np.array([tokenizer.encode(text, padding=None, truncation=cut).ids], np.int64)
            given = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            found = session.run(
                None, {each.name: given[each.name] for each in session.get_inputs()}
            )
            return np.atleast_2d(found[0][0]).mean(axis=0)

        try:
            tokenizer = Tokenizer.from_file(str(words)).compile()
            session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
            width = len(run("a text"))
        except Exception as error:  # Neither library's errors have a narrower class in common.
            raise SettingError(
                f"`model` {self.name} is damaged, or is no sentence-embedding model "
                f"({str(error).splitlines()[0][:200]}). Try {EXAMPLE}."
            ) from None
        return unit(np.reshape(list(workers.map(run, texts)), (-1, width))).astype(np.float16)


@dataclass(frozen=True, eq=False)
class Embeddings:
    """A model's vectors of some records, which are in rising order."""

    records: NDArray[np.int64]
    vectors: NDArray[np.float16]


def find_model(name: str) -> Model:
    """The model in this folder, or of this name on the Hugging Face hub, which is fetched once."""
    try:
        import huggingface_hub  # noqa: F401
        import onnxruntime  # noqa: F401
        import tokenizers  # noqa: F401
    except ImportError:
        raise SettingError(
            '`model` needs more libraries. Install them with: pip install "termtide[embeddings]"'
        ) from None
    return Model(name, tuple(path.stat().st_size for path in _files(name)))


def _files(name: str) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download

    is_folder = Path(name).is_dir()

    def find(file: str, offline: bool) -> Path | None:
        if is_folder:
            return Path(name, file) if Path(name, file).is_file() else None
        with suppress(Exception):  # The hub's client passes on the errors of its HTTP library.
            return Path(hf_hub_download(name, file, local_files_only=offline))
        return None

    for offline in (True, False):
        if words := find(TOKENIZER, offline):
            for network in filter(None, (find(file, offline) for file in NETWORKS)):
                return network, words
    files = f"{TOKENIZER} and onnx/model.onnx"
    if is_folder:
        raise SettingError(f"`model` needs a folder with {files}, which {name} lacks.")
    raise SettingError(
        f"`model` {name} is no folder, and the Hugging Face hub gave no {files} of that name. "
        f"Check your connection and the name (such as {EXAMPLE}), or give their folder."
    )


@stage("Embedding documents", ignoring=("themes", "theme_rules", "seed"))
def embed_documents(
    corpus: Corpus, records: NDArray[np.int64], model: Model, *, settings: ThemeSettings
) -> Embeddings:
    """The vectors of these records' counted text."""
    parts = corpus.workers.map(_texts, corpus.texts, records=records, fields=corpus.settings.text)
    texts = pl.concat(parts).sort("record")
    vectors = model.embed(texts["text"].to_list(), Workers(settings.threads))
    return Embeddings(texts["record"].to_numpy(), vectors)


def _texts(shard: pl.DataFrame, records: NDArray[np.int64], fields: Sequence[str]) -> pl.DataFrame:
    chosen = shard.filter(np.isin(shard["record"].to_numpy(), records))
    text = pl.concat_str(fields, separator=". ", ignore_nulls=True).str.head(20 * LONGEST)
    return chosen.select("record", text=text)
