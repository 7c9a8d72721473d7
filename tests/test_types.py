"""mypy can only find a slip where the types are real, so few signatures may have a loose one."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted(
    path
    for package in ("ableapp", "kb", "learners")
    for path in (ROOT / package).rglob("*.py")
    if "migrations" not in path.parts
)
LOOSE = r"\b(Any|JsonValue)\b|\[str, object\]|\b(dict|list|tuple|set|Mapping|Callable)\b(?!\[)"
LARGEST_SHARE = 0.40


def loose_pattern(trees):
    """Also matches the names that merely stand for a loose type."""
    pattern = LOOSE
    for _ in range(2):  # an alias may rest on another
        aliases = {
            node.targets[0].id
            for tree in trees
            for node in tree.body
            if isinstance(node, ast.Assign)
            and isinstance(node.targets[0], ast.Name)
            and isinstance(node.value, ast.Subscript | ast.BinOp | ast.Name)
            and re.search(pattern, ast.unparse(node.value))
        }
        pattern = "|".join([LOOSE, *(rf"\b{name}\b(?!\[)" for name in aliases)])
    return pattern


def signatures():
    """Each function's place, and whether an argument or its result has a loose type."""
    trees = {path: ast.parse(path.read_text()) for path in SOURCES}
    pattern = loose_pattern(trees.values())
    for path, tree in trees.items():
        for function in ast.walk(tree):
            if isinstance(function, ast.FunctionDef):
                arguments = [node for node in ast.walk(function.args) if isinstance(node, ast.arg)]
                types = [function.returns, *(argument.annotation for argument in arguments)]
                written = " ".join(ast.unparse(one) for one in types if one)
                yield f"{path.relative_to(ROOT)}:{function.name}", bool(re.search(pattern, written))


def test_few_functions_have_a_loose_type():
    found = list(signatures())
    loose = [place for place, is_loose in found if is_loose]
    assert len(loose) <= LARGEST_SHARE * len(found), loose
