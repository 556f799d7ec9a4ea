#!/usr/bin/env bash
# Jobs of several ranks: under MPICH, and with the environments of other launchers.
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
    mpich -n 2 "${run[@]}" -o out -- ./solver 2>stderr
    peaks_in_factor
}

test_launches_by_mpirun_share_a_new_folder_each() {
    needs_native
    mpich -n 3 "${run[@]}" true
    mpich -n 3 "${run[@]}" true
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
    contains <(grep -m 1 ^papi_mem_run stderr) '^papi_mem_run: (killed|failed): rank 1 .* in "inner" .* holding [6-9][0-9]'
    shows out '.verdict | .rank == 1 and .region == "inner"'
}

test_with_a_recorder_per_rank_all_are_in_the_peak_when_one_is_killed() {
    needs_native
    # shellcheck disable=SC2016
    mpich -n 3 "${run[@]}" -o out -- sh -c '[ "$PMI_RANK" = 1 ] || exec "$@" share 40 touch "ready$PMI_RANK" await never
        exec "$@" await ready0 await ready2 begin solve grow 60 raise 9' - "${actor[@]}" >stdout 2>stderr || true
    shows out '(.verdict | .cause == "signal" and .rank == 1 and .region == "solve") and
        node.peak_bytes > 138 * MiB and node.peak_region == "solve"'
}

test_a_rank_that_marks_at_once_is_in_its_own_recording_alone() {
    needs_native
    for launch in {1..10}; do
        mpich -n 3 "${run[@]}" -o "$launch" -- "${actor[@]}" begin first end first 2>stderr
        shows "$launch" 'processes | map([.rank, .regions[].name]) == [[0, "first"], [1, "first"], [2, "first"]]'
    done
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

# The two launches overlap, and differ in the one variable.
test_launches_stay_apart_under_every_launcher() {
    local cray='PMI_RANK PMI_JOBID=7 SLURM_JOB_ID=7 SLURM_STEP_ID' intel='PMI_RANK PMI_JOBID=0 I_MPI_HYDRA_UUID'
    local launchers=("$cray" "$intel" 'PALS_RANKID PMI_JOBID=0 PALS_APID' 'ALPS_APP_PE ALPS_APP_ID'
        'FLUX_TASK_RANK FLUX_JOB_ID' 'PMI_RANK PMI_JOBID=0 PBS_JOBID' 'PMI_RANK PMI_JOBID=0 LSB_JOBID') words
    for launcher in "${launchers[@]}"; do
        read -ra words <<<"$launcher"
        rm -rf out
        for task in 0:1 1:2 0:2 1:1; do
            env "${words[0]}=${task%:*}" "${words[@]:1:${#words[@]}-2}" "${words[-1]}=${task#*:}" \
                "${run[@]}" -o out -- sh -c "exit ${task#*:}" 2>stderr || true
        done
        for number in 1 2; do
            report --json --run $number out |
                satisfies ".runs == 2 and (processes | map([.rank, .exit_status])) == [[0, $number], [1, $number]]"
        done
    done
}

test_a_batch_script_is_no_rank_and_has_the_limit_that_it_asked_for() {
    export SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=4 SLURM_CPUS_ON_NODE=4
    SLURM_MEM_PER_CPU=50 "${run[@]}" -o out -- "${actor[@]}" grow 1 2>stderr
    shows out '.run_id == "slurm-7-1" and .job_id == "7" and first.rank == null and .missing_ranks == [] and
        node.limit_bytes == 200 * MiB'
    SLURM_STEP_ID=3 SLURM_MEM_PER_NODE=300 "${run[@]}" -o out -- true 2>stderr
    shows out '.run_id == "slurm-7.3-1" and .step_id == "3" and first.rank == 0 and node.limit_bytes == 300 * MiB'
}

test_a_launcher_whose_tasks_run_elsewhere_is_not_the_job() {
    needs_native
    ln -s "${actor[@]}" srun
    "${run[@]}" -o out -- ./srun grow 8 2>stderr
    shows out 'node.peak_bytes == null and .complete == false'
    contains stderr '^papi_mem_run: peak unknown'
    contains stderr 'to record every rank: ./srun .*papi_mem_run -o DIR --'
}

test_a_missing_or_emptied_rank_is_named() {
    for rank in 0 1 2 3; do PMI_RANK=$rank PMI_SIZE=4 "${run[@]}" -o out -- true 2>stderr; done
    shows out '.complete and node.complete and .verdict.cause == "completed"'
    rm out/*rank3.rec
    truncate -s 0 out/*rank1.rec
    shows out '.missing_ranks == [{first: 1, last: 1}, {first: 3, last: 3}] and .verdict.cause == "unknown" and
        (.complete or node.complete | not)'
    contains <(report out) '^missing: ranks 1, 3 of 4'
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
