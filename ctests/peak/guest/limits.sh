#!/usr/bin/env bash
# The recorder against real cgroups, swap, hugetlb and NUMA nodes, in guests. jobs.sh runs there, and this judges it.
# shellcheck disable=SC2317 # each calls the checks
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

results=${RESULTS:-$(mktemp -d)}
[[ -n ${RESULTS:-} ]] || trap 'rm -rf "$results"' EXIT
old=$results/6.1 new=$results/6.12
parts=plain,idle-forks,copies,window,left-window,sparse-window,memfd,reserved,tmpfs-files,segment,page-tables,undumpable
few_parts=plain,copies,left-window

# With RESULTS=FOLDER, they are kept there, and judged again without a guest.
if [[ ! -d $old ]]; then
    ctests/peak/guest/boot "$BUILD" "$old" $parts \
        parts droppable hugetlb swap kills launchers bystanders hidden huge_pages attach remote disks hosts
    ctests/peak/guest/boot "$BUILD/vm/recent" "$new" $few_parts parts kills huge_pages
fi

weighed=()
for part in ${parts//,/ } input lazy; do weighed+=("$old/$part"); done
for part in ${few_parts//,/ }; do weighed+=("$new/$part"); done

# each CHECK JOB...: goes on after one that fails, and names it.
each() {
    local job status=0
    for job in "${@:2}"; do
        "$1" "$job" || { echo "that was $job" && status=1; }
    done
    return $status
}

# agrees_with_the_kernel JOB [RECORDING]
agrees_with_the_kernel() {
    shows "${2:-$1}" "$(sed -n 's/^memory.peak //p' "$1.txt") as \$truth | .complete and
        (node.peak_bytes / \$truth | . > 0.97 and . < 1.03)"
}

test_the_peak_is_within_3_percent_of_the_cgroups_own() {
    check() { [[ $1 == */input ]] || agrees_with_the_kernel "$1"; }
    each check "${weighed[@]}"
    check() { shows "$1" 'node.own_cgroup and .verdict.cause == "completed"'; }
    each check "${weighed[@]}"
}

test_also_where_the_job_has_no_cgroup_to_itself() {
    check() { [[ $1 == */input ]] || agrees_with_the_kernel "$1" "$1.shared"; }
    each check "${weighed[@]}"
}

test_a_mapped_file_is_held_and_not_needed() {
    check() { shows "$1" '(node.peak_bytes | near(100)) and (node.needed_bytes | near(60))'; }
    each check "$old"/input{,.shared}
}

test_a_job_lives_a_tenth_above_its_need() {
    check() { contains "$1.lives.txt" '^status 0$' && contains "$1.lives.txt" '^oom_kill 0$'; }
    each check "${weighed[@]}"
}

test_a_job_is_killed_a_tenth_below_its_need() {
    check() { contains "$1.dies.txt" '^oom_group_kill 1$' && shows "$1.dies" '.verdict.cause == "out_of_memory"'; }
    each check "${weighed[@]}"
}

test_hugetlb_counts_once() {
    check() {
        shows "$1" 'node | (.peak_bytes | near(80)) and (.peak_at_most_bytes | near(80)) and
            .peak_by_kind.hugetlb == 80 * MiB'
    }
    each check "$old"/hugetlb.{root,user}.{own,shared}
}

test_swapped_memory_counts_once() {
    check() { shows "$1" '.complete and node.limit_bytes == 40 * MiB and (node.peak_bytes | near(60))'; }
    each check "$old"/swap.{plain,idle-forks,window}
    shows "$old/swap.plain" 'node.peak_by_kind.swapped > 19 * MiB'
}

reached_the_limit() {
    shows "$1" 'node.limit_bytes == 128 * MiB and node.headroom_bytes < 8 * MiB and node.peak_region == "factor" and
        node.peak_bytes > 115 * MiB and node.peak_bytes < 132 * MiB'
}

ran_out_in_factor() {
    # shellcheck disable=SC2016
    reached_the_limit "$1" && contains "$1.txt" '^papi_mem_run: out of memory: .* in "factor"' &&
        shows "$1" '.verdict as $verdict | $verdict.cause == "out_of_memory" and $verdict.region == "factor" and
            (processes[] | select(.pid == $verdict.pid) | region("factor").finished == false)'
}

test_a_job_that_the_kernel_kills_is_out_of_memory() {
    check() {
        ran_out_in_factor "$1" && contains "$1.txt" '^status 137$' && shows "$1" 'node.complete and first.signal == 9'
    }
    each check {"$old","$new"}/{killed,inside} "$old/sudden"
}

test_also_under_a_script_that_exits_with_0() {
    ran_out_in_factor "$old/script"
    contains "$old/script.txt" '^status 0$'
}

test_the_rank_that_ran_out_is_named_and_not_those_killed_for_it() {
    check() { ran_out_in_factor "$1" && shows "$1" '.verdict.rank == 1'; }
    each check "$old"/{around,each,all}
}

test_a_recorder_that_is_killed_with_its_job_leaves_the_last_figures() {
    check() {
        reached_the_limit "$1" && contains "$1.txt" '^oom_group_kill 1$' &&
            shows "$1" 'node.complete == false and first.last_region == "factor"' &&
            contains <(report "$1" | head -n 1) 'stops at the memory limit'
    }
    each check {"$old","$new"}/group
}

test_a_kill_from_elsewhere_is_not_out_of_memory_even_as_a_neighbour_runs_out() {
    check() { shows "$1" '.verdict | .cause == "signal" and .region == "solve"'; }
    each check "$old"/shot{,.own,.shared}
    contains "$old/shot.own.neighbour.txt" '^oom_kill 1$'
    contains "$old/shot.shared.neighbour.txt" '^oom_kill 1$'
}

test_the_children_of_a_hidden_parent_are_found() {
    contains "$old/hidden.txt" '^hidden$'
    shows "$old/hidden" '(node.peak_bytes | near(80)) and
        (processes | map(select(.peak_bytes | near(40))) | length == 2)'
}

test_regions_are_exact_with_transparent_huge_pages() {
    check() {
        contains "$1.txt" '^thp_fault_alloc [1-9]' && shows "$1" 'first |
            (region("first") | .exact and (.peak_bytes | near(60))) and
            (region("lower") | .peak_bytes < 36 * MiB) and
            (region("last") | .exact and .finished == false and (.peak_bytes | near(90)))'
    }
    each check {"$old","$new"}/huge
}

test_a_cgroup_is_recorded_with_what_was_there_and_what_joins_it() {
    agrees_with_the_kernel "$old/attached"
    shows "$old/attached" 'node.limit_bytes == 128 * MiB'
}

test_the_rank_whose_memory_is_remote_is_named() {
    contains "$old/remote.txt" 'mostly on a remote NUMA node: rank 1 \((9.|100)%\)$'
}

test_a_full_disk_is_reported_and_the_job_goes_on() {
    equal "$(grep -c 'No space left on device; the job goes on' "$old/full.txt")" 1
    contains "$old/full.txt" 'the recording is incomplete; the peak was at least 2[0-9].* MiB'
    contains "$old/full.txt" '^status 0$'
}

test_nothing_is_lost_if_room_is_made_in_time() {
    contains "$old/freed.txt" 'No space left on device'
    shows "$old/freed" 'node.complete and node.peak_region == "early"'
}

test_two_hosts_share_a_folder() {
    shows "$old/hosts" '.runs == 1 and (.nodes | map([.host, .processes[0].rank])) == [["node1", 1], ["node0", 0]] and
        (node.peak_bytes | near(40))'
}

run_cases
