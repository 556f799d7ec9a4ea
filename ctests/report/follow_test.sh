#!/usr/bin/env bash
# --follow, on recordings that the test appends to.
# shellcheck source=ctests/report/recordings.sh
. ctests/report/recordings.sh

follow=(timeout 60 "${emulator[@]}" "$BUILD/bin/papi_mem_report" --follow)

test_a_log_gets_a_line_for_each_change_and_then_the_report() {
    mkdir run
    "${follow[@]}" --budget 250M run >log 2>complaints &
    eventually grep -q 'waiting for a recording in run' complaints
    { begin 1 a && echo 'name 0 0 load' && holds 100 100 100 0 && echo "limit $((1000 * MIB)) $((900 * MIB)) - 0"; } >new
    printf 'time 50' >>new && mv new run/a.rec
    eventually grep -qx '0.00 s: now 100 MiB in "load", peak 100 MiB, headroom 900 MiB; largest: pid 100 (./solver) 100 MiB' log

    # What was read is not read again, or this damage would show. And a line may come in two parts.
    printf X | dd of=run/a.rec bs=1 seek="$(grep -bo '^sample' run/a.rec | cut -d: -f1)" conv=notrunc status=none
    { echo 000 && holds 40; } >>run/a.rec
    eventually grep -q '^0.05 s: now 40 MiB, peak 100 MiB' log
    printf s | dd of=run/a.rec bs=1 seek="$(grep -bo '^Xample' run/a.rec | cut -d: -f1)" conv=notrunc status=none

    { begin 1 b && holds 300 && finish; } >new && mv new run/b.rec
    eventually grep -q 'peak 300 MiB' log
    finish >>run/a.rec
    ends_with 3 wait $!
    is_calm log
    diff <(sed '1,/^$/d' log) <(report run)
}

test_a_terminal_gets_a_frame_that_the_report_replaces() {
    needs_plain_build
    { begin 1 a "command=x$(encoded "$hostile")" && holds 100; } >a.rec
    TERM=xterm script -qefc "${follow[*]@Q} a.rec" screen >/dev/null &
    eventually grep -qE 'Ka +100 MiB +100 MiB +unknown  -' screen
    finish >>a.rec
    wait $!
    contains screen $'\e8\e\\[Jcompleted in 0.10 s'
    sed -E $'s/\e(\\[(\\?7[lh]|22A|[BJK])|[78])|\r//g' screen >text
    is_calm text
}

test_it_ends_when_nothing_more_can_come() {
    [[ -z ${EMULATOR:-} ]] || skip "it only waits, which the native run does too"
    job ended.rec 100
    "${follow[@]}" --json ended.rec | satisfies '.verdict.cause == "completed"'
    { begin 1 elsewhere && holds 100; } >old.rec
    touch -d '1 hour ago' old.rec
    true &
    { begin 1 "$(uname -n)" | sed "s/^process 0 100/process 0 $!/" && holds 100; } >dead.rec
    wait $!
    "${follow[@]}" old.rec >old &
    local old=$!
    refused 'cannot read missing' "${follow[@]}" missing &
    "${follow[@]}" --json dead.rec 2>/dev/null | satisfies 'node.complete == false'
    wait $!
    wait $old
    contains old '^the recording has no end'
}

run_cases
