import pytest
from bursts_stories import papers

import termtide as tt


@pytest.fixture(scope="session")
def corpus():
    return tt.read_corpus(papers())


@pytest.fixture(scope="session")
def table(corpus):
    return tt.count_terms(corpus, merge_variants=False)


@pytest.fixture(scope="session")
def result(table):
    return tt.detect_bursts(table)
