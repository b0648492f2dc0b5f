"""Terms that belong to the way people write, not to what they write about."""

import numpy as np
from numpy.typing import NDArray

from termtide.concordance.vocabulary import Vocabulary

_MANNER = """
    able achieve achieved achieving actually adapting address addressed addressing advancing aim
    aimed aiming allow allowed allowing almost always analysing analyzing appear appeared applying
    argue argued arising ask assessing based became become becoming believe best better boosting
    bridging brought called came careful carried combining come compared comparing comprising
    concerning conclude concluded conducted consider considerable considered considering consist
    consisting contain containing continue creating deal demonstrate demonstrated demonstrating
    describe described describing despite develop developed different discuss discussed done drawn
    employ employed employing enable enabling enhance enhanced enhancing ensure ensuring especially
    evaluating examine examined examining exhibit exist existing exploiting explore explored
    exploring extending extensive extracting far find following found further gave generating get
    give given giving go going got great harnessing help highlight highlighting identifying
    illustrate illustrated important impressive improve improved improving include included
    including incorporate incorporating indicate indicated indicating integrating interesting
    introduce introduced introducing investigate investigated investigating involve involving keep
    kept know known let leverage leveraged leveraging like look made make making measuring meet
    mitigating need needed never new notable novel numerous obtain obtained offer offering
    outperform outperformed outperforming paper particular performed please possible present
    presented presenting previous promising propose proposed proposing provide provided providing
    put recent reconsidered reducing regarding related remain remarkable reported require required
    requiring respecting respective resulting rethinking reveal revealed revealing revisited
    revisiting said say see seem seen show showcase showcasing showed showing shown significant
    still studied substantial suggest suggested suggesting surpass surpassing tackle take taken
    taking tell thank today told tonight took try underscore underscoring unveiling upon use used
    useful using utilize utilized utilizing various want well went wide yesterday
""".split()
"""No term begins or ends with one of these."""

_EMPTY = """
    ability account accurate advance advantage aim amount analysis annual application approach april
    area article aspect attempt august author available back basic basis benchmark benefit big case
    cent certain challenge challenging class comment common comparison comprehensive conclusion
    consequence consideration contribution current data dataset day december detail detection
    developing development difference difficult discussion diverse dr due easy effect effective
    effectiveness effort eight empirical end evaluation evidence example experiment experimental
    fact february few finding first five flexible focus form four framework full future general
    gentlemen goal good handling high higher idea identification ii iii impact implication
    importance improvement insight interest interim introduction investigation issue iv ix january
    july june key kind lack large last later least less level limitation little long lot low lower
    main major manner march matter meeting method methodology model mr mrs multiple near next nine
    note november number objective october old one order overview part past percent performance
    perspective point potential practical preliminary presence problem process professor purpose
    question range reason reference relevant remark report research researcher result review rich
    role scale second september session set seven similar simple single six small special specific
    step strong study subject summary superior system task technique ten term theory thing think
    third three time total two type unique variety vi view vii viii way whole work xi xii year
""".split()
"""A term that has no other content words says nothing."""

_SENSES = "big class model number point potential process reference role scale set system time type"
_FIELDS = "data model process scale system theory"
"""But one of the former before one of these is a subject: "point process", "set theory"."""

_NOUNS_TOO = (
    "address aim deal exhibit find help making need novel offering paper present show taking use"
)
"""But a phrase may end with these, as "land use" does."""
_LINKS = "of in for to and the on by with from"
"""The function words that may stand inside an English term."""
_ADVERB = "(?:al|ous|ive|ful|ss|nt|te|ed|ng|ar|[ai]b|ct|[rs]i|[gt]h|id|st|[gs]e|ain|it|rm)ly$"
_NO_ADVERB = "^(?:anomaly|italy)$"
_RARE_IN_TITLES = 0.02


def has_generic_wording(
    words: NDArray[np.int32], is_name: NDArray[np.bool_], vocabulary: Vocabulary
) -> NDArray[np.bool_]:
    """Which terms, as rows of word numbers padded with zeros, are generic by their words alone."""
    keys = vocabulary.keys[: vocabulary.first_rare]
    labels = vocabulary.spellings.texts.gather(vocabulary.spellings.starts)
    is_content = np.arange(len(keys)) >= vocabulary.first_content
    lengths = np.count_nonzero(words, axis=1)
    first, last = words[:, 0], words[np.arange(len(words)), lengths - 1]
    is_empty = keys.str.contains("^(?:[a-z]|[0-9]+(?:st|nd|rd|th))$").to_numpy() | ~is_content
    if vocabulary.forms.languages[0] != "en":
        return is_empty[words].all(axis=1)

    def among(listed: list[str]) -> NDArray[np.bool_]:
        is_listed = keys.is_in(listed) | labels.is_in(listed)
        return (
            is_listed & (~labels.str.contains(r".\p{Lu}") | keys.str.contains("^[ivx]+$"))
        ).to_numpy()

    is_manner = among(_MANNER)
    is_adverb = (labels.str.contains(_ADVERB) & ~labels.str.contains(_NO_ADVERB)).to_numpy()
    is_verb = is_manner & ~among(_NOUNS_TOO.split())
    is_misfit = is_verb & ~among(["based", "related", "enhanced", "enabled"])
    is_misfit |= ~is_content & ~among(_LINKS.split()) & keys.str.contains("[a-z]").to_numpy()
    is_empty |= among(_EMPTY) | is_manner | is_adverb
    is_generic = is_manner[first] | is_verb[last] | is_adverb[last]
    is_subject = (lengths == 2) & among(_SENSES.split())[first] & among(_FIELDS.split())[last]
    is_generic |= is_misfit[words].any(axis=1) | (is_empty[words].all(axis=1) & ~is_subject)
    # What is joined to an empty word is a formula of titles, such as "test results and analysis".
    is_and = (keys == "and").to_numpy()[words[np.arange(len(words)), lengths - 2]]
    is_generic |= is_and & among(_EMPTY)[last]
    return is_generic & ~(is_name & (lengths > 1))


def is_kept_out_of_titles(
    titles: NDArray[np.int64], documents: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether authors clearly avoid a term in titles, as they avoid "furthermore" in any language.

    Both counts are of documents that have an abstract. The margin is about 90% confidence.
    """
    return titles + 1.3 * np.sqrt(titles) + 2.3 < _RARE_IN_TITLES * documents
