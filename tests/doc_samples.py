#!/usr/bin/env python3
"""Builds and runs each whole C program in the README and the docs, and compares its output with the text block after it.

usage: doc_samples.py SOURCE_ROOT LIBRARY_FOLDER COMPILER...
"""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLE = re.compile(r"^```c\n((?:(?!```).*\n)*)```\n(?:\n```text\n((?:(?!```).*\n)*)```)?", re.MULTILINE)


def lines_of(text):
    return [line.rstrip() for line in text.splitlines()]


def fault_in(code, want, root, library, compiler):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "sample")
        flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{root}/include", f"-L{library}", f"-Wl,-rpath,{library}"]
        built = subprocess.run([*compiler, *flags, "-xc", "-", "-lramjet", "-lm", "-o", program], input=code,
                               capture_output=True, text=True)
        if built.returncode:
            return built.stderr
        ran = subprocess.run([program], capture_output=True, text=True, env={**os.environ, "RAMJET_CACHE_DIR": ""})
    if ran.returncode or want is None or lines_of(ran.stdout) != lines_of(want):
        return f"it ended with {ran.returncode}, and printed:\n{ran.stdout}{ran.stderr}and not:\n{want}"
    return None


def main(root, library, *compiler):
    passed = failed = 0
    for page in [Path(root, "README.md"), *sorted(Path(root, "docs").glob("*.md"))]:
        text = page.read_text()
        for sample in SAMPLE.finditer(text):
            if "int main(" not in sample[1]:
                continue
            fault = fault_in(sample[1], sample[2], root, library, compiler)
            if fault:
                print(f"{page.name}:{text.count(chr(10), 0, sample.start()) + 1}: {fault}")
            passed, failed = passed + (not fault), failed + bool(fault)
    print(f"{passed} passed, {failed} failed, 0 skipped")
    return failed > 0 or passed == 0


if __name__ == "__main__":
    # `./dev test --full` hands that option to every test.
    sys.exit(main(*(argument for argument in sys.argv[1:] if argument != "--full")))
