import polars as pl
import pytest
from plain_counting import totals_of

import termtide as tt
from termtide.analysis.passages import quote


def papers(*texts, **more):
    rows = [f"{text}{'。' * n}" for n in range(2) for text in texts]
    return pl.DataFrame({"year": range(2000, 2000 + len(rows)), "abstract": rows, **more})


def subjects(table):
    return dict(table.terms.filter("subject")["term", "documents"].rows())


@pytest.mark.parametrize(
    ("texts", "term"),
    [
        (["本文基于CiteSpace绘制了知识图谱。", "我们的知识图谱很大，有很多节点。"], "知识图谱"),
        (["我們研究語音辨識的方法。", "语音辨识是一个问题，语音辨识很难。"], "语音辨识"),
        (
            ["深層学習を用いた自然言語処理について述べる。", "自然言語処理は難しい。"],
            "自然言語処理",
        ),
        (["การศึกษาปัญญาประดิษฐ์ในโรงเรียน", "ปัญญาประดิษฐ์และสังคมไทย"], "ปัญญาประดิษฐ์"),
    ],
)
def test_words_and_phrases_are_found_and_can_be_searched(texts, term):
    table = tt.count_terms(papers(*texts))
    assert subjects(table)[term] == 4
    assert not {"的", "を", "ใน"} & set(table.terms["key"])
    (key,) = table.concordance.keys_of([term])
    assert table.concordance.tabulate([[key]], [term]).documents.sum() == 4
    titled = pl.DataFrame({"row": [0], "title": texts[1], "abstract": ""})
    assert (
        quote(titled.with_columns(record=0), pl.DataFrame({"row": [0], "name": [key]}))[
            "mention"
        ].item()
        == term
    )
    assert term not in subjects(tt.count_terms(papers(*texts), stop_words=[term]))


def test_keywords_teach_the_segmenter_new_words():
    texts = "我们研究碳中和与能源。", "实现碳中和需要技术。"
    assert "碳中和" not in tt.count_terms(papers(*texts)).terms["term"]
    assert totals_of(tt.count_terms(papers(*texts, keywords=["碳中和；政策"] * 4)))["碳中和"] == 4


def test_words_that_the_user_has_divided_stay_so():
    table = tt.count_terms(papers("知识图谱 的 可视化分析 方法", "我们 绘制 知识图谱"), ngrams=1)
    assert subjects(table)["知识图谱"] == 4
