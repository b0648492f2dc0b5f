from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from bursts_accuracy import shuffled
from bursts_stories import FILLER, papers

import termtide as tt
from termtide.terms.dispersion import Dispersion, band_sample

TOPICS = {
    ("carbon nanotubes (CNT)", "2003", "2006"),
    ("graphene oxide", "2010", "2014"),
    ("perovskite", "2016", "2019"),
    ("memristor", "2001", "2003"),
    ("memristor, 2015–2017", "2015", "2017"),
}


def topic(result, label):
    return result.topics.row(by_predicate=pl.col("label") == label, named=True)


def test_each_story_is_one_topic_above_style_and_spelling(result):
    assert set(result.topics.head(5)["label", "start", "end"].rows()) == TOPICS
    assert result.topics["strength"].is_sorted(descending=True)
    assert result.bursts["strength"].is_sorted(descending=True)
    for key in ("remarkably", "polarization"):
        assert result.bursts.filter(key=key)["generic", "topic"].rows() == [(True, None)]
    assert "polarisation" not in result.fading["key"]


def test_acronyms_and_variants_join_their_phrase_and_do_not_crowd(result):
    nanotubes = topic(result, "carbon nanotubes (CNT)")
    assert (nanotubes["key"], nanotubes["acronym"]) == ("carbon nanotube", "CNT")
    assert nanotubes["terms"] == "carbon nanotubes; CNT; chirality"
    assert result.bursts.filter(key="cnt")["repeats"].item() == "carbon nanotube"
    gaps = result.bursts.filter(pl.col("key").is_in(["band gap", "bandgap"]))
    assert gaps["topic"].to_list() == [topic(result, "perovskite")["topic"]] * 2
    assert gaps["repeats"].is_null().to_list() == [True, False]


def test_curve_counts_each_document_once(result, corpus):
    text = pl.col("title") + pl.col("abstract")
    held = papers().filter(text.str.contains("nanotubes|CNT|chirality"))
    nanotubes = topic(result, "carbon nanotubes (CNT)")
    curve = result.topic_table.documents[nanotubes["topic"] - 1]
    assert curve[3:7].tolist() == held["year"].value_counts().sort("year")["count"].to_list()
    assert nanotubes["documents"] == curve.sum() == len(held)
    assert result.topic_table.terms["term"].equals(result.topics["label"])


def test_size_and_growth(result):
    rising, gone = topic(result, "perovskite"), topic(result, "graphene oxide")
    assert rising["size"] == pytest.approx(0.1, abs=0.03)
    assert rising["growth"] > 2
    assert (rising["ongoing"], gone["ongoing"], gone["size"]) == (True, False, 0)
    assert gone["growth"] < 0.1


def test_examples_come_from_the_topic_and_its_span(result):
    examples = result.examples.filter(topic=topic(result, "memristor, 2015–2017")["topic"])
    assert len(examples) == 3
    assert examples["title"].str.contains("memristor").all()
    assert examples["period"].is_in(["2015", "2016", "2017"]).all()


def test_few_topics_are_drawn_from_all_times(table):
    topics = tt.detect_bursts(table, drawn_topics=3).topics.filter("drawn").sort("order")
    assert len(topics) == 3
    assert topics["peak"][0] < "2007" < "2014" < topics["peak"][-1]


def test_number_of_topics_is_limited(table):
    limited = tt.detect_bursts(table, max_topics=2)
    assert set(limited.bursts["topic"]) == {1, 2, None}


def test_limits_keep_the_head_of_the_full_list(table, result):
    threshold = result.bursts["strength"][9]
    assert tt.detect_bursts(table, top_bursts=9).bursts.equals(result.bursts.head(9))
    assert tt.detect_bursts(table, min_burst_strength=threshold).bursts.equals(
        result.bursts.head(9)
    )


def test_table_without_documents_groups_nested_phrases(table):
    result = tt.detect_bursts(replace(table, concordance=None))
    topics = dict(result.bursts["key", "topic"].iter_rows())
    assert topics["graphene oxide"] == topics["reduced graphene oxide"] != topics["exfoliation"]
    assert result.examples.is_empty()
    curve = result.topic_table.documents[topics["graphene oxide"] - 1]
    assert (curve == table.documents[table.rows_of(["graphene oxide"])]).all()


def test_no_bursts_leave_frames_with_their_columns(result):
    empty = tt.detect_bursts(tt.count_terms(shuffled(papers(), 0)))
    assert len(empty.topic_table) == 0
    for name in ("bursts", "topics", "members", "examples", "fading"):
        assert getattr(empty, name).is_empty()
        assert getattr(empty, name).schema == getattr(result, name).schema


def test_threads_change_nothing(table, result):
    alone = tt.detect_bursts(table, threads=1)
    for name in ("bursts", "topics", "members", "examples", "fading"):
        assert getattr(alone, name).equals(getattr(result, name))


def test_long_texts_burst_by_their_occurrences():
    random = np.random.default_rng(0)
    texts = []
    for year in range(1950, 1990):
        words = [*random.choice(FILLER, random.integers(1200, 3000)), "canal"]
        words += ["canal"] * 25 * (1960 <= year <= 1964) + ["anecdote"] * 40 * (year == 1980)
        texts.append((year, "The " + ", and the ".join(random.permutation(words)) + "."))
    table = tt.count_terms(pl.DataFrame(texts, ["year", "text"], orient="row"), min_documents=1)
    found = tt.detect_bursts(table).bursts
    assert found["key", "start", "end"].rows() == [("canal", "1960", "1964")]


def test_a_companion_with_a_past_of_its_own_stays_out_of_the_curve():
    random = np.random.default_rng(0)
    frame = papers()
    is_old_use = pl.Series(random.random(len(frame)) < 0.02) & (pl.col("year") < 2016)
    frame = frame.with_columns(
        abstract=pl.col("abstract")
        + pl.when(is_old_use).then(pl.lit(" Halide.")).otherwise(pl.lit(""))
    )
    result = tt.detect_bursts(tt.count_terms(frame))
    perovskite = topic(result, "perovskite")
    assert result.bursts.filter(key="halide")["topic"].item() == perovskite["topic"]
    assert not result.topic_table.documents[perovskite["topic"] - 1, :16].any()


def test_growth_within_sampling_noise_is_not_called_growing():
    counts = [[0] * 8 + [20] * 3 + [25] * 3, [0] * 8 + [200] * 3 + [250] * 3]
    table = tt.TermTable.from_counts(counts, terms=["rare", "common"], documents=[2000] * 14)
    topics = tt.detect_bursts(table).topics
    assert (topics["growth"] > 1.2).all()
    assert dict(topics["label", "growing"].rows()) == {"rare": False, "common": True}


def test_dispersion_hardly_depends_on_which_rare_terms_teach_the_prior():
    random = np.random.default_rng(0)
    counts = random.poisson(0.2 * random.gamma(1, 1, (12_000, 30))).astype(float)
    exposure, found = np.full(counts.shape, 100.0), []
    for _ in range(5):
        rows = random.permutation(counts)
        sample = rows[band_sample(rows.sum(axis=1))]
        fitted = Dispersion.fit(sample, exposure[: len(sample)], spikes=True)
        found.append(fitted.of(counts[:500], exposure[:500]).mean())
    assert max(found) < 1.3 * min(found)


def test_grouping_changes_no_burst(table, result):
    for options in ({"topic_grouping": "hierarchical"}, {"topic_similarity": 0.9}):
        other = tt.detect_bursts(table, **options)
        assert other.bursts.drop("topic").equals(result.bursts.drop("topic"))


def test_a_merged_term_keeps_its_acronym_in_the_label(corpus):
    result = tt.detect_bursts(tt.count_terms(corpus))
    assert set(result.topics.head(5)["label", "start", "end"].rows()) == TOPICS
    assert not result.bursts["key"].is_in(["cnt", "polarization", "polarisation"]).any()


def labels(*stories):
    """The labels of the topics, if each story's phrases fill a tenth of the titles of its years."""
    random, rows = np.random.default_rng(0), []
    for year in np.repeat(np.arange(2000, 2016), 200):
        title = list(random.choice(FILLER, 3))
        for first, phrases in stories:
            if first <= year < first + 3 and random.random() < 0.1:
                title.append(random.choice(phrases).format(random.choice(FILLER)))
        rows.append((int(year), ", ".join(title)))
    table = tt.count_terms(pl.DataFrame(rows, ["year", "title"], orient="row"))
    return set(tt.detect_bursts(table).topics["label"].str.to_lowercase())


def test_a_piece_of_a_name_is_completed_from_the_texts():
    fields = ["Markov random fields"] * 4 + ["conditional random fields"] * 2
    fields += ["{} random fields"] * 5
    shots = ["zero-shot learning"] * 3 + ["zero-shot transfer"] * 2 + ["zero-shot {}"] * 20
    assert labels((2002, fields), (2010, shots)) == {
        "markov/conditional random fields",
        "zero-shot learning/transfer",
    }


def test_a_word_that_goes_with_any_other_and_a_year_lead_no_topic():
    stories = (2001, ["global {}"]), (2006, ["TREC-2007"]), (2011, ["ephedra"])
    assert labels(*stories) == {"ephedra"}


def test_initials_and_short_forms_that_burst_together_are_one_topic():
    trade = ["foreign direct investment"] * 3 + ["FDI"] * 2
    nets = ["neural networks"] * 3 + ["neural nets"] * 2
    assert labels((2002, trade), (2010, nets)) == {"foreign direct investment", "neural networks"}


def test_a_term_that_authors_give_as_a_keyword_outranks_one_that_none_does():
    frame, title = papers(), pl.col("title")
    frame = frame.with_columns(
        author_keywords=title.str.extract("(memristor|perovskite|graphene oxide)").fill_null(
            "bradak"
        )
    )
    found = tt.detect_bursts(tt.count_terms(frame)).topics["key"].to_list()
    assert found.index("carbon nanotube") > found.index("perovskite")


def test_a_name_and_its_adjective_that_burst_together_are_one():
    terms = ["Mexico", "Mexican", "Austria", "Australia"]
    counts = [[5] * 5 + [90 - row] * 3 + [5] * 5 for row in range(4)]
    found = tt.detect_bursts(tt.TermTable.from_counts(counts, terms=terms, documents=[900] * 13))
    assert found.topics["label"].to_list() == ["Mexico", "Austria", "Australia"]


def test_words_that_only_begin_alike_stay_apart():
    assert labels((2005, ["media"]), (2005, ["medical"])) == {"media", "medical"}


def test_a_name_is_completed_only_by_what_completes_it():
    shots = ["few-shot text {}"] * 5 + ["few-shot learning"] * 5 + ["few-shot {}"] * 10
    places = ["eastern Iberia", "western Iberia"] * 2 + ["{} Iberia"] * 6
    assert labels((2002, shots), (2010, places)) == {"few-shot learning", "iberia"}


def stories(*stories):
    """The result for 3,200 titles. A story is a phrase, its chance by year, and optionally the
    phrase that it needs in the title and the chance that it is a keyword."""
    random, rows = np.random.default_rng(0), []
    for year in np.repeat(np.arange(2000, 2016), 200):
        title, keywords = list(random.choice(FILLER, 3)), ["other"]
        for phrase, chance, needs, chosen in stories:
            if random.random() < chance(year, needs in title):
                title.append(phrase)
                keywords += [phrase] * (random.random() < chosen)
        rows.append((int(year), ", ".join(title), "; ".join(keywords)))
    frame = pl.DataFrame(rows, ["year", "title", "keywords"], orient="row")
    return tt.detect_bursts(tt.count_terms(frame))


def burst(alone, beside=None, otherwise=0.0):
    """A chance in 2002 to 2005, without and with the phrase that it needs, and at other times."""
    return lambda year, has: (beside if has else alone) if 2002 <= year <= 2005 else otherwise


def test_a_plain_word_follows_a_close_lead_that_a_phrase_would_rival():
    def count(second):
        found = stories(
            ("solar cult", burst(0.1), "", 1), (second, burst(0.07, 0.33), "solar cult", 1)
        )
        return len(found.topics)

    assert (count("skyscape"), count("night sky")) == (1, 2)


def test_a_far_wider_name_follows_no_narrow_lead():
    tea = ("green tea", burst(0.2, 0.9, otherwise=0.14), "fat oxidation", 1)
    found = stories(("fat oxidation", burst(0.1), "", 1), tea)
    assert found.topics["label"].to_list() == ["fat oxidation", "green tea"]


def test_a_word_that_authors_pass_over_as_a_keyword_is_no_topic_and_is_not_fading():
    def early(year, _):
        return 0.15 if year < 2008 else 0.01

    found = stories(("memory", early, "", 0.3), ("space", early, "", 0))
    assert set(found.bursts["key"]) == {"memory", "space"}
    assert found.topics["key"].to_list() == found.fading["key"].to_list() == ["memory"]


def test_a_narrower_phrase_leads_only_if_it_rose_more_steeply():
    def count(otherwise):
        broad = ("Iron Age", burst(0.3, otherwise=0.1), "", 1)
        narrow = ("Early Iron Age", burst(0.1, otherwise=otherwise), "", 1)
        return len(stories(broad, narrow).topics)

    assert (count(0.02), count(0.001)) == (1, 2)
