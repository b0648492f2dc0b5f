"""Adding up and ordering rows of (term, documents, occurrences, titles)."""

from termtide.compiling import Array, kernel


@kernel
def add_rows(rows: Array, places: Array) -> int:
    """Add up each term's rows at the front of `rows`, and return their number.

    `places` has a zero for each term, before and after.
    """
    n_rows = 0
    for row in range(len(rows)):
        term = rows[row, 0]
        if places[term]:
            for column in range(1, 4):
                rows[places[term] - 1, column] += rows[row, column]
        else:
            for column in range(4):
                rows[n_rows, column] = rows[row, column]
            n_rows += 1
            places[term] = n_rows
    for row in range(n_rows):
        places[rows[row, 0]] = 0
    return n_rows


@kernel
def add_totals(rows: Array, totals: Array) -> None:
    """Add to each term's number of rows, documents, occurrences and titles."""
    for row in range(len(rows)):
        totals[rows[row, 0], 0] += 1
        for column in range(1, 4):
            totals[rows[row, 0], column] += rows[row, column]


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
    starts: Array, period: Array, wanted: Array, counts: Array, weights: Array, totals: Array
) -> None:
    """Add up the cells of each term."""
    for term in range(len(totals)):
        for cell in range(starts[term], starts[term + 1]):
            for measure in range(3):
                totals[term, measure] += (
                    counts[cell, measure] * weights[period[cell]] * wanted[cell]
                )


@kernel
def add_by_column(starts: Array, columns: Array, counts: Array, measure: int, out: Array) -> None:
    """Add one measure of the cells into a dense matrix."""
    for term in range(len(out)):
        for cell in range(starts[term], starts[term + 1]):
            out[term, columns[cell]] += counts[cell, measure]
