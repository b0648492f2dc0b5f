import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# No test may reach a real service: a harvest refuses this address before it connects.
os.environ.update({f"TERMTIDE_{name}_URL": "none" for name in ("OPENALEX", "CROSSREF", "PUBMED")})

# Tests run side by side, and idle BLAS threads would spin on the other's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# As in the commands: the libraries' million lasting objects need not be gone through so often.
gc.set_threshold(100_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's corpora and exports, which is no part of this project."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real corpora and exports in ../shared")
    return folder
