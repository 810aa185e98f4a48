#!/usr/bin/env python3
"""Times the compilation of a typical file, beside the same in Thrust. Prints the median CPU time, children included.

usage: run.py [RUNS]
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROWS = [
    ("Ramjet", "benchmarks/compile/sales.c", "gcc -O2"),
    ("Ramjet", "benchmarks/compile/sales.c", "clang -O2"),
    ("Thrust", "benchmarks/compile/sales.cu", "nvcc -O2 -arch=sm_90"),
    ("Ramjet", "examples/word_count.c", "gcc -O2"),
]


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, cwd=ROOT, env={**os.environ, "CCACHE_DISABLE": "1"})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(runs: int) -> None:
    print("| Library | File | Compiler | CPU seconds |\n|---|---|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for library, file, compiler in ROWS:
            command = [*compiler.split(), "-Iinclude", "-c", file, "-o", f"{folder}/object.o"]
            time = "no such compiler"
            if shutil.which(command[0]):
                time = f"{statistics.median(cpu_seconds(command) for _ in range(runs)):.2f}"
            print(f"| {library} | `{file}` | `{compiler}` | {time} |", flush=True)


if __name__ == "__main__":
    count = sys.argv[1] if len(sys.argv) > 1 else "3"
    if len(sys.argv) > 2 or not count.isdecimal() or int(count) < 1:
        sys.exit(__doc__)
    main(int(count))
