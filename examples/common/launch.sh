#!/usr/bin/env bash
# launch.sh RANKS PROGRAM [ARGUMENT...] runs an example under MPI: also on more ranks than cores, and as root.
# Open MPI's settings go through the environment, where other launchers ignore them and the user's own come first.
set -euo pipefail

command -v mpirun >/dev/null || { echo "There is no mpirun: install Open MPI, or leave RANKS out" >&2; exit 1; }
by_default() { [[ -v $1 ]] || export "$1=$2"; }

by_default OMPI_ALLOW_RUN_AS_ROOT 1
by_default OMPI_ALLOW_RUN_AS_ROOT_CONFIRM 1
by_default OMPI_MCA_rmaps_base_oversubscribe 1
by_default PRTE_MCA_rmaps_default_mapping_policy :oversubscribe
# A waiting rank gives way to those that share its core.
by_default OMPI_MCA_mpi_yield_when_idle 1
# Containers often forbid reading another process's memory, and lack the ssh that a run on one node never calls.
by_default OMPI_MCA_btl_vader_single_copy_mechanism none
command -v ssh >/dev/null || by_default OMPI_MCA_plm_rsh_agent false
# An example gives the cause of its failure in one line, which the launcher would bury, and then linger.
by_default OMPI_MCA_orte_execute_quiet 1
by_default OMPI_MCA_odls_base_sigkill_timeout 0

# A rank that is bound to one core could not use threads. The examples share out the cores themselves.
exec mpirun --bind-to none -n "$@" </dev/null
