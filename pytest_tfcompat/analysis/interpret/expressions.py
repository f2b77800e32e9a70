"""Following values through names and attributes. This runs for every node, so it tests types with `is`."""

from __future__ import annotations

import ast
import builtins
import sys
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

from pytest_tfcompat.analysis.interpret import guards
from pytest_tfcompat.analysis.interpret.guesses import OTHER_FRAMEWORKS, guessed_class
from pytest_tfcompat.analysis.interpret.paths import ROOTS, SURVEYED, V1, is_name, last_word
from pytest_tfcompat.analysis.interpret.sites import Arguments, Origin, Shown, Site, span_of
from pytest_tfcompat.analysis.interpret.values import (
    BOTH,
    PLAIN,
    UNKNOWN,
    Class,
    Derived,
    Dtype,
    Either,
    Function,
    Instance,
    KerasIdentifier,
    Literal,
    Module,
    Parameter,
    PerRelease,
    Place,
    Value,
    doubted,
    either,
    is_none,
    possible,
    presumed,
    text_of,
    without_fallback,
)
from pytest_tfcompat.analysis.interpret.witness import shown_by
from pytest_tfcompat.model.pattern import SiteKind
from pytest_tfcompat.sources.trace.facts import key_of

if TYPE_CHECKING:
    from pytest_tfcompat.analysis.interpret.project import Project

MAX_PATH = 120
MAX_CALL_DEPTH = 12
_BUILTINS = {name: f"builtins.{name}" for name in dir(builtins)}
_TF = ast.Name("tf")
# A star import or `%run` may hide the import of these names.
_CUSTOMARY = {"tf": "tf", "keras": "keras"}
# None of these has a class that is named like one of TensorFlow's, and is used in its place.
_NO_LOOK_ALIKES = sys.stdlib_module_names | {"numpy", "pylab", "matplotlib"}


@dataclass(slots=True, eq=False)
class Scope:
    """`replaced` holds, inside a branch, what each name that the branch has set was before it."""

    names: dict[str, Value]
    parent: Scope | None
    is_class: bool = False
    replaced: dict[str, Value | None] | None = None


@dataclass(slots=True, eq=False)
class Attempt:
    """A `try` that expects a name to be missing. `failed` are the releases on which one is."""

    imports: bool
    attributes: bool
    failed: int = 0
    decided: bool = False


@dataclass(slots=True, eq=False)
class Context:
    """What holds at the line being read."""

    origin: Origin
    scope: Scope
    place: Place | None = None
    function: Function | None = None
    instance: Instance | None = None
    sides: int = BOTH
    penalty: int = 0
    attempt: Attempt | None = None
    among: Either | None = None  # the alternatives that are being gone through
    returned: list[tuple[Value, int]] = field(default_factory=list)
    lists: list[Value] = field(default_factory=list)  # the function's tuples that stand for a list
    shared: tuple[str, ...] = ()  # names that are declared global


class Expressions:
    """The base of the interpreter. As in `ast.NodeVisitor`, `visit_Call` handles an `ast.Call`, and so on."""

    visitors: ClassVar[dict[type, Callable[[Any, Any], Value]]]

    def __init_subclass__(cls) -> None:
        kinds = (*ast.expr.__subclasses__(), *ast.stmt.__subclasses__())
        cls.visitors = {kind: getattr(cls, f"visit_{kind.__name__}", cls.generic_visit) for kind in kinds}

    def __init__(self, project: Project, path: str, module: Module) -> None:
        self.project, self.path, self.module, self.globals = project, path, module, module.names
        self.listener, self.words = project.listener, project.listener.words
        self.at = Context(Origin(path), Scope(module.names, None))
        self.unread: deque[Function] = deque()  # functions whose bodies are still to be read
        # The sites whose results are followed, by the expression or the local name that holds the result.
        self.results: dict[ast.AST | tuple[Scope, str], list[Site]] = {}
        self.libraries: set[str] = set()  # the top-level names that the module imports
        self.attached: dict[str, Value] = {}  # what the module stores on TensorFlow itself, as in `tf.model = ...`
        self.shown: dict[ast.AST, Shown] = {}  # what a run showed of the expressions that have been read
        self._depth = 0

    def import_module(self, name: str, level: int = 0) -> Value:
        self.libraries.add(name.partition(".")[0])
        return self.project.find(name, level, self.path)

    def result_of(self, function: Function) -> Value:
        if function.unread is not None and self._depth < MAX_CALL_DEPTH:
            read, function.unread = function.unread, None
            self._depth += 1
            read()
            self._depth -= 1
        return function.returns

    def evaluate(self, node: ast.AST) -> Value:
        return self.visitors[type(node)](self, node)

    def generic_visit(self, node: ast.AST) -> Value:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                self.evaluate(child)
        return UNKNOWN

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Value:
        return text_of(*map(self.evaluate, node.values))

    def visit_Constant(self, node: ast.Constant) -> Value:
        return Literal(node.value)

    def visit_Name(self, node: ast.Name | ast.Attribute) -> Value:
        """A name or a chain of attributes that is not being called."""
        if isinstance(node, ast.Attribute):
            value = self.attribute(owner := self._owner(node), node.attr)
            if self.at.origin.run is not None:
                value = self.witness_read(value, node)
            is_stored = type(value) is str and type(owner) is not str and _holds(owner, node.attr)
            if is_stored and type(value) is str and value.startswith(SURVEYED) and "(" not in value:
                return value  # The line that stored it there is the one to change.
        elif (local := self.at.scope.names.get(node.id)) is None:
            value = self.reference(node)
        else:
            value = local
        if type(value) is str:
            if value.startswith(ROOTS) and (type(node) is ast.Attribute or (value[-1] != ")" and is_name(value))):
                if value in self.listener.versions:
                    return self.listener.versions[value]
                self.note("use", value, node)
                return value
            if type(node) is ast.Attribute and value.startswith(SURVEYED):
                self.note("use", value, node)
                return value
        elif type(value) is Function:
            value.is_referenced = True
        elif type(value) is Either:
            for option, _ in value.options:
                if type(option) is Function:
                    option.is_referenced = True
            if value.has_name:
                self.for_each(value, lambda option: self._note_name(option, node))
                return value
        if type(node) is ast.Attribute:
            self._note_member(value, node)
        return value

    def witness(
        self,
        in_source: Value,
        node: ast.expr,
        nodes: Sequence[ast.expr | ast.keyword] = (),
        arguments: Arguments | None = None,
    ) -> Shown | None:
        """What the run showed of `node`. From here on, each site at `node` is held against that."""
        run = self.at.origin.run
        if run is None or (fact := run.facts.get(key_of(node))) is None:
            return None
        shown = self.shown[node] = shown_by(fact, in_source, nodes, arguments)
        return shown

    def note_shown(self, kind: SiteKind, shown: Shown, node: ast.expr) -> list[str]:
        """Note a site for each library's object that the run showed at `node`, and return their paths."""
        found = []
        for paths, arguments in shown.targets.items():
            if paths and paths[0].startswith(SURVEYED):
                # Of an object's names, one that the new release keeps: the line does not say which it uses.
                path = next((each for each in paths if is_name(each) and self.listener.present(each) == BOTH), paths[0])
                found.append(path := path.removesuffix("().__init__"))
                if site := self.note(kind, path, node, arguments):
                    site.is_from_run, site.arguments = True, arguments
        return found

    def witness_read(self, value: Value, node: ast.expr) -> Value:
        """`value`, with what the run showed it to be, if the source does not say."""
        shown = self.witness(value, node)
        return with_shown(value, self.note_shown("use", shown, node)) if shown else value

    def _note_name(self, value: Value, node: ast.expr) -> None:
        if type(value) is str:
            self.note("use", value, node)

    def _note_member(self, value: Value, node: ast.Attribute) -> None:
        if type(value) is not Function:
            self.project.untraced.add(node.attr)
        if node.attr in self.words or (type(value) in (Derived, Either) and self.listener.cares_for_member(node.attr)):
            self.note("use", value, node)
        self.guess("use", value, node, node)

    def guess(
        self, kind: SiteKind, real: Value, member: ast.Attribute, node: ast.expr, arguments: Arguments | None = None
    ) -> None:
        """Note `model.fit()` as a call of Keras's `fit`, in case `model` is never traced to its class."""
        if type(real) is str and not real.startswith(ROOTS):
            held_in = last_word(real.rpartition(".")[0])
        elif type(real) is Derived:
            held_in = last_word((real.parameter.name + real.path).rpartition(".")[0])
        else:
            return
        if not self.listener.cares_for_member(member.attr):
            return
        variable = getattr(member.value, "id", None) or getattr(member.value, "attr", "")
        owner = guessed_class(variable, member.attr) or guessed_class(held_in, member.attr)
        if not owner or (self.libraries & OTHER_FRAMEWORKS and not self.libraries & {"tensorflow", "keras"}):
            return
        if presumed(self.reference(_TF)) == V1[:-1] and owner.startswith("tf.data."):
            owner = V1 + owner.removeprefix("tf.")
        if site := self.note(kind, f"{owner}().{member.attr}", node, arguments):
            site.penalty += 1
            site.guessed_for = real

    def is_a(self, value: Value, *families: str) -> bool:
        """Whether `value`, or a member of it, is known by now to belong to one of the families."""
        if type(value) is str:
            return value.startswith(ROOTS) and any(name in families for name in self.listener.spellings(value))
        if type(value) in (Either, Parameter, Derived, tuple):
            return any(type(each) is str and self.is_a(each, *families) for each in possible(value, members=True))
        return False

    visit_Attribute = visit_Name

    def reference(self, node: ast.expr) -> Value:
        """The value of `node`. If it is a name or an attribute, noting its last word is left to the caller."""
        if type(node) is ast.Name:
            scope: Scope | None = self.at.scope
            while scope is not None:
                if (value := scope.names.get(node.id)) is not None:
                    return value
                scope = scope.parent
            return self._unbound(node.id)
        if type(node) is not ast.Attribute:
            return self.visitors[type(node)](self, node)
        return self.attribute(self._owner(node), node.attr)

    def _owner(self, node: ast.Attribute) -> Value:
        inner = node.value
        owner = self.at.scope.names.get(inner.id) if type(inner) is ast.Name else None  # The commonest case, quickly.
        if owner is None:
            owner = self.reference(inner)
            if type(inner) is ast.Attribute:
                in_source = owner
                if self.at.origin.run is not None:
                    owner = self.witness_read(owner, inner)
                self._note_member(in_source, inner)
        return owner

    def _unbound(self, name: str) -> Value:
        if name in _BUILTINS:
            return _BUILTINS[name]
        if name in _CUSTOMARY and self.listener.present(f"tf.{name}") and "tf" in self.module.starred:
            return f"tf.{name}"
        return doubted(_CUSTOMARY[name]) if name in _CUSTOMARY else self.from_stars(name)

    def from_stars(self, name: str) -> Value:
        """What the module's star imports of libraries make of `name`. The last one that has it wins."""
        starred = self.module.starred
        for index in reversed(range(len(starred))):
            path = f"{starred[index]}.{name}"
            if is_name(path) and (has := self.listener.present(path)) != 0:
                others = starred[index + 1 :] if has else starred[:index] + starred[index + 1 :]
                return doubted(path) if any(self.may_export(other, name) for other in others) else path
        return UNKNOWN

    def may_export(self, library: str, name: str) -> bool:
        if is_name(f"{library}."):
            return self.listener.present(f"{library}.{name}") != 0
        return not (name[0].isupper() and library.partition(".")[0] in _NO_LOOK_ALIKES)

    def attribute(self, owner: Value, name: str) -> Value:
        if type(owner) is str:
            if owner in self.listener.versions:
                return guards.attribute(self.listener.versions[owner], name)
            if owner == "tf" and name in self.attached:
                return self.attached[name]
            if name == "contrib" and owner == V1[:-1]:  # 1.x code, of which only the import has been changed.
                return "tf.contrib"
            return f"{owner if len(owner) < MAX_PATH else self.listener.shorten(owner)}.{name}"
        if type(owner) is Instance:
            found = owner.of.find(name, inherited_only=owner.inherited_only)
            if found is None:
                return f"{self.library_view(owner)}.{name}"
            is_property = type(found) is Function and found.decorator.endswith("property")
            return self.result_of(found) if is_property and type(found) is Function else found
        if type(owner) is Parameter:
            for passed in owner.values:
                if type(passed) is Instance and type(found := passed.of.find(name)) is Function:
                    return found
            return Derived(owner, f".{name}")
        if type(owner) is Derived:
            return Derived(owner.parameter, f"{owner.path}.{name}") if len(owner.path) < MAX_PATH else f"?.{name}"
        if type(owner) is Module:
            if owner is not self.module:
                self.project.exported.add((owner.label, name))
            found = owner.names.get(name)
            return self.project.submodule(owner, name) if found is None else found
        if type(owner) is Either:
            if lost := without_fallback(owner):
                return self.attribute(lost, name)
            objects = [each for each in owner.options if type(each[0]) is not Dtype and not is_none(each[0])]
            found = either([(self.attribute(option, name), sides) for option, sides in objects], owner.doubt)
            is_version = type(likely := presumed(found)) is str and likely in self.listener.versions
            return likely if is_version else found
        if type(owner) is Class:
            found = owner.find(name)
            return f"{next(iter(owner.library_bases), UNKNOWN)}.{name}" if found is None else found
        if type(owner) is PerRelease:
            return guards.attribute(owner, name)
        if type(owner) is Function:
            return f"{owner.decorator}().{name}" if owner.decorator else f"?.{name}"
        return UNKNOWN if type(owner) is Dtype else f"{PLAIN}.{name}"

    @staticmethod
    def library_view(instance: Instance) -> str:
        """The path of an instance of a project's class, for what it does not define itself."""
        bases = instance.of.library_bases
        ours = [base for base in bases if base.startswith(ROOTS)]
        return f"{(ours or bases)[0]}()" if bases and bases[0] != UNKNOWN else UNKNOWN

    def for_each(self, value: Either, action: Callable[[Value], Value | None]) -> Value:
        """Do `action` with each alternative, on the releases that hold it."""
        at, results = self.at, []
        outer, outer_among = at.sides, at.among
        at.among = outer_among or value
        for option, sides in value.options:
            if sides & outer and not is_none(option):
                at.sides = sides & outer
                result = action(option)
                results.append((UNKNOWN if result is None else result, sides))
        at.sides, at.among = outer, outer_among
        return either(results, value.doubt)

    def note(self, kind: SiteKind, target: Value, node: Any, arguments: Arguments | None = None) -> Site | None:
        """Tell the listener of a site, if it may care."""
        at = self.at
        shown = self.shown.get(node) if self.shown and type(target) is not KerasIdentifier else None
        if shown and arguments and shown.arguments and arguments is shown.arguments.in_source:
            arguments = shown.arguments
        if type(target) is str:
            if at.attempt is not None and is_name(target):
                self._expect_missing(at.attempt, target, importing=not isinstance(node, ast.expr))
            if not self.listener.cares(target) and not (
                arguments and self.listener.keywords & arguments.keywords.keys()
            ):
                return None
        elif type(target) is Either:
            self.for_each(target, lambda option: UNKNOWN if self.note(kind, option, node, arguments) else None)
            return None
        # In a chain of calls over several lines, a method is found where its name is.
        named = node.func if type(node) is ast.Call else node
        line: int = (named.end_lineno or node.lineno) if type(named) is ast.Attribute else node.lineno
        last = node.end_lineno if isinstance(node, ast.expr) else line
        site = Site(kind, target, arguments, at.origin, line, last or line, at.place, at.function, at.sides, at.penalty)
        site.span, site.among, site.is_import = span_of(node), at.among, type(node) is ast.alias
        if shown and not _is_operator(target):
            site.shown = shown
            shown.sites.append(site)
        self.listener.note(site)
        if site.is_followed:
            self.results.setdefault(node, []).append(site)
        return site

    def sites_behind(self, node: ast.expr) -> list[Site]:
        """The followed sites whose result `node` is."""
        return self.results.get((self.at.scope, node.id) if type(node) is ast.Name else node, [])

    def _expect_missing(self, attempt: Attempt, name: str, *, importing: bool) -> None:
        if (attempt.imports if importing else attempt.attributes) and (has := self.listener.present(name)) is not None:
            attempt.decided = True
            attempt.failed |= self.at.sides & ~has
            self.at.sides &= has


def with_shown(value: Value, paths: list[str]) -> Value:
    """`value`; and if the source could not trace it to a library, also the `paths` that a run showed."""
    is_untraced = not value.startswith(SURVEYED) if type(value) is str else type(value) in (Derived, Parameter)
    return either((each, BOTH) for each in (value, *paths)) if is_untraced and paths else value


def _is_operator(target: Value) -> bool:
    """An operator's site may stand at the expression that is its operand, as in `if x.ready:`."""
    path = target.path if type(target) is Derived else target
    return type(path) is str and path.endswith(("__bool__", "__iter__", "__hash__"))


def _holds(owner: Value, name: str) -> bool:
    """Whether `name` is an attribute that the project itself gave to one of its modules, classes or objects."""
    holder = owner.of if type(owner) is Instance else owner
    return type(holder) is Module or (type(holder) is Class and holder.find(name) is not None)
