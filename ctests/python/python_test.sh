#!/usr/bin/env bash
# The Python package, as `make python` lays it out. ctests/python/install.sh installs it with pip.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

export PYTHONPATH=$BUILD/python PYTHONDONTWRITEBYTECODE=1

test_the_calls_give_what_the_system_and_the_utility_do() {
    needs_plain_build
    python3 "$ROOT/ctests/python/calls.py"
}

test_regions_reach_the_recorder_and_leave_no_litter() {
    needs_plain_build
    mkdir quiet && cd quiet
    python3 "$ROOT/ctests/python/regions.py"
    "$BUILD/bin/papi_mem_run" -o ../recording -- python3 "$ROOT/ctests/python/regions.py"
    equal "$(ls -A)" ''
    "$BUILD/bin/papi_mem_report" --json ../recording >../report
    jq -e '.nodes[0] | .peak_region == "löad" and all(.processes[].regions[]; .finished)' ../report
    equal "$(jq -c '[.nodes[0].processes[].regions[] | {(.name): .calls}] | add' ../report)" \
        '{"löad":1,"recursion":4,"raises":1,"generator":4,"first task":3,"second task":3}'
}

test_a_library_that_is_already_loaded_is_shared() {
    needs_plain_build
    equal "$(LD_PRELOAD=$BUILD/lib/libpapimem.so.1 python3 -c 'import papimem
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libpapimem" in line})')" \
        "$(realpath "$BUILD/lib/libpapimem.so.1")"
}

run_cases
