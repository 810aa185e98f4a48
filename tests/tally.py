"""Adds up the tests in Meson's testlog.json. Meson counts programs; a program's last line counts its tests."""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

OUTCOMES = ("passed", "failed", "skipped")
TALLY = re.compile(r"^(\d+) passed, (\d+) failed, (\d+) skipped$", re.MULTILINE)


def tally_of(result: str, output: str) -> Counter[str]:
    outcome = {"OK": "passed", "SKIP": "skipped"}.get(result, "failed")
    lines = TALLY.findall(output)
    tally = Counter(dict(zip(OUTCOMES, map(int, lines[-1])))) if lines else Counter([outcome])
    # A program can fail after its last test, as when it leaks.
    if outcome == "failed":
        tally["failed"] = max(tally["failed"], 1)
    return tally


def line_of(tally: Counter[str]) -> str:
    return ", ".join(f"{tally[outcome]} {outcome}" for outcome in OUTCOMES)


def main(log: Path) -> int:
    suites: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in log.read_text().splitlines():
        program = json.loads(line)
        suite = re.search(r":(\w+) /", program["name"])
        suites[suite[1] if suite else "other"] += tally_of(program["result"], program.get("stdout", ""))
    for name, tally in sorted(suites.items()):
        print(f"{name:>8}: {line_of(tally)}")
    total: Counter[str] = sum(suites.values(), Counter())
    print(line_of(total))
    return 0 if total["passed"] and not total["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
