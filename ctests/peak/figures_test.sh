#!/usr/bin/env bash
# What papi_mem_run finds, against jobs of known size.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

test_a_spike_between_samples_is_exact_and_a_lower_region_is_sampled() {
    needs_native
    "${run[@]}" -o out -i 3600000 -- "${actor[@]}" begin all begin high grow 96 drop end high \
        begin low grow 40 end low end all
    shows out '(node.peak_bytes | near(96)) and node.peak_region == "high" and node.peak_time_us < 3e7 and (first |
        (region("high") | .exact and .finished and (.peak_bytes | near(96))) and
        (region("all") | .exact and (.peak_bytes | near(96))) and
        (region("low") | .exact == false and (.peak_bytes | near(40))))'
}

test_below_the_high_water_mark_a_region_has_its_highest_sample() {
    needs_native
    "${run[@]}" -o out -- "${actor[@]}" grow 96 drop begin low grow 48 await seen drop end low &
    eventually shows out 'first | region("low").peak_bytes | near(48)'
    touch seen && wait $!
    shows out 'node.peak_region == null and (first | region("low") | .exact == false and (.peak_bytes | near(48)))'
}

test_the_peak_agrees_with_the_kernels_accounting() {
    needs_plain_build
    "${run[@]}" -o out -- /usr/bin/time -f %M -o kib "${actor[@]}" grow 70 drop
    shows out "node.peak_bytes - $(cat kib) * 1024 | . > -MiB and . < 3 * MiB"
}

test_peaks_at_different_times_are_not_added() {
    needs_native
    "${run[@]}" -o out -- sh -c '"$@" begin one grow 80 drop end one touch turn await over &
        "$@" await turn begin two grow 90 drop end two touch over; wait' - "${actor[@]}"
    shows out 'node.peak_region == "two" and node.peak_bytes >= 89 * MiB and node.peak_bytes < 140 * MiB'
}

# holds_at_once MIB ACT...: once the two processes that the acts make have settled, they hold that much together.
holds_at_once() {
    "${run[@]}" -o out -- "${actor[@]}" "${@:2}" begin together await seen end together &
    eventually shows out "(node.peak_bytes | near($1)) and ([processes[] | region(\"together\")] | length == 2)"
    after_a_tick
    touch seen && wait $!
    shows out "(node.peak_bytes | near($1)) and (processes | map(.peak_bytes) | add > ($1 + 50) * MiB)"
}

test_shared_memory_counts_once() {
    needs_native
    holds_at_once 124 share 64 fork grow 30
}

test_pages_shared_by_a_fork_count_once() {
    needs_native
    holds_at_once 104 grow 64 fork grow 20
}

test_pages_written_after_a_fork_count_twice() {
    needs_native
    "${run[@]}" -o out -- "${actor[@]}" grow 64 fork await go rewrite await seen &
    eventually shows out 'processes | length == 2'
    after_a_tick
    shows out 'node.peak_bytes | near(64)'
    touch go
    eventually shows out 'node.peak_bytes | near(128)'
    touch seen && wait $!
}

test_a_job_of_many_processes_is_followed() {
    needs_plain_build
    # shellcheck disable=SC2016 # the inner shell expands it
    "${run[@]}" -o out -- sh -c 'for i in $(seq 150); do sleep 60 & idle="$idle $!"; done
        "$@" await go grow 80 await seen; kill $idle; wait' - "${actor[@]}" &
    eventually shows out '[processes[] | select(.command == "sleep 60")] | length == 150'
    touch go
    eventually shows out 'processes | any(.last_bytes | near(80))'
    touch seen && wait $!
    shows out 'node.peak_bytes > 80 * MiB and node.peak_at_most_bytes < 160 * MiB and node.summed_resident_bytes > 200 * MiB'
}

test_shared_memory_counts_while_it_is_being_filled() {
    needs_native
    "${run[@]}" -o out -- sh -c '"$@" grow 40 touch ready await over &
        "$@" await ready share 80 await seen touch over; wait' - "${actor[@]}" &
    eventually shows out '[processes[].last_bytes] | any(near(80)) and any(near(40))'
    shows out 'node.peak_bytes > 115 * MiB'
    touch seen && wait $!
}

test_an_orphan_is_followed_and_one_that_outlives_the_command_is_named() {
    needs_native
    "${run[@]}" -o out -- sh -c '(setsid "$@" grow 50 await over touch gone &); "$@" await seen' - "${actor[@]}" 2>stderr &
    eventually shows out 'processes | any(.peak_bytes | near(50))'
    touch seen && wait $!
    touch over
    contains stderr 'outlive the command.*: 1$'
    shows out 'node.complete and (processes | map(select(.exited | not)) | length == 1)'
    eventually test -e gone
}

test_exec_renames_a_process_and_keeps_its_regions() {
    needs_native
    "${run[@]}" -o out -- "${actor[@]}" begin both end both begin before await seen \
        exec "${actor[@]}" begin both grow 30 end both await again &
    eventually shows out 'first | region("before")'
    touch seen
    eventually shows out 'first.command | test("^[^ ]* begin both grow")'
    touch again && wait $!
    shows out '(processes | length == 1) and (first | region("both").calls == 2 and region("before").finished == false)'
}

test_a_peak_before_exec_keeps_its_region() {
    needs_native
    "${run[@]}" -o out -i 3600000 -- "${actor[@]}" begin before grow 80 drop end before \
        exec "${actor[@]}" begin after end after
    shows out '(node.peak_bytes | near(80)) and node.peak_region == "before"'
}

test_a_copy_beside_its_original_is_refused() {
    "${run[@]}" -o out -- "${actor[@]}" grow 1
    cp out/*.rec out/copy.rec
    ends_with 1 report out 2>stderr
    contains stderr 'copy.rec are copies of one recording'
}

test_a_forked_child_ends_the_regions_that_it_was_born_in() {
    needs_native
    equal "$("${run[@]}" -o out -- "${actor[@]}" begin outer fork begin inner end inner end outer)" ""
    shows out 'processes | length == 2 and all(.regions | map([.name, .finished]) == [["outer", true], ["inner", true]])'
}

test_names_that_find_no_room_are_pooled() {
    needs_native
    "${run[@]}" -o out -- "${actor[@]}" repeat 5000
    shows out 'first | (.regions | length == 4096 and all(.finished) and (map(.calls) | add == 5000)) and
        region("(other regions)").calls == 905'
}

test_recorders_inside_one_another_both_see_the_regions() {
    needs_native
    "${run[@]}" -o outer -- "${run[@]}" -o inner -- "${actor[@]}" begin phase grow 40 await seen drop end phase &
    eventually shows outer 'processes | any(.last_bytes | near(40))'
    touch seen && wait $!
    shows outer 'node.peak_region == "phase"'
    shows inner 'node.peak_region == "phase"'
}

test_hostile_names_and_commands_come_back_as_text() {
    "${run[@]}" -o out -- "${actor[@]}" begin "$hostile" grow 20 begin $'bad\xff' raise 15 2>stderr || true
    is_calm stderr
    equal "$(report --json out | jq -j '.nodes[0].processes[0].regions[].name')" "$hostile"$'bad\xef\xbf\xbd'
}

test_a_killed_program_leaves_its_open_regions_and_last_figures() {
    needs_native
    ends_with 137 "${run[@]}" -o out -i 3600000 -- "${actor[@]}" begin past end past begin solve begin past \
        grow 60 raise 9 2>stderr
    contains stderr 'killed by signal 9 in "past".*(holding|its peak was) [5-8][0-9]'
    shows out 'node.complete and node.peak_region == "past" and (first | .signal == 9 and .peak_region == "past" and
        (.regions | map([.name, .finished, .calls])) == [["past", false, 2], ["solve", false, 1]] and
        (region("solve").peak_bytes | near(60)))'
}

test_the_kernels_last_figure_goes_to_the_process_that_earned_it() {
    needs_native
    ends_with 137 "${run[@]}" -o own -i 3600000 -- sh -c 'sleep 0; exec "$@" begin solve grow 90 raise 9' - "${actor[@]}"
    shows own 'node.peak_region == "solve" and (first.peak_bytes | near(90))'
    "${run[@]}" -o child -i 3600000 -- sh -c '"$@" grow 90; true' - "${actor[@]}"
    shows child '(node.peak_bytes | near(90)) and first.peak_bytes < 40 * MiB'
}

start_solving() {
    "${run[@]}" -o out -- "${actor[@]}" begin load end load begin solve grow 60 await over \
        begin late end late end solve touch survived >failures &
    eventually shows out 'first | (.last_bytes | near(60)) and (region("solve").peak_bytes | near(60))'
}

was_last_seen_solving() {
    shows out 'node.complete == false and node.peak_region == "solve" and (first | .exited == false and
        (.last_bytes | near(60)) and region("load").finished and region("solve").finished == false)'
    report out >tables
    contains tables 'was last seen in "solve" .* holding [5-8][0-9]'
    contains tables 'solve \(still open\)'
    contains tables 'the recording has no end'
}

is_recording_closed() { [[ -z $(find /proc/[0-9]*/fd -lname "$(pwd -P)/out/*" 2>/dev/null) ]]; }

test_the_job_survives_a_killed_recorder() {
    needs_native
    start_solving
    kill -KILL $!
    ends_with 137 wait $!
    eventually is_recording_closed
    touch over
    eventually compgen -G 'papi_hl_output/*'
    [[ -e survived && ! -s failures ]]
    was_last_seen_solving
}

test_a_recording_survives_the_killing_of_all() {
    needs_native
    set -m
    start_solving
    kill -KILL "$(pgrep -P $! 'papimem-sampler')" -$!
    ends_with 137 wait $!
    was_last_seen_solving
}

run_cases
