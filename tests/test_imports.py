"""Data flows one way, and imports follow it."""

import ast

from support import ROOT

PACKAGE = ROOT / "src" / "roc_workbook"
# Each may import only from those before it.
LAYERS = [
    *(
        "version",
        "limits",
        "errors",
        "arrays",
        "text",
        "progress",
        "options",
        "keywords",
        "examples",
        "result",
    ),
    *("cases", "output", "reading", "stats", "layout", "xlsx", "record", "check", "workbook", "homework"),
    *("build", "api", "cli"),
]
# What a part must not know, although it comes earlier.
STRANGERS = {
    "stats": {"reading", "options", "output"},
    "layout": {"cases", "reading", "stats", "options"},
    "xlsx": {"cases", "reading", "stats", "options"},
    "workbook": {"check"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("roc_workbook"):
            parts = node.module.split(".")[1:2] or [alias.name for alias in node.names]
            yield from parts


def test_imports_run_one_way():
    wrong = []
    for path in sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        allowed = {*LAYERS[: LAYERS.index(own) + 1]} - STRANGERS.get(own, set()) | {
            "__version__" * (own == "cli")
        }
        wrong += [(path.name, other) for other in imported(path) if other not in allowed]
    assert wrong == []
