#!/usr/bin/env python3
"""Has real NVRTCs compile the kernels that the stand-in recorded.

The first NVRTC's front end compiles every kernel, so name the oldest first, which accepts least. The others take a
sixth. Optimising and assembling take three quarters of the time, so each NVRTC makes cubins only of a sample of its
own, for sm_90 and for sm_75. A kernel's own text decides which samples it is in. With --all, each NVRTC makes both
cubins of every kernel.
"""

import argparse
import ctypes
import functools
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

KERNELS = Path(__file__).resolve().parents[2] / "lib/cuda/kernels"
LATER_STEP = 6
SM_90_STEP = 12
SM_75_STEP = 48
# An NVRTC that takes longer over one kernel is stuck, and its process is ended.
MOST_SECONDS = 120


class Task(NamedTuple):
    path: Path
    architecture: int
    makes_cubin: bool


@functools.cache
def load_nvrtc(library: Path) -> ctypes.CDLL:
    """NVRTC asks for its built-ins by name, so those beside it are loaded first."""
    for builtins in library.parent.glob("libnvrtc-builtins.so.*"):
        ctypes.CDLL(str(builtins))
    return ctypes.CDLL(str(library))


def strings(items: list[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(items))(*items)


def version_of(library: Path) -> tuple[int, int]:
    major, minor = ctypes.c_int(), ctypes.c_int()
    load_nvrtc(library).nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return major.value, minor.value


def complaint(library: Path, task: Task) -> str | None:
    """NVRTC's log if it rejects the file, or else nothing. None if the file is not for this version."""
    path, architecture, makes_cubin = task
    first_line, text = path.read_bytes().split(b"\n", 1)
    # A loop's test needs conditional nodes. With an NVRTC that lacks them, the library loops on the host.
    if (b"test_loop(" in text or b"set_conditional(" in text) and version_of(library) < (12, 4):
        return None
    # The options that depend on the card, or on the version of the NVRTC that recorded them, are left out.
    options = [word for word in first_line.split()[1:] if not word.startswith((b"--gpu-architecture", b"--no-cache"))]
    options.append(b"--gpu-architecture=sm_%d" % architecture)
    # NVRTC 12.0's optimiser can get stuck on a wide copy, so each of those gets a cubin.
    if not makes_cubin and b'"wide_copy.cuh"' not in text:
        options.append(b"--dlink-time-opt")
    headers = sorted([*KERNELS.rglob("*.cuh"), *KERNELS.glob("*.h")])
    texts, names = [h.read_bytes() for h in headers], [h.name.encode() for h in headers]

    nvrtc, program, size = load_nvrtc(library), ctypes.c_void_p(), ctypes.c_size_t()
    if nvrtc.nvrtcCreateProgram(ctypes.byref(program), text, b"kernel.cu", len(names), strings(texts), strings(names)):
        return f"{path}: NVRTC cannot create a program"
    signal.alarm(MOST_SECONDS)
    failed = nvrtc.nvrtcCompileProgram(program, len(options), strings(options))
    signal.alarm(0)
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return f"{path}, for sm_{architecture}:\n{log.value.decode(errors='replace')}" if failed else ""


def tasks_for(paths: list[Path], turn: int, takes_all: bool) -> list[Task]:
    def is_drawn(path: Path, step: int) -> bool:
        """A file's name is the hash of its text."""
        return takes_all or int(path.stem, 16) % step == turn

    tasks = [Task(path, 90, is_drawn(path, SM_90_STEP)) for path in paths if not turn or is_drawn(path, LATER_STEP)]
    return tasks + [Task(path, 75, True) for path in paths if is_drawn(path, SM_75_STEP)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what RAMJET_STANDIN_RECORD was while the tests ran")
    parser.add_argument("libraries", type=Path, nargs="+", help="the path of each libnvrtc.so")
    parser.add_argument("--all", action="store_true", help="take every kernel, and no sample")
    arguments = parser.parse_args()
    folder = arguments.folder
    paths = sorted(folder.glob("*.cu"))
    if not paths:
        sys.exit(f"{folder} holds no kernels; run the tests with RAMJET_STANDIN_RECORD={folder.resolve()}")
    logs: list[str | None] = []
    complaints: list[str] = []
    for turn, library in enumerate(arguments.libraries):
        tasks = tasks_for(paths, turn, arguments.all)
        # Each library has processes of its own. If NVRTC ends one, this raises an error.
        with ProcessPoolExecutor() as pool:
            own_logs = list(pool.map(functools.partial(complaint, library.resolve()), tasks))
        logs += own_logs
        complaints += [f"{library}: {log}" for log in own_logs if log]
    passed, skipped = logs.count(""), logs.count(None)
    print(*complaints, f"{passed} passed, {len(complaints)} failed, {skipped} skipped", sep="\n")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
