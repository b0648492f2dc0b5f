"""Read whatever users bring into records of one schema, and lose none of them silently.

`sources` finds the files, `files` unpacks them, and `formats` hands each to its reader. Readers
yield frames under the file's own column names, which `fields` maps through `names.toml` or, where
that does not know them, through `inference`.
"""

from termtide.readers.formats import read_source
from termtide.readers.grid import read_grid, read_text
from termtide.readers.records import (
    SAVED_FORMAT,
    SCHEMA,
    Batch,
    Columns,
    Problem,
    as_text,
    describe_files,
)
from termtide.readers.revisions import without_outdated
from termtide.readers.rows import only_needed
from termtide.readers.sources import Source, find_sources, public_name

__all__ = [
    "SAVED_FORMAT",
    "SCHEMA",
    "Batch",
    "Columns",
    "Problem",
    "Source",
    "as_text",
    "describe_files",
    "find_sources",
    "only_needed",
    "public_name",
    "read_grid",
    "read_source",
    "read_text",
    "without_outdated",
]
