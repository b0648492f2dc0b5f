import ast
from pathlib import Path

import termtide

LAYERS = [
    {"errors", "results", "progress", "files", "latex", "wording"},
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
    {"cli"},
    {"__init__", "__main__"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, *parts = (prefix + alias.name).split(".")
                if package == "termtide":
                    yield parts[0]


def test_imports_run_one_way():
    root = Path(termtide.__file__).parent
    imports = {
        (path.relative_to(root).parts[0].removesuffix(".py"), other)
        for path in root.rglob("*.py")
        for other in imported_parts(path)
    }
    assert ("terms", "corpus") in imports
    assert [
        (one, other) for one, other in imports if one != other and RANK[one] <= RANK[other]
    ] == []
