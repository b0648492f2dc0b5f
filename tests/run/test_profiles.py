"""The profile of a subject: how it began, its company, and what took its place."""

import numpy as np
import polars as pl
import pytest

import termtide as tt
from termtide.analysis.passages import quote
from termtide.analysis.profiles import profiles_of

WORDS = [f"{a}{b}on" for a in ("tal", "mer", "vos", "kir", "dun", "pel") for b in "abdgklmt"]
GRAPHS, RIVERS, IMAGES = WORDS[:8], WORDS[8:16], WORDS[16:24]


def titles():
    """One name for graphs gives way to another. "Flow" is said of rivers, and later of images."""
    random, rows = np.random.default_rng(0), []
    for year in range(2000, 2018):
        late = np.clip((year - 2006) / 5, 0, 1)
        for kind in random.choice(4, 100, p=[0.15, 0.15, 0.15, 0.55]):
            words = list(random.choice([GRAPHS, RIVERS, IMAGES, WORDS[24:]][kind], 4, False))
            if kind == 0:
                words.append("causal graph" if random.random() < late else "belief net")
            if (kind == 1 and random.random() < 0.1) or (kind == 2 and year >= 2012):
                words.append("flow")
            rows.append((year, ", ".join(random.permutation(words)), f"Journal {'XYYY'[kind]}"))
    frame = pl.DataFrame(rows, ["year", "title", "venue"], orient="row").with_row_index("id")
    return frame.with_columns(citations=pl.col("id") * 7919 % 1801)


def analyse(frame):
    options = {"drop_duplicates": False, "learn_generic": False, "allow_for_coverage": False}
    return tt.analyze(frame, only="actors", **options)


@pytest.fixture(scope="module")
def field():
    return analyse(titles())


def successions(run):
    rows = profiles_of(run).related.filter(pl.col("relation").str.ends_with("cessor"))
    return rows["subject", "relation", "other", "start"].sort("subject").rows()


def test_a_planted_succession_is_found_and_a_shuffled_corpus_has_none(field):
    assert successions(field) == [
        ("term:belief net", "successor", "term:causal graph", "2009"),
        ("term:causal graph", "predecessor", "term:belief net", "2009"),
    ]
    assert successions(analyse(titles().with_columns(pl.col("year").shuffle(0)))) == []


def test_a_change_of_sense_shows_in_the_company_and_the_first_documents(field):
    profile = tt.trace_term(field, "flow").profile
    company = profile.related.filter(relation="companion")
    assert company.filter(start="2012")["name"].is_in(IMAGES).all()
    assert (
        company.filter(pl.col("start") < "2012")["name"].is_in(RIVERS).to_list()[:2] == [True] * 2
    )
    assert profile.subjects["first"].item() < "2003"
    assert profile.examples.filter(role="first")["period"].to_list() == ["2012"] * 3


def test_the_most_cited_and_the_venue_are_those_of_a_plain_count(field):
    own = titles().filter(pl.col("title").str.contains("belief net"))
    profile = tt.trace_term(field, "belief nets").profile
    cited = profile.examples.filter(role="cited")["citations"]
    assert cited.to_list() == own["citations"].sort(descending=True)[:3].to_list()
    assert profile.actors["name", "documents"].rows() == [("Journal X", own.height)]


def test_a_term_alone_has_the_profile_that_it_has_among_all(field):
    alone, among = tt.trace_term(field, "causal graph").profile, profiles_of(field)
    for name in "related", "actors":
        assert getattr(alone, name).equals(getattr(among, name).filter(subject="term:causal graph"))
    columns = ["state", "size", "growth", "smooth", "low", "high"]
    assert alone.subjects[columns].equals(among.subjects.filter(name="causal graph")[columns])


def test_an_actor_or_a_topic_is_traced_by_its_name_on_the_page(field, analysis):
    venue = tt.trace_term(field, "venue:Journal X")
    assert venue.to_frame()["documents"].sum() == (titles()["venue"] == "Journal X").sum()
    topic = analysis.bursts.topics.row(0, named=True)
    history = tt.trace_term(analysis, "topic:1")
    assert (history.state, history.bursts["start"].item()) == (topic["state"], topic["start"])
    assert history.describe()[0].startswith(topic["label"])
    with pytest.raises(tt.InputError, match="describes no theme:9"):
        tt.trace_term(field, "theme:9")


@pytest.mark.parametrize(
    ("name", "text", "mention"),
    [
        ("forest", "Deforestation spares no Forests.", "Forests"),
        ("case study", "Two case-studies", "case-studies"),
        ("dot", "İİİ (dot)", "dot"),
        ("知识 图谱", "基于知识图谱的研究", "知识图谱"),
    ],
)
def test_a_passage_is_cut_around_the_term_itself(name, text, mention):
    filler = "and so on " * 30
    rows = pl.DataFrame({"row": [0], "title": "Other", "abstract": f"{filler}{text} {filler}"})
    found, passage = quote(
        rows.with_columns(record=0), pl.DataFrame({"row": [0], "name": [name]})
    ).row(0)
    assert found == mention
    assert passage.startswith("… ") and text in passage and len(passage) < 230


def test_a_term_of_one_sense_begins_with_its_first_document(field):
    subjects = profiles_of(field).subjects.filter(kind="term", in_full=True).remove(name="flow")
    firsts = field.evidence.examples.filter(role="first").group_by("subject").agg(pl.min("period"))
    both = subjects.join(firsts, "subject")
    assert both.height > 40 and both.filter(pl.col("period") != pl.col("first")).is_empty()
