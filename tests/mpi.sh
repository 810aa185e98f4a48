#!/usr/bin/env bash
# Runs the MPI example on one backend, with several numbers of ranks on this machine.
#
#     mpi.sh cpu|standin|card MPIEXEC PROGRAM
set -u
# shellcheck source=tests/checks.sh
. "$(dirname "$0")/checks.sh"
backend=$1 mpiexec=$2 program=$3

# Unless told otherwise, Open MPI refuses root, and more ranks than there are cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# The ranks need no network, and a container may forbid them to read each other's memory.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export RAMJET_CACHE_DIR='' RAMJET_BACKEND=cuda
place=GPU
[[ $backend != cpu ]] || RAMJET_BACKEND=cpu place=CPU

agrees() {
    timeout 200 "$mpiexec" -n "$1" "$program" "$2" >"$scratch/out"
    cat "$scratch/out"
    grep -qx 'A serial loop agrees.' "$scratch/out"
    (($(grep -c "keys on the $place" "$scratch/out") == $1))
}

# No rank has a tenth more than its share.
agrees_in_balance() {
    agrees "$@"
    awk -v most=$(($2 * 11 / 10 / $1)) '$1 == "Rank" && $4 > most { exit 1 }' "$scratch/out"
}

if [[ $backend == card ]] && ! nvidia-smi -L >/dev/null 2>&1; then
    skip 'there is no GPU'
    tally
    exit 77
elif [[ $backend == standin ]]; then
    check agrees_in_balance 2 20011
else
    for ranks in 1 2 3; do check agrees_in_balance $ranks 300007; done
    check agrees 3 2
    check agrees 2 0
fi
tally
