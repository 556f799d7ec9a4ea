#!/usr/bin/env bash
# Whole programs: what a read costs in system calls, and papi_mem_info --events.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

# The sources that one PAPI_read of the named memory events reads.
sources() {
    strace -y -o trace ./read_once "${@/#/memory:::}"
    sed -n '/^getpgrp/,/^getpgrp/p' trace |
        sed -nE 's/^(getrusage).*/\1/p; s,^pread64\([0-9]+<.*/([a-z_]+)>.*\, 0\) += .*,\1,p' | sort | xargs
}

test_a_read_touches_the_cheapest_sources_once_each() {
    needs_plain_build
    cc -I"$ROOT/include" -o read_once "$ROOT/ctests/events/programs/read_once.c" -L"$BUILD/lib" -lpapimem "-Wl,-rpath,$BUILD/lib"
    equal "$(sources resident size shared anonymous)" statm
    equal "$(sources resident peak swap)" status
    equal "$(sources minor_faults major_faults)" getrusage
    equal "$(sources pss resident minor_faults)" "getrusage smaps_rollup statm"
}

test_events_are_listed_with_units_or_a_reason() {
    papi_mem_info --events >list
    grep -qE '^  memory:::resident +bytes +Pages' list
    grep -qE '^  Off: .|^  PAPI_FP_OPS +off +no generic event' list
}

test_json_gives_a_reason_for_all_that_is_off() {
    papi_mem_info --events --json >list.json
    equal "$(jq -r '[.components[].name] | join(" ")' list.json)" "perf_event memory"
    equal "$(jq '[.components[] | ., .events[] | select((.available | not) and .reason == null)] | length' list.json)" 0
    equal "$(jq -c '.components[1].events[] | select(.name == "memory:::pss") | [.units, .level]' list.json)" '["bytes",true]'
}

test_no_two_files_of_the_framework_need_each_other() {
    needs_plain_build
    nm -A --extern-only "$BUILD"/obj/framework/*.o |
        awk '{ sub(/:.*/, "", $1) } $2 == "U" { uses[$1 " " $3] } $2 != "U" { home[$3] = $1 }
            END { for (use in uses) { split(use, pair, " "); if (pair[2] in home) print pair[1], home[pair[2]] } }' >calls
    (($(wc -l <calls) > 20))
    tsort calls
}

run_cases
