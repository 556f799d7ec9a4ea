#!/usr/bin/env bash
# papi_mem_run as a wrapper: the command gets what it would have had, and recordings stay apart.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

test_streams_and_exit_status_pass_through() {
    ends_with 7 "${run[@]}" -o out -- sh -c 'cat; echo complaint >&2; exit 7' <<<input >stdout 2>stderr
    sed -i '/^--[0-9]*-- /d' stderr # Valgrind's own words on system calls that it does not know
    equal "$(cat stdout)" input
    equal "$(head -n 1 stderr)" complaint
    contains stderr '^papi_mem_run: peak (≥ )?[0-9]'
    contains <(sed -n 2p stderr) '^papi_mem_run: failed: pid [0-9]+ .* exited with status 7'
    contains stderr '^papi_mem_run: least headroom [0-9]'
    shows out 'first.exit_status == 7 and first.signal == null and node.complete'
}

test_the_command_has_the_same_descriptors_signals_and_limits() {
    needs_native
    local survey=(bash -c 'ls /proc/self/fd >&2; grep -E "^Sig(Blk|Ign)" /proc/self/status >&2; ulimit -Sn >&2')
    trap '' USR1
    ulimit -Sn 256
    "${survey[@]}" <&- 7</dev/null 2>alone
    "${run[@]}" -o out "${survey[@]}" <&- 7</dev/null 2>wrapped
    diff alone <(grep -v ^papi_mem_run wrapped)
}

test_a_reader_sees_the_end_of_output_when_the_command_closes_it() {
    "${run[@]}" -o out -- bash -c 'exec "$@" >&-' - "${actor[@]}" await seen | { cat && touch seen; }
}

test_a_pipe_or_a_lock_that_the_command_closes_is_closed() {
    needs_native
    mkfifo pipe
    (cat pipe && touch answered) &
    "${run[@]}" -o out -- bash -c 'exec "$@" 5>&-' - "${actor[@]}" await answered 5>pipe
    "${run[@]}" -o out -- bash -c 'exec "$@" >&- 2>&-' - "${actor[@]}" await seen 2>&1 | { cat && touch seen; }
    # shellcheck disable=SC2016 # the inner shell expands it
    "${run[@]}" -o out -- bash -c 'flock 6 && exec 6>&- && flock -w 20 lock true' 6>lock
}

test_ten_times_more_processes_than_descriptors_are_followed() {
    needs_plain_build
    ulimit -n 64
    # shellcheck disable=SC2016
    "${run[@]}" -o out -- bash -c 'for i in {1..640}; do sleep 60 & idle+=($!); done
        "$@" begin late grow 60 await seen end late; kill "${idle[@]}"; wait' - "${actor[@]}" 2>stderr &
    eventually shows out '[processes[] | select(.command == "sleep 60")] | length == 640'
    eventually shows out 'node.peak_region == "late" and (processes | any(.last_bytes | near(60)))'
    touch seen && wait $!
    shows out 'node.complete and (processes | all(.exited)) and .verdict.cause == "completed"'
}

test_a_missing_command_gives_127_and_an_unrunnable_one_126() {
    touch plain
    ends_with 127 "${run[@]}" ./missing 2>stderr
    contains stderr "cannot run './missing': No such file"
    ends_with 126 "${run[@]}" ./plain 2>stderr
    contains stderr "cannot run './plain': Permission denied"
    equal "$(echo ./*)" "./plain ./stderr"
}

test_bad_options_are_refused() {
    refused 'no command' "${run[@]}" -o out
    refused "milliseconds from 1 .* not '0'" "${run[@]}" -i 0 true
    refused "not '5s'" "${run[@]}" -i 5s true
    refused 'only one of' "${run[@]}" --pid 1 true
    refused "--pid needs a number .* not 'me'" "${run[@]}" --pid me
    refused 'cannot record process 4194304: No such process' "${run[@]}" --pid 4194304
    refused 'not the folder of a memory cgroup' "${run[@]}" --cgroup .
    refused '--stacks needs a command' "${run[@]}" --stacks --pid 1
    refused '--region takes a command and no other option' "${run[@]}" -o out --region phase true
    refused "unknown option '--fast'" "${run[@]}" --fast true
    contains <("${run[@]}" --help) '^Usage: papi_mem_run'
    contains <("${run[@]}" --version) '^papi_mem_run .* [0-9]'
}

test_an_unwritable_folder_is_refused_before_the_job_starts() {
    touch file
    refused "cannot record in 'file/out': Not a directory" "${run[@]}" -o file/out touch started
    refused "cannot record in '/proc'" "${run[@]}" -o /proc touch started
    refused 'cannot record in' "${run[@]}" -o "$(printf 'long/%.0s' {1..1000})" touch started
    mkdir -m 500 closed
    [[ -w closed ]] || refused 'Permission denied' "${run[@]}" -o closed touch started
    [[ ! -e started ]]
}

# A limit on file sizes stands in for the disk; guest/limits.sh fills a real one.
test_a_recording_that_cannot_grow_is_reported_and_the_job_goes_on() {
    needs_native
    (
        limit_file_sizes
        PAPI_EVENTS=NONE ends_with 3 "${run[@]}" -o out -- sh -c '"$@"; exit 3' "$(printf %01500d 0)" \
            "${actor[@]}" begin phase grow 20 end phase touch finished
    ) 2>&1 | cat >stderr
    [[ -e finished ]]
    equal "$(grep -c 'cannot write out/.*File too large; the job goes on' stderr)" 1
    contains stderr 'incomplete; the peak was at least [2-5][0-9].* MiB'
    shows out 'node.complete == false'
}

test_recordings_and_pages_are_for_their_owner_alone() {
    umask 0
    "${run[@]}" -o new/out true
    report new/out --html page.html --trace trace.json
    equal "$(stat -c %a new/out new/out/* page.html trace.json | xargs)" "700 600 600 600"
}

test_without_a_folder_each_run_gets_a_new_one() {
    "${run[@]}" true
    "${run[@]}" true 2>stderr
    local folders=(papi_mem.*)
    equal ${#folders[@]} 2
    shows "$(sed -n 's/.*details: papi_mem_report //p' stderr)" '.runs == 1'
}

test_runs_in_one_folder_are_neither_mixed_nor_overwritten() {
    local pids=() status
    for status in 1 2 3; do
        "${run[@]}" -o out -- sh -c "exit $status" &
        pids+=($!)
    done
    wait "${pids[@]}" || true
    "${run[@]}" -o out -- true
    report --json out 2>stderr | satisfies '.run == 4 and .runs == 4 and first.exit_status == 0'
    contains stderr 'holds 4 runs; this is the latest'
    for number in 1 2 3; do report --json --run $number out; done >all
    equal "$(jq -cs 'map(.nodes[].processes[].exit_status) | sort' all)" '[1,2,3]'
    refused 'has no run 5' report --run 5 out
}

test_a_kill_that_a_script_gets_over_is_not_why_it_failed() {
    needs_native
    ends_with 1 "${run[@]}" -o out -- sh -c 'timeout -s KILL .3 sleep 3; sleep 0.5; false'
    shows out '.verdict.cause == "failed" and .verdict.pid == first.pid'
}

run_cases
