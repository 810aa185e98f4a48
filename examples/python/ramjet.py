"""Ramjet through ctypes: a binding to copy and adapt. It needs libramjet.so.0 on the loader's path, and nothing else.

Every function of the library is reached by its name without `rj_`. Where one takes an iterator, anything that
speaks DLPack will do.
"""

import weakref
from collections.abc import Callable, Sequence
from ctypes import (CDLL, CFUNCTYPE, POINTER, Structure, byref, c_char_p, c_size_t, c_uint16, c_uint32, c_uint64,
                    c_void_p, cast, py_object, pythonapi, sizeof)
from typing import Any, TypeVar

library = CDLL("libramjet.so.0")
library.rj_default.restype = c_void_p
library.rj_error_message.restype = library.rj_explain.restype = c_char_p
pythonapi.PyCapsule_GetName.restype = c_char_p
pythonapi.PyCapsule_GetPointer.restype = c_void_p

OPERATORS = """plus minus multiplies divides modulus negate abs square identity min max equal_to not_equal_to less
    less_equal greater greater_equal nonzero logical_and logical_or logical_not bit_and bit_or bit_xor
    exact_plus""".split()
# Each rj_kind, by the letter that ctypes has for the type.
KINDS = {letter: kind for kind, letter in enumerate("?bBhHiIlLfd", start=1)}
CUDA_DEVICES = (2, 13)
LEGACY_STREAM = 1
RJ_CUDA = 2


class Error(Exception):
    """A status other than RJ_OK, with its message."""


class Type(Structure):
    _fields_ = [("kind", c_uint16), ("alignment", c_uint16), ("size", c_uint32)]


class Descriptor(Structure):
    """An rj_iter or an rj_functor. It holds on to what it points to."""

    _fields_ = [("opaque", c_uint64 * 80)]
    owners: tuple[object, ...] = ()


class Iter(Descriptor):
    pass


class Functor(Descriptor):
    pass


D = TypeVar("D", bound=Descriptor)


def to_c(argument: object) -> Any:
    """Left to itself, ctypes would pass an int as C's, of 32 bits."""
    if hasattr(argument, "__dlpack__"):
        return tensor(argument)
    return c_size_t(argument) if isinstance(argument, int) else argument


def owners_of(arguments: Sequence[object]) -> tuple[object, ...]:
    return tuple(owner for argument in arguments for owner in getattr(argument, "owners", ()))


def make(result: type[D], constructor: str, *arguments: object) -> D:
    """Calls a constructor, as in make(Iter, "reversed", array)."""
    values = [to_c(argument) for argument in arguments]
    function = library["rj_" + constructor]
    function.restype = result
    made: D = function(*values)
    made.owners = owners_of(values)
    return made


def listed(items: Sequence[object]) -> tuple[object, int]:
    """The pointer and the count that a constructor takes in place of a macro's list."""
    values = [to_c(item) for item in items]
    array = (type(values[0]) * len(values))(*values)
    array.owners = owners_of(values)
    return array, len(values)


def tensor(array: Any) -> Iter:
    """The capsule is never marked as used, so it frees the tensor when the last iterator lets go of it."""
    # The producer orders its queued work before that of the stream that Ramjet uses by default.
    stream = LEGACY_STREAM if array.__dlpack_device__()[0] in CUDA_DEVICES else None
    try:
        capsule = py_object(array.__dlpack__(stream=stream, max_version=(1, 0)))
    except TypeError:
        capsule = py_object(array.__dlpack__(stream=stream))
    name = pythonapi.PyCapsule_GetName(capsule)
    address = c_void_p(pythonapi.PyCapsule_GetPointer(capsule, name))
    it = make(Iter, "dlpack_versioned" if name == b"dltensor_versioned" else "dlpack", address)
    it.owners = (capsule,)
    return it


def type_of(number: Any) -> Type:
    """Of one of ctypes' numbers, or of its type."""
    return Type(KINDS[number._type_], sizeof(number), sizeof(number))


def constant(number: Any) -> Iter:
    return make(Iter, "constant_of", type_of(number), byref(number))


def zipped(*members: object) -> Iter:
    return make(Iter, "zip_of", *listed(members))


def builtin(name: str) -> Functor:
    return make(Functor, "builtin", OPERATORS.index(name))


def bind(functor: Functor, *values: object) -> Functor:
    return make(Functor, "bind_of", functor, *listed(values))


class Callback:
    """A Python function, with the ctypes types of its result and its parameters. They must be the C text's."""

    def __init__(self, function: Callable[..., object], result: Any, *parameters: Any) -> None:
        self.function, self.result, self.parameters = function, result, parameters
        self.error: BaseException | None = None

    def answer(self, result: int, arguments: Any) -> None:
        """An exception cannot cross C, so it waits for the algorithm to end."""
        try:
            if not self.error:
                values = (cast(arguments[k], POINTER(kind))[0] for k, kind in enumerate(self.parameters))
                cast(result, POINTER(self.result))[0] = self.function(*values)
        except BaseException as error:
            self.error = error


# The one rj_callback. Its state is a Callback.
call_back = CFUNCTYPE(None, py_object, c_void_p, POINTER(c_void_p))(Callback.answer)


def function(source: str, name: str, callback: Callback | None = None) -> Functor:
    """The GPU runs the body in `source`, and the CPU the callback."""
    functor = Functor()
    if library.rj_functor_create(source.encode(), name.encode(), call_back if callback else None,
                                 py_object(callback), byref(functor)):
        raise Error(library.rj_error_message(None).decode(errors="replace"))
    key = Functor.from_buffer_copy(functor)
    weakref.finalize(key, library.rj_functor_destroy, Functor.from_buffer_copy(functor))
    functor.owners = (key, callback)
    return functor


def context() -> c_void_p:
    return c_void_p(library.rj_default())


def has_gpu() -> bool:
    return bool(library.rj_context_backend(context()) == RJ_CUDA)


def call(algorithm: str, *arguments: object) -> None:
    """Runs an algorithm on the thread's default context, as in call("sort", array, builtin("less"))."""
    values = [to_c(argument) for argument in arguments]
    status = library["rj_" + algorithm](context(), *values)
    for owner in owners_of(values):
        if isinstance(owner, Callback) and owner.error:
            error, owner.error = owner.error, None
            raise error
    if status:
        raise Error(library.rj_error_message(context()).decode(errors="replace"))


def explain() -> str:
    return str(library.rj_explain(context()).decode(errors="replace"))
