import os
import subprocess
import sys

SCRIPT = """
import sys
import numpy as np
from termtide.concordance.spans import copy_spans
print(copy_spans(np.arange(5), np.array([3, 0]), np.array([5, 1])), "scipy.linalg" in sys.modules)
"""


def test_only_the_first_run_compiles_and_says_so(tmp_path):
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "text": True, "check": True}
    first, second = (
        subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, **options)
        for _ in range(2)
    )
    assert first.stdout.startswith("[3 4 0]")
    assert [line.split()[0] for line in first.stderr.splitlines()] == ["Compiling"]
    assert (second.stdout, second.stderr) == ("[3 4 0] False\n", "")
