"""The constants that were chosen by trial. docs/bursts.md says what they are for."""

# The scan
EDGE = 0.45
"""A burst is the run of periods that are this far up from its baseline to its top."""
ONSET = 0.2
"""It takes in the periods just before those, if they are this far up."""
LULL = 4.0
"""The evidence that a weaker burst needs against the lull between it and a stronger one."""
TOWERING = 10.0
"""A period that is surely this many times the baseline is an event, even if it stands alone."""
FULL_WEIGHT = 100
"""Terms with a lower count get that much less of the allowance for false discoveries."""
NAMED = 9.5
"""A term gets this many parts more if half its documents have it in the title or as a keyword."""
LONG_WINDOW = 0.4
"""A window of more than `SHORT` periods gets this much of a short one's allowance."""
SHORT = 6
ALIKE = 0.7
"""The overlap from which two mixes of text lengths count as alike."""
WITHIN_VENUES = 2 / 3
"""The part of a burst's log ratio that must be left once venues are allowed for."""

# Strength, which sets the order of bursts and never which are significant
RATIOS = 1.1, 10
"""A size of effect counts within these bounds."""
FEW_DOCUMENTS = 15
"""A burst of this many documents counts half."""
PLAIN_WORD = 0.8
"""What a word counts that is neither a phrase nor a name."""
EVERYDAY = 0.2
"""A single word in this share of all documents counts half."""
SPREAD = 0.5
"""A term counts less if it has under this much of the expected use outside its main venue."""
GENERIC = 0.001
CROWDING = 0.55
"""The power of the discount for a time at which many strong bursts peak."""

# Repeats. Of two values, the second is for a plain word.
REPEAT = 0.25
"""What is left of the strength of a burst that repeats another."""
SAME = 0.55, 0.45
"""The cosine from which a phrase tells the same story as a part of it."""
NEARLY = 0.7, 0.42
"""A phrase takes over from its part if it has this much of the part's strength."""
MOST = {"part": 0.6, "acronym": 0.3}
"""So it does if it has this much of the documents."""

# States
CHANGE = 1.2
"""The least growth, or fall, that is worth a word."""
LIKELY, CLEAR, SURE = 1.35, 2.4, 4.0
"""Grades of evidence for a change: p is about 0.05, 0.015 and 0.002."""
TRIES = 2.5
"""The tests of a rise and of a fall, over three lengths of time, count as this many."""
FALSE_MOVES = 0.1
"""The false discovery rate among the themes that are said to rise or fall."""
FEWEST = 5
"""The documents that the higher side of a change needs."""
RECENT = 100
"""The documents that the recent periods must hold, or else a quarter of the corpus."""
GONE = 0.2
"""A subject is past below this much of its best share, and new if it never had more of today's."""
SMALL = 0.1
"""A subject with a larger share has emerged already."""

# Topics
BOUND = 0.8
"""A term is a piece of a name if this much of its uses have a content word on one side."""
CONTINUED = {"phrase": 0.05, "name": 0.15, "word": 0.5}
"""The part of its documents that its two commonest continuations need, to complete its name."""
ISOLATED = 0.5
"""What is left of the strength of a plain word that co-occurs with no other burst."""
CONNECTED = 0.6
"""The summed closeness of its three closest bursts at which it keeps all."""
AS_KEYWORD = 0.12
"""A term keeps all its strength if it is a keyword of this part of its documents that have any."""
NO_KEYWORD = 1 / 2, 1 / 3
"""What is left of a phrase, and of a single word, that is no author's keyword."""
DOUBTFUL = 0.7
"""What is left of a piece that nothing completes, and of a plain word where only titles speak."""
NARROWER = 0.7
"""A phrase that holds a leading phrase may lead too, if it has this much of its strength."""
BACKGROUND = 0.05
"""A term that, at other times, keeps this much of a topic's share would drown its curve."""
