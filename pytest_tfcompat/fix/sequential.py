"""Putting a layer, such as an Input, before the first layer of a Sequential."""

import ast

from pytest_tfcompat.fix.code import Code
from pytest_tfcompat.fix.model import TextEdit, Unfit

_UNKNOWN = "The source does not show whether this is the first layer of a Sequential."


def before_the_first_layer(code: Code, layer: ast.AST, text: str) -> list[TextEdit]:
    """Put `text` before a layer that starts a Sequential. Before a later layer, nothing is put."""
    match parent := code.parent(layer):
        case ast.List(members) if _makes_a_sequential(code.parent(parent)):
            start = code.bounds(members[0])[0]
            return [code.insert(start, f"{text}, ")] if members[0] is layer else []
        case ast.Call(called) if called is layer:  # In a functional model, the Input has the shape.
            return []
        case ast.Call(ast.Attribute(model, "add")) if isinstance(statement := code.parent(parent), ast.Expr):
            if _is_still_empty(code, model, statement):
                return [code.line_before(statement, f"{code.text_of(model)}.add({text})")]
            return []
    raise Unfit(_UNKNOWN)


def _is_still_empty(code: Code, model: ast.expr, statement: ast.stmt) -> bool:
    """Going by the statements before `statement` in its own block."""
    block: list[ast.stmt] = getattr(code.parent(statement), "body", [])
    for earlier in reversed(block[: block.index(statement)] if statement in block else []):
        match earlier:
            case ast.Expr(ast.Call(ast.Attribute(other, "add"))) if ast.unparse(other) == ast.unparse(model):
                return False
            case ast.Assign([target], ast.Call(_, []) as made) if ast.unparse(target) == ast.unparse(model):
                if _makes_a_sequential(made) and all(keyword.arg == "name" for keyword in made.keywords):
                    return True
        if ast.unparse(model) in ast.unparse(earlier):
            break
    raise Unfit(_UNKNOWN)


def _makes_a_sequential(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Sequential")
