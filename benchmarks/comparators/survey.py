#!/usr/bin/env python3
"""Counts how many of the comparators in compiled programs and libraries are translated for the GPU.

usage: ./dev bench --comparators FILE...

It takes each call of qsort whose comparator and element size are constants in the instructions before it. The files
must be position-independent. They are loaded, which runs their libraries' constructors, so use only those you trust.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

# The parameters of each function's comparator. The last two are PostgreSQL's own.
ARITIES = {"qsort": 2, "qsort_r": 3, "pg_qsort": 2, "qsort_arg": 3}

TRANSFER = re.compile(r"\t(?:call|jmp|ret)\b(?:.*<(\w+)@[^+-]*>)?")
WRITTEN_ARGUMENT = re.compile(r"\t(?!cmp|test).*,%[er]([cd])x\b")
CONSTANT = re.compile(r"\t(?:lea +\S+\(%rip\),%rcx +# |mov +\$0x(?=\w+,%edx))([0-9a-f]+)")


class Comparator(NamedTuple):
    offset: int
    element_size: int
    arity: int


def find_comparators(file: Path) -> list[Comparator]:
    """Follows the third and fourth arguments, %rdx and %rcx, through each straight run of instructions."""
    command = ["objdump", "--disassemble", "--no-show-raw-insn", "--section=.text", str(file)]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if listing.returncode:
        sys.exit(f"{file} could not be disassembled; name a compiled program or a shared library")

    found: dict[int, Comparator] = {}
    arguments: dict[str, int] = {}
    for line in listing.stdout.splitlines():
        if transfer := TRANSFER.search(line):
            if transfer[1] in ARITIES and arguments.get("c") and arguments.get("d"):
                found[arguments["c"]] = Comparator(arguments["c"], arguments["d"], ARITIES[transfer[1]])
            arguments.clear()
        elif written := WRITTEN_ARGUMENT.search(line):
            constant = CONSTANT.search(line)
            arguments[written[1]] = int(constant[1], 16) if constant else 0
    return list(found.values())


def verdicts_on(file: Path, comparators: list[Comparator], probe: Path) -> Counter[str]:
    is_library = ".so" in file.suffixes
    variables = {
        "LD_PRELOAD": str(probe),
        "PROBE_LIBRARY": str(file) if is_library else "",
        "PROBE_COMPARATORS": " ".join(str(number) for comparator in comparators for number in comparator),
    }

    # The option keeps a program from doing anything else, should the loader ignore the probe.
    command = ["true" if is_library else str(file), "--version"]
    run = subprocess.run(command, env={**os.environ, **variables}, stdout=subprocess.PIPE, text=True, check=False)
    verdicts = Counter(re.findall(r"^probe: (.*)$", run.stdout, re.MULTILINE))
    if verdicts.total() != len(comparators):
        sys.exit(f"{file} could not be probed; it must load on this machine, and not be set-user-ID")
    return verdicts


def print_row(name: str, verdicts: Counter[str]) -> None:
    counts = [verdicts.total(), verdicts["translated"], verdicts["calls through a pointer"]]
    print(f"| {name} | {counts[0]} | {counts[1]} | {counts[2]} |", flush=True)


def main(probe: Path, files: list[Path]) -> None:
    print("| File | Comparators | Translated whole | Up to a call through a pointer |\n|---|--:|--:|--:|")
    everything: Counter[str] = Counter()
    for file in files:
        verdicts = verdicts_on(file, find_comparators(file), probe)
        print_row(file.name, verdicts)
        everything += verdicts
    print_row("All", everything)

    print()
    for verdict, count in everything.most_common():
        print(f"{count:4} {verdict}")


if __name__ == "__main__":
    paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    if len(paths) < 2 or not all(path.is_file() for path in paths):
        sys.exit(__doc__)
    main(paths[0], paths[1:])
