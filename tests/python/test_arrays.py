"""The Python example and its binding, on the tensors of real producers."""

import contextlib
import gc
import io
import os
import unittest
import weakref
from collections.abc import Iterator
from ctypes import byref, c_bool, c_double, c_int64, c_size_t
from typing import Any

import numpy as np

import ramjet as rj
import stations

ON_CPU = os.environ["RAMJET_BACKEND"] == "cpu"
NUMPY = np.lib.NumpyVersion(np.__version__)
torch = stations.cuda_torch()


def views(cube: Any) -> Iterator[Any]:
    """Of a tensor of 4 by 5 by 6."""
    yield from (cube, cube[1, 2, 3, ...], cube[:, :0], cube[:, 2, 1:], cube[1:, ::2, 1::3], cube.swapaxes(0, 2))


def flattened(view: Any) -> list[float]:
    out = np.full(np.prod(view.shape, dtype=int), np.nan)
    rj.call("copy", view, out)
    return list(out)


class NumPy(unittest.TestCase):
    def test_the_stations_example_agrees_with_numpy(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            self.assertEqual(stations.main(), 0)
        for kind in ["NumPy arrays", *(["CUDA tensors"] if torch else [])]:
            self.assertIn(f"On {kind}: 21.1 C at 100, 26.1 C at 101, 31.1 C at 102, 36.1 C at 103", printed.getvalue())
        self.assertIn("on the CPU" if ON_CPU else "on the GPU", printed.getvalue())

    def test_views_are_read_in_order(self) -> None:
        cube = np.arange(120.0).reshape(4, 5, 6)
        for view in [*views(cube), cube[::-1, :, ::-2]]:
            self.assertEqual(flattened(view), list(view.flat))

    @unittest.skipUnless(ON_CPU, "test_dlpack.c has the types on a GPU")
    def test_each_numpy_type_is_known(self) -> None:
        for code in "bBhHiIlLefd" + ("?" if NUMPY >= "1.25.0" else ""):
            values = np.array([-1, 0, 100]).astype(code)
            self.assertEqual(flattened(values), list(values.astype(float)), code)
        for name in ("complex64", "complex128"):
            self.assertEqual(flattened(np.array([1 + 2j, -3j], name)), [1, 0], name)

    @unittest.skipIf(NUMPY < "2.1.0", "this NumPy cannot export a read-only array")
    def test_a_read_only_array_is_not_written(self) -> None:
        repeated = np.broadcast_to(np.arange(2.0), (2, 2))
        self.assertEqual(flattened(repeated), [0, 1, 0, 1])
        self.assertRaisesRegex(rj.Error, "const", rj.call, "sort", repeated[0], rj.builtin("greater"))

    def test_an_iterator_keeps_its_array_and_no_longer(self) -> None:
        array = np.arange(3.0)
        alive, it, out = weakref.ref(array), rj.make(rj.Iter, "reversed", array), np.empty(3)
        del array
        rj.call("copy", it, out)
        self.assertEqual((list(out), alive() is None), ([2, 1, 0], False))
        del it
        gc.collect()
        self.assertIsNone(alive())


@unittest.skipUnless(ON_CPU, "only the CPU calls back")
class Functions(unittest.TestCase):
    def test_many_threads_may_call_back(self) -> None:
        primes, count = {2, 3, 5, 7, 70_001, 999_983}, c_size_t()
        is_prime = rj.function("bool f(int64_t);", "f", rj.Callback(primes.__contains__, c_bool, c_int64))
        rj.call("count_if", np.arange(100_000), is_prime, byref(count))
        self.assertEqual(count.value, 5)

    def test_an_exception_in_a_callback_reaches_the_caller(self) -> None:
        inverse, x = rj.function("double f(double);", "f", rj.Callback(lambda x: 1 / x, c_double, c_double)), np.ones(2)
        self.assertRaises(ZeroDivisionError, rj.call, "transform", np.arange(2.0), x, inverse)
        rj.call("transform", np.array([2.0, 4.0]), x, inverse)
        self.assertEqual(list(x), [0.5, 0.25])

    def test_a_mistake_in_functor_text_is_reported_with_its_line(self) -> None:
        self.assertRaisesRegex(rj.Error, "source:2: f: .*`y`", rj.function, "int f(int x) {\n return y; }", "f")

    def test_a_functor_lives_as_long_as_those_built_from_it(self) -> None:
        functor = rj.function("double f(double);", "f", rj.Callback(abs, c_double, c_double))
        unowned, it = rj.Functor.from_buffer_copy(functor), rj.make(rj.Iter, "transformed", -np.ones(1), functor)
        del functor
        rj.call("copy", it, x := np.zeros(1))
        self.assertEqual(x[0], 1)
        del it
        gc.collect()
        self.assertRaisesRegex(rj.Error, "destroyed", rj.call, "transform", x, x, unowned)


@unittest.skipUnless(torch, "there is no PyTorch with a GPU")
class PyTorch(unittest.TestCase):
    torch: Any = torch

    def test_views_are_read_in_order(self) -> None:
        cube = self.torch.arange(120.0, dtype=self.torch.float64).reshape(4, 5, 6)
        for view in [*views(cube.cuda()), cube.cuda()[0, 0].expand(2, 6), cube.pin_memory()[1:]]:
            self.assertEqual(flattened(view), view.flatten().tolist())

    def test_bfloat16_is_known(self) -> None:
        self.assertEqual(flattened(self.torch.tensor([1.5, -3], device="cuda").bfloat16()), [1.5, -3])

    def test_work_on_another_stream_comes_first(self) -> None:
        keys = self.torch.zeros(1 << 20, dtype=self.torch.int64, device="cuda")
        rj.call("sort", keys, rj.builtin("less"))
        with self.torch.cuda.stream(self.torch.cuda.Stream()):
            self.torch.cuda._sleep(10**8)
            self.torch.arange(len(keys) - 1, -1, -1, out=keys)
            rj.call("sort", keys, rj.builtin("less"))
            self.assertTrue(keys.equal(self.torch.arange(len(keys), device="cuda")))
