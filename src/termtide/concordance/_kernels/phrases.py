"""Counting and finding phrases in tokens.

A token is a word's number shifted left by WORD_SHIFT, above the bits that say how it was spelt.
Word 0 is a break. Frequent function words come next, then frequent content words from
`first_content`, then rare words from `first_rare`. `documents[i]` is the start of a document's
tokens, the end of its title and its end, and its last token is a break.

Counts come as rows of (term, documents, occurrences, titles): a run of them for each unit, which is
a run of documents that ends at `unit_ends[i]`.
"""

import numpy as np

from termtide.concordance._kernels import Array, at, inlined, kernel, signed
from termtide.concordance._kernels.hashing import FULL, GOLDEN, find_slot, intern, warm
from termtide.concordance._kernels.machine import prefetch

VARIANTS = 16
HYPHEN = 16
SPELLING_BITS = 5
CAPITAL = 32
WORD_SHIFT = 6
WORD_BITS = 21
"""Three words make half of a phrase's 128-bit key."""
_LONGEST = 6
CASE = 1 << 30
"""In a phrase's spelling: the other bits only say which of its words have a capital."""
CUT = 1 << 31
"""In a phrase's spelling: a hyphen ties it to a word outside it."""


@kernel
def _candidates(
    tokens: Array, first_content: int, first_rare: int, longest: int, work: Array
) -> int:
    """List the phrases that could be frequent, and return their number.

    `work[0]` gets their hashes and `work[1]` eight times their start plus their length. The loops
    write always and advance by a condition, because a branch on a word cannot be predicted.
    """
    hashes, places, open_hashes, open_starts = work[0], work[1], work[2], work[3]
    n_open, found = 0, 0
    for start in range(len(tokens)):
        word = signed(tokens[start] >> WORD_SHIFT)
        open_hashes[at(n_open)], open_starts[at(n_open)] = np.uint64(word) * GOLDEN, start
        n_open += (word >= first_content) & (word < first_rare)
    for length in range(2, longest + 1):
        still_open = 0
        for row in range(n_open):
            begin, mixed = open_starts[row], open_hashes[row]
            word = signed(tokens[begin + np.uint64(length - 1)] >> WORD_SHIFT)
            mixed = ((mixed ^ (mixed >> np.uint64(29))) + np.uint64(word)) * GOLDEN
            open_hashes[at(still_open)], open_starts[at(still_open)] = mixed, begin
            still_open += (word > 0) & (word < first_rare)
            hashes[at(found)], places[at(found)] = mixed, begin * np.uint64(8) + np.uint64(length)
            found += (word >= first_content) & (word < first_rare)
        n_open = still_open
    return found


@inlined
def _counters(sketch: Array, mixed: np.uint64) -> tuple[np.uint64, np.uint64]:
    """A phrase's two counters in the sketch. They share a cache line."""
    first = (mixed >> np.uint64(32)) & np.uint64(len(sketch) - 1)
    return first, first ^ ((mixed >> np.uint64(26)) & np.uint64(63) | np.uint64(1))


@inlined
def _warm_sketch(sketch: Array, hashes: Array) -> None:
    for row in range(len(hashes)):
        prefetch(sketch, signed(_counters(sketch, hashes[row])[0]))


@kernel
def add_to_sketch(
    tokens: Array,
    documents: Array,
    first_content: int,
    first_rare: int,
    longest: int,
    work: Array,
    sketch: Array,
) -> None:
    """Add each phrase to a count-min sketch of bytes, which stop at 255."""
    for document in range(len(documents)):
        text = tokens[documents[document, 0] : documents[document, 2]]
        n_candidates = _candidates(text, first_content, first_rare, longest, work)
        _warm_sketch(sketch, work[0, :n_candidates])
        for row in range(n_candidates):
            first, second = _counters(sketch, work[0, row])
            sketch[first] += sketch[first] < 255
            sketch[second] += sketch[second] < 255


@inlined
def _count(
    rows: Array, n_rows: int, unit: int, seen: Array, term: int, document: int, in_title: bool
) -> int:
    """Count one occurrence, and return the new number of rows. The unit's rows start at `unit`.

    `seen[term]` is one more than its latest row and its latest document.
    """
    is_new_row = seen[at(term), 0] <= unit
    row = n_rows if is_new_row else seen[at(term), 0] - 1
    is_new_document = seen[at(term), 1] <= document
    seen[at(term), 0], seen[at(term), 1] = row + 1, document + 1
    rows[at(row), 0] = term
    rows[at(row), 1] += is_new_document
    rows[at(row), 2] += 1
    rows[at(row), 3] += is_new_document & in_title
    return n_rows + is_new_row


@inlined
def _describe(text: Array, start: int, length: int) -> tuple[int, int, int, int]:
    """The two halves of a phrase's key, its spelling, and a bit for each word with a capital."""
    low, high, spelling, capitals = 0, 0, 0, 0
    for offset in range(_LONGEST):
        token = signed(text[at(start + min(offset, length - 1))]) * (offset < length)
        spelling |= (token & (CAPITAL - 1)) << (SPELLING_BITS * offset)
        capitals |= (token & CAPITAL) // CAPITAL << offset
        if offset < 3:
            low |= token >> WORD_SHIFT << (WORD_BITS * offset)
        else:
            high |= token >> WORD_SHIFT << (WORD_BITS * (offset - 3))
    last = text[at(start + length - 1)]
    spelling &= ~(HYPHEN << (SPELLING_BITS * (length - 1)))
    return low, high, spelling | CUT * ((text[start - 1] | last) & HYPHEN > 0), capitals


@kernel
def count_phrases(
    tokens: Array,
    documents: Array,
    cased: Array,
    unit_ends: Array,
    first_content: int,
    first_rare: int,
    longest: int,
    work: Array,
    sketch: Array,
    threshold: int,
    slots: Array,
    keys: Array,
    seen: Array,
    rows: Array,
    row_ends: Array,
    spellings: Array,
) -> tuple[int, int]:
    """Count frequent content words, and the phrases that reach `threshold` in the sketch.

    A word's term is its number, and a phrase's is `first_rare` plus its number in `keys`.
    `spellings` gets the phrase's number and spelling at each occurrence that is not spelt the plain
    way, and its CASE wherever that tells and it has capitals. `seen[term, 2]` counts the
    occurrences whose case tells. Returns the sizes of `keys` and of `spellings`, or FULL.
    """
    size, n_rows, n_spellings, first_document = 1, 0, 0, 0
    for unit in range(len(unit_ends)):
        unit_row = n_rows
        for document in range(first_document, unit_ends[unit]):
            text = tokens[documents[document, 0] : documents[document, 2]]
            title = documents[document, 1] - documents[document, 0]
            first_cased = cased[document, 0] - documents[document, 0]
            last_cased = cased[document, 1] - documents[document, 0]
            n_candidates = _candidates(text, first_content, first_rare, longest, work)
            _warm_sketch(sketch, work[0, :n_candidates])
            found = 0
            for place in range(len(text)):
                word = signed(text[place] >> WORD_SHIFT)
                work[2, at(found)] = place
                found += (word >= first_content) & (word < first_rare)
            for row in range(found):
                place = signed(work[2, row])
                word = signed(text[at(place)] >> WORD_SHIFT)
                n_rows = _count(rows, n_rows, unit_row, seen, word, document, place < title)

            found = 0
            for row in range(n_candidates):
                first, second = _counters(sketch, work[0, row])
                work[1, at(found)] = work[1, row]
                found += min(sketch[first], sketch[second]) >= threshold
            if size + found > len(keys):
                return FULL, 0
            # Short loops let the processor wait for several cache misses at once.
            for row in range(found):
                place, length = signed(work[1, row]) >> 3, signed(work[1, row]) & 7
                low, high, spelling, capitals = _describe(text, place, length)
                work[0, row], work[2, row], work[3, row] = low, high, spelling | capitals << 32
            warm(slots, keys, work[0, :found], work[2, :found])
            for row in range(found):
                phrase = intern(slots, keys, size, work[0, row], work[2, row])
                size += phrase == size
                work[0, row] = phrase
                prefetch(seen, 4 * (first_rare + phrase))
            for row in range(found):
                phrase, place = signed(work[0, row]), signed(work[1, row]) >> 3
                term = first_rare + phrase
                n_rows = _count(rows, n_rows, unit_row, seen, term, document, place < title)
                spelling, capitals = signed(work[3, row]) & 0xFFFFFFFF, signed(work[3, row]) >> 32
                spellings[at(n_spellings), 0], spellings[at(n_spellings), 1] = phrase, spelling
                n_spellings += spelling > 0
                # A capital after a break may only begin a sentence, unless two more follow.
                tells = (first_cased <= place) & (place < last_cased)
                later = capitals >> 1
                is_name = later & (later - 1) > 0
                tells &= (text[place - 1] >> WORD_SHIFT > 0) | (capitals & 1 == 0) | is_name
                seen[at(term), 2] += tells
                spellings[at(n_spellings), 0] = phrase
                spellings[at(n_spellings), 1] = CASE | capitals
                n_spellings += tells & (capitals > 0)
        row_ends[unit] = n_rows
        first_document = unit_ends[unit]
    return size, n_spellings


@inlined
def _lacks(tokens: Array, start: int, end: int, words: Array) -> bool:
    """Whether there are words, and none stands here. This compares many tokens at a time."""
    for word in words:
        wanted, nearest = np.uint32(word << WORD_SHIFT), np.uint32(2**32 - 1)
        for place in range(at(start), at(end)):
            nearest = min(nearest, np.uint32(tokens[place] ^ wanted))
        if nearest >> WORD_SHIFT == 0:
            return False
    return len(words) > 0


@kernel
def count_groups(
    tokens: Array,
    documents: Array,
    unit_ends: Array,
    anchors: Array,
    roots: Array,
    slots: Array,
    keys: Array,
    group_starts: Array,
    groups: Array,
    seen: Array,
    rows: Array,
    row_ends: Array,
) -> int:
    """Count groups of phrases, given as a trie. Returns the number of rows, or FULL.

    A node is the number of the key (parent, word), and `roots[word]` is that of (0, word). The
    phrase at a node belongs to `groups[group_starts[node] : group_starts[node + 1]]`. Where two
    phrases of a group overlap, they are one occurrence: `seen[group, 2:]` holds the end and the
    node of its latest. If there are `anchors`, every phrase holds one of those words.
    """
    n_rows, first_document = 0, 0
    for unit in range(len(unit_ends)):
        unit_row = n_rows
        if n_rows + len(seen) > len(rows):
            return FULL
        for document in range(first_document, unit_ends[unit]):
            if _lacks(tokens, documents[document, 0], documents[document, 2], anchors):
                continue
            for start in range(documents[document, 0], documents[document, 2]):
                node, end = signed(roots[tokens[at(start)] >> WORD_SHIFT]), start + 1
                while node:
                    for member in range(group_starts[node], group_starts[node + 1]):
                        group = groups[member]
                        is_here = seen[group, 1] > document
                        if not is_here or seen[group, 2] <= start or seen[group, 3] == node:
                            in_title = start < documents[document, 1]
                            n_rows = _count(rows, n_rows, unit_row, seen, group, document, in_title)
                        if not is_here or end > seen[group, 2]:
                            seen[group, 2], seen[group, 3] = end, node
                    word = np.uint64(tokens[end] >> WORD_SHIFT)
                    node = signed(slots[find_slot(slots, keys, np.uint64(node), word)])
                    end += 1
        row_ends[unit] = n_rows
        first_document = unit_ends[unit]
    return n_rows


@kernel
def keep_best(groups: Array, scores: Array, best: Array) -> None:
    """Keep in `best[group]` the highest of its scores, in falling order."""
    for row in range(len(groups)):
        score = scores[row]
        if score > best[groups[row], -1]:
            for rank in range(best.shape[1]):
                if score > best[groups[row], rank]:
                    score, best[groups[row], rank] = best[groups[row], rank], score


@kernel
def add_pairs(documents: Array, groups: Array, pairs: Array) -> None:
    """Count each two rows of one document, and each row with itself, on one side of `pairs`."""
    first = 0
    for row in range(len(groups)):
        first = first if documents[first] == documents[row] else row
        for other in range(first, row + 1):
            pairs[groups[row], groups[other]] += 1
