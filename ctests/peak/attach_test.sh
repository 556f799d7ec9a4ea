#!/usr/bin/env bash
# papi_mem_run --pid, on a job that is already running.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

start_job() {
    needs_native
    "${actor[@]}" grow 50 fork touch ready await more grow 20 await over &
    job=$!
    eventually test -e ready
    set -m
    "${run[@]}" -o out --pid $job 2>stderr &
    eventually shows out 'processes | length == 2'
}

test_it_records_a_process_and_its_descendants_to_their_end() {
    start_job
    touch more
    eventually shows out 'node.peak_bytes | near(90)'
    touch over && wait $!
    shows out "node.complete and first.pid == $job and (node.peak_bytes | near(90)) and (processes | all(.exited))"
    contains stderr '^papi_mem_run: peak .*(89|9[0-9])'
}

test_an_interrupt_ends_the_recording_and_not_the_job() {
    start_job
    kill -INT $!
    wait $!
    shows out 'node.complete and .verdict.cause == "unknown" and (node.peak_bytes | near(50))'
    contains stderr 'outlive the recording.*: 2$'
    touch more over
    wait $job
}

test_a_script_may_record_itself_and_its_orphans_are_found() {
    needs_native
    # shellcheck disable=SC2016 # the inner shell expands it
    setsid -w sh -c '"$1" -o out --pid $$ & until [ -s out/*.rec ]; do sleep 0.01; done; ("$2" grow 40 await over &); "$2" await over' \
        - "${run[@]}" "${actor[@]}" 2>stderr &
    eventually shows out 'node.peak_bytes | near(40)'
    touch over
    eventually shows out 'node.complete'
}

run_cases
