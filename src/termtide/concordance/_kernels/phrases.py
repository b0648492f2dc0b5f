"""Counting and finding phrases in tokens.

A token is a word's number shifted left by WORD_SHIFT, above the bits that say how it was spelt.
Word 0 is a break. Frequent function words come next, then frequent content words from
`first_content`, then rare words from `first_rare`. `documents[i]` is the start of a document's
tokens, the end of its title and its end, and its last token is a break.

A hit is a row of (term, start), or of (term, start, end). Each document's hits stand together, and
end at `ends[i]`. Counts come as rows of (term, documents, occurrences, titles): a run of them for
each unit, which is a run of documents that ends at `unit_ends[i]`.
"""

import numpy as np

from termtide.compiling import Array, at, kernel, prefetch, signed
from termtide.concordance._kernels.hashing import FULL, GOLDEN, find_slot

VARIANTS = 16
HYPHEN = 16
SPELLING_BITS = 5
CAPITAL = 32
WORD_SHIFT = 6
WORD_BITS = 21
"""Three words make half of a phrase's 128-bit key."""
_KEY_SHIFTS = np.arange(6) % 3 * WORD_BITS
_AHEAD = 32
CASE = 1 << 30
"""In a phrase's spelling: the other bits only say which of its words have a capital."""
CUT = 1 << 31
"""In a phrase's spelling: a hyphen ties it to a word outside it."""


@kernel
def list_candidates(
    tokens: Array,
    documents: Array,
    first_content: int,
    first_rare: int,
    longest: int,
    work: Array,
    words: Array,
    hashes: Array,
    places: Array,
    ends: Array,
) -> None:
    """List the frequent content words, and the phrases that could be frequent.

    `words` gets hits, and the phrases get `hashes` and `places`: eight times their start plus their
    length. `ends` gets a row for either. The loops write always and advance by a condition, because
    a branch on a word cannot be predicted.
    """
    n_words, found = 0, 0
    for document in range(len(documents)):
        n_open = 0
        for start in range(at(documents[document, 0]), at(documents[document, 2])):
            work[at(n_open), 1] = start
            word = tokens[start] >> WORD_SHIFT
            n_open += (word >= first_content) & (word < first_rare)
        for row in range(n_open):
            word = tokens[work[row, 1]] >> WORD_SHIFT
            words[at(n_words), 0], words[at(n_words), 1] = word, work[row, 1]
            work[row, 0] = at(word) * GOLDEN
            n_words += 1
        for length in range(2, longest + 1):
            still_open = 0
            for row in range(n_open):
                mixed, start = work[row, 0], work[row, 1]
                word = tokens[start + at(length - 1)] >> WORD_SHIFT
                mixed = ((mixed ^ (mixed >> 29)) + at(word)) * GOLDEN
                work[at(still_open), 0], work[at(still_open), 1] = mixed, start
                still_open += (word > 0) & (word < first_rare)
                hashes[at(found)], places[at(found)] = mixed >> 26, (start << 3) + at(length)
                found += (word >= first_content) & (word < first_rare)
            n_open = still_open
        ends[0, document], ends[1, document] = n_words, found


@kernel
def add_to_sketch(hashes: Array, sketch: Array) -> None:
    """Add to a count-min sketch of bytes, which stop at 255. A hash has two in one run of 64."""
    for row in range(len(hashes)):
        if row + _AHEAD < len(hashes):
            prefetch(sketch, signed(hashes[row + _AHEAD] >> 6) & (len(sketch) - 1))
        first = (hashes[row] >> 6) & at(len(sketch) - 1)
        second = first ^ at(hashes[row] & 63 | 1)
        sketch[first] += sketch[first] < 255
        sketch[second] += sketch[second] < 255


@kernel
def keep_frequent(hashes: Array, places: Array, ends: Array, marks: Array) -> None:
    """Keep the `places` both of whose counters have their bit in `marks`, and mend `ends`."""
    kept, first = at(0), at(0)
    for document in range(len(ends)):
        for row in range(first, at(ends[document])):
            mixed, places[kept] = hashes[row], places[row]
            bits, one = marks[(mixed >> 12) & at(len(marks) - 1)], mixed >> 6 & 63
            kept += at(bits >> one & bits >> (one ^ (mixed & 63 | 1)) & 1)
        first, ends[document] = at(ends[document]), kept


@kernel
def describe_phrases(
    tokens: Array, places: Array, ends: Array, cased: Array, keys: Array, spellings: Array
) -> None:
    """Write each phrase's key, and its spelling and CASE. That is 0 where case tells nothing."""
    first = 0
    for document in range(len(ends)):
        for row in range(at(first), at(ends[document])):
            start, length = places[row] >> 3, places[row] & 7
            key, spelling, capitals, token = 0, 0, 0, 0
            keys[row, 1] = 0
            for offset in range(length):
                token = tokens[at(start + offset)]
                spelling |= (token & (CAPITAL - 1)) << (SPELLING_BITS * offset)
                capitals |= (token >> SPELLING_BITS & 1) << offset
                key = key * (offset != 3) | token >> WORD_SHIFT << _KEY_SHIFTS[offset]
                keys[row, at(offset > 2)] = key
            before = tokens[start - 1]
            spelling ^= (token & HYPHEN) << (SPELLING_BITS * (length - 1))
            spellings[0, row] = spelling | CUT * ((before | token) & HYPHEN > 0)
            # A capital after a break may only begin a sentence, unless two more follow.
            later = capitals >> 1
            tells = (before >> WORD_SHIFT > 0) | (capitals & 1 == 0) | (later & (later - 1) > 0)
            tells &= (cased[document, 0] <= start) & (start < cased[document, 1])
            spellings[1, row] = (CASE | capitals) * tells
        first = ends[document]


@kernel
def find_phrases(
    tokens: Array,
    documents: Array,
    roots: Array,
    slots: Array,
    keys: Array,
    nodes: Array,
    groups: Array,
    latest: Array,
    starts: Array,
    hits: Array,
    ends: Array,
) -> int:
    """List the hits of groups of phrases, given as a trie. Returns their number, or FULL.

    A node is the number of the key (parent, word), and `roots[word]` is that of (0, word). A row of
    `nodes` holds where its groups start in `groups`, and a bit for each word that may follow, by
    the word's last six bits; then those bits again, or all if a phrase ends here. Where two phrases
    of a group overlap, they are one hit: `latest[group]` holds the end and the node of its latest.
    """
    n_hits, clock = 0, 0
    for document in range(len(documents)):
        first, last, found = documents[document, 0], documents[document, 2] - 1, 0
        for place in range(at(first), at(last)):
            starts[at(found)] = place
            bits = nodes[roots[tokens[place] >> WORD_SHIFT], 2]
            found += bits >> (tokens[place + at(1)] >> WORD_SHIFT & 63) & 1
        clock -= first
        for row in range(found):
            start = end = signed(starts[row])
            node = signed(roots[tokens[start] >> WORD_SHIFT])
            while node:
                end += 1
                for member in range(at(nodes[node, 0]), at(nodes[node + 1, 0])):
                    if n_hits == len(hits):
                        return FULL
                    group, hit = groups[member], at(n_hits)
                    hits[hit, 0], hits[hit, 1], hits[hit, 2] = group, start, end
                    n_hits += (latest[group, 0] <= clock + start) | (latest[group, 1] == node)
                    if clock + end > latest[group, 0]:
                        latest[group, 0], latest[group, 1] = clock + end, node
                word = tokens[end] >> WORD_SHIFT
                if not nodes[node, 1] >> (word & 63) & 1:
                    break
                node = signed(slots[find_slot(slots, keys, at(node), at(word))])
        clock += last
        ends[document] = n_hits
    return n_hits


@kernel
def mark_holders(
    tokens: Array, documents: Array, first: int, second: int, gap: int, marks: Array
) -> None:
    """Mark the documents in which one word stands `gap` before another, many tokens at a time."""
    one, other = np.uint32(first << WORD_SHIFT), np.uint32(second << WORD_SHIFT)
    for document in range(len(documents)):
        holds = False
        for place in range(at(documents[document, 0] + gap), at(documents[document, 2])):
            differs = np.uint32(tokens[place - at(gap)] ^ one | tokens[place] ^ other)
            holds |= bool(differs < np.uint32(1 << WORD_SHIFT))
        marks[document] |= holds


@kernel
def count_hits(
    hits: Array, ends: Array, documents: Array, unit_ends: Array, seen: Array, rows: Array
) -> None:
    """Count hits into `rows` of zeros, and replace each of `unit_ends` by the end of its rows.

    `seen[term]` is one more than its latest row and its latest document.
    """
    n_rows, first_document, first_hit = 0, 0, 0
    for unit in range(len(unit_ends)):
        first_row = n_rows
        for document in range(first_document, unit_ends[unit]):
            title_end = documents[document, 1]
            for hit in range(at(first_hit), at(ends[document])):
                term = hits[hit, 0]
                is_new_row, is_new = seen[term, 0] <= first_row, seen[term, 1] <= document
                row = at(n_rows if is_new_row else seen[term, 0] - 1)
                seen[term, 0], seen[term, 1] = row + at(1), document + 1
                rows[row, 0] = term
                rows[row, 1] += is_new
                rows[row, 2] += 1
                rows[row, 3] += is_new & (hits[hit, 1] < title_end)
                n_rows += is_new_row
            first_hit = ends[document]
        first_document, unit_ends[unit] = unit_ends[unit], n_rows


@kernel
def add_pairs(documents: Array, groups: Array, pairs: Array) -> None:
    """Count each two rows of one document, and each row with itself, on one side of `pairs`."""
    first = 0
    for row in range(len(groups)):
        first = first if documents[first] == documents[row] else row
        for other in range(first, row + 1):
            pairs[groups[row], groups[other]] += 1
