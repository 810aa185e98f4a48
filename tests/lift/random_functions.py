#!/usr/bin/env python3
"""Writes a C file of random functions as cases. A seed always gives the same ones."""

import argparse
import random

INTEGERS = ["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
FLOATS = ["float", "double"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
NUMBERS = [0, 1, 2, 3, 5, 7, 10, 31, 64, 100, 127, 128, 255, 1000, 65535, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1]


class Writer:
    """Makes one function. Every index is in range, every loop ends, and every variable is set before it is read."""

    def __init__(self, dice: random.Random, name: str) -> None:
        self.dice, self.name = dice, name
        self.integers: list[str] = []
        self.floats: list[str] = []
        self.counters: list[str] = []
        self.arrays: list[tuple[str, int]] = []
        self.writable_arrays: list[tuple[str, int]] = []
        self.helpers: list[str] = []

    def kind(self) -> str:
        return self.dice.choice(INTEGERS + INTEGERS[4:] + FLOATS * 2)

    def declare(self, kind: str, name: str) -> None:
        (self.floats if kind in FLOATS else self.integers).append(name)

    def element(self, arrays: list[tuple[str, int]], depth: int) -> str:
        name, length = self.dice.choice(arrays)
        return f"{name}[(uint32_t){self.integer(depth)} % {length}]"

    def integer(self, depth: int) -> str:
        pick = self.dice.choice
        if depth <= 0:
            return pick((self.integers + self.counters) * 3 + [str(pick(NUMBERS)), f"({-pick(NUMBERS)})"])
        a, b, kind = self.integer(depth - 1), self.integer(depth - self.dice.randint(1, 2)), pick(INTEGERS)
        wide = pick(INTEGERS[4:])
        count = f"({b} & {int(wide[-4:-2]) - 1})"
        choices = [
            f"(({wide})((uint64_t){a} {pick('+-*')} (uint64_t){b}))",
            f"(({kind})((uint32_t){a} {pick('+-*')} (uint32_t){b}))",
            f"({a} {pick('&|^')} {b})",
            f"(({wide}){a} >> {count})",
            f"((u{wide.lstrip('u')}){a} << {count})",
            f"(({kind}){a} {pick('/%')} {pick([3, 7, 8, 10, 60, 1000003])})",
            f"(({wide}){a} {pick('/%')} ({wide})(({b} & 1023) + 1))",
            f"({self.truth(depth - 1)} ? {a} : {b})",
            f"({self.truth(depth - 1)})",
            f"__builtin_{pick(['popcountll', 'clzll', 'ctzll', 'parityll'])}((uint64_t){a} | 256)",
            f"__builtin_bswap{pick([16, 32, 64])}({a})",
            f"(({pick(['int32_t', 'int64_t'])})bounded({self.real(depth - 1)}))",
        ]
        choices += [self.element(self.arrays, depth - 1)] if self.arrays else []
        choices += [f"{pick(self.helpers)}({a}, {self.real(depth - 1)})"] if self.helpers else []
        return pick(choices)

    def real(self, depth: int) -> str:
        pick = self.dice.choice
        if depth <= 0:
            return pick(self.floats * 3 + ["0.5f", "3.0", "-1.25f", "1e10"])
        a, b = self.real(depth - 1), self.real(depth - self.dice.randint(1, 2))
        return pick(
            [
                f"({a} {pick('+-*/')} {b})",
                f"({a} {pick('+-*')} {b})",
                f"(({pick(FLOATS)}){self.integer(depth - 1)})",
                f"(({pick(FLOATS)}){a})",
                f"({a} {pick('<>')} {b} ? {a} : {b})",
                f"{pick(['fabs', 'fabsf', 'sqrt', 'sqrtf', 'floor', 'ceilf', 'trunc', '-'])}({a})",
                f"{pick(['copysign', 'fmin', 'fmaxf'])}({a}, {b})",
            ]
        )

    def truth(self, depth: int) -> str:
        pick = self.dice.choice
        if depth > 0 and self.dice.random() < 0.2:
            return f"({self.truth(depth - 1)} {pick(['&&', '||'])} {self.truth(depth - 1)})"
        side = self.real if self.dice.random() < 0.3 else self.integer
        return f"({side(depth - 1)} {pick(COMPARISONS)} {side(depth - 1)})"

    def value(self, name: str) -> str:
        return self.real(2) if name in self.floats else self.integer(2)

    def loop(self, depth: int) -> str:
        counter = f"i{len(self.counters)}"
        limit = self.dice.choice(["3", "8", "19", f"(int)({self.integer(1)} & 15)"])
        self.counters.append(counter)
        body = self.block(depth - 1) + self.dice.choice(["", f" if {self.truth(1)} break;"])
        self.counters.pop()
        return f"for (int {counter} = 0, end = {limit}; {counter} < end; {counter}++) {{ {body} }}"

    def statement(self, depth: int) -> str:
        form = self.dice.randint(0, 8) if depth > 0 else self.dice.randint(4, 8)
        if form < 2:
            return f"if {self.truth(2)} {{ {self.block(depth - 1)} }} else {{ {self.block(depth - 1)} }}"
        if form == 2:
            return self.loop(depth)
        if form == 3:
            labels = sorted(self.dice.sample(range(-2, 9), 6))
            arms = " ".join(f"case {k}: {self.statement(0)} {self.dice.choice(['break;'] * 3 + [''])}" for k in labels)
            return f"switch (({self.dice.choice(['int8_t', 'int', 'int64_t'])}){self.integer(1)}) {{ {arms} }}"
        if form == 4 and self.writable_arrays:
            return f"{self.element(self.writable_arrays, 1)} = {self.integer(2)};"
        target = self.dice.choice(self.integers + self.floats)
        return f"{target} = {self.value(target)};"

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(self.dice.randint(1, 2)))

    def helper(self) -> str:
        inner = Writer(self.dice, f"{self.name}_helper")
        inner.integers, inner.floats = ["n"], ["x"]
        self.helpers.append(inner.name)
        head = f"{self.dice.choice(INTEGERS)} {inner.name}({self.dice.choice(INTEGERS)} n, {self.dice.choice(FLOATS)} x)"
        return f"__attribute__((noinline)) static {head} {{ {inner.block(1)} return {inner.integer(2)}; }}\n"

    def array(self, name: str, entries: list[str]) -> str:
        self.arrays.append((name, len(entries)))
        return f"{self.dice.choice(INTEGERS)} {name}[] = {{{', '.join(entries)}}};"

    def function(self) -> str:
        members = [self.kind() for _ in range(self.dice.randint(1, 4))]
        text = f"typedef struct {{ {' '.join(f'{kind} m{k};' for k, kind in enumerate(members))} }} {self.name}_t;\n"
        text += self.helper() if self.dice.random() < 0.4 else ""
        parameters, body = [f"{self.name}_t s"], ""
        for k, kind in enumerate(members):
            self.declare(kind, f"s.m{k}")
        for k, kind in enumerate([self.dice.choice(INTEGERS)] + [self.kind() for _ in range(self.dice.randint(0, 6))]):
            parameters.append(f"{kind} p{k}")
            self.declare(kind, f"p{k}")
        if self.dice.random() < 0.4:
            body += self.array("local", [self.integer(0) for _ in range(self.dice.choice([4, 5, 16]))])
            self.writable_arrays = list(self.arrays)
        if self.dice.random() < 0.4:
            entries = [str(self.dice.choice(NUMBERS)) for _ in range(self.dice.choice([7, 8, 32]))]
            body += " static const " + self.array("table", entries)
        body += "".join(f"\n    {self.statement(2)}" for _ in range(3))
        words = [f"(uint64_t){name}" for name in self.integers] + [f"bits_of({name})" for name in self.floats]
        body += "\n    uint64_t sum = 0; " + " ".join(f"sum = sum * 31 + {word};" for word in words)
        self.dice.shuffle(parameters)
        return text + f"CASE(0, uint64_t, {self.name}, ({', '.join(parameters)}), {{ {body} return sum; }})\n"


class LinkedWriter(Writer):
    """Makes one that also reads the data of linked.h. Every pointer that it follows is valid."""

    def __init__(self, dice: random.Random, name: str) -> None:
        super().__init__(dice, name)
        self.nodes = ["n0", "n1"]

    def index(self, length: str) -> str:
        return f"(uint32_t){super().integer(0)} % {length}"

    def node(self, depth: int) -> str:
        pick = self.dice.choice
        if depth <= 0:
            return pick(self.nodes * 3 + ["b->node", f"roots[{self.index('ROOTS')}]", "(&sentinel)"])
        inner = self.node(depth - 1)
        return pick([inner, f"{inner}->peer", f"({inner}->next ?: {self.node(0)})"])

    def text(self) -> str:
        """A string in the heap, in a global, among the constants or in an argument, or a choice of two."""
        pick, node = self.dice.choice, self.node(self.dice.randint(0, 1))
        others = ['"aaaaaaaaab"', "b->own_text", "sentinel.label", f"{self.node(0)}->name"]
        return pick([f"{node}->name"] * 3 + [f"{node}->label", f"({node}->note ?: {pick(others)})", pick(others)])

    def integer(self, depth: int) -> str:
        if self.dice.random() < 0.55:
            return super().integer(depth)
        pick, node = self.dice.choice, self.node(self.dice.randint(0, 2))
        limit = self.index("(NAME_BYTES + 1)")
        choices = [
            f"{node}->{pick(['id', 'count', 'rank', 'record->wide', 'record->narrow'])}",
            f"{node}->row[{self.index('ROW_LENGTH')}]",
            f"settings[{pick(['3', self.index('ROW_LENGTH')])}]",
            f"((uintptr_t){node}->peer {pick(['==', '!=', '<', '-'])} (uintptr_t){pick(['&sentinel', 'a.node'])})",
            f"kinds[{node}->count % kind_count].{pick(['rank', 'bytes', 'name[1]'])}",
            f"(({node}->next ?: &sentinel) {pick(['==', '<'])} ({self.node(0)}->next ?: &sentinel))",
            f"sign_of({pick(['strcmp', 'strcmp', 'strcasecmp', 'strcoll'])}({self.text()}, {self.text()}))",
            f"sign_of(strncmp({self.text()}, {self.text()}, {limit}))",
            f"sign_of(memcmp({node}->name, {self.node(1)}->name, {pick(['8', '19', limit])}))",
            f"(int){pick(['strlen(', '*(', '!strchr_b('])}{self.text()})",
        ]
        return pick(choices)

    def real(self, depth: int) -> str:
        if self.dice.random() < 0.6:
            return super().real(depth)
        return f"{self.node(1)}->{self.dice.choice(['weight', 'weight', 'share', 'record->real'])}"

    def walk(self, depth: int) -> str:
        at = f"at{len(self.nodes)}"
        head = f"for (const Node *{at} = {self.node(1)}; {at}; {at} = {at}->next)"
        self.nodes.append(at)
        body = f"p0 += (uint64_t){self.integer(0)}; {self.statement(depth - 1)}"
        self.nodes.pop()
        return f"{head} {{ {body} }}"

    def statement(self, depth: int) -> str:
        form = self.dice.randint(0, 5)
        if form == 0:
            return f"{self.dice.choice(self.nodes[:2])} = {self.node(2)};"
        return self.walk(depth) if form == 1 and depth > 0 else super().statement(depth)

    def function(self) -> str:
        self.integers, self.floats = ["p0", "p1"], ["x"]
        body = "const Node *n0 = a.node, *n1 = b->node;"
        body += "".join(f"\n    {self.statement(1)}" for _ in range(3))
        body += f"\n    return (p0 * 31 + p1) * 31 + bits_of(x) + n0->id - (uint64_t)n1->id + {self.integer(1)};"
        parameters = f"Link a, const Link *b, uint64_t p0, {self.dice.choice(INTEGERS)} p1, double x"
        return f"CASE(LINKED, uint64_t, {self.name}, ({parameters}), {{ {body} }})\n"


HEAD = """#include <math.h>
#include <string.h>
#include <strings.h>
#include "tests/lift/case.h"
#include "tests/lift/linked.h"
#define strchr_b(text) strchr(text, 'b')
static const struct { const char *name; long bytes; int rank; } kinds[] = {{"ab", 8, 3}, {"c", 19, -1}, {"de", 4, 2}};
unsigned kind_count = 3;
static inline int sign_of(int x) { return (x > 0) - (x < 0); }
static inline double bounded(double x) { return x > -2e9 && x < 2e9 ? x : 0; }
static inline uint64_t bits_of(double x) { uint64_t bits; memcpy(&bits, &x, 8); return bits; }
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--linked", action="store_true", help="have them follow pointers, and read globals")
    arguments = parser.parse_args()
    writer = LinkedWriter if arguments.linked else Writer
    dice = random.Random(arguments.seed)
    print(HEAD, *(writer(dice, f"random{k}").function() for k in range(arguments.count)), sep="\n")


if __name__ == "__main__":
    main()
