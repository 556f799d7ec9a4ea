#!/usr/bin/env bash
# The recorder under Slurm, which polls the summed resident size once a second and kills a job that is over its limit.
# shellcheck source=ctests/slurm/launchers.sh
. ctests/slurm/launchers.sh

# submit SCRIPT OPTION...: sets `job`. Its output goes to `log`.
submit() { job=$(sbatch --parsable -o log --wrap "$1" "${@:2}"); }
has_ended() { [[ -z $(squeue -h -j "$job") ]]; }
state() { squeue -h -t all -j "$job" -o %T; }

batch() {
    submit "$@"
    eventually has_ended
    [[ $(state) == COMPLETED ]] || { state && cat log && false; }
}

test_the_tasks_of_srun_are_recorded_from_outside() {
    build_solver mpich
    papi_mem_run -o out -- srun -n 2 -J outside ./solver 2>stderr
    is_the_solver stderr
    shows out ".scheduler == \"slurm\" and .job_id == \"$(squeue -h -t all -n outside -o %i)\" and .step_id == \"0\""
}

test_also_from_a_batch_script() {
    batch 'papi_mem_run -o out -- srun mixture plain:40' -n 3
    shows out ".job_id == \"$job\" and .step_id == \"0\" and .complete and node.peak_bytes > 120 * MiB and
        (processes | map(.rank | values) | unique == [0, 1, 2]) and (processes | all(.launcher == (.rank == null)))"
}

test_a_recorder_for_each_task() {
    srun -n 3 -J each papi_mem_run -o out -- mixture plain:40 2>stderr
    shows out ".job_id == \"$(squeue -h -t all -n each -o %i)\" and .step_id == \"0\" and .complete and
        (node.peak_bytes | near(122)) and (processes | map(.rank) | unique == [0, 1, 2])"
    equal "$(grep -c '^papi_mem_run: peak' stderr)" 1
    contains stderr '^papi_mem_run: request [0-9]'
}

test_mpich_in_a_batch_script() {
    build_solver mpich
    batch 'papi_mem_run -o out -- mpirun.mpich -n 2 ./solver' -n 2
    is_the_solver log
    shows out ".job_id == \"$job\""
}

test_a_batch_script_is_not_rank_0() {
    batch 'papi_mem_run -o out -- actor grow 20' -n 2
    shows out '.complete and .step_id == null and .missing_ranks == [] and first.rank == null'
}

test_two_steps_stay_apart_and_are_named_by_their_ids() {
    batch 'srun papi_mem_run -o out -- mixture plain:20; srun papi_mem_run -o out -- mixture plain:40' -n 2
    for step in 0 1; do
        report --json --run $((step + 1)) out | satisfies ".runs == 2 and .step_id == \"$step\" and
            (.run_id | startswith(\"slurm-$job.$step\")) and (node.peak_bytes | near(40 + 40 * $step))"
    done
}

test_the_limit_comes_from_mem_and_mem_per_cpu() {
    batch 'papi_mem_run -o node -- actor grow 20' --mem=300M
    shows node 'node.limit_bytes == 300 * MiB'
    batch 'papi_mem_run -o cpu -- actor grow 20' -n 3 --mem-per-cpu=200M
    shows cpu 'node.limit_bytes == 600 * MiB'
    batch 'srun papi_mem_run -o tasks -- actor grow 20' -n 2 --mem-per-cpu=200M
    shows tasks 'node.limit_bytes == 400 * MiB'
}

# Slurm counts the pages that the forks share once for each, and has time to poll.
forks='papi_mem_run -o out -- actor grow 60 fork fork await over & sleep 2; touch over; wait $!'
advice() { sed -n 's/^papi_mem_run: request .*\(--mem=[0-9]*[MG]\).*/\1/p' "$1"; }

test_the_job_runs_with_the_advised_memory() {
    batch "$forks"
    rm over
    batch "$forks" "$(advice log)"
}

test_the_advice_allows_for_polling_where_slurm_names_no_limit() {
    srun papi_mem_run -o out -- mixture idle-forks:60 2>stderr
    shows out 'node.request_bytes > node.summed_resident_bytes'
}

# The recorder is killed too, and may or may not see the job go first.
test_a_job_that_slurm_kills_for_its_size_stops_at_its_limit() {
    submit 'papi_mem_run -o out -- actor begin solve grow 120 await never' --mem=100M
    eventually has_ended
    contains log 'xceeded.*memory limit'
    contains <(report out | head -n 1) 'stops at the memory limit|^out of memory'
    shows out 'first.last_region == "solve" and node.request_bytes > 100 * MiB'
}

test_a_step_that_slurm_kills_for_its_size_has_its_rank_named() {
    submit 'papi_mem_run -o out -- srun actor begin solve grow 70 await never' -n 2 --mem=100M
    eventually has_ended
    eventually shows out '.verdict | .cause == "out_of_memory" and .rank != null and .region == "solve"'
}

test_the_rank_that_dies_first_is_named_around_srun() { names_the_dying_rank papi_mem_run -o out -- srun -K -n 2; }
test_the_rank_that_dies_first_is_named_inside_srun() { names_the_dying_rank srun -K -n 2 papi_mem_run -o out --; }

test_the_signal_of_scancel_arrives_once() {
    submit 'exec papi_mem_run -o out -- actor count 15 touch ready await over tell'
    eventually test -e ready
    scancel "$job"
    eventually contains log CANCELLED
    sleep 0.5
    touch over
    eventually has_ended
    equal "$(grep -x '[0-9]*' log)" 1
}

run_cases
