"""Running our code around other people's functions, in such a way that a fault of ours never reaches the program."""

import contextlib
import functools
import inspect
import sys
import threading
from types import BuiltinFunctionType, FrameType, ModuleType
from typing import Any, Callable, ContextManager, Dict, Iterator, Optional, Tuple


class Call:
    """Advice may change `function` and the arguments before the call, and `result` after it."""

    def __init__(self, function: Callable[..., Any], args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> None:
        self.function = function
        self.args = args
        self.kwargs = kwargs
        self.result: Any = None
        self.error: Optional[BaseException] = None

    def argument(self, index: int, name: str, default: Any = None) -> Any:
        return self.args[index] if index < len(self.args) else self.kwargs.get(name, default)


# Advice is a generator that yields once, where the call happens; or not at all, if it has nothing to do afterwards.
Around = Iterator[None]
Advice = Callable[[Call], Around]

_ENDED = object()


class Hooks(threading.local):
    """Each thread has its own `busy`."""

    def __init__(self, on_trouble: Callable[[Exception], None]) -> None:
        self.busy = False  # Our own code is running, and what it calls is not the program's doing.
        self._on_trouble = on_trouble

    def attempt(self, function: Callable[..., Any], *args: Any) -> Any:
        was_busy, self.busy = self.busy, True
        try:
            return function(*args)
        except Exception as error:
            self._on_trouble(error)
            return _ENDED
        finally:
            self.busy = was_busy

    def around(self, owner: Any, name: str, choose: Callable[[], Optional[Advice]]) -> None:
        """Wrap `owner.name`, or its setter, if `owner` itself defines it. `choose` gives each call's advice."""
        member = vars(owner).get(name)
        original = member.fset if isinstance(member, property) else member
        if not callable(original):
            return

        @functools.wraps(original)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            advice = None if self.busy else choose()
            if advice is None:
                return original(*args, **kwargs)
            call = Call(original, args, kwargs)
            around = advice(call)
            if self.attempt(next, around, _ENDED) is _ENDED:
                return call.function(*call.args, **call.kwargs)
            try:
                call.result = call.function(*call.args, **call.kwargs)
            except BaseException as error:
                call.error = error
                raise
            finally:
                self.attempt(next, around, _ENDED)
                call.error = None  # Its traceback holds this frame.
            return call.result

        vars(wrapper)["autograph_info__"] = None  # Tells autograph not to convert it.
        if isinstance(member, property):
            setattr(owner, name, member.setter(wrapper))
            return
        if isinstance(original, BuiltinFunctionType) or (
            isinstance(owner, ModuleType) and not inspect.isfunction(original)
        ):
            setattr(owner, name, _Builtin(wrapper, getattr(owner, "__name__", "")))
            return
        with contextlib.suppress(TypeError, ValueError):  # Keras reads signatures without following __wrapped__.
            vars(wrapper)["__signature__"] = inspect.signature(original)
        setattr(owner, name, wrapper)


def caller() -> FrameType:
    """For advice, before it yields: the frame that made the call."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals is globals():
        frame = frame.f_back
    return frame


class _Builtin:
    """Like the built-in function that it replaces, it does not become a method in a class, and it pickles by name."""

    def __init__(self, function: Callable[..., Any], module: str) -> None:
        functools.update_wrapper(self, function)
        self.__module__ = module
        self._function = function

    def __call__(*args: Any, **kwargs: Any) -> Any:
        return args[0]._function(*args[1:], **kwargs)

    def __reduce__(self) -> str:
        return self._function.__name__


class AfterImport:
    """An entry for `sys.meta_path` that hands over each module that is `wanted`, as soon as it has been executed.

    It is executed within the context that `during` gives for its name.
    """

    def __init__(
        self,
        wanted: Callable[[str], bool],
        imported: Callable[[ModuleType], None],
        during: Callable[[str], ContextManager[Any]],
    ) -> None:
        self._during = during
        self._wanted = wanted
        self._imported = imported

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if not self._wanted(name):
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        loader: Any = spec and spec.loader
        if getattr(loader, "name", None) == name:  # A loader of this module alone, so ours to change.
            execute = loader.exec_module

            def exec_module(module: ModuleType) -> None:
                del loader.exec_module
                with self._during(name):
                    execute(module)
                self._imported(module)

            loader.exec_module = exec_module
        return spec
