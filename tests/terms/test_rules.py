import numpy as np
import pyarrow.parquet as pq
import pytest
from plain_counting import AS_IT_IS, cells_of, documents, random_records, totals_of

import termtide as tt
from termtide.terms import list_merges, suggest_thesaurus

TEXTS = [
    "large language models (LLMs) and more LLMs",
    "an LLM",
    "a large language model",
    "behaviour of artificial neural networks",
    "behavior of neural networks",
    "behavior. behaviour. behavior",
]


@pytest.fixture
def write(tmp_path):
    def write(text, name="list.txt", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("label\treplace by\nllms\tLarge language model\nbehaviour\t\nunicorn\thorse\n", "utf-8"),
        (
            "Label;Replace by\r\n\r\nLLM;Large language model\r\nbehaviour;\r\nunicorn;horse",
            "utf-16",
        ),
        (
            "My merges\nreplace by,label\nLarge language model,LLMs\n,behaviour\nhorse,unicorn",
            "utf-8-sig",
        ),
        ("llm\tlm\nlm\tLarge language model\nbehaviour\nunicorn\thorse\n", "utf-8"),
    ],
)
def test_a_merged_term_counts_each_document_once(write, text, encoding):
    table = tt.count_terms(documents(TEXTS), thesaurus=write(text, encoding=encoding))
    assert cells_of(table)["large language model", "2000"] == (3, 5)
    assert totals_of(table, "term")["large language model"] == "Large language model"
    assert not {"llm", "behaviour", "horse"} & set(table.terms["key"])
    assert "large language" not in table.selection().terms["key"]
    assert "unicorn" in table.unmatched["entry"]
    assert "unicorn" in table.warnings[0]
    assert table.concordance.keys_of(["LLMs"]) == ["large language model"]


def test_overlapping_members_are_one_occurrence_and_rare_members_add_up(write):
    rules = "label\treplace by\nartificial neural network\tANN\nneural network\tANN\n"
    table = tt.count_terms(documents(TEXTS), thesaurus=write(rules), ngrams=1)
    assert cells_of(table)["ann", "2000"] == (2, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label\treplace by\ntide\twave\nwave\ttide\n", "circle: tide → wave → tide"),
        ("label\treplace by\ntide\twave\ntides\tsurf\n", 'both "wave" and "surf"'),
        ("tide\nwave\n", "is no thesaurus"),
    ],
)
def test_a_thesaurus_that_contradicts_itself_is_refused(write, text, message):
    with pytest.raises(tt.InputError, match=message):
        tt.count_terms(documents(TEXTS), thesaurus=write(text))


def test_a_glossary_is_stemmed_and_matched_whole(write):
    first = write("Analysis of Variances (ANOVA)\nthe\n1.96\n", "first.txt")
    second = write("term,definition\nat random,by lot\nkurtosis,tails\n", "second.csv")
    corpus = documents(["the analysis of variance, missing at random, 1.96"] * 2)
    table = tt.count_terms(corpus, glossary=[first, second], word_forms="stems", ngrams=(1, 2))
    assert totals_of(table.selection()) == {"analysi of varianc": 2, "at random": 2}
    assert table.unmatched.rows() == [("glossary", "kurtosis")]


def test_a_stop_list_removes_the_terms_that_hold_its_entries(write):
    table = tt.count_terms(documents(TEXTS), stop_words=write("Networks\nlanguage model\nyeti\n"))
    assert not [key for key in table.terms["key"] if "network" in key or "language model" in key]
    assert {"language", "llm"} <= set(table.terms["key"])
    assert table.unmatched.rows() == [("stop list", "yeti")]


def test_suggestions_can_be_passed_back_round_after_round(write):
    suggested = suggest_thesaurus(tt.count_terms(documents(TEXTS)))
    assert suggested.lower().splitlines() == [
        "label\treplace by",
        "behaviour\tbehavior",
        "llms\tlarge language model",
        "# offered so far\tllms; behaviour",
    ]
    again = tt.count_terms(documents(TEXTS), thesaurus=write(suggested))
    assert totals_of(again)["behavior"] == 3
    assert suggest_thesaurus(again) == suggested


def test_an_acronym_with_two_meanings_is_not_merged():
    others = ["black carbon (BC)", *["500 BC"] * 99]
    texts = ["machine learning (ML)", "maximum likelihood (ML)", "bag of words (BoW)", "tide (XY)"]
    acronyms = tt.count_terms(documents(texts * 3 + others)).concordance.tokens.acronyms
    assert acronyms.rows() == [("bow", "bag of word", 3, True)]


def test_searching_the_tokens_agrees_with_counting():
    table = tt.count_terms(random_records(7, 300), **AS_IT_IS, min_documents=2)
    keys = table.terms["key"].to_list()
    groups = [[key] for key in keys]
    assert cells_of(table.concordance.tabulate(groups, keys)) == cells_of(table)
    held = table.concordance.holdings(groups).group_by("group").len().sort("group")
    assert held["len"].to_list() == table.terms["documents"].to_list()
    assert 60 < table.concordance.holdings([["spin"]], at_most=100).height < 140
    assert set(table.concordance.holdings([["spin"]], periods=[1])["period"]) == {1}


def test_cooccurrence_equals_the_product_of_holdings():
    concordance = tt.count_terms(random_records(9, 200), **AS_IT_IS).concordance
    groups = [["wave"], ["field", "theory"], ["wave particle"], ["wave"], ["yeti"]]
    within = np.random.default_rng(0).random((5, 5)) < 0.8
    held = np.zeros((200, 5), int)
    for group, record, period, *_ in concordance.holdings(groups).rows():
        held[record, group] = within[group, period]
    pairs, counts = concordance.cooccurrence(groups, within)
    assert pairs[0, 1] > 0
    assert pairs.tolist() == (held.T @ held).tolist()
    assert counts.sum(axis=1).tolist() == held.sum(axis=0).tolist()


def test_examples_prefer_titles_and_keep_to_their_span():
    corpus = documents(
        ["tide", "tide tide", "tide", "surf"], [2000, 2000, 2001, 2001], ["a", "b", "Tides", "c"]
    )
    concordance = tt.count_terms(corpus).concordance
    assert concordance.examples([["tide"], ["yeti"]], 2)["record"].to_list() == [2, 1]
    assert concordance.examples([["tide"]], 5, [(0, 0)])["record"].to_list() == [1, 0]


def test_acronyms_and_spellings_are_merged_and_listed():
    table = tt.count_terms(documents(TEXTS))
    assert list_merges(table)["term", "variant", "documents"].rows() == [
        ("behavior", "behaviour", 3),
        ("large language model", "LLMs", 3),
    ]
    assert totals_of(table, "acronym")["large language model"] == "LLMs"
    assert table.concordance.keys_of(["LLM"]) == ["large language model"]


@pytest.mark.parametrize(
    "options",
    [
        {"merge_variants": False},
        {"preset": "tattershall", "min_documents": 1},
        {"thesaurus": {"LLM": "LLM", "behaviour": "behaviour"}},
    ],
)
def test_merges_can_be_undone(options):
    keys = tt.count_terms(documents(TEXTS), **options).terms["key"]
    assert "llm" in keys
    assert keys.str.starts_with("behavio").sum() >= 2


def test_a_deleted_line_stays_deleted(write):
    lines = suggest_thesaurus(tt.count_terms(documents(TEXTS))).splitlines(keepends=True)
    text = "".join(line for line in lines if not line.startswith("LLMs"))
    for _ in range(2):
        table = tt.count_terms(documents(TEXTS), thesaurus=write(text))
        assert "llm" in table.terms["key"] and "behaviour" not in table.terms["key"]
        assert suggest_thesaurus(table) == text


def test_default_merges_follow_the_users_names():
    table = tt.count_terms(documents(TEXTS), thesaurus={"large language model": "chatbot"})
    assert totals_of(table)["chatbot"] == 3
    listed = tt.count_terms(documents(TEXTS), glossary=["behaviour"]).selection()
    assert listed.terms["term", "documents"].rows() == [("behaviour", 3)]


@pytest.mark.parametrize(
    ("texts", "years"),
    [
        (["machine learning (ML)"] * 8 + ["maximum likelihood (ML)"], [2000] * 9),
        (["mean length (ML)"] * 5 + ["two ml of water"] * 4, [2000] * 9),
        (["an ML estimate"] * 4 + ["machine learning (ML)"] * 5, [1990] * 4 + [2020] * 5),
    ],
)
def test_an_acronym_that_may_mean_something_else_stays_apart(texts, years):
    assert list_merges(tt.count_terms(documents(texts, years))).is_empty()


def test_an_acronym_does_not_make_a_part_of_its_phrase_a_fragment():
    texts = ["large language model (LLM)"] * 5 + ["an LLM"] * 12 + ["language model"] * 8
    table = tt.count_terms(documents(texts))
    assert totals_of(table, "subject")["language model"]
    assert totals_of(table)["large language model"] == 17


def test_a_saved_table_names_the_users_lists_without_their_folders(write, tmp_path):
    lists = {"stop_words": write("neural\n"), "thesaurus": write("LLM\tbot\n", "merges.txt")}
    tt.count_terms(documents(TEXTS), **lists).save(tmp_path / "out")
    stored = pq.read_metadata(tmp_path / "out/tables/terms.parquet").metadata[b"termtide.terms"]
    assert b"merges.txt" in stored and tmp_path.name.encode() not in stored
    assert "bot" in tt.read_term_table(tmp_path / "out", **lists).terms["key"]
