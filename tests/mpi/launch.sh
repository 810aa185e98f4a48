#!/bin/sh
# Starts ranks on this machine alone, with Open MPI or MPICH, however few cores it has.
#
#     launch.sh MPIEXEC RANKS PROGRAM [ARGUMENT...]
mpiexec=$1 ranks=$2
shift 2

# Unless told otherwise, Open MPI refuses root, and more ranks than there are cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# The ranks need no network, and a container may forbid them to read each other's memory.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_oob_tcp_if_include=lo UCX_TLS=self,posix MPIR_CVAR_CH3_INTERFACE_HOSTNAME=127.0.0.1

if "$mpiexec" --version 2>&1 | grep -q HYDRA; then
    exec "$mpiexec" -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -n "$ranks" "$@"
fi
exec "$mpiexec" --bind-to none -n "$ranks" "$@"
