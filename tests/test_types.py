"""mypy can only find a slip where the types are real, so few signatures may have a loose one."""

import ast
import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted(
    path
    for package in ("ableapp", "kb", "learners")
    for path in (ROOT / package).rglob("*.py")
    if "migrations" not in path.parts
)
LOOSE = r"\b(Any|JsonValue)\b|\[str, object\]|\b(dict|list|tuple|set|Mapping|Callable)\b(?!\[)"
LARGEST_SHARE = 0.06


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def is_loose(written, aliases):
    """`aliases` are the names that merely stand for a loose type where this is written."""
    return bool(re.search(LOOSE, written) or aliases.intersection(re.findall(r"\w+", written)))


def loose_aliases(trees):
    """By module: those that it defines, and those that it imports."""
    found = defaultdict(set)
    for _ in range(3):  # an alias may rest on another, which may be imported
        for path, tree in trees.items():
            own = found[module_of(path)]
            for node in ast.walk(tree):
                if isinstance(node, ast.ImportFrom):
                    own.update(one.asname or one.name for one in node.names if one.name in found[node.module])
            for node in tree.body:
                match node:
                    case ast.Assign([ast.Name(name)], ast.Subscript() | ast.BinOp() | ast.Name()):
                        if is_loose(ast.unparse(node.value), own):
                            own.add(name)
    return found


def signatures():
    """Each function's place, and whether an argument or its result has a loose type."""
    trees = {path: ast.parse(path.read_text()) for path in SOURCES}
    aliases = loose_aliases(trees)
    for path, tree in trees.items():
        for function in ast.walk(tree):
            if isinstance(function, ast.FunctionDef):
                arguments = [node for node in ast.walk(function.args) if isinstance(node, ast.arg)]
                types = [function.returns, *(argument.annotation for argument in arguments)]
                written = " ".join(ast.unparse(one) for one in types if one)
                yield f"{path.relative_to(ROOT)}:{function.name}", is_loose(written, aliases[module_of(path)])


def test_few_functions_have_a_loose_type():
    found = list(signatures())
    loose = [place for place, has_loose_type in found if has_loose_type]
    assert len(loose) <= LARGEST_SHARE * len(found), loose
