"""Plurals by rule, so that new words fold too: "LLMs", "embeddings", "transformers"."""

import polars as pl

from termtide.cleaning.rewriting import rewrite

_IRREGULAR = dict(
    pair.split(":")
    for pair in """
    addenda:addendum algae:alga alumni:alumnus amphorae:amphora antennae:antenna
    appendices:appendix automata:automaton axes:axis bacteria:bacterium buses:bus calculi:calculus
    calves:calf children:child codices:codex corpora:corpus cortices:cortex crania:cranium
    crises:crisis criteria:criterion curricula:curriculum equilibria:equilibrium errata:erratum
    extrema:extremum feet:foot foci:focus formulae:formula fungi:fungus gases:gas geese:goose
    genera:genus halves:half helices:helix indices:index knives:knife larvae:larva leaves:leaf
    lexica:lexicon lives:life loci:locus matrices:matrix maxima:maximum men:man mice:mouse
    millennia:millennium minima:minimum mitochondria:mitochondrion nuclei:nucleus oases:oasis
    optima:optimum oxen:ox phenomena:phenomenon polyhedra:polyhedron quizzes:quiz radii:radius
    schemata:schema selves:self shelves:shelf simplices:simplex spectra:spectrum stelae:stela
    stimuli:stimulus strata:stratum taxa:taxon teeth:tooth thesauri:thesaurus thieves:thief
    vertebrae:vertebra vertices:vertex vortices:vortex wives:wife wolves:wolf women:woman
    """.split()
)

# Singulars that look like plurals, and plurals that mean something else than their singular.
_SINGULAR = """
    afterwards aids alias always andes arkansas arms athens atlas axis bayes bias canvas caries
    chaos charles christmas cosmos customs debris diabetes ethos faeces feces gibbs goods
    headquarters herpes humanities ibis iris james jones kansas lens means measles mars
    metropolis mumps news odds pancreas paris pathos pelvis perhaps philippines rabies
    remains sars series sometimes species stokes subspecies tennis texas thomas wales wilks
    """.split()
_SINGULAR_ENDING = r"(?:ss|[sxt]is|us|polis|nabis|dermis|ics|series|bias|[0-9-]s)$"
_PLURAL_ALL_THE_SAME = (
    r"(?:(?:top|^metr|-metr|heurist|characterist|ceram|crit|clin|fabr|rubr|lyr|mosa|rel|epidem|"
    r"pandem|antibiot|plast|republ|academ|log|clit|diacrit|^com|^ep|^class|volta|lith)ics"
    r"|eaus|menus|gurus|[cgt]pus|taxis|emojis|wikis|[a-z][0-9]s)$"
)
# The first rule that fits a word ending in "es" gives its singular.
_ENDINGS = {
    r"(mov|cook|calor|prair|self|zomb|rook|^[ltpd])ies$": "${1}ie",
    r"ies$": "y",
    r"(analy|the|diagno|progno|parenthe|empha|synop|neuro|steno|metasta)ses$": "${1}sis",
    r"(^cach|^nich|^ach|headach|avalanch|^clich|^psych|^tranch)es$": "${1}e",
    r"(^bias|alias|atlas|canvas|^lens|^iris|virus|status|census|campus|bonus|focus|corpus|fetus"
    r"|sinus|apparatus|surplus|nexus|genius|chorus|syllabus|ss|sh|ch|x|zz|hero|potato|tomato|echo"
    r"|veto|cargo|mosquito|volcano|negro|zero)es$": "${1}",
}


def singulars(words: pl.Series) -> pl.Series:
    """The singular of each word, given in lower case, or the word itself."""
    return rewrite(words, words.str.ends_with("s") | words.is_in(list(_IRREGULAR)), _fold)


def _fold(words: pl.Series) -> pl.Series:
    is_singular = words.str.contains(_SINGULAR_ENDING) & ~words.str.contains(_PLURAL_ALL_THE_SAME)
    is_singular |= (words.str.len_chars() <= 3) | words.is_in(_SINGULAR)
    is_singular |= words.str.contains(f"-(?:{'|'.join(_SINGULAR)})$")
    folded = rewrite(words, words.str.contains("[ishxzo]es$"), _change_ending)
    folded = words.zip_with(
        is_singular, folded.zip_with(folded != words, words.str.strip_suffix("s"))
    )
    return words.replace_strict(_IRREGULAR, default=folded)


def _change_ending(words: pl.Series) -> pl.Series:
    changed = words
    for ending, replacement in _ENDINGS.items():
        changed = changed.zip_with(changed != words, words.str.replace(ending, replacement))
    return changed


_FRENCH_SINGULAR = r"(?:ss|us|^(?:cours|fois|fonds|mois|poids|sens|temps|corps|pays|taux)|[aço]is)$"
_FRENCH_PLURAL_ALL_THE_SAME = r"(?:[nçdvl]us|^(?:lois|rois|emplois|essais|délais))$"


def french_singulars(words: pl.Series) -> pl.Series:
    """A dictionary would miss "syntaxiques", and take "donnée" but not "données" for a verb."""
    is_singular = words.str.contains(_FRENCH_SINGULAR) | (words.str.len_chars() <= 3)
    is_singular &= ~words.str.contains(_FRENCH_PLURAL_ALL_THE_SAME)
    folded = words.str.replace(r"(eau|yau|ieu|jeu)x$|s$", "$1").str.replace("aux$", "al")
    return words.zip_with(is_singular, folded.replace("traval", "travail"))


SINGULARS = {"en": singulars, "fr": french_singulars}
