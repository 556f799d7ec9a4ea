#!/usr/bin/env bash
# Every kind of memory is in the peak, alone and in seeded mixtures beside a busy neighbour. MIXTURES sets how many.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

# The folder must be on a disk.
begin() {
    needs_plain_build
    cd "$(mktemp -d -p /var/tmp)"
    trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$PWD"' EXIT
}

huge_faults() { grep ^thp_fault_alloc /proc/vmstat || true; }

# In every run, the truth is within the range, and the figures are within 3% of it and what the programs need besides.
# The range is narrow too, unless something on the node took huge pages meanwhile: any fault of the job may then have
# been one. A sampler that waited for a CPU rightly widens it as well, which may happen once or twice, but not thrice.
is_right() {
    local peak needed parts before
    for _ in 1 2 3; do
        before=$(huge_faults)
        rm -rf out
        read -r peak needed parts < <("${run[@]}" -o out -- "$mixture" "$@" 2>stderr)
        wait $!
        echo "$parts"
        shows out "def within(\$n): . / MiB | . > 0.97 * \$n and . < 1.03 * \$n + 6;
            node | (.peak_bytes | within($peak)) and (.needed_bytes | within($needed)) and .peak_at_most_bytes >= $peak * MiB and
            ([.processes[].node_peak_share_bytes] | add) == .peak_bytes and ([.peak_by_kind[]] | add) == .peak_bytes"
        [[ $(huge_faults) == "$before" ]] || return 0
        shows out "node.peak_at_most_bytes < (1.1 * $peak + 16) * MiB" && return
    done
    return 1
}

has() { shows out "node.peak_by_kind.$1 / MiB | . > $2 - 3 and . < $2 + 6"; }

test_private_memory_counts_once_until_it_is_copied() {
    begin
    # Only root may read how undumpable workers share. For others, a busy node rightly widens the range.
    is_right plain:40 idle-forks:40 copies:100 "$( ((EUID == 0)) && echo undumpable || echo idle-forks):40"
    has anonymous 220
    shows out 'node.summed_resident_bytes > 500 * MiB'
}

test_shared_memory_counts_whether_mapped_or_not() {
    begin
    is_right window:40 left-window:40 sparse-window:40 memfd:40 reserved:40 tmpfs-files:40 segment:40
    has shared 280
    is_right aliases:60 holes:60
}

test_page_tables_count_and_what_can_be_dropped_is_not_needed() {
    needs_new_kernel MADV_FREE
    begin
    is_right page-tables:80 input:60 lazy:80
    has page_tables 40
    has files 60
}

test_a_neighbour_neither_hides_nor_adds() {
    needs_new_kernel MADV_FREE
    begin
    "$mixture" neighbour 200 &
    for seed in $(seq "${MIXTURES:-6}"); do
        is_right seed "$seed" 100
    done
}

test_a_file_that_was_there_before_is_only_in_the_range() {
    needs_plain_build
    file=$(mktemp -p /dev/shm)
    trap 'rm "$file"' EXIT
    head -c 60M /dev/zero >"$file"
    touch -d '1 minute ago' "$file"
    "${run[@]}" -o out -- "${actor[@]}" await seen <"$file" &
    eventually shows out first
    # shellcheck disable=SC2016
    eventually awk '$1 == "value" && $4 > 60 * 2 ^ 20 { found = 1 } END { exit !found }' out/*.rec
    touch seen && wait $!
    shows out 'node.peak_bytes < 10 * MiB and node.peak_at_most_bytes > 60 * MiB'
    contains <(report out) '^peak ≥ .*; at most 6[0-9]'
}

test_what_a_file_held_before_the_job_is_not_its_need() {
    needs_plain_build
    needs_new_kernel statx
    file=$(mktemp -p /dev/shm)
    trap 'rm "$file"' EXIT
    [[ $(stat -c %W "$file") != 0 ]] || skip "tmpfs keeps no time of birth"
    head -c 60M /dev/zero >"$file"
    sleep 0.1
    "${run[@]}" -o out -- sh -c 'head -c 20M /dev/zero; sleep 1.2' >>"$file"
    shows out '(node.needed_bytes | near(20)) and node.peak_at_most_bytes > 80 * MiB'
}

test_files_in_the_jobs_folder_count_once_under_any_number_of_names() {
    begin
    "$mixture" neighbour 30 &
    # shellcheck disable=SC2016 # the inner shell expands it
    "${run[@]}" -o out -- sh -c 'cd "$1"; for i in 1 2 3 4 5 6 7 8; do head -c 5M /dev/zero >$i; ln $i $i.link; done
        sleep 0.4; rm -r "$1"' - "$(mktemp -d -p /dev/shm)"
    has shared 40
}

test_writes_to_a_pipe_do_not_claim_a_neighbours_files() {
    begin
    "$mixture" neighbour 30 &
    # shellcheck disable=SC2016 # the inner shell expands it
    "${run[@]}" -o out -- sh -c 'for i in $(seq 20); do head -c 15M /dev/zero | cat >/dev/null; sleep 0.03; done'
    shows out 'node.peak_bytes < 8 * MiB'
}

test_spikes_that_may_have_met_give_a_range() {
    needs_native
    # shellcheck disable=SC2016 # the inner shell expands it
    "${run[@]}" -o out -i 3600000 -- sh -c 'for i in 1 2 3; do "$@" grow 40 & done; wait' - "${actor[@]}"
    shows out 'node | .peak_bytes >= 40 * MiB and .peak_at_most_bytes >= 120 * MiB'
}

run_cases
