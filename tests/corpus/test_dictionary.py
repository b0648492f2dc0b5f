import simplemma

from termtide.cleaning import dictionary

WORDS = ["abstract", "Abstract", "spain", "Spain", "walls", "classifica", "café", "a", "zzzz", "Ω"]


def test_the_cached_dictionary_answers_as_simplemma_does(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    made, read = (dictionary._lines.__wrapped__() for _ in range(2))
    assert made == read
    assert len(list(tmp_path.iterdir())) == 1
    monkeypatch.setattr(dictionary, "_lines", lambda: read)
    for word in WORDS:
        assert dictionary.is_known(word) == simplemma.is_known(word, "en")
    assert list(filter(dictionary.is_common, ["walls", "spain", "zzzz"])) == ["walls"]
