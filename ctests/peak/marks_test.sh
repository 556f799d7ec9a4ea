#!/usr/bin/env bash
# Marking never harms the job, and a peak goes to the region that earned it.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

test_marks_need_no_socket() {
    needs_plain_build
    "${run[@]}" -o out -- "$marker" filtered
    shows out 'first.regions | length == 3'
}

test_a_stopped_recorder_does_not_hold_the_job_up() {
    needs_plain_build
    # shellcheck disable=SC2016 # the inner shell expands it
    "${run[@]}" -o out -- sh -c '"$1" touch ready await stopped; "$2" interrupted; touch finished' - "${actor[@]}" "$marker" &
    eventually test -e ready
    local recorder=($! "$(pgrep -P $! 'papimem-sampler')")
    kill -STOP "${recorder[@]}"
    touch stopped
    eventually test -e finished
    kill -CONT "${recorder[@]}"
    wait $!
    shows out '[processes[].regions[].calls] | add == 2600'
}

test_marks_come_from_inside_a_container() {
    needs_plain_build
    needs_new_kernel memfd
    unshare -Urpf --mount-proc true || skip "user namespaces are not allowed"
    "${run[@]}" -o out -- unshare -Urpf --mount-proc "${actor[@]}" begin inside grow 40 end inside
    shows out 'node.peak_region == "inside"'
}

test_many_threads_of_marks_do_not_swell_the_job() {
    needs_plain_build
    (($(PAPI_EVENTS=NONE "$marker" crowd) < 10))
    (($("$marker" crowd) < 12))
}

test_the_peak_belongs_to_the_thread_that_grew() {
    needs_native
    for interval in 1 3600000; do
        "${run[@]}" -o $interval -i $interval -- "$marker" idle-thread
        shows $interval 'node.peak_region == "grow" and first.peak_region == "grow" and (node.peak_bytes | near(80))'
    done
}

test_a_cancelled_threads_region_ends_with_it() {
    needs_native
    "${run[@]}" -o out -- "$marker" cancelled-thread
    shows out 'node.peak_region == null and (first | region("left open") | .finished and .peak_bytes < 40 * MiB)'
}

test_a_pool_of_workers_is_no_crash() {
    needs_native
    "${run[@]}" -o out -- "$marker" pool 2>stderr
    shows out '.verdict.cause == "completed" and (processes | length == 3 and all(.regions | all(.finished)))'
    equal "$(grep -c 'killed\|ended' stderr)" 0
}

test_a_script_marks_its_phases() {
    needs_native
    cat >script <<END
"${run[@]}" --region load -- "${actor[@]}" grow 30
"${run[@]}" --region solve -- sh -c '"\$@" grow 70 await seen; exit 3' - "${actor[@]}"
END
    "${run[@]}" -o out -- sh script &
    eventually shows out 'node.peak_region == "solve" and node.peak_bytes > 70 * MiB'
    touch seen
    ends_with 3 wait $!
    shows out 'node.peak_region == "solve" and ([processes[] | region("load").peak_bytes] | max | near(30))'
    equal "$(echo ./*)" './out ./script ./seen'
}

test_without_a_recording_a_phase_is_just_run() {
    ends_with 7 "${run[@]}" --region load -- sh -c 'exit 7' 2>stderr
    [[ ! -s stderr ]]
    equal "$(echo ./*)" ./stderr
    ends_with 127 "${run[@]}" --region load -- ./missing
}

run_cases
