#!/usr/bin/env bash
# The recorder around and inside Open MPI's mpirun.
# shellcheck source=ctests/slurm/launchers.sh
. ctests/slurm/launchers.sh

mpirun=(mpirun.openmpi --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo --mca btl "self,vader" -n 2)

test_the_solver_around_mpirun() {
    build_solver openmpi
    papi_mem_run -o out -- "${mpirun[@]}" ./solver 2>stderr
    is_the_solver stderr
}

test_the_solver_inside_mpirun() {
    build_solver openmpi
    "${mpirun[@]}" papi_mem_run -o out -- ./solver 2>stderr
    is_the_solver stderr
}

test_the_rank_that_dies_first_is_named_around_mpirun() { names_the_dying_rank papi_mem_run -o out -- "${mpirun[@]}"; }
test_the_rank_that_dies_first_is_named_inside_mpirun() { names_the_dying_rank "${mpirun[@]}" papi_mem_run -o out --; }

test_launches_of_open_mpi_and_mpich_stay_apart_in_one_folder() {
    "${mpirun[@]}" papi_mem_run -o out -- true
    mpich -n 2 papi_mem_run -o out -- true
    "${mpirun[@]}" papi_mem_run -o out -- true
    for number in 1 2 3; do
        report --json --run $number out | satisfies '.runs == 3 and .complete and (processes | map(.rank) == [0, 1])'
    done
}

run_cases
