"""Settings of counting and selecting terms."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from termtide.settings.base import RANGE, Part, Preset
from termtide.settings.rules import Lists, Rule, rows_under

LONGEST_PHRASE = 6


class TermSettings(Part):
    """Settings of counting and selecting terms."""

    presets: ClassVar[dict[Preset, dict[str, Any]]] = {
        "trevisani-tuzzi": {
            "ngrams": (1, 6),
            "word_forms": "stems",
            "letters_only": True,
            "min_documents": 1,
            "min_occurrences": 10,
            "fold_fragments": False,
            "merge_variants": False,
            "learn_generic": False,
            "top_phrases": 500,
        },
        "tattershall": {
            "ngrams": (1, 3),
            "word_forms": "lemmas",
            "function_words": "dropped",
            "min_documents": 3,
            "min_share": 0.0002,
            "min_run": 3,
            "merge_variants": False,
            "learn_generic": False,
            "fold_fragments": False,
        },
    }

    ngrams: Annotated[tuple[int, int], RANGE] = (1, 4)
    """Fewest and most words in a term, as in 1:4. At most 6."""
    word_forms: Literal["inflection", "stems", "lemmas", "none"] = "inflection"
    """What counts as one word: singular and plural, all forms with one stem (Porter's in English) or one lemma, or each form alone."""
    letters_only: bool = False
    """Cut words at everything but letters, so that COVID-19 is read as COVID."""
    function_words: Literal["inside", "dropped"] = "inside"
    """Whether function words stand inside phrases (analysis of variance) or are dropped before phrases are formed."""
    min_documents: Annotated[int, Field(ge=1)] | None = None
    """Count only terms in at least this many documents. By default 10, fewer in a small corpus and more in a very large one."""
    min_occurrences: Annotated[int, Field(ge=1)] = 1
    """Count only terms that occur at least this often."""
    min_share: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """Select only terms above this share of a period's documents, for min_run periods running."""
    min_run: Annotated[int, Field(ge=1)] = 1
    """Consecutive periods for which a term must exceed min_share."""
    min_is: Annotated[float, Field(ge=0, le=1)] = 0.0
    """Select only phrases whose relative IS (Morrone's index of cohesion, 0 to 1) is at least this."""
    top_phrases: Annotated[int, Field(ge=0)] | None = None
    """Without a glossary, select only this many phrases: those of highest IS."""
    fold_fragments: bool = True
    """Leave out of the selection a term that almost only occurs inside one longer phrase."""
    merge_variants: bool = True
    """Count as one term an acronym and its only definition, and spellings that differ in accents, hyphens or British and American use."""
    learn_generic: bool = True
    """Keep out of lists and topics the words that documents mention but seldom repeat, and those that nearly every document holds."""
    glossary: Lists = ()
    """File of the field's terms, one a line; only these are selected. Repeatable. In Python, also a list of terms."""
    stop_words: Lists = ()
    """File of words and phrases to leave out, one a line. Repeatable. In Python, also a list of them."""
    thesaurus: Annotated[Rule, rows_under("label", "replace by")] = None
    """File of terms to merge or leave out, in VOSviewer's format (label, replace by). In Python, also a dict from terms to their replacements, or to None."""

    @property
    def threshold(self) -> int:
        """The fewest occurrences that a counted term can have."""
        return max(self.min_documents or 1, self.min_occurrences)

    def is_frequent(self, documents: Any, occurrences: Any) -> Any:
        """Which of these totals are enough for a term to be counted."""
        return (documents >= (self.min_documents or 1)) & (occurrences >= self.min_occurrences)

    @model_validator(mode="after")
    def _check_ngrams(self) -> Self:
        if not 1 <= self.ngrams[0] <= self.ngrams[1] <= LONGEST_PHRASE:
            low, high = self.ngrams
            raise ValueError(f"Setting ngrams must lie within 1:{LONGEST_PHRASE}, not {low}:{high}")
        return self
