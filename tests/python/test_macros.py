"""All that a public macro does can be done without one. Python has none, and a test here names those that it stands for."""

import ctypes
import operator
import re
import unittest
from collections.abc import Callable
from ctypes import Structure, byref, c_bool, c_double, c_int16, c_int32, c_size_t, c_uint16, c_void_p, sizeof
from pathlib import Path
from typing import Any, TypeVar

import ramjet as rj

ROOT = Path(__file__).resolve().parents[2]
# These only mark declarations, or guard a header.
INERT = re.compile(r"RJ_API|RJ_CHECKED|RAMJET_\w*H")
UNBOUNDED = 2**64 - 1
RJ_I16, RJ_I32, RJ_F64, RJ_BYTES = 4, 6, 11, 12

BINARY: dict[str, Callable[[int, int], int]] = {
    "plus": operator.add, "minus": operator.sub, "multiplies": operator.mul, "divides": operator.floordiv,
    "modulus": operator.mod, "min": min, "max": max, "equal_to": operator.eq, "not_equal_to": operator.ne,
    "less": operator.lt, "less_equal": operator.le, "greater": operator.gt, "greater_equal": operator.ge,
    "logical_and": lambda a, b: bool(a and b), "logical_or": lambda a, b: bool(a or b),
    "bit_and": operator.and_, "bit_or": operator.or_, "bit_xor": operator.xor,
}
UNARY: dict[str, Callable[[int], int]] = {
    "negate": operator.neg, "abs": abs, "square": lambda a: a * a, "identity": int, "nonzero": bool,
    "logical_not": operator.not_,
}

Test = TypeVar("Test")
covered: set[str] = set()


def stands_for(*macros: str) -> Callable[[Test], Test]:
    covered.update(macros)
    return lambda test: test


def public_macros() -> set[str]:
    """A name that ends in an underscore is private, as is all in a header that Doxygen is not shown."""
    headers = [header.read_text() for header in (ROOT / "include/ramjet").glob("*.h")]
    names = [name for text in headers if "@file" in text for name in re.findall(r"^#\s*define (\w+)", text, re.M)]
    return {name for name in names if not name.endswith("_") and not INERT.fullmatch(name)}


def array(items: Any, element: rj.Type | None = None) -> rj.Iter:
    it = rj.make(rj.Iter, "array_of", element or rj.type_of(items._type_), items, len(items), sizeof(items._type_), False)
    it.owners = (items,)
    return it


def integers(*values: int) -> rj.Iter:
    return array((c_int32 * len(values))(*values))


def elements(it: rj.Iter, count: int) -> list[float]:
    out = (c_double * count)()
    rj.call("copy", rj.make(rj.Iter, "sliced", it, 0, count), array(out))
    return list(out)


def mapped(it: rj.Iter, functor: rj.Functor, count: int) -> list[float]:
    return elements(rj.make(rj.Iter, "transformed", it, functor), count)


class Sale(Structure):
    _fields_ = [("shop", c_int16), ("price", c_double)]


SALE = rj.Type(RJ_BYTES, ctypes.alignment(Sale), sizeof(Sale))


class Macros(unittest.TestCase):
    def test_each_macro_has_a_test_here_and_a_row_in_the_manual(self) -> None:
        self.assertEqual(public_macros(), covered)
        manual = (ROOT / "docs/other-languages.md").read_text()
        rows = " ".join(line.split("|")[1] for line in manual.splitlines() if line.startswith("| `"))
        builtins = {"rj_" + name for name in rj.OPERATORS} - {"rj_plus"}
        self.assertEqual(covered - builtins - set(re.findall(r"`(\w+)", rows)), set())

    @stands_for("rj_type_of", "rj_array", "rj_field", "rj_scalar")
    def test_the_plain_forms_of_array_macros_work(self) -> None:
        sales, total = (Sale * 3)(Sale(1, 0.5), Sale(2, 4), Sale(3, 10)), c_double()
        prices = rj.make(rj.Iter, "array_of", rj.Type(RJ_F64, 8, 8), byref(sales, Sale.price.offset), 3, sizeof(Sale), True)
        rj.call("reverse", array(sales, SALE))
        rj.call("reduce_nonempty", prices, rj.builtin("plus"),
                rj.make(rj.Iter, "array_of", rj.type_of(total), byref(total), 1, sizeof(total), False))
        self.assertEqual((elements(prices, 3), total.value), ([10, 4, 0.5], 14.5))
        self.assertRaisesRegex(rj.Error, "const", rj.call, "reverse", prices)

    @stands_for("rj_constant", "rj_counting", "RJ_UNBOUNDED")
    def test_the_plain_forms_of_sequence_macros_work(self) -> None:
        counting = rj.make(rj.Iter, "counting_by", rj.constant(c_double(0.5)), rj.constant(c_int32(1)))
        self.assertEqual(elements(counting, 3), [0.5, 1.5, 2.5])
        length = rj.library["rj_length"]
        length.restype = c_size_t
        self.assertEqual(length(counting), UNBOUNDED)
        self.assertEqual(length(rj.make(rj.Iter, "sliced", integers(1, 2, 3), 1, UNBOUNDED)), 2)

    @stands_for("rj_zip", "rj_members", "rj_bind")
    def test_the_plain_forms_of_variadic_macros_work(self) -> None:
        first, second = integers(2, 1, 2), integers(5, 6, 7)
        order = rj.make(rj.Functor, "members_of", *rj.listed([rj.builtin("less"), rj.builtin("greater")]))
        rj.call("sort", rj.zipped(first, second), order)
        self.assertEqual(mapped(second, rj.bind(rj.builtin("minus"), integers(5)), 3), [1, 2, 0])

    @stands_for(*("rj_" + name for name in [*BINARY, *UNARY]))
    def test_the_plain_forms_of_built_in_functors_work(self) -> None:
        a, b, c = (14, 3, 0, 5), (3, 14, 7, 5), (-3, 0, 2)
        for name, binary in BINARY.items():
            got = mapped(rj.zipped(integers(*a), integers(*b)), rj.builtin(name), 4)
            self.assertEqual(got, list(map(binary, a, b)), name)
        for name, unary in UNARY.items():
            self.assertEqual(mapped(integers(*c), rj.builtin(name), 3), list(map(unary, c)), name)

    @stands_for("rj_exact_plus")
    def test_the_plain_form_of_exact_plus_works(self) -> None:
        total = array((c_double * 1)())
        rj.call("reduce_nonempty", array((c_double * 3)(1e300, 0.5, -1e300)), rj.builtin("exact_plus"), total)
        self.assertEqual(elements(total, 1), [0.5])

    @stands_for("rj_fn")
    def test_the_plain_forms_of_function_pointer_macros_work(self) -> None:
        halve = ctypes.CFUNCTYPE(c_double, c_int16)(lambda x: x / 2)
        plain = rj.make(rj.Functor, "functor_of", halve, 1 << 16 | RJ_F64 << 8 | RJ_I16, b"halve")
        typed = rj.make(rj.Functor, "functor_of", rj.library.rj_max_i32, 2 << 16 | RJ_I32 << 8 | RJ_I32, b"max")
        self.assertEqual(mapped(integers(3, -1), plain, 2), [1.5, -0.5])
        self.assertEqual(mapped(rj.zipped(integers(3, -1), integers(2, 2)), typed, 2), [3, 2])

    @stands_for("RJ_DECLARE", "RJ_FUNCTION", "RJ_PROTOTYPE")
    def test_the_plain_forms_of_function_macros_work(self) -> None:
        types = "typedef struct { int16_t shop; double price; } sale;"
        callback = rj.Callback(lambda sale: sale.shop * sale.price, c_double, Sale)
        sales = array((Sale * 2)(Sale(3, 0.5), Sale(2, 4)), SALE)
        for ending in (";", "{ return s.shop * s.price; }"):
            self.assertEqual(mapped(sales, rj.function(f"{types} double f(sale s) {ending}", "f", callback), 2), [1.5, 8])

    @stands_for("rj_new", "rj_new_pinned")
    def test_the_plain_forms_of_memory_macros_work(self) -> None:
        for name in ("rj_alloc", "rj_alloc_pinned"):
            allocate = rj.library[name]
            allocate.restype = c_void_p
            memory = c_void_p(allocate(rj.context(), c_size_t(2), c_size_t(sizeof(c_uint16))))
            room = rj.make(rj.Iter, "array_of", rj.type_of(c_uint16), memory, 2, sizeof(c_uint16), False)
            rj.call("copy", integers(7, 9), room)
            self.assertEqual(elements(room, 2), [7, 9])
            rj.library.rj_free(rj.context(), memory)

    @stands_for("rj_stable_sort", "rj_stable_sort_by_key", "rj_stable_partition", "rj_stable_partition_copy")
    def test_the_plain_forms_of_macros_with_thrusts_names_work(self) -> None:
        odd = rj.function("bool odd(int);", "odd", rj.Callback(lambda x: x % 2, c_bool, c_int32))
        x, y, odds, evens = integers(4, 3, 2, 1), integers(1, 2, 3, 4), integers(0, 0), integers(0, 0)
        rj.call("sort", x, rj.builtin("less"))
        rj.call("partition", x, odd, None)
        rj.call("sort_by_key", x, y, rj.builtin("less"))
        rj.call("partition_copy", y, odds, evens, odd, None)
        self.assertEqual((elements(y, 4), elements(evens, 2)), ([1, 3, 2, 4], [2, 4]))
