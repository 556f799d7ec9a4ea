#!/usr/bin/env bash
# papi_mem_info, built with a port's substrate and run against its stand-in.
. ctests/support/test.sh

test_shows_the_process_its_libraries_and_its_map() {
    papi_mem_info --json --libraries --maps >report.json
    jq -e '.process.resident > 0 and .process.size > 0 and .limit.node_total > .process.resident' report.json
    jq -e '.process.pte == null and .process.pss == null' report.json
    jq -e 'any(.libraries[]; .name | endswith("/libc.so.6"))' report.json
    jq -e 'any(.maps[]; .name | endswith("/papi_mem_info"))' report.json
}

test_prints_tables() {
    papi_mem_info --all --libraries --maps >report.txt
    grep -q libc.so.6 report.txt
    grep -q unknown report.txt
}

test_shows_the_hierarchy() {
    local -A levels=([aix]='65536 32768 524288 8388608' [solaris]='8192 16384 4194304' [linux-bgq]='16384 16384 33554432')
    equal "$(papi_mem_info --json | jq -r '[.caches[].size | tostring] | join(" ")')" "${levels[$STANDIN]}"
    equal "$(papi_mem_info | awk '/Total size/ { print $3 * 1024 }' | xargs)" "${levels[$STANDIN]}"
}

test_a_capture_tells_nothing_that_identifies_the_machine() {
    if [[ $STANDIN != solaris ]]; then
        refused 'no source' papi_mem_info --capture machine
        [[ ! -e machine ]]
        return
    fi
    papi_mem_info --capture machine
    equal "$(papi_mem_info --from machine)" "$(papi_mem_info)"
    equal "$(grep -c 5ec2e7 machine/prtconf.txt)" 0
}

test_replays_a_capture() {
    equal "$(papi_mem_info --from "$ROOT/ctests/hardware/fixtures/ia64" --json | jq .caches[0].size)" 16384
}

test_reports_on_a_recording() {
    local recording=$ROOT/ctests/peak/fixtures/format1
    target "$BUILD/bin/papi_mem_report" "$recording" --json | jq -e '.nodes[0].peak_bytes > 0'
}

# On AIX these go through the port's getopt_long.
test_reads_its_options() {
    papi_mem_info -V | grep -q papimem
    papi_mem_info --help | grep -q Usage
    refused "unknown option '--bogus'" papi_mem_info --bogus
    refused "unknown option '--all=1'" papi_mem_info --all=1
    refused "unknown option '-z'" papi_mem_info -z
    refused "needs a value" papi_mem_info --pid
    refused "not 'x'" papi_mem_info --pid x
    refused "not 'y'" papi_mem_info --pid=y
    refused "unexpected argument '--all'" papi_mem_info -- --all
}

test_refuses_a_process_that_it_cannot_see() {
    refused 99999999 papi_mem_info --pid 99999999
}

run_cases
