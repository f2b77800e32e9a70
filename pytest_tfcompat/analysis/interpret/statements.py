"""Following values through statements: assignments, imports, definitions, and the branches that a version decides."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pytest_tfcompat.analysis.interpret import guards
from pytest_tfcompat.analysis.interpret.calls import Calls
from pytest_tfcompat.analysis.interpret.expressions import Attempt, Context, Scope
from pytest_tfcompat.analysis.interpret.paths import SURVEYED, is_name
from pytest_tfcompat.analysis.interpret.sites import Arguments
from pytest_tfcompat.analysis.interpret.tensors import SYMBOLIC, TENSOR
from pytest_tfcompat.analysis.interpret.values import (
    AFTER,
    BOTH,
    UNKNOWN,
    Class,
    Instance,
    Literal,
    Module,
    PerRelease,
    Place,
    Value,
    doubted,
    either,
    presumed,
)

_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_SIMPLE = (ast.Import, ast.ImportFrom, ast.Assign, ast.Return, ast.Expr)
_LIST, _MAKE_LISTS = "builtins.list()", (ast.List, ast.ListComp)
_Changed = dict[str, Value]


class Statements(Calls):
    def run(self, body: Sequence[ast.stmt]) -> None:
        at, visitors = self.at, self.visitors
        for statement in body:
            if not at.sides:
                return
            visitors[type(statement)](self, statement)

    def visit_Expr(self, node: ast.Expr) -> None:
        if type(node.value) is not ast.Constant:
            self.visitors[type(node.value)](self, node.value)

    def bind(self, name: str, value: Value) -> None:
        scope = self.at.scope
        if scope.replaced is not None and name not in scope.replaced:
            scope.replaced[name] = scope.names.get(name)
        scope.names[name] = value
        if self.results:
            self.results.pop((scope, name), None)

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        if type(node) is ast.AnnAssign and self.at.function is None:  # Python evaluates no local's annotation.
            self.evaluate(node.annotation)
        if node.value is not None:
            value = self.visitors[type(node.value)](self, node.value)
            if type(node.value) in _MAKE_LISTS and value and self.at.function is not None:
                self.at.lists.append(value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self.assign(target, value, node.value)

    visit_AnnAssign = visit_Assign

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Value:
        self.bind(node.target.id, value := self.evaluate(node.value))
        return value

    def assign(self, target: ast.expr, value: Value, source: ast.expr | None = None) -> None:
        if type(target) is ast.Name:
            sites = self.sites_behind(source) if self.results and source else None
            self.bind(target.id, value)
            if sites:
                self.results[self.at.scope, target.id] = sites
        elif type(target) is ast.Attribute:
            self._set_attribute(target, value, source)
        elif type(target) is ast.Tuple or type(target) is ast.List:
            for index, member in enumerate(target.elts):
                if type(value) is PerRelease and type(member) is ast.Name:
                    self.bind(member.id, guards.fold(lambda parts, at: parts[at], value, Literal(index)))
                elif type(value) is tuple:
                    self.assign(member, value[index] if len(value) == len(target.elts) else UNKNOWN)
                else:
                    self.assign(member, self.member_of(value) if self.is_a(value, TENSOR, SYMBOLIC) else UNKNOWN)
        elif type(target) is ast.Starred:
            self.assign(target.value, UNKNOWN)
        else:
            self.evaluate(target)

    def _set_attribute(self, target: ast.Attribute, value: Value, source: ast.expr | None) -> None:
        owner = self.evaluate(target.value)
        for site in self.sites_behind(source) if source else ():
            site.stored_on += (owner,)
        if presumed(owner) == "tf" and self.listener.present(f"tf.{target.attr}") == 0:
            self.attached[target.attr] = value
            return
        self.note_set(owner, target, value, source)
        holder = likely.of if type(likely := presumed(owner)) is Instance else likely
        if type(holder) is Class and not (type(value) is Literal and value.value is None):
            old = holder.attributes.get(target.attr)
            holder.attributes[target.attr] = value if old is None else either([(old, BOTH), (value, self.at.sides)])

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            module = self.import_module(alias.name)
            if type(module) is str and module.startswith(SURVEYED):
                self.note("use", module, alias)
            top = alias.name.partition(".")[0]
            self.bind(alias.asname or top, module if alias.asname else self.import_module(top))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        module = self.import_module(node.module or "", node.level)
        for alias in node.names:
            if alias.name != "*":
                value = self.attribute(module, alias.name)
                if type(module) is str and type(value) is str and value.startswith(SURVEYED):
                    if value in self.listener.versions:
                        value = self.listener.versions[value]
                    else:
                        self.note("use", value, alias)
                self.bind(alias.asname or alias.name, value)
            elif type(module) is Module:
                self._star_module(module)
            else:
                if type(module) is str and is_name(module + "."):
                    self.note("use", module, alias)
                self._star_library(module if type(module) is str else UNKNOWN)

    def _star_module(self, module: Module) -> None:
        """`from module import *`, for one of the project's modules."""
        public = module.names.get("__all__")
        listed = {each.value for each in public if type(each) is Literal} if type(public) is tuple else None
        for library in [*module.starred, *([] if module.is_complete else [UNKNOWN])]:
            self._star_library(library if listed is None else UNKNOWN)
        for name, value in list(module.names.items()):
            if listed is not None and name not in listed and name[0] != "_":  # The list may be extended later.
                old = self.globals.get(name) or self.from_stars(name)
                value = value if old == UNKNOWN else either([(old, BOTH), (value, BOTH)])
            if name[0] != "_" or name in (listed or ()):
                self.project.exported.add((module.label, name))
                self.bind(name, value)

    def _star_library(self, library: str) -> None:
        """`from library import *` replaces the names that it has, and one that is not known may replace any class."""
        for name, value in list(self.globals.items()):
            if is_name(path := f"{library}.{name}") and self.listener.present(path):
                if not (type(value) is str and self.listener.is_module(value)):
                    self.bind(name, path)
            elif type(value) is str and is_name(value) and not self.listener.is_module(value):
                own = value.rpartition(".")[2]
                if not is_name(path) and name == own and self.may_export(library, name):
                    self.bind(name, doubted(value))
        if library in self.module.starred:
            self.module.starred.remove(library)
        self.module.starred.append(library)

    def visit_Return(self, node: ast.Return) -> None:
        if node.value is not None:
            self.at.returned.append((self._handed_out("return", node.value), self.at.sides))

    def visit_Yield(self, node: ast.Yield) -> Value:
        if node.value is not None:
            self._handed_out("yield", node.value)
        return UNKNOWN

    def _handed_out(self, keyword: str, node: ast.expr) -> Value:
        """Evaluate what a `return` or a `yield` gives, and note the parts of a tuple as the statement's arguments."""
        value = self.evaluate(node)
        if keyword in self.words and type(node) is ast.Tuple and type(value) is tuple:
            parts = (
                _LIST if type(part) in _MAKE_LISTS or any(each is held for held in self.at.lists) else each
                for part, each in zip(node.elts, value, strict=False)
            )
            self.note("statement", (keyword,), node, Arguments(tuple(parts)))
        return value

    @contextmanager
    def _branch(self, sides: int, place: Place | None) -> Iterator[_Changed]:
        """Around the reading of one branch. At the end, the names that it set are restored and their values kept."""
        at, scope = self.at, self.at.scope
        outer_place, outer_replaced = at.place, scope.replaced
        replaced: dict[str, Value | None] = {}
        at.sides, at.place, scope.replaced = sides, place, replaced
        changed: _Changed = {}
        yield changed
        at.place, scope.replaced = outer_place, outer_replaced
        for name, old in replaced.items():
            changed[name] = scope.names[name]
            if old is None:
                del scope.names[name]
            else:
                scope.names[name] = old

    def _join(self, branches: list[tuple[_Changed, int]], *, by_version: bool) -> None:
        """Merge the names that branches set. Each is given with the releases on which it runs to its end."""
        at, names = self.at, self.at.scope.names
        at.sides = 0
        for _, sides in branches:
            at.sides |= sides
        elsewhere = BOTH & ~at.sides
        for name in {name: None for changed, _ in branches for name in changed}:
            held = [(changed.get(name, names.get(name)), sides and sides | elsewhere) for changed, sides in branches]
            value = either([(each, sides) for each, sides in held if each is not None])
            sites = self.results.get((at.scope, name))
            self.bind(name, guards.as_flag(value) if by_version else value)
            if sites:
                self.results[at.scope, name] = sites

    def visit_If(self, node: ast.If) -> None:
        at, test = self.at, self.condition(node.test)
        outer, penalty, place = at.sides, at.penalty, Place("if", UNKNOWN, at.place)
        at.penalty += guards.is_undecided(test)
        branches: list[tuple[dict[str, Value], int]] = []
        for body, sides in zip((node.body, node.orelse), guards.branches(test), strict=True):
            if not body:
                branches.append(({}, outer & sides))
                continue
            with self._branch(outer & sides, place) as changed:
                self.run(body)
            if type(test) is PerRelease and isinstance(body[-1], ast.Raise):
                # A check that refuses the new release has to go, and then what follows it will run.
                branches.append(({}, at.sides & AFTER))
            else:
                branches.append((changed, 0 if isinstance(body[-1], _EXITS) else at.sides))
        at.penalty = penalty
        self._join(branches, by_version=type(test) is PerRelease)
        if type(test) is not PerRelease and not at.sides:
            at.sides = outer

    def visit_Try(self, node: ast.Try) -> None:
        at = self.at
        outer, penalty, outer_attempt = at.sides, at.penalty, at.attempt
        caught = self._caught(node)
        attempt = Attempt(
            imports=bool(caught & {"ImportError", "ModuleNotFoundError"}), attributes="AttributeError" in caught
        )
        survivors: _Changed = {}  # what the body has set before it reaches a missing name
        with self._branch(outer, at.place) as changed:
            at.attempt = attempt if attempt.imports or attempt.attributes else outer_attempt
            at.penalty += "TypeError" in caught
            for line in node.body:
                if at.attempt is attempt and not attempt.failed:
                    survivors.update((name, at.scope.names[name]) for name in at.scope.replaced or ())
                self.run([line])
            at.attempt, at.penalty = outer_attempt, penalty
            self.run(node.orelse)
        branches = [(changed, 0 if isinstance(node.body[-1], _EXITS) and attempt.decided else at.sides)]
        only_names_fail = attempt.decided and (attempt.failed or all(map(_is_tensorflow_alone, node.body)))
        unset = dict.fromkeys(changed.keys() - at.scope.names.keys(), Literal(None))
        left: _Changed = {**unset, **survivors} if attempt.failed else {}
        for handler in node.handlers:
            # A fallback for a name that the survey does not know may never run.
            at.penalty += (attempt.imports or attempt.attributes) and not only_names_fail
            with self._branch(attempt.failed if only_names_fail else outer, at.place) as changed:
                if handler.type is not None:
                    self.evaluate(handler.type)
                if handler.name:
                    self.bind(handler.name, UNKNOWN)
                self.run(handler.body)
            branches.append((left | changed, 0 if isinstance(handler.body[-1], _EXITS) else at.sides))
            at.penalty = penalty
        self._join(branches, by_version=bool(only_names_fail))
        after, at.sides = at.sides or outer, outer
        self.run(node.finalbody)
        at.sides &= after

    visit_TryStar = visit_Try

    @staticmethod
    def _caught(node: ast.Try) -> set[str]:
        """What a `try` recovers from. A catch-all counts only around a few plain lines, where it is a probe."""
        caught: set[str] = set()
        for handler in node.handlers:
            only_logs = handler.name and all(isinstance(line, ast.Expr) for line in handler.body)
            if not _gives_up(handler.body[-1]):
                kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
                caught.update(getattr(kind, "id", "") if kind else "Exception" for kind in kinds)
                caught -= {"Exception", "BaseException"} if only_logs else set()
        is_probe = len(node.body) <= 3 and all(isinstance(line, _SIMPLE) for line in node.body)
        if is_probe and caught & {"Exception", "BaseException"}:
            caught |= {"ImportError", "AttributeError"}
        return caught

    def visit_For(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        at = self.at
        if isinstance(node, ast.While):
            self.condition(node.test)
        else:
            collection = self.evaluate(node.iter)
            self.apply_operator("__iter__", collection, node.iter)
            self.assign(node.target, self.member_of(collection))
        place, sides = at.place, at.sides
        at.place = Place("loop", UNKNOWN, place)
        self.run(node.body)
        at.place, at.sides = place, sides
        self.run(node.orelse)

    visit_AsyncFor = visit_While = visit_For

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
        at = self.at
        scope, place = at.scope, at.place
        at.scope, at.place = Scope({}, scope), Place("loop", UNKNOWN, place)
        collection: Value = UNKNOWN
        for generator in node.generators:
            collection = self.evaluate(generator.iter)
            self.apply_operator("__iter__", collection, generator.iter)
            self.assign(generator.target, self.member_of(collection))
            for test in generator.ifs:
                self.condition(test)
        members = [
            self.evaluate(part) for part in ((node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,))
        ]
        if isinstance(node, ast.DictComp | ast.SetComp):
            self.apply_operator("__hash__", members[0], node)
        at.scope, at.place = scope, place
        if type(collection) is PerRelease:  # [int(part) for part in version.split(".")]
            return guards.whole_numbers(collection if members[0] == "builtins.int()" else UNKNOWN)
        return UNKNOWN if isinstance(node, ast.DictComp) else (members[0], members[0])  # It may have any length.

    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp

    def visit_With(self, node: ast.With | ast.AsyncWith) -> None:
        at = self.at
        place, attempt, sides = at.place, at.attempt, at.sides
        for item in node.items:
            value = self.evaluate(item.context_expr)
            at.place = Place("with", value, at.place)
            if value == "contextlib.suppress()":
                caught = {getattr(kind, "id", "") for kind in getattr(item.context_expr, "args", ())}
                at.attempt = Attempt(imports="ImportError" in caught, attributes="AttributeError" in caught)
            if item.optional_vars is not None:
                self.assign(item.optional_vars, value)
        self.run(node.body)
        at.sides = at.sides if at.attempt is attempt else sides
        at.place, at.attempt = place, attempt

    visit_AsyncWith = visit_With

    def visit_Match(self, node: ast.Match) -> None:
        at = self.at
        self.evaluate(node.subject)
        outer, place = at.sides, Place("if", UNKNOWN, at.place)
        branches: list[tuple[_Changed, int]] = [({}, outer)]
        for case in node.cases:
            with self._branch(outer, place) as changed:
                self.run([ast.Expr(case.guard), *case.body] if case.guard else case.body)
            branches.append((changed, outer))
        self._join(branches, by_version=False)

    def in_context(self, context: Context, body: Sequence[ast.stmt]) -> None:
        outer, self.at = self.at, context
        self.run(body)
        self.at = outer


def _gives_up(last: ast.stmt) -> bool:
    """Whether a handler ends by raising or by leaving the program."""
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Call):
        return getattr(last.value.func, "attr", None) == "exit" or getattr(last.value.func, "id", None) == "exit"
    return isinstance(last, ast.Raise)


def _is_tensorflow_alone(line: ast.stmt) -> bool:
    """Whether a line in a `try` can fail only for want of one of TensorFlow's names."""
    if isinstance(line, ast.Import | ast.ImportFrom):
        modules = [line.module or ""] if isinstance(line, ast.ImportFrom) else [alias.name for alias in line.names]
        return all(module.partition(".")[0] in ("tensorflow", "keras") for module in modules)
    return isinstance(line, _SIMPLE)
