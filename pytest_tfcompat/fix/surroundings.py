"""Edits to what stands around a node: its class, its function, a test for it, or the Sequential that holds it."""

import ast
from string import Template

from pytest_tfcompat.analysis.interpret.paths import V1
from pytest_tfcompat.fix.code import Code, Replacement, Unfit
from pytest_tfcompat.fix.definitions import shipped_shims
from pytest_tfcompat.fix.spelling import Spelling
from pytest_tfcompat.model.edit import SHIM


def base(code: Code, spelling: Spelling, node: ast.AST, template: str) -> Replacement:
    bases = next((each.bases for each in code.ancestors(node) if isinstance(each, ast.ClassDef)), [])
    if len(bases) != 1:
        raise Unfit
    name = Template(template).substitute(member=code.text_of(bases[0]).rpartition(".")[2])
    if shim := SHIM.fullmatch(name):
        old = spelling.path_of(bases[0]).replace(V1, "tf.")
        if f"class {shim[1]}({old}):" not in shipped_shims().get(
            shim[1], ""
        ):  # A shim stands in only for its own base.
            raise Unfit
        return code.swap(bases[0], shim[1])
    if not spelling.exists(name):
        raise Unfit
    return code.swap(bases[0], spelling.of_code(name))


def _function(code: Code, node: ast.AST) -> ast.FunctionDef:
    """The method that `node` is, or is in, also through an inner function."""
    functions = [each for each in (node, *code.ancestors(node)) if isinstance(each, ast.FunctionDef)]
    if not functions:
        raise Unfit
    return next((each for each in functions if isinstance(code.parents[each], ast.ClassDef)), functions[0])


def decorator(code: Code, node: ast.AST, text: str) -> Replacement:
    """The innermost decorator."""
    return code.line_before(_function(code, node), f"@{text}")._replace(is_shared=True)


def parameter(code: Code, node: ast.AST, text: str) -> list[Replacement]:
    """Add one such as `training=None`, unless it is there. It comes last, but before `**kwargs`."""
    function, name = _function(code, node), text.partition("=")[0]
    given = function.args
    if name in (each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs)):
        return []
    if any(isinstance(each, ast.Name) and each.id == name for each in ast.walk(function)):
        raise Unfit
    if given.kwarg:
        place = code.text.rindex("**", 0, code.bounds(given.kwarg)[0])
        return [Replacement(place, place, f"{text}, ", is_shared=True)]
    parts = [each for each in ast.iter_child_nodes(given) if isinstance(each, ast.arg | ast.expr)]
    if not parts:
        raise Unfit
    place = max(code.bounds(each)[1] for each in parts)
    return [Replacement(place, place, f", {text}", is_shared=True)]


def first_layer(code: Code, layer: ast.AST, text: str) -> list[Replacement]:
    """Put `text` before a layer that starts a Sequential. Raises Unfit where that cannot be told."""
    match parent := code.parents[layer]:
        case ast.List(members) if _makes_a_sequential(code.parents[parent]):
            start = code.bounds(members[0])[0]
            return [Replacement(start, start, f"{text}, ", is_shared=True)] if members[0] is layer else []
        case ast.Call(called) if called is layer:  # In a functional model, the Input has the shape.
            return []
        case ast.Call(ast.Attribute(model, "add")) if isinstance(statement := code.parents[parent], ast.Expr):
            if _is_still_empty(code, model, statement):
                return [code.line_before(statement, f"{code.text_of(model)}.add({text})")._replace(is_shared=True)]
            return []
    raise Unfit


def _is_still_empty(code: Code, model: ast.expr, statement: ast.stmt) -> bool:
    """Going by the statements before `statement` in its own block."""
    block: list[ast.stmt] = getattr(code.parents[statement], "body", [])
    for earlier in reversed(block[: block.index(statement)] if statement in block else []):
        match earlier:
            case ast.Expr(ast.Call(ast.Attribute(other, "add"))) if ast.unparse(other) == ast.unparse(model):
                return False
            case ast.Assign([target], ast.Call(_, []) as made) if ast.unparse(target) == ast.unparse(model):
                if _makes_a_sequential(made) and all(keyword.arg == "name" for keyword in made.keywords):
                    return True
        if ast.unparse(model) in ast.unparse(earlier):
            break
    raise Unfit


def _makes_a_sequential(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Sequential")


def presence_tests(code: Code, read: ast.Attribute, new_name: str) -> list[Replacement]:
    """`hasattr(x, "lr")` is renamed with `x.lr`. Left as it is, it would skip the edited line without a word."""
    if "hasattr" not in code.text:  # Most files have none, and need no walk for each edit.
        return []
    scope = next((each for each in code.ancestors(read) if isinstance(each, ast.FunctionDef)), code.tree)
    found = []
    for node in ast.walk(scope):
        match node:
            case ast.Call(ast.Name("hasattr"), [owner, ast.Constant(name) as text]) if name == read.attr:
                if not new_name.isidentifier() or ast.dump(owner) != ast.dump(read.value):
                    raise Unfit
                found.append(code.swap(text, code.text_of(text).replace(read.attr, new_name))._replace(is_shared=True))
    return found
