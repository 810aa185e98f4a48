#!/usr/bin/env python3
"""Has the real NVRTC compile the kernels that the stand-in recorded: each for sm_90, and a sample for sm_75."""

import argparse
import ctypes
import multiprocessing
import os
import sys
from pathlib import Path

KERNELS = Path(__file__).resolve().parents[2] / "lib/cuda/kernels"
SAMPLE_STEP = 8


def load_nvrtc() -> ctypes.CDLL:
    """The same NVRTC that the library would load."""
    chosen = os.environ.get("RAMJET_NVRTC")
    for name in [chosen] if chosen else ["libnvrtc.so.13", "libnvrtc.so.12"]:
        try:
            nvrtc = ctypes.CDLL(name)
        except OSError:
            continue
        if hasattr(nvrtc, "nvrtcGetPTX"):  # The stand-in has none.
            return nvrtc
    sys.exit("found no real NVRTC; install the CUDA Toolkit, or set RAMJET_NVRTC to the path of its libnvrtc.so")


def strings(items: list[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * len(items))(*items)


def complaint(job: tuple[Path, int]) -> str:
    """NVRTC's log, if it rejects the file."""
    path, architecture = job
    first_line, text = path.read_bytes().split(b"\n", 1)
    options = [word for word in first_line.split()[1:] if not word.startswith(b"--gpu-architecture")]
    options.append(b"--gpu-architecture=sm_%d" % architecture)
    headers = sorted(KERNELS.glob("*"))
    texts, names = [h.read_bytes() for h in headers], [h.name.encode() for h in headers]

    nvrtc, program, size = load_nvrtc(), ctypes.c_void_p(), ctypes.c_size_t()
    if nvrtc.nvrtcCreateProgram(ctypes.byref(program), text, b"kernel.cu", len(names), strings(texts), strings(names)):
        return f"{path}: NVRTC cannot create a program"
    failed = nvrtc.nvrtcCompileProgram(program, len(options), strings(options))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return f"{path}, for sm_{architecture}:\n{log.value.decode(errors='replace')}" if failed else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what RAMJET_STANDIN_RECORD was while the tests ran")
    folder = parser.parse_args().folder
    paths = sorted(folder.glob("*.cu"))
    if not paths:
        sys.exit(f"{folder} holds no kernels; run the tests with RAMJET_STANDIN_RECORD={folder.resolve()}")
    load_nvrtc()
    jobs = [(path, 90) for path in paths] + [(path, 75) for path in paths[::SAMPLE_STEP]]
    with multiprocessing.Pool() as pool:
        complaints = [text for text in pool.imap_unordered(complaint, jobs) if text]
    print(*complaints, f"{len(jobs) - len(complaints)} passed, {len(complaints)} failed, 0 skipped", sep="\n")
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
