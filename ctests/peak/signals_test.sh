#!/usr/bin/env bash
# The command gets each signal once, and stops and goes on as it would alone.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

state_of() { awk '$1 == "State:" { print $2 }' "/proc/$1/status"; }
is_stopped() { [[ $(state_of "$1") == T ]]; }
is_going() { [[ $(state_of "$1") != T ]]; }

test_a_fatal_signal_is_passed_on_and_died_of() {
    needs_native
    "${run[@]}" -o out -- "${actor[@]}" touch ready await never 2>stderr &
    eventually test -e ready
    kill -TERM $!
    ends_with 143 wait $!
    contains <(head -n 1 stderr) '^papi_mem_run: killed: .* by signal 15'
    ends_with 1 perl -e 'system @ARGV; exit(($? & 127) == 15)' "${run[@]}" -o out "${actor[@]}" raise 15
}

# Real-time signals queue, so a second delivery could not hide in the first. They are relayed in order, so once the
# last has ended the wait, all have come.
start_counting() {
    needs_native
    set -m
    "${run[@]}" -o out -- "${actor[@]}" count 40 touch ready await-signal 41 tell >told &
    eventually test -e ready
}

counted() {
    kill -41 $!
    wait $!
    equal "$(cat told)" "$1"
}

test_a_signal_arrives_once_whether_sent_to_us_or_to_the_group() {
    start_counting
    kill -40 -- -$!
    kill -40 $!
    counted 2
}

# A tracer holds it for half a second, as a busy node might.
test_also_when_the_sentinel_is_late() {
    needs_plain_build
    start_counting
    eventually pgrep -P $! signal-sentinel
    python3 -c 'import ctypes, os, sys, time
SEIZE, INTERRUPT = 0x4206, 0x4207
if any(ctypes.CDLL(None).ptrace(request, int(sys.argv[1]), None, None) for request in (SEIZE, INTERRUPT)):
    sys.exit(1)
os.killpg(int(sys.argv[2]), 40)
time.sleep(0.5)' "$(pgrep -P $! signal-sentinel)" $! || { counted 0 && skip "may not trace"; }
    counted 1
}

test_also_when_sent_to_each_process_in_turn() {
    local order pid
    start_counting
    for order in cat tac; do
        for pid in $({ echo $! && pgrep -P $!; } | sort -n | $order); do
            kill -40 "$pid"
            sleep 0.02
        done
    done
    counted 2
}

test_a_queued_signal_keeps_its_value() {
    needs_native
    "${run[@]}" -o out -- "$marker" receiver >said &
    eventually grep -q ready said
    env kill -q 42 -s USR1 $!
    ends_with 42 wait $!
}

test_stop_and_continue_are_passed_on() {
    needs_native
    set -m
    "${run[@]}" -o out -- "${actor[@]}" touch ready await over &
    eventually test -e ready
    local wrapper=$! command
    command=$(pgrep -P $wrapper actor)
    for target in $wrapper "$command"; do
        kill -TSTP "$target"
        eventually is_stopped "$command" && eventually is_stopped $wrapper
        kill -CONT "$target"
        eventually is_going "$command" && eventually is_going $wrapper
    done
    touch over
    eventually shows out '.verdict.cause == "completed"'
}

test_on_a_terminal_it_behaves_as_the_command_alone() {
    needs_plain_build
    python3 "$ROOT/ctests/peak/terminal.py" >alone
    python3 "$ROOT/ctests/peak/terminal.py" "${run[@]}" -o out -- >wrapped
    equal "$(xargs <alone)" '148 3 4 148 130 6 149 5'
    diff alone wrapped
}

run_cases
