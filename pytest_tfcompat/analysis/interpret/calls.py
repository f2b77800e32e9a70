"""Following values through calls: of libraries, which are noted, and of the project's own code, which is entered."""

import ast

from pytest_tfcompat.analysis.interpret import guards
from pytest_tfcompat.analysis.interpret.expressions import with_shown
from pytest_tfcompat.analysis.interpret.operators import Operators
from pytest_tfcompat.analysis.interpret.paths import (
    IDENTIFIER_KEYWORDS,
    IDENTIFIER_POSITIONS,
    ROOTS,
    SURVEYED,
    is_name,
    last_word,
)
from pytest_tfcompat.analysis.interpret.sites import Arguments, Shown
from pytest_tfcompat.analysis.interpret.tensors import SYMBOLIC, TAKE_TENSOR_FUNCTIONS, TENSOR, dtype_of_result
from pytest_tfcompat.analysis.interpret.values import (
    BOTH,
    ELLIPSIS,
    MAX_ALTERNATIVES,
    PLAIN,
    UNKNOWN,
    Class,
    Derived,
    Either,
    Function,
    Instance,
    KerasIdentifier,
    Literal,
    Many,
    Observed,
    Parameter,
    PerRelease,
    Value,
    either,
    is_none,
    is_text,
    possible,
    presumed,
    text_of,
    without_fallback,
)
from pytest_tfcompat.sources.trace.facts import key_of

# These yield the members of their first argument.
_ITERATE = {f"builtins.{name}" for name in ("list", "tuple", "sorted", "reversed", "iter")} | {"tqdm.tqdm"}
_SPECIAL = frozenset(
    {
        *_ITERATE,
        "builtins.next",
        "builtins.enumerate",
        "builtins.zip",
        "builtins.getattr",
        "builtins.hasattr",
        "builtins.super",
        "builtins.dict",
        "builtins.__import__",
        "importlib.import_module",
        "pytest.importorskip",
        "functools.partial",
        "os.path.join",
        "functools.wraps().__call__",
        *guards.VERSION_PARSERS,
    }
)
_KEEP_TEXT = frozenset({"builtins.str", "os.fspath", "pathlib.Path"})
_PLAIN_METHODS = frozenset({*dir(str), *dir(list), *dir(dict), *dir(set)})
_TENSORFLOW_OR_UNKNOWN = (*ROOTS, UNKNOWN)
_MAKE_TENSORS = (*ROOTS, "numpy.", "cv2.")
_RETURN_NO_TENSOR = frozenset({"int_shape", "ndim", "dtype", "function", "is_tensor", "is_keras_tensor", "clone_model"})
_MAY_BE_FUNCTIONS = frozenset({Function, Parameter, Instance, Either})
_WORTH_PASSING = frozenset({str, Literal, Parameter, Derived, Instance, Either, Function, Many, tuple, dict})


def _is_tensorflow(target: str | Derived) -> bool:
    return target[0] != UNKNOWN if isinstance(target, str) else target.parameter.is_tensorflow


class Calls(Operators):
    def visit_Call(self, node: ast.Call) -> Value:
        callee = self.reference(node.func)
        visitors, arguments = self.visitors, Arguments()
        positional = []
        for argument in node.args:
            value = visitors[type(argument)](self, argument)
            if type(argument) is ast.Starred:
                arguments.more_positional = True
            elif not arguments.more_positional:
                positional.append(value)
        arguments.positional = tuple(positional)
        for keyword in node.keywords:
            value = visitors[type(keyword.value)](self, keyword.value)
            if keyword.arg is not None:
                arguments.keywords[keyword.arg] = value
            else:
                arguments.more_keywords = True
                arguments.keywords.update(value if type(value) is dict else {})
        if self.at.origin.run is not None and callee != "builtins.getattr":
            shown = self.witness(callee, node, [*node.args, *node.keywords], arguments)
            if shown is not None:
                return self._shown_call(shown, arguments, node)
        return self._call(callee, arguments, node)

    def _shown_call(self, shown: Shown, arguments: Arguments, node: ast.Call) -> Value:
        callee = shown.in_source
        is_named = type(callee) is Class or (type(callee) is str and is_name(callee))
        paths = [] if is_named else self.note_shown("call", shown, node)
        for path in paths:
            self._pass_to_library(path, last_word(path), arguments)
            if type(callee) is str and not callee.startswith(_TENSORFLOW_OR_UNKNOWN):
                self._note_identifiers(path, last_word(path), arguments, node)
        if self.results:
            for path in paths:
                self._pass_results(path, node)
        return with_shown(self._call(callee, arguments, node), [f"{path}()" for path in paths])

    def _call(self, callee: Value, arguments: Arguments, node: ast.Call) -> Value:
        positional = arguments.positional
        if self.results:
            self._pass_results(callee, node)
        if type(node.func) is ast.Attribute:
            method, receiver = node.func.attr, node.func.value
            if method == "format" and type(receiver) is ast.Constant:
                return Literal(receiver.value)
            if method == "join" and type(receiver) is ast.Constant and positional and type(positional[0]) is tuple:
                return text_of(*[part for member in positional[0] for part in (Literal(receiver.value), member)][1:])
            if method == "append" and type(receiver) is ast.Attribute and type(receiver.value) is ast.Name:
                self.note_set(self.reference(receiver.value), receiver, arguments.positional)
            self.guess("call", callee, node.func, node, arguments)
            if type(callee) is not Function:
                self.project.untraced.add(method)
            elif type(receiver) is ast.Name and type(owner := self.reference(receiver)) is Parameter:
                # One caller passes an object of the project's. Another may pass a library's.
                self.note("call", Derived(owner, f".{method}"), node, arguments)
            if method == "append" and type(receiver) is ast.Name:
                self._append(receiver.id, arguments)
            elif method == "astype" and (dtype := dtype_of_result(method, arguments)):
                return either([(self.invoke(callee, arguments, node), BOTH), (dtype, BOTH)])
        return self.invoke(callee, arguments, node)

    def _append(self, name: str, arguments: Arguments) -> None:
        names = self.at.scope.names
        if type(held := names.get(name)) is tuple and len(held) < MAX_ALTERNATIVES:
            names[name] = held + arguments.positional
        elif type(held) is tuple and held:
            names[name] = (*held[:-1], either((each, BOTH) for each in (held[-1], *arguments.positional)))

    def _pass_results(self, callee: Value, node: ast.Call) -> None:
        """Tell the sites behind the receiver and the arguments of a call where their results went."""
        receiver = [node.func.value] if type(node.func) is ast.Attribute else []
        for given in (*receiver, *node.args, *(keyword.value for keyword in node.keywords)):
            for site in self.sites_behind(given):
                site.passed_to += (f"{callee}.__call__" if type(callee) is str and callee[-1] == ")" else callee,)

    def note_set(self, owner: Value, target: ast.Attribute, value: Value, source: ast.expr | None = None) -> None:
        seen_as = self.library_view(owner) if type(owner) is Instance else owner
        arguments = Arguments((value,))
        if source and (shown := self.witness(self.attribute(seen_as, target.attr), target, [source], arguments)):
            self.note_shown("set", shown, target)
        if target.attr in self.words or (type(path := presumed(seen_as)) is str and path.startswith(ROOTS)):
            self.note("set", self.attribute(seen_as, target.attr), target, arguments)
        self.guess("set", self.attribute(seen_as, target.attr), target, target, arguments)

    def invoke(self, callee: Value, arguments: Arguments, node: ast.expr) -> Value:
        if type(callee) is str:
            return self._library_call(callee, arguments, node)
        if type(callee) is Function:
            return self._enter(callee, arguments, node)
        if type(callee) is Derived or type(callee) is Parameter:
            is_method = type(callee) is Derived and callee.path[-1] not in ")]"
            target = callee if is_method else self.extended(callee, ".__call__")
            if type(target) is not Derived:
                return UNKNOWN
            self._note_call(target, last_word(target.path), arguments, node)
            return self.extended(callee, "()")
        if type(callee) is Class:
            instance = Instance(callee)
            self._call_method(instance, "__init__", arguments, node)
            return instance
        if type(callee) is Instance:
            for name in ("build", "call"):  # Keras calls these.
                if type(method := callee.of.find(name)) is Function:
                    self._link(method)
            return self._call_method(callee, "__call__", arguments, node)
        if type(callee) is Either:
            if lost := without_fallback(callee):
                return self._library_call(lost, arguments, node)
            return self.for_each(callee, lambda option: self.invoke(option, arguments, node))
        return guards.call(callee, arguments.positional)

    def _call_method(self, instance: Instance, name: str, arguments: Arguments, node: ast.expr) -> Value:
        method = self.attribute(instance, name)
        return self.invoke(method, arguments, node) if type(method) in (Function, str) else UNKNOWN

    def _library_call(self, path: str, arguments: Arguments, node: ast.expr) -> Value:
        if path[-1] in ")]":
            path += ".__call__"
        if path in _SPECIAL:
            return self._special(path, arguments, node)
        if path in _KEEP_TEXT and len(arguments.positional) == 1 and is_text(arguments.positional[0]):
            return arguments.positional[0]
        if not path.startswith(_TENSORFLOW_OR_UNKNOWN):
            if last_word(path) in self.words or path.startswith(SURVEYED):
                self.note("call", path, node, arguments)
            if PerRelease in map(type, arguments.positional):
                return guards.call(path, arguments.positional)
        else:
            path = path.removesuffix("().__init__")
            self._note_call(path, last_word(path), arguments, node)
            if path == UNKNOWN and PerRelease in map(type, arguments.positional):
                return guards.call(path, arguments.positional)
        return self._result(path, arguments) if path.startswith(_MAKE_TENSORS) else path + "()"

    def _result(self, path: str, arguments: Arguments) -> Value:
        """What a call returns, beside what its arguments show: that it is symbolic, or its dtype."""
        word, options = last_word(path), list[Value]([path + "()"])
        if path.startswith(ROOTS) and self.is_a((*arguments.positional, *arguments.keywords.values()), SYMBOLIC):
            if word == "__call__" and "keras." in path:
                return SYMBOLIC
            if word.islower() and "(" not in path and word not in _RETURN_NO_TENSOR:
                options.append(SYMBOLIC)
        if dtype := dtype_of_result(path, arguments):
            options.append(dtype)
        return either((option, BOTH) for option in options) if len(options) > 1 else options[0]

    def _note_call(self, target: str | Derived, word: str, arguments: Arguments, node: ast.expr) -> None:
        """A call of something that is TensorFlow's, or may be."""
        may_matter = _is_tensorflow(target) or word in self.words
        may_matter = may_matter or not self.listener.keywords.isdisjoint(arguments.keywords)
        # A parameter's callers may be read later.
        may_matter = may_matter or (type(target) is Derived and word not in _PLAIN_METHODS)
        if may_matter:
            self.note("call", target, node, arguments)
        self._pass_to_library(target, word, arguments)
        self._note_identifiers(target, word, arguments, node)

    def _pass_to_library(self, target: str | Derived, word: str, arguments: Arguments) -> None:
        """Record which of the project's functions a library is handed, and that it calls some with tensors."""
        positional, keywords, is_tensorflow = arguments.positional, arguments.keywords, _is_tensorflow(target)
        if (takes_function := word in self.words) or is_tensorflow:
            for value in (*positional, *keywords.values()):
                if type(value) is Function or (takes_function and type(value) in _MAY_BE_FUNCTIONS):
                    self.mark_passed(value, target)
                elif takes_function and isinstance(value, tuple | dict):  # As in `metrics=[...]`.
                    for member in value.values() if isinstance(value, dict) else value:
                        self.mark_passed(member if type(member) is Function else UNKNOWN, target)
        if is_tensorflow and word in TAKE_TENSOR_FUNCTIONS and positional:
            self._hand_tensors(positional[0])

    def _note_identifiers(self, target: str | Derived, word: str, arguments: Arguments, node: ast.expr) -> None:
        """Note the arguments that name a member of Keras by text, as `optimizer="adam"` does."""
        shown = self.shown.get(node) if self.shown else None
        if shown and shown.arguments and shown.arguments.in_source is arguments:
            arguments = shown.arguments
        positional, keywords, is_tensorflow = arguments.positional, arguments.keywords, _is_tensorflow(target)
        if word == "get" and positional:
            if (
                is_tensorflow
                and type(target) is str
                and (module := target.split(".")[-2]) in IDENTIFIER_KEYWORDS.values()
            ):
                self._note_identifier(module, positional[0], node, sure=True)
            else:
                container = target[:-4] if isinstance(target, str) else Derived(target.parameter, target.path[:-4])
                self.note_key(container, positional[0], node)
        elif word in IDENTIFIER_POSITIONS:
            for module, value in zip(IDENTIFIER_POSITIONS[word], positional, strict=False):
                if module:
                    self._hand_tensors(value)
                    self._note_identifier(module, value, node, sure=True)
        for name in keywords:
            if name in IDENTIFIER_KEYWORDS:
                if is_tensorflow or word == "compile":
                    self._hand_tensors(keywords[name])
                is_keras = word == "compile" or (type(target) is str and "keras." in target)
                if is_keras or not is_tensorflow or type(target) is Derived:
                    given = next((k.value for k in getattr(node, "keywords", ()) if k.arg == name), node)
                    self._note_identifier(IDENTIFIER_KEYWORDS[name], keywords[name], given, sure=is_keras)

    def _hand_tensors(self, given: Value) -> None:
        """The framework calls the functions in `given`, such as a loss or an activation, with tensors."""
        for function in possible(given, members=True):
            for parameter in function.parameters if type(function) is Function else ():
                if not parameter.values:
                    self.pass_value(parameter, TENSOR)

    def _note_identifier(self, module: str, text: Value, node: ast.expr, *, sure: bool) -> None:
        if type(text) is not str and (site := self.note("call", KerasIdentifier(module, text), node, Arguments())):
            site.penalty += not sure
            site.is_from_run = type(text) is Observed

    def mark_passed(self, value: Value, receiver: Value) -> None:
        """Record that `value`, if it is a function, was passed to `receiver`."""
        if type(value) is Either:
            for option, _ in value.options:
                self.mark_passed(option, receiver)
        elif type(value) is Instance:
            method = value.of.find("__call__") or value.of.find("call")
            self.mark_passed(method if type(method) is Function else UNKNOWN, receiver)
        elif type(value) is Function or type(value) is Parameter:  # noqa: SIM102
            if len(value.given_to) < 4 * MAX_ALTERNATIVES and receiver not in value.given_to:
                value.given_to += (receiver,)

    def _link(self, function: Function) -> None:
        function.called_on |= self.at.sides
        place = self.at.place
        while place is not None and place.kind != "def":
            if place.kind == "with":
                self.mark_passed(function, place.value)
            place = place.parent
        if self.at.function is not None:
            if function.callers is None:
                function.callers = set()
            function.callers.add(self.at.function)

    def _enter(self, function: Function, arguments: Arguments, node: ast.expr) -> Value:
        self._link(function)
        positional, keywords = arguments.positional, arguments.keywords
        if positional and positional[0] is self.at.instance and function.name == "__init__":  # Base.__init__(self)
            positional = positional[1:]
        passed = dict(zip(function.parameters, positional, strict=False))
        if keywords:
            passed.update((p, keywords[p.name]) for p in function.parameters if p.name in keywords)
        for parameter, value in passed.items():
            self.pass_value(parameter, value)
        for parameter in function.parameters if arguments.hides_some else ():
            parameter.is_open |= parameter not in passed
        if function.decorator.startswith(ROOTS):
            self.note("call", f"{function.decorator}().__call__", node, arguments)
        result = self.result_of(function)
        return passed.get(result, result) if type(result) is Parameter else result

    def pass_value(self, parameter: Parameter, value: Value) -> None:
        kind = type(value)
        if type(value) is str:
            parameter.is_tensorflow |= value.startswith(ROOTS)
        elif type(value) is Parameter:
            parameter.is_tensorflow |= value.is_tensorflow
        elif type(value) is Derived:
            parameter.is_tensorflow |= value.parameter.is_tensorflow
        elif type(value) is Either:
            parameter.is_tensorflow |= any(type(each) is str and each.startswith(ROOTS) for each, _ in value.options)
        if kind in _MAY_BE_FUNCTIONS:
            self.mark_passed(value, parameter)
        if kind in _WORTH_PASSING and len(parameter.values) < MAX_ALTERNATIVES and value is not parameter:
            if type(value) is str and value[0] == UNKNOWN and len(parameter.values) >= MAX_ALTERNATIVES // 2:
                value = UNKNOWN  # Leave room for what is known.
            if kind is tuple or kind is dict or value not in parameter.values:
                parameter.values += (value,)
        elif value is not parameter and not is_none(value) and not (kind is str and value in parameter.values):
            parameter.is_open = True

    def _special(self, path: str, arguments: Arguments, node: ast.expr) -> Value:
        first, *rest = arguments.positional or (UNKNOWN,)
        if path in _ITERATE:
            if last_word(path) in self.words:
                self.note("call", path, node, arguments)
            if type(first) is PerRelease:
                return guards.call(path, arguments.positional)
            return Many(self.member_of(first))
        match last_word(path):
            case "next":
                return self.member_of(first)
            case "enumerate":
                return Many((PLAIN, self.member_of(first)))
            case "zip":
                return Many(tuple(map(self.member_of, arguments.positional)))
            case "getattr" if rest:
                value = self._getattr(first, rest, node)
                return self.witness_read(value, node) if self.at.origin.run is not None else value
            case "hasattr" if rest and type(owner := presumed(first)) is str and is_name(owner + "."):
                if type(rest[0]) is not Literal:
                    return PLAIN
                has = self.listener.present(f"{owner}.{rest[0].value}")
                return guards.from_branches(*((BOTH, BOTH) if has is None else (has, BOTH & ~has)))
            case "super" if self.at.instance is not None:
                return Instance(self.at.instance.of, inherited_only=True)
            case "dict" if not arguments.positional:
                return dict(arguments.keywords)
            case "import_module" | "importorskip" | "__import__":
                if type(first) is not Literal or type(first.value) is not str or ELLIPSIS in first.value:
                    return UNKNOWN
                module = self.import_module(first.value.partition(".")[0] if "__" in path else first.value)
                if type(module) is str and is_name(module):
                    self.note("use", module, node)
                return module
            case "partial":
                self.invoke(first, Arguments(tuple(rest), arguments.keywords, True, True), node)
                return first if type(first) is Function else UNKNOWN
            case "join" if rest and is_text(rest[-1]):
                return text_of(first, Literal("/"), rest[-1])
            case "join":
                return UNKNOWN
            case "__call__":
                return first
        return guards.call(path, arguments.positional) if path in guards.VERSION_PARSERS else PLAIN

    def _getattr(self, owner: Value, rest: list[Value], node: ast.expr) -> Value:
        name, *default = rest
        if type(owner) is Either:
            return self.for_each(owner, lambda option: self._getattr(option, rest, node))
        if type(name) is Either:
            return self.for_each(name, lambda option: self._getattr(owner, [option, *default], node))
        is_tensorflow = type(owner) is str and is_name(owner + ".")
        if type(name) is not Literal or type(name.value) is not str or not name.value.isidentifier():
            was_shown = self.at.origin.run is not None and key_of(node) in self.at.origin.run.facts
            if is_tensorflow and type(owner) is str and self.listener.is_module(owner) and not was_shown:
                self.listener.not_checked("getattr with a name that is computed", self.at.origin, node.lineno)
            return UNKNOWN
        if default and type(owner) is Literal:
            return default[0]
        value = self.attribute(owner, name.value)
        if type(value) is str and value in self.listener.versions:
            return self.listener.versions[value]
        if not default:
            if is_tensorflow or name.value in self.words:
                self.note("use", value, node)
            return value
        has = self.listener.present(value) if is_tensorflow and type(value) is str else None
        return value if has is None else either([(value, has), (default[0], BOTH & ~has)])
