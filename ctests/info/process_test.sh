#!/usr/bin/env bash
# papi_mem_info's options, failures, and sections about a process.
. ctests/support/test.sh

# Starts a copy of sleep under the given name, as $idler.
start_idler() {
    cp "$(command -v sleep)" "$1"
    (exec -a sleep "./$1" 100) &
    idler=$!
    trap 'kill $idler' EXIT
    until [[ /proc/$idler/exe -ef $1 ]] && grep -q '^State:.S' "/proc/$idler/status"; do sleep 0.01; done
}

test_help_and_version() {
    papi_mem_info --help | grep -c -e --libraries >/dev/null
    papi_mem_info --version | grep -qE '^papi_mem_info \(papimem\) [0-9.]+$'
}

test_bad_options() {
    refused "unknown option '--nonsense'" papi_mem_info --nonsense
    refused "unknown option '-x'" papi_mem_info -x
    refused "'--pid' needs a value" papi_mem_info --pid
    refused "unexpected argument 'a\\\\x0ab'" papi_mem_info $'a\nb'
    for pid in '' 0 -1 12x 99999999999; do
        refused 'needs a process id' papi_mem_info --pid "$pid"
    done
}

test_a_dead_process() {
    true &
    wait
    for option in --all --json --libraries --maps --residency; do
        refused "process $!: No such process" papi_mem_info "$option" --pid $!
        equal "$(papi_mem_info "$option" --pid $! 2>/dev/null || true)" ""
    done
}

test_another_users_process() {
    local command=(papi_mem_info)
    if ((EUID == 0)); then
        cp "$BUILD/bin/papi_mem_info" . && chmod 777 .
        export GCOV_PREFIX=$PWD # where that user can write the counts of `make coverage`
        command=(setpriv --reuid=65534 --regid=65534 --clear-groups "${emulator[@]}" ./papi_mem_info)
    fi
    [[ $(stat -c %u /proc/1) != "$EUID" || $EUID == 0 ]] || skip "process 1 is our own"
    "${command[@]}" --json --pid 1 >report
    jq -e '.process.pss == null and .residency.resident == null and .process.resident > 0 and .limit.node_total > 0' report
    "${command[@]}" --pid 1 | grep -cE 'PSS\) +unknown$'
    refused 'process 1: Permission denied' "${command[@]}" --residency --pid 1
    refused 'process 1: Permission denied' "${command[@]}" --maps --pid 1
}

test_lost_output_is_a_failure() {
    # shellcheck disable=SC2317
    to_full_disk() { papi_mem_info "$@" >/dev/full; }
    refused 'No space left' to_full_disk --json
    refused 'No space left' to_full_disk --help
    refused 'No space left' to_full_disk

    exec 3> >(true)
    while kill -0 $! 2>/dev/null; do sleep 0.01; done # wait can fail if bash has already reaped it
    # shellcheck disable=SC2317
    to_closed_pipe() (trap '' PIPE && papi_mem_info --all >&3)
    refused 'Broken pipe' to_closed_pipe
}

test_figures_are_those_of_proc() {
    start_idler idler
    papi_mem_info --json --pid "$idler" >report
    for pair in size:VmSize resident:VmRSS heap:VmData anonymous:RssAnon swap:VmSwap pte:VmPTE; do
        equal "$(jq ".process.${pair%:*} / 1024" report)" "$(awk "/^${pair#*:}:/ { print \$2 }" "/proc/$idler/status")"
    done
    jq -e ".format == 1 and .process.pid == $idler and .limit.node_total > 0" report
    papi_mem_info --pid "$idler" | grep -cE '^  Resident +[0-9.]+ [KM]iB$'
}

test_a_resource_limit_is_shown_when_set() {
    needs_plain_build
    ulimit -d 65536
    papi_mem_info --json | jq -e '.limit.heap_limit == 64 * 1024 * 1024 and (.limit | has("size_limit"))'
    papi_mem_info --all | grep -cE '^  Heap and data .* 64 MiB$'
}

test_maps_are_those_of_proc() {
    start_idler idler
    equal "$(papi_mem_info --json --maps --pid "$idler" |
        jq -r '.maps[] | select(.name != "[vsyscall]") | "\(.start[2:])-\(.end[2:]) \(.permissions) \(.inode // 0) \(.name)"')" \
        "$(awk '$6 != "[vsyscall]" { print $1, $2, $5, $6 }' "/proc/$idler/maps")"
}

test_residency_is_that_of_smaps() {
    [[ -z ${EMULATOR:-} ]] || skip "an emulator may have other pages than the kernel, and lacks its newer calls"
    start_idler idler
    papi_mem_info --json --maps --residency --pid "$idler" >report
    equal "$(jq -r '.maps[] | select(.name | startswith("[v") | not) |
            "\(.start[2:]) \(.resident / 1024) \(.swapped / 1024)"' report)" \
        "$(awk '/^[0-9a-f]+-/ { split($1, range, "-"); special = $6 ~ /^\[v/ } /^Rss:/ { resident = $2 }
            /^Swap:/ && !special { print range[1], resident, $2 }' "/proc/$idler/smaps")"
    jq -e '.residency.resident == ([.maps[].resident] | add) and .residency.huge == ([.maps[].huge] | add)' report
    jq -e '.residency | .nodes == null or ([.nodes[].bytes] | add) <= .resident' report
    papi_mem_info --residency --pid "$idler" | grep -cE ' rw-p +[0-9]+ KiB .* \[stack\]$'
    papi_mem_info --all --pid "$idler" | grep -A 1 '^Where its pages are' | grep -cE 'In memory +[0-9.]+ [KM]iB$'
    papi_mem_info --json --maps --pid "$idler" | jq -e '.maps[0] | has("resident") | not'
}

test_libraries_are_those_of_ldd() {
    needs_plain_build
    start_idler idler
    equal "$(papi_mem_info --json --libraries --pid "$idler" | jq -r '.libraries[].name' | sort)" \
        "$(ldd idler | grep -o '/[^ ]*' | xargs realpath | sort)"
    papi_mem_info --libraries | grep -A 3 '/libc\.so' | grep -c '^    bss '
}

test_a_hostile_path_stays_text() {
    start_idler $'a"\\\e[2J\n\xff\xc2\x9bz'
    papi_mem_info --json --maps --pid "$idler" | jq -e 'any(.maps[].name; endswith("/a\"\\\u001b[2J\n\ufffd\u009bz"))'
    papi_mem_info --maps --pid "$idler" | grep -cF '/a"\\x1b[2J\x0a\xff\xc2\x9bz'
}

run_cases
