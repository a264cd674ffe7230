"""Imports point one way, those inside functions and for type checking included."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import textklas

PACKAGE = Path(textklas.__file__).parent
# A module may import from its own line, and from the lines above.
LAYERS = """
errors files limits labels metrics parts progress compiled
tables
wordlists
config text
tasks
data
features neural entities
classifiers
explain
model
training batch
reports monitoring labelling
estimators serve spark cli __main__
"""
LAYER = {name: at for at, line in enumerate(LAYERS.splitlines()) for name in line.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            base = f"{node.module}.".removeprefix("textklas.")
            if node.module.partition(".")[0] == "textklas":
                yield from (
                    base + a.name if base + a.name in MODULES else base[:-1] for a in node.names
                )
        elif isinstance(node, ast.Import):
            yield from (
                a.name.partition(".")[2] for a in node.names if a.name.startswith("textklas.")
            )


GRAPH = {name: set(imports(path)) - {""} for name, path in MODULES.items()}


def package(module):
    return module.partition(".")[0]


def test_no_module_imports_a_later_stage():
    pairs = [(module, used) for module in GRAPH for used in GRAPH[module]]
    assert len(pairs) > 500
    assert [pair for pair in pairs if LAYER[package(pair[0])] < LAYER[package(pair[1])]] == []


def test_neither_modules_nor_packages_import_in_a_circle():
    packages = TopologicalSorter()
    for module, used in GRAPH.items():
        packages.add(package(module), *{package(each) for each in used} - {package(module)})
    assert set(packages.static_order()) == set(LAYER)
    assert set(TopologicalSorter(GRAPH).static_order()) == set(MODULES)


def test_a_class_name_has_one_meaning():
    names = [
        node.name
        for path in MODULES.values()
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    ]
    assert [name for name in set(names) if names.count(name) > 1] == []
