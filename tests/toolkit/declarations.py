#!/usr/bin/env python3
"""Has the C compiler check the library's own declarations of the driver and NVRTC against the toolkit's headers.

declarations.py INCLUDE_FOLDER COMPILER
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OLDEST_DRIVER = 12000
OLDEST_WITH_CONDITIONALS = 12040
# The library's structs: the toolkit's name for each, and for each member that the library uses.
STRUCTS = {
    "KernelNode": (
        "CUDA_KERNEL_NODE_PARAMS",
        {"function": "func", "shared_bytes": "sharedMemBytes", "parameters": "kernelParams"}
        | {f"blocks[{k}]": f"gridDim{axis}" for k, axis in enumerate("XYZ")}
        | {f"threads[{k}]": f"blockDim{axis}" for k, axis in enumerate("XYZ")},
    ),
    "LaunchAttribute": ("CUlaunchAttribute", {"id": "id", "value": "value.programmaticStreamSerializationAllowed"}),
    "LaunchConfig": (
        "CUlaunchConfig",
        {"shared_bytes": "sharedMemBytes", "stream": "hStream", "attributes": "attrs", "attribute_count": "numAttrs"}
        | {f"blocks[{k}]": f"gridDim{axis}" for k, axis in enumerate("XYZ")}
        | {f"threads[{k}]": f"blockDim{axis}" for k, axis in enumerate("XYZ")},
    ),
    "MemsetNode": (
        "CUDA_MEMSET_NODE_PARAMS",
        {"to": "dst", "value": "value", "element_bytes": "elementSize", "width": "width", "height": "height"},
    ),
    "CopyNode": (
        "CUDA_MEMCPY3D",
        {"from.memory_type": "srcMemoryType", "from.address": "srcDevice"}
        | {"to.memory_type": "dstMemoryType", "to.address": "dstDevice"}
        | {"bytes": "WidthInBytes", "height": "Height", "depth": "Depth"},
    ),
    "GraphEdge": ("CUgraphEdgeData", {"from_port": "from_port", "to_port": "to_port", "type": "type"}),
    "ConditionalNode": (
        "CUgraphNodeParams",
        {"type": "type", "reserved": "reserved0", "handle": "conditional.handle", "context": "conditional.ctx"}
        | {"conditional_type": "conditional.type", "body_count": "conditional.size", "bodies": "conditional.phGraph_out"},
    ),
}
# The library writes int for each of these enums, so the checks do too.
ENUMS = "CUresult CUdevice_attribute CUpointer_attribute CUfunction_attribute CUstreamCaptureStatus CUstreamCaptureMode"
# The library asks for an earlier version of these than the driver's newest.
SUPERSEDED = ["cuGraphAddNode"]


def as_ints(text: str) -> str:
    return re.sub(r"\b(nvrtcResult|" + ENUMS.replace(" ", "|") + r")\b", "int", text)


def same_type(symbol: str, ours: str, theirs: str) -> str:
    return f'_Static_assert(__builtin_types_compatible_p({as_ints(ours)}, {as_ints(theirs)}), "{symbol}");'


def missed_sticky_errors(text: str, header: str) -> list[str]:
    """Those after which cuda.h says that the process must be terminated, and that the library does not list."""
    listed = text[text.index("#define STICKY_ERRORS") : text.index("#define DRIVER_CONSTANTS")]
    described = re.findall(r"/\*\*((?:(?!\*/).)*)\*/\s*(CUDA_ERROR_\w+) +=", header, re.DOTALL)
    sticky = [name for comment, name in described if "must be terminated" in re.sub(r"[\s*]+", " ", comment)]
    return [name for name in sticky if f"X({name}," not in listed] if sticky else ["(cuda.h names none)"]


def function_checks(rows: str, typedefs: str, driver: int) -> list[str]:
    """Each row must have the type of its symbol in that version of the driver."""
    checks = []
    for ours, (theirs, _) in STRUCTS.items():
        rows = rows.replace(f"{ours} *", f"{theirs} *")
    # A parameter may be a pointer to a function.
    for symbol, parameters in re.findall(r"X\(\w+, (cu\w+), (\((?:[^()]|\([^()]*\))*\))\)", rows):
        name = symbol.removesuffix("_v2")
        versions = re.findall(rf"\*PFN_{name}_v(\d+)\)(\([^)]*\))", typedefs)
        # A function's first version has the bare name, and its second ends in _v2.
        known = sorted((int(version), theirs) for version, theirs in versions if int(version) <= driver)
        wanted = 1 + (name != symbol)
        is_right = len(known) >= wanted if name in SUPERSEDED else len(known) == wanted
        checks.append(f'_Static_assert({int(is_right)}, "{symbol} is the version of driver {driver}");')
        checks += [same_type(symbol, f"int {parameters}", f"int {theirs}") for _, theirs in known[wanted - 1 : wanted]]
    return checks


def layout_checks(name: str) -> list[str]:
    their_name, members = STRUCTS[name]
    pairs = [(f"{measure}({name})", f"{measure}({their_name})") for measure in ("sizeof", "_Alignof")]
    for ours, theirs in members.items():
        pairs.append((f"offsetof({name}, {ours})", f"offsetof({their_name}, {theirs})"))
        pairs.append((f"sizeof(({name}){{0}}.{ours})", f"sizeof(({their_name}){{0}}.{theirs})"))
    return [f'_Static_assert({ours} == {theirs}, "{ours}");' for ours, theirs in pairs]


def without_conditionals(text: str) -> str:
    """What is left to check against a toolkit that has no conditional nodes."""
    text = re.sub(r"(#define CONDITIONAL_FUNCTIONS).*", r"\1", text)
    return re.sub(r"X\(CU_GRAPH_\w*(?:COND|PROGRAMMATIC)\w*, \d+\)", "", text)


def driver_checks(text: str, typedefs: str, header: str) -> list[str]:
    # An older toolkit lacks some of the errors.
    constants = re.findall(r"X\((CU\w+), (\d+)\)", text)
    checks = [f"enum {{ {name} = {value} }};" for name, value in constants if name.startswith("CUDA_ERROR") and name not in header]
    checks += [f'_Static_assert({name} == {value}, "{name}");' for name, value in constants]
    checks += [f'_Static_assert(sizeof({name}) == sizeof(int), "{name}");' for name in ENUMS.split()]
    checks += re.findall(r"typedef (?:struct|unsigned) [^{;]*;", text)
    required, optional = text.split("#define CONDITIONAL_FUNCTIONS")
    checks += function_checks(required, typedefs, OLDEST_DRIVER)
    checks += function_checks(optional, typedefs, OLDEST_WITH_CONDITIONALS)
    checks += re.findall(r"typedef struct \{[^}]*\} \w+(?:Node|Side|Edge|Attribute|Config);", text)
    for name in STRUCTS:
        if name not in ("ConditionalNode", "GraphEdge") or "CUDA_CONDITIONAL_NODE_PARAMS" in header:
            checks += layout_checks(name)
    return checks


def nvrtc_checks(text: str, header: str) -> list[str]:
    checks = [f'_Static_assert({name} == {value}, "{name}");' for name, value in re.findall(r"(NVRTC_ERROR_\w+) = (\d+)", text)]
    checks.append("typedef nvrtcProgram Program;")
    for result, symbol, parameters in re.findall(r"X\(([\w *]+), \w+, (nvrtc\w+), (\([^)]*\))\)", text):
        theirs = re.findall(rf"^([\w *]+?) ?{symbol}(\([^)]*\));", header, re.MULTILINE)[0]
        checks.append(same_type(symbol, result + parameters, " ".join(theirs)))
    return checks


def main(include: Path, compiler: str) -> int:
    driver, nvrtc = ((ROOT / name).read_text().replace("\\\n", "") for name in ("lib/cuda/runtime/driver.h", "tools/compiler/nvrtc.h"))
    header = (include / "cuda.h").read_text()
    if "CUDA_CONDITIONAL_NODE_PARAMS" not in header:
        driver = without_conditionals(driver)
    if missed := missed_sticky_errors(driver, header):
        sys.exit(f"STICKY_ERRORS lacks {', '.join(missed)}")
    checks = driver_checks(driver, (include / "cudaTypedefs.h").read_text(), header)
    checks += nvrtc_checks(nvrtc, (include / "nvrtc.h").read_text())
    rows = len(re.findall(r"\bX\((?!name|member|result)", driver + nvrtc))
    if sum("compatible" in check or re.match(r"_Static_assert\(CU", check) is not None for check in checks) != rows:
        sys.exit("a row of the library's tables was not understood")
    program = "\n".join(["#include <stddef.h>", "#include <cudaTypedefs.h>", "#include <nvrtc.h>", *checks])
    command = [compiler, "-fsyntax-only", "-isystem", str(include), "-x", "c", "-"]
    return subprocess.run(command, input=program, text=True, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
