"""The rules that need only the text itself."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termtide.cleaning.boilerplate import is_placeholder, strip_headings, strip_notices
from termtide.cleaning.markup import strip_markup
from termtide.cleaning.rewriting import cut

BODY = "We date the harbour. Its walls are Roman."


def apply(rule, text):
    return rule(pl.Series([text], dtype=pl.String))[0]


def without_notices(texts):
    return strip_notices(texts)[0]


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        (
            "<jats:p>On <jats:italic>E. coli</jats:italic> in H<sub>2</sub>O</jats:p>",
            "On E. coli in H2O",
        ),
        ("<p>First part</p><p>Second part.</p>", "First part. Second part."),
        ("<jats:title>Aims</jats:title><jats:p>We try.</jats:p>", "Aims: We try."),
        ("See <a href='x.html' class=\"y\">this</a><br/>now", "See this now"),
        ("G&ouml;del &amp;amp; &lt;i&gt;Bach&lt;/i&gt; &#8211; &#x3b1;", "Gödel & Bach – α"),
        ("A <mml:math><mml:mi>x</mml:mi></mml:math> ray", "A x ray"),
        (
            r"\emph{Deep \textbf{nets}} gain 5\% on {\it many} tasks",
            "Deep nets gain 5% on many tasks",
        ),
        (r"G\"{o}del and Poincar\'e", "Gödel and Poincaré"),
        (r"$k$-means, $\ell_1$ loss and $\alpha$-divergence", "k-means, ℓ1 loss and α-divergence"),
        (r"Regret $\mathcal{O}(\sqrt{T})$ holds~\cite{li2019}.", "Regret … holds…."),
        (r"At 512$\times$512 and 16$\times$4", "At 512×512 and 16×4"),
        (r"$\textbf{Logic Training (LT)}$ helps", "Logic Training (LT) helps"),
        (
            r"A \documentclass{minimal}\usepackage{amsmath}\begin{document}$$x$$\end{document} ray",
            "A x ray",
        ),
        (
            "super(cid:173) vised classiﬁca- tion, di(cid:11)erent (cid:96) ones",
            "supervised classification, different ones",
        ),
        (
            "learn-\ning of self- supervised, rule- based nets",
            "learning of self-supervised, rule-based nets",
        ),
        ("state-of- the-art", "state-of-the-art"),
        (
            "a dose- response curve in a decision-\nmaking frame- work",
            "a dose-response curve in a decision-making framework",
        ),
        (
            "microar- rays et repré- sentation, traite- ment",
            "microarrays et représentation, traitement",
        ),
        ("The 14(th) century and the 2(nd) (th) sound", "The 14th century and the 2nd (th) sound"),
        (
            "a well- known short- term gain, the long- est",
            "a well-known short-term gain, the longest",
        ),
        ("Roman walls; [Les murs romains]", "Roman walls"),
    ],
)
def test_markup_becomes_plain_text(raw, plain):
    assert apply(strip_markup, raw) == plain


@pytest.mark.parametrize(
    "text",
    [
        "Where p<0.05 and n>30, a<b and c>d.",
        "Triples <subject, predicate, object> and the <bos> token",
        "It cost $5 million, then $10 million (US$12).",
        "R&D; AT&T; Q&A; &notation; too",
        "Pre- and post-war, mid- to late Holocene, zero- or few-shot",
        "The set {a, b} - a pair",
    ],
)
def test_text_that_looks_like_markup_survives(text):
    assert apply(strip_markup, text) == text


@pytest.mark.parametrize(
    "raw",
    [
        f"{BODY} (C) 2009 Elsevier Ltd. All rights reserved.",
        f"{BODY}(c) 2022 The Author(s). Published by Elsevier Masson SAS.",
        f"{BODY} Crown Copyright © 2011 Published by Quill B.V. All rights reserved.",
        f"{BODY} Copyright 2000 Academic Press",
        f"{BODY} © The Author(s) 2020. It is under a Creative Commons licence{', and so on' * 40}.",
        f"{BODY} © Quill Media, part of Vellum.",
        f"{BODY} Published by Oxford University Press on behalf of the Quill Society.",
        f"{BODY} This article is protected by copyright. All rights reserved.",
        f"{BODY} (PsycINFO Database Record (c) 2016 APA, all rights reserved)",
        f"{BODY} [ABSTRACT FROM AUTHOR] Copyright of Walls is the property of Quill.",
        f"{BODY} Our code and data are available at https://example.org/walls.",
        BODY.replace(". ", ". Code: [https://example.org](https://example.org). "),
        f"{BODY}<<ETX>>",
        f"{BODY} < <Stop xmlns:m='http://example.org/m'>></Stop>",
        f"{BODY}&lt;&lt;ETX&gt",
        f"{BODY} ETX>>",
        f"{BODY} <CopyrightInformation>",
        f"{BODY} [Copyright &y& Acme]",
        f"[Purpose] {BODY}",
        BODY.replace(". ", ". [There was a disruption in the audience.] "),
        f"{BODY} JEL Codes: J31, HO, D43 © The Author(s) 2021.",
        f"{BODY} (JEL D82, J31)",
        f"{BODY} Am J Wall Res. 2009;90:1489-95.",
        f"{BODY} (Wall Rev 2009;14(2):154-160) © 2009 Quill Ltd.",
        f"{BODY} Journal of Walls (2010) 34, 659-669; doi:10.1000/w.9; published online 9 May 2010",
        f"{BODY} PACS numbers: 03.67.Lx, 42.50.Dv",
        f"{BODY} Our code and models are publicly available.",
        f"© 2017 Elsevier B.V.{BODY}",
        f"© 2017 Elsevier Ltd {BODY}",
        f"© 2019, Springer-Verlag GmbH Germany, part of Springer Nature. {BODY}",
        f"© 2015 Quill et al. This is an open access article under the CC BY 4.0 licence. {BODY}",
    ],
)
def test_known_notices_go_and_the_text_stays(raw):
    assert apply(without_notices, raw) == BODY


def test_a_notice_glued_to_the_last_word_goes():
    assert apply(without_notices, "Walls are Roman (C) 2009 Quill Ltd") == "Walls are Roman"


@pytest.mark.parametrize(
    "text",
    [
        "We compare (a) walls, (b) roofs and (c) 2000 Roman coins.",
        "Copyright law changed in 1998. Copyright holders objected.",
        "The pottery was published by Wiencke. It is Bronze Age.",
        "The MeSH© thesaurus is used. It helps.",
        "Translation by Structural Correspondences",
        "We dig. We study COVID-19.",
        "We dig. The wall fell in 1204, 12:30.",
        "We dig. [Ca2+] rose, and the [MASK] token was <unk> there.",
        "[Roman walls of the western harbour]",
        "We dig. One result stands out: walls fell in 1204.",
        "We dig. The data at http://example.org show three phases.",
        "We scrape http://example.org for recipes.",
    ],
)
def test_text_about_publishing_survives(text):
    assert apply(without_notices, text) == text


@pytest.mark.parametrize(
    "raw",
    [
        "BACKGROUND: We date the harbour. MATERIALS AND METHODS: Its walls are Roman.",
        "Objective: We date the harbour. Methods and Procedures: Its walls are Roman.",
        "AIM: We date the harbour. SEARCH STRATEGY: Its walls are Roman.",
        "Purpose – We date the harbour. Design/methodology/approach – Its walls are Roman.",
        "Abstract Background We date the harbour. Results Its walls are Roman.",
        "Abstract: We date the harbour. Main outcome measures: Its walls are Roman.",
        "AbstractWe date the harbour. Its walls are Roman.",
        "BackgroundWe date the harbour. Recent FindingsIts walls are Roman.",
        "Purpose of reviewWe date the harbour. ResultsIts walls are Roman.",
        "ABSTRACTWe date the harbour. Its walls are Roman.",
    ],
)
def test_headings_go(raw):
    assert apply(strip_headings, raw) == BODY


@pytest.mark.parametrize(
    "text",
    [
        "Abstract Meaning Representation is a graph. Results show gains.",
        "Design Thinking is popular. We report two results: one good.",
        "Context-free grammars parse. BERT: a model.",
    ],
)
def test_words_that_may_be_headings_survive(text):
    assert apply(strip_headings, text) == text


def test_placeholders_are_told_from_short_texts():
    empty = ["[No abstract available]", "Abstract Unavailable", "N/A", "-", "enter abstract here"]
    empty += ["An abstract is not available for this content, so a preview is shown."]
    real = [
        "Abstract algebra",
        "No summary is neutral",
        "None of the walls stand.",
        "序",
        "Title 12",
        None,
    ]
    assert is_placeholder(pl.Series(empty + real)).to_list() == [True] * 6 + [False] * 6


PARTS = [*"$\\{}<>&;-(). \né©", "emph", "<i>", "&amp;", "(cid:12)", "2009", "Aim:", "ab", "Ltd"]


@given(st.lists(st.none() | st.lists(st.sampled_from(PARTS)).map("".join), max_size=12))
def test_a_text_is_cleaned_alike_in_any_company(texts):
    def clean(some):
        plain = strip_markup(pl.Series(some, dtype=pl.String))
        return strip_headings(without_notices(plain)).to_list()

    together = clean(texts)
    assert together[::2] == clean(texts[::2])
    assert not set("".join(filter(None, together))) & set("\x01\x02\x03\x04\x05")


def test_overlapping_spans_are_cut_by_bytes():
    spans = pl.DataFrame({"row": [2, 0, 0], "start": [0, 3, 4], "end": [4, 6, 8]})
    assert cut(pl.Series(["é one two", None, "gone"]), spans).to_list() == ["é wo", None, None]


def test_a_long_text_keeps_all_that_follows_a_notice():
    rest = "We had permission to dig. " * 100 + "The end."
    assert apply(without_notices, f"{BODY} © 2009 Quill Ltd. {rest}") == f"{BODY} {rest}"
    priced = r"It cost $5 (see \S 2) and then it rose to $6."
    assert "and then it rose" in apply(strip_markup, priced)


@pytest.mark.parametrize(
    "raw",
    [
        "目的分析城墙。方法 测量砖石。结果:(1)城墙很高。",
        "[目的/意义]分析城墙。[方法/过程]测量砖石。【结果】(1)城墙很高。",
        "<正>分析城墙。测量砖石。(1)城墙很高。",
    ],
)
def test_chinese_headings_go(raw):
    plain = strip_headings(without_notices(pl.Series([raw, "目的地很远。方法很多。"])))
    assert plain.str.replace_all(" ", "").to_list() == [
        "分析城墙。测量砖石。(1)城墙很高。",
        "目的地很远。方法很多。",
    ]
