import ast
from graphlib import TopologicalSorter
from pathlib import Path

import termtide

LAYERS = [
    {"arrays"},
    {"errors", "results", "progress", "files", "latex", "entities", "wording", "compiling"},
    {"settings", "workers"},
    {"store"},
    {"readers"},
    {"harvesting", "cleaning"},
    {"corpus"},
    {"concordance"},
    {"terms"},
    {"lifecycles", "bursts"},
    {"topics", "themes", "actors"},
    {"forecast"},
    {"analysis"},
    {"report"},
    {"run"},
    {"comparison", "demo"},
    {"app"},
    {"cli"},
    {"__init__", "__main__"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}


ROOT = Path(termtide.__file__).parent
FILES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imported(path):
    """The modules of termtide that a file names, within functions and for type checkers too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            home = getattr(node, "module", None)
            for alias in node.names:
                names = f"{home}.{alias.name}", home or alias.name
                yield from [name for name in names if name in FILES][:1]


IMPORTS = {name: set(imported(path)) for name, path in FILES.items()}


def part(module):
    return [*module.split("."), "__init__"][1]


def test_imports_run_one_way():
    pairs = {(part(one), part(other)) for one, others in IMPORTS.items() for other in others}
    assert ("terms", "corpus") in pairs
    assert [(one, other) for one, other in pairs if one != other and RANK[one] <= RANK[other]] == []


def test_no_files_import_each_other_in_a_circle():
    order = list(TopologicalSorter(IMPORTS).static_order())
    assert order.index("termtide.errors") < order.index("termtide.run.job")
