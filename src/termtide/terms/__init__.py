"""From a corpus to a table of terms by period."""

from termtide.terms.counting import count_terms
from termtide.terms.ready_made import read_term_table
from termtide.terms.relations import distinct, relate
from termtide.terms.suggestions import suggest_thesaurus
from termtide.terms.table import Concordance, TermTable

__all__ = [
    "Concordance",
    "TermTable",
    "count_terms",
    "distinct",
    "read_term_table",
    "relate",
    "suggest_thesaurus",
]
