#!/usr/bin/env bash
# Real limits, in a guest: a cgroup that kills, a disk that is full, and two hosts. jobs.sh runs there.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

programs=$BUILD/vm/amd64/build
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
ctests/vm/run amd64 "$programs/bin" "$programs/ctests/peak/actor" ctests/peak/guest/jobs.sh -- \
    "PATH=$programs/bin:$programs/ctests/peak:/bin:/busybox" sh "$ROOT/ctests/peak/guest/jobs.sh" |
    awk -v folder="$results" '/^== / { file = folder "/" $2; next } { print >(file ? file : "/dev/stderr") }'

was_killed_at_the_limit() {
    satisfies 'node.limit_bytes == 128 * MiB and node.headroom_bytes < 8 * MiB and node.peak_region == "factor" and
        node.peak_bytes > 115 * MiB and node.peak_bytes < 132 * MiB and
        (first | region("load").finished and region("factor").finished == false)' <"$results/$1.json"
}

test_a_job_that_the_kernel_kills_has_its_open_region_and_no_headroom() {
    was_killed_at_the_limit killed
    satisfies 'node.complete and first.signal == 9' <"$results/killed.json"
    contains "$results/killed" 'killed by signal 9 in "factor"'
    contains "$results/killed" 'under a limit of 128 MiB'
    contains "$results/killed" '^status 137$'
    contains "$results/killed" '^oom_kill 1$'
}

test_also_when_the_recorder_is_killed_with_it() {
    was_killed_at_the_limit group
    satisfies 'node.complete == false and first.last_region == "factor"' <"$results/group.json"
    contains "$results/group" '^oom_group_kill 1$'
}

test_also_when_it_grows_and_dies_between_two_samples() {
    was_killed_at_the_limit sudden
}

test_also_when_only_the_job_is_in_the_cgroup() {
    was_killed_at_the_limit inside
}

test_a_full_disk_is_reported_and_the_job_goes_on() {
    equal "$(grep -c 'No space left on device; the job goes on' "$results/full")" 1
    contains "$results/full" 'the recording is incomplete; the peak was at least 2[0-9].* MiB'
    contains "$results/full" '^status 0$'
}

test_nothing_is_lost_if_room_is_made_in_time() {
    contains "$results/freed" 'No space left on device'
    satisfies 'node.complete and node.peak_region == "early"' <"$results/freed.json"
}

test_two_hosts_share_a_folder() {
    satisfies '.runs == 1 and (.nodes | map([.host, .processes[0].rank])) == [["node1", 1], ["node0", 0]] and
        (node.peak_bytes | near(40))' <"$results/hosts.json"
}

run_cases
