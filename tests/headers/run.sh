#!/usr/bin/env bash
# The headers draw no warning and their macros mean the same, in each language and with each compiler.
#
#     tests/headers/run.sh LIBRARY_FOLDER
set -uo pipefail
library=$(realpath "$1")
cd "$(dirname "$0")" || exit
# shellcheck source=tests/checks.sh
. ../checks.sh
include=../../include
warnings=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Werror)
export RAMJET_BACKEND=cpu LD_LIBRARY_PATH=$library

# With mpi.h among the headers, all are compiled beside MPI's own. Those are not ours to warn of.
read -ra mpi_options < <(pkg-config --cflags-only-I mpi-c 2>/dev/null | sed 's/-I/-isystem/g')
for header in "$include"/ramjet/*.h; do
    [[ $header != */mpi.h || ${#mpi_options[@]} != 0 ]] || continue
    # The declaration is there because ISO C forbids an empty file.
    printf '#include <ramjet/%s>\nint main(void);\n' "${header##*/}" >"$scratch/${header##*/}.c"
done

each_header_compiles() {
    "$@" -I$include "${mpi_options[@]}" -fsyntax-only "$scratch"/*.h.c
}

runs() {
    "${@:2}" -I$include "$1" -L"$library" -lramjet -o "$scratch/program" && "$scratch/program"
}

every_macro_is_used() {
    local name status=0
    while read -r name; do
        grep -qw "$name" ./*.c $include/ramjet/context.h || { echo "no test uses $name" && status=1; }
    done < <(sed -n 's/^#define \(rj_\w*[a-z]\b\|RJ_\w*[A-Z]\b\).*/\1/p' $include/ramjet/*.h)
    return $status
}

# A message, a line of C++ that must draw it.
refuses() {
    ! printf '#include <ramjet/ramjet.h>\n#include <string>\n%s\n' "$2" |
        "${@:3}" -w -I$include -fsyntax-only -xc++ - 2>"$scratch/errors" && grep -q "$1" "$scratch/errors"
}

check every_macro_is_used
for compiler in gcc clang; do
    # Some warnings come only from the optimiser, and some only without it.
    for dialect in '-std=c11 -O2' '-std=c17 -O0' '-std=c2x -O1'; do
        read -ra command <<<"$compiler $dialect ${warnings[*]}"
        check each_header_compiles "${command[@]}"
        check runs expressions.c "${command[@]}"
        check runs definitions.c "${command[@]}"
    done
done

for compiler in g++ clang++; do
    check each_header_compiles $compiler -xc++ -std=c++11 "${warnings[@]}"
    for dialect in '-std=c++11 -O2' '-std=c++20 -O0'; do
        read -ra command <<<"$compiler -xc++ $dialect ${warnings[*]}"
        check runs expressions.c "${command[@]}"
        check runs classes.cpp "${command[@]}"
    done
    check refuses 'need C' 'RJ_FUNCTION(int, f, (int x), { return x; });' $compiler
    check refuses 'need C' 'RJ_DECLARE(typedef int number;);' $compiler
    check refuses 'need C' 'int f(int x); RJ_PROTOTYPE(int, f, (int x));' $compiler
    check refuses 'as bytes' 'rj_iter f(std::string *p) { return rj_array(p, 1); }' $compiler
    check refuses 'rj_list_\|const rj_iter' 'rj_iter f(rj_iter it) { return rj_zip(it, 3); }' $compiler
    check refuses 'rj_list_\|const rj_iter' 'rj_iter f(rj_iter it) { return rj_zip(it, rj_plus); }' $compiler
    check refuses void 'rj_iter f(void *p) { return rj_array(p, 1); }' $compiler
done

for source in expressions.c classes.cpp; do
    if command -v nvcc >/dev/null; then
        check runs $source nvcc -x cu -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror
    else
        skip "$source as CUDA: there is no nvcc"
    fi
done
tally
