#!/usr/bin/env bash
# Compares translated machine code with the code itself: each instruction, random functions, and the corpus from
# each compiler. The programs stay in FOLDER, and `PROGRAM gpu 0 1` runs one's cases on a GPU.
# --full tries every form of each instruction, more functions and more options.
#
#     run.sh BUILD FOLDER [--full] [PATTERN]
set -uo pipefail
mkdir -p "$2"
build=$(realpath "$1") folder=$(realpath "$2") seed=${RAMJET_TEST_SEED:-1} forms=1 functions=12 full=false
shift 2
[[ ${1:-} != --full ]] || { forms=1000 functions=100 full=true && shift; }
pattern=${1:-*}
cd "$(dirname "$0")/../.." || exit

# A name, the percentage of cases that must be translated, and the command that compiles them.
compare() {
    local program=$folder/$1 least=$2 link=(-pie) right declined
    shift 2
    [[ $* != *-fno-pie* ]] || link=(-no-pie)
    if [[ $* == *-shared* ]]; then
        "$@" -w -I. -Iinclude -o "$program-cases.so" -lm
        set -- cc -rdynamic -Wl,--no-as-needed "$program-cases.so"
    fi
    "$@" -w -I. -Iinclude "${link[@]}" -o "$program" "$build/tests/lift/libcomparer.a" "$build"/lib/libramjet_{code,table}.a \
        -Wl,--no-as-needed -lZydis -lgomp -lm -ldl -pthread
    "$program" print >"$program.cpp"
    g++ -std=c++17 -w -nostdinc -I"$folder/kernel" -include builtins.h -fno-exceptions -fno-asynchronous-unwind-tables \
        -ffp-contract=off -fPIC -fno-semantic-interposition -shared "$program.cpp" -o "$program.so"
    "$program" host "$program.so" | tee "$program.out"
    read -r right _ declined _ < <(tail -n 1 "$program.out")
    ((100 * right >= least * (right + declined)))
}

# As many run at once as there are processors.
start() {
    # shellcheck disable=SC2053 # A pattern.
    [[ $1 == $pattern ]] || return 0
    while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n; done
    names+=("$1")
    (
        (set -e && compare "$@") >"$folder/$1.log" 2>&1
        echo $? >"$folder/$1.status"
    ) &
}

mkdir -p "$folder/kernel"
cp lib/cuda/kernels/{prelude/x86*.cuh,common/{basics,numbers}.cuh,*.h} tests/standin/kernel/*.{h,cuh} "$folder/kernel"
echo '#define __CUDA_ARCH__ 900' >"$folder/kernel/architecture.h"

names=() vectors=-march=x86-64-v3
corpus=(tests/lift/corpus/{comparators,maps,operators}.c)
if grep -qw avx2 /proc/cpuinfo; then
    "$build/tests/lift/instructions" "$seed" "$forms" >"$folder/instructions.c" || exit
    start instructions 100 cc "$folder/instructions.c" tests/lift/context.c
else
    vectors=-march=native
fi
start libc 100 cc -O1 -fno-builtin -D_GNU_SOURCE tests/lift/corpus/libc.c
start libm 80 cc -O2 tests/lift/corpus/libm.c
# Without PIE an index that has no bounds reads host memory.
for compiler in gcc clang; do
    start "remainders-$compiler" 90 $compiler -O2 -fno-pie tests/lift/corpus/remainders.c
done

options=(-O0 -O2 "-O3 $vectors")
if $full; then options+=(-O1 -Os -O3 -Og "-O2 $vectors"); fi
for compiler in gcc clang; do
    for option in "${options[@]}"; do
        name=$compiler${option// /}
        # shellcheck disable=SC2086 # A list of options.
        start "corpus-$name" 90 $compiler $option "${corpus[@]}"
        # shellcheck disable=SC2086
        start "unseen-$name" 80 $compiler $option tests/lift/corpus/unseen.c
        # shellcheck disable=SC2086
        start "addresses-$name" 100 $compiler $option tests/lift/corpus/addresses.c
        tests/lift/random_functions.py "$seed$name" "$functions" >"$folder/random-$name.c"
        # shellcheck disable=SC2086
        start "random-$name" 75 $compiler $option "$folder/random-$name.c"
        tests/lift/random_functions.py --linked "$seed$name" "$functions" >"$folder/linked-$name.c"
        # shellcheck disable=SC2086
        start "linked-$name" 75 $compiler $option "$folder/linked-$name.c"
    done
done
tests/lift/random_functions.py --linked "$seed" "$functions" >"$folder/linked.c"
start linked-fixed 75 gcc -Os -fno-pie "$folder/linked.c"
start linked-shared 75 clang -O1 -fPIC -shared "$folder/linked.c"
start corpus-fixed 90 gcc -Os -fno-pie -fcf-protection -fstack-protector-all "${corpus[@]}"
start corpus-shared 90 clang -O1 -fPIC -shared -fno-plt -fstack-protector-strong "${corpus[@]}"
wait

passed=0 failed=0
for name in "${names[@]}"; do
    if (($(cat "$folder/$name.status"))); then
        failed=$((failed + 1))
        echo "FAILED: $name"
        tail -n 40 "$folder/$name.log"
    else
        passed=$((passed + 1))
        echo "$name: $(tail -n 1 "$folder/$name.log")"
    fi
done
echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
