#!/usr/bin/env bash
# Runs the tests of libramjet-mpi on one backend with each number of ranks, and then the example.
#
#     run.sh cpu|standin|card 'RANKS...' MPIEXEC TESTS [EXAMPLE] [--full]
set -u
here=$(dirname "$0")
# shellcheck source=tests/checks.sh
. "$here/../checks.sh"
backend=$1 counts=$2 mpiexec=$3 tests=$4 example='' options=()
for argument in "${@:5}"; do
    if [[ $argument == --* ]]; then options+=("$argument"); else example=$argument; fi
done

# Ranks that wait give up their core: see yield.c. MPI's own memory is never all freed.
export OMP_NUM_THREADS=1 OMPI_MCA_mpi_yield_when_idle=1 ASAN_OPTIONS=detect_leaks=0 RAMJET_CACHE_DIR=''

passes_on() {
    "$here/launch.sh" "$mpiexec" "$1" "$tests" "$backend" "${options[@]}" >"$scratch/out"
} 2>"$scratch/errors"

# Takes the number of ranks. The tally counts each test once.
run_tests() {
    local pass fail skip
    if passes_on "$1" && read -r pass _ fail _ skip _ < <(tail -n 1 "$scratch/out"); then
        passed=$((passed + pass)) failed=$((failed + fail)) skipped=$((skipped + skip))
    else
        echo "FAILED with $1 ranks:"
        tail -n 20 "$scratch/out" "$scratch/errors"
        failed=$((failed + 1))
    fi
}

example_agrees_with_one_process() {
    local want
    want=$(RAMJET_BACKEND=cpu "$here/launch.sh" "$mpiexec" 1 "$example")
    [[ $backend == cpu ]] || backend=cuda
    [[ $want == 'The largest '* && $(RAMJET_BACKEND=$backend "$here/launch.sh" "$mpiexec" 3 "$example") == "$want" ]]
}

if [[ $backend == card ]] && ! nvidia-smi -L >/dev/null 2>&1; then
    skip 'there is no GPU'
    tally
    exit 77
fi
for ranks in $counts; do run_tests "$ranks"; done
# Its kernels are not the tests', and the stand-in would take long to compile them.
[[ -z $example || $backend == standin ]] || check example_agrees_with_one_process
tally
