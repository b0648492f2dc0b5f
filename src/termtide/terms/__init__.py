"""From a corpus to a table of terms by period."""

from termtide.terms.counting import count_keywords, count_terms
from termtide.terms.ready_made import read_term_table
from termtide.terms.relations import distinct, relate
from termtide.terms.suggestions import list_merges, suggest_thesaurus
from termtide.terms.table import Concordance, TermTable

__all__ = [
    "Concordance",
    "TermTable",
    "count_keywords",
    "count_terms",
    "distinct",
    "list_merges",
    "read_term_table",
    "relate",
    "suggest_thesaurus",
]
