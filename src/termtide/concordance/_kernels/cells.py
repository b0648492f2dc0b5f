"""Adding up and ordering rows of (term, documents, occurrences, titles)."""

from termtide.compiling import Array, at, kernel


@kernel
def add_rows(rows: Array, places: Array, totals: Array) -> int:
    """Add up each term's rows at the front of `rows`, and return their number. Add them to its
    `totals` too, which begin with the number of rows.

    `places` has a zero for each term, before and after.
    """
    n_rows = 0
    for row in range(len(rows)):
        term = rows[row, 0]
        is_new = not places[term]
        n_rows += is_new
        place = places[term] = n_rows if is_new else places[term]
        rows[place - 1, 0] = term
        for column in range(1, 4):
            rows[place - 1, column] = rows[row, column] + rows[place - 1, column] * (not is_new)
    for row in range(n_rows):
        term = rows[row, 0]
        places[term] = 0
        for column in range(4):
            totals[term, column] += rows[row, column] if column else 1
    return n_rows


@kernel
def place_rows(rows: Array, cell: int, places: Array, cells: Array, counts: Array) -> None:
    """Write each row at its term's next place, unless that is negative."""
    for row in range(len(rows)):
        place = places[rows[row, 0]]
        if place >= 0:
            places[rows[row, 0]] += 1
            cells[place] = cell
            for column in range(3):
                counts[place, column] = rows[row, column + 1]


@kernel
def add_counts(
    starts: Array, period: Array, stratum: Array, counts: Array, weights: Array, totals: Array
) -> None:
    """Add up each measure of each term's cells: all, those after stratum 0, and all by weight."""
    for term in range(len(starts) - 1):
        for measure in range(3):
            whole, later, weighted = 0, 0, 0.0
            for cell in range(at(starts[term]), at(starts[term + 1])):
                count = counts[cell, measure]
                whole += count
                later += count * (stratum[cell] > 0)
                weighted += count * weights[period[cell]]
            totals[0, measure, term], totals[1, measure, term] = whole, later
            totals[2, measure, term] = weighted


@kernel
def add_by_column(starts: Array, columns: Array, counts: Array, measure: int, out: Array) -> None:
    """Add one measure of the cells into a dense matrix."""
    for term in range(len(out)):
        for cell in range(starts[term], starts[term + 1]):
            out[term, columns[cell]] += counts[cell, measure]
