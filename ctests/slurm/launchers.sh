#!/usr/bin/env bash
# Sourced by the tests that run under with-slurm.
# shellcheck disable=SC2034 # the variables are theirs
configuration=${SLURM_CONF:?run this under ctests/slurm/with-slurm}
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh
export SLURM_CONF=$configuration PATH=$BUILD/bin:$BUILD/ctests/peak:$PATH

# build_solver mpich|openmpi
build_solver() { "mpicc.$1" -O2 -I"$ROOT/include" -o solver "$ROOT/examples/solver.c" "${with_library[@]}"; }

# Each rank holds 250 MiB and half of the 200 MiB window. MPI and its launcher need up to 50 MiB.
is_the_solver() {
    shows out '.verdict.cause == "completed" and .complete and .runs == 1 and node.peak_region == "factor" and
        node.peak_bytes > 700 * MiB and node.peak_bytes < 750 * MiB and
        (processes | map(select(.rank != null)) | map([.rank, .peak_region]) == [[0, "assemble"], [1, "assemble"]])'
    # One summary. Its peak is rightly a lower bound if a busy machine kept the sampler waiting.
    equal "$(grep -cE '^papi_mem_run: peak (≥ )?[0-9.]* MiB in "factor"' "$1")" 1
    contains "$1" '^papi_mem_run: request [0-9]'
}

# The smaller of two ranks dies, and the launcher then kills the other.
# shellcheck disable=SC2016
dying_rank=(sh -c '[ "${OMPI_COMM_WORLD_RANK-$SLURM_PROCID}" = 0 ] &&
        exec actor begin idle grow 80 touch ready await never
    exec actor await ready begin solve grow 40 await seen raise 9')

# names_the_dying_rank COMMAND...
names_the_dying_rank() {
    "$@" "${dying_rank[@]}" 2>stderr &
    eventually shows out 'processes | any(.last_region == "solve" and .last_bytes > 40 * MiB)'
    touch seen
    wait $! && return 1
    contains <(grep -m 1 ^papi_mem_run: stderr) 'killed: rank 1 .* signal 9 in "solve"'
    shows out '.verdict | .cause == "signal" and .rank == 1 and .region == "solve"'
}
