"""Prints how many of the library's lines ran, folder by folder, and fails unless that is above a percentage.

coverage.py BUILD_FOLDER PERCENTAGE
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LIBRARY = ("algorithms", "iterators", "lib")


def lines_run(build: Path) -> dict[tuple[Path, int], bool]:
    """A file that no test loaded has notes and no counts, and all its lines count as missed."""
    notes = [str(path) for path in (build / "lib/libramjet_code.a.p").glob("*.gcno")]
    reports = subprocess.run(["gcov", "--json-format", "--stdout", *notes], capture_output=True, text=True, check=True)
    ran: defaultdict[tuple[Path, int], bool] = defaultdict(bool)
    for report in reports.stdout.splitlines():
        for file in json.loads(report)["files"]:
            path = (build / file["file"]).resolve()
            if any(path.is_relative_to(ROOT / folder) for folder in LIBRARY):
                for line in file["lines"]:
                    ran[path.relative_to(ROOT), line["line_number"]] |= line["count"] != 0
    return ran


def show(name: str, lines: list[bool]) -> float:
    percentage = 100 * sum(lines) / len(lines)
    print(f"{name:<20} {percentage:5.1f}% of {len(lines)} lines")
    return percentage


def main(build: Path, least: float) -> int:
    ran = lines_run(build)
    for folder in sorted({path.parent for path, _ in ran}):
        show(str(folder), [was_run for (path, _), was_run in ran.items() if path.parent == folder])
    return 0 if show("the library", list(ran.values())) > least else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), float(sys.argv[2])))
