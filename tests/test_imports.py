"""Imports go one way, in Rust and in Python."""

import ast
import graphlib
import re
import subprocess
import sys

import pytest

from tests.cases import ROOT

RUST_LAYERS = (
    "allocator diagnostic json schema witness log kip recall input record scan report table jobs "
    "python"
)


def test_each_rust_module_uses_only_those_before_it():
    layers = RUST_LAYERS.split()
    assert {path.stem for path in (ROOT / "src").iterdir()} == {*layers, "lib"}
    for rank, layer in enumerate(layers):
        for path in [*ROOT.glob(f"src/{layer}.rs"), *ROOT.glob(f"src/{layer}/**/*.rs")]:
            source = path.read_text(encoding="utf-8")
            paths = " ".join(re.findall(r"\bcrate::(\w+|\{[^}]*\})", source))
            used = set(re.findall(r"(?<![:\w])\w+", paths))
            assert used.isdisjoint(layers[rank + 1 :]), path
            assert layer == "python" or "pyo3" not in source, path


def imported_by(node):
    """The names that `node` imports, within functions too, other than for annotations."""
    match node:
        case ast.If(test=ast.Name("TYPE_CHECKING")):
            pass
        case ast.Import(names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module, names):
            yield from (f"{module}.{alias.name}" for alias in names)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from imported_by(child)


def python_imports():
    """Each module of the package, with those that it imports."""
    paths = {}
    for path in (ROOT / "python").rglob("*.py*"):
        if path.suffix in {".py", ".pyi"}:
            parts = path.relative_to(ROOT / "python").with_suffix("").parts
            paths[".".join(parts).removesuffix(".__init__")] = path
    graph = {}
    for module, path in paths.items():
        names = imported_by(ast.parse(path.read_bytes())) if path.suffix == ".py" else ()
        modules = {name if name in paths else name.rpartition(".")[0] for name in names}
        graph[module] = modules & paths.keys()
    return graph


def test_python_modules_import_each_other_without_a_cycle():
    graph = python_imports()
    assert "onrecord._archive" in graph["onrecord._validation"]
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [
        (["validate"], {"pathlib"}),
        (["export", "votes"], {"json", "onrecord._verification"}),
    ],
)
def test_a_command_starts_without_what_it_does_not_need(command, unneeded):
    program = (
        "import atexit, sys; before = set(sys.modules);"
        "atexit.register(lambda: print(*set(sys.modules) - before, file=sys.stderr));"
        "from onrecord.cli import main; main()"
    )
    arguments = [sys.executable, "-c", program, *command, ROOT / "examples" / "decision.json"]
    imported = subprocess.run(arguments, capture_output=True, check=True).stderr.decode().split()
    assert "onrecord._core" in imported
    assert {"rich", "onrecord.witness", "onrecord.recall", *unneeded}.isdisjoint(imported)
