#!/usr/bin/env bash
# Jobs of several ranks: under MPICH, and with the environments of Open MPI and Slurm.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

build_solver() {
    needs_plain_build
    mpicc.mpich -O2 -Wall -Wextra -Werror -I"$ROOT/include" -o solver "$ROOT/examples/solver.c" "${with_library[@]}"
}

# Each rank holds 250 MiB and half of the 200 MiB window, and MPICH needs about 17 MiB for the two.
peaks_in_factor() {
    shows out 'node.peak_region == "factor" and (node.peak_bytes / (717 * MiB) | . > 0.95 and . < 1.05) and
        (processes | map(select(.regions != [])) | map(.rank) == [0, 1] and
            all(.peak_region == "assemble" and region("assemble").exact and region("factor").exact == false))'
    equal "$(grep -c '^papi_mem_run: peak .* MiB in "factor"' stderr)" 1
    papi_hl_output_writer | satisfies '.factor | .["Number of ranks"] == 2 and .["memory:::high_water_mark"].min > 500 * MiB'
}

test_the_solver_around_mpirun() {
    build_solver
    "${run[@]}" -o out -- mpirun.mpich -n 2 ./solver 2>stderr
    peaks_in_factor
}

test_the_solver_inside_mpirun() {
    build_solver
    mpirun.mpich -n 2 "${run[@]}" -o out -- ./solver 2>stderr
    peaks_in_factor
}

test_launches_by_mpirun_share_a_new_folder_each() {
    needs_native
    mpirun.mpich -n 3 "${run[@]}" true
    mpirun.mpich -n 3 "${run[@]}" true
    local folders=(papi_mem.*)
    equal ${#folders[@]} 2
    for folder in "${folders[@]}"; do
        shows "$folder" '.runs == 1 and (processes | map(.rank) == [0, 1, 2])'
    done
}

test_a_killed_rank_is_named_though_mpirun_then_kills_the_rest() {
    needs_native
    # shellcheck disable=SC2016
    "${run[@]}" -o out -- mpirun.mpich -n 2 sh -c '[ "$PMI_RANK" = 0 ] && exec "$@" begin idle touch ready await never
        exec "$@" await ready begin solve grow 60 begin inner await seen raise 9' - "${actor[@]}" 2>stderr &
    eventually shows out 'processes | any(.last_region == "inner")'
    touch seen
    wait $! || true
    contains <(grep -m 1 'rank . (.* at ' stderr) 'rank 1 .* in "inner" .* holding [6-8][0-9]'
}

# launch RANK_VARIABLE SETTING...: two ranks, one after the other.
launch() {
    for rank in 0 1; do
        env "$1=$rank" "${@:2}" "${run[@]}" -o out -- "${actor[@]}" await .
    done
}

test_ranks_come_from_open_mpi_and_slurm_and_launches_stay_apart() {
    launch SLURM_PROCID SLURM_NTASKS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=0
    launch SLURM_PROCID SLURM_NTASKS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=1
    launch OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=a SLURM_PROCID=9
    launch OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=a SLURM_PROCID=9
    for number in 1 2 3 4; do
        report --json --run $number out | satisfies '.runs == 4 and (processes | map(.rank) == [0, 1])'
    done
}

test_a_rank_that_fails_speaks_without_waiting_for_the_others() {
    needs_native
    export PMI_SIZE=2 PMI_JOBID=1
    PMI_RANK=0 "${run[@]}" -o out -- "${actor[@]}" touch ready await over 2>last &
    eventually test -e ready
    PMI_RANK=1 ends_with 1 "${run[@]}" -o out -- false 2>failed
    touch over && wait $!
    contains failed '^papi_mem_run: failed: rank 1 .* exited with status 1'
    contains last '^papi_mem_run: peak'
}

run_cases
