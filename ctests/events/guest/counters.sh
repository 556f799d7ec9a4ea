#!/usr/bin/env bash
# Counting in the arm64 guest, which has a PMU and whose settings a test may change. `make test-vm-counters` runs it.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh
# shellcheck source=ctests/events/examples.sh
. ctests/events/examples.sh

EXAMPLES_CC=aarch64-linux-gnu-gcc
guest_build=$BUILD/vm/arm64/build
compile=(-O1 -I"$ROOT/include")
link=("$guest_build/lib/libpapimem.a" -lm)

# Runs a script in the guest, with the files of the present folder.
in_guest() { "$ROOT/ctests/vm/run" arm64 ./* -- sh -c "$1"; }

# as_nobody SETUP EVENT...
as_nobody() {
    "$EXAMPLES_CC" "${compile[@]}" -o add "$ROOT/ctests/events/programs/add_as_nobody.c" "${link[@]}"
    in_guest "$1 && ./add ${*:2}"
}
paranoid() { echo "echo $1 >/proc/sys/kernel/perf_event_paranoid"; }
forbidden='kernel.perf_event_paranoid or a seccomp filter forbids it'

test_no_case_of_perf_event_test_is_skipped() {
    cp "$guest_build/ctests/events/perf_event_test" .
    report=$(in_guest ./perf_event_test) || { echo "$report" && false; }
    equal "$(grep SKIPPED <<<"$report")" ""
}

test_paranoid_3_switches_the_component_off_and_leaves_memory() {
    equal "$(as_nobody "$(paranoid 3)" PAPI_TOT_INS perf::TASK-CLOCK memory:::resident)" "off: $forbidden
PAPI_TOT_INS: Permission denied: $forbidden
perf::TASK-CLOCK: Permission denied: $forbidden
memory:::resident: counts"
}

test_paranoid_2_forbids_only_counting_in_the_kernel() {
    equal "$(as_nobody "$(paranoid 2)" PAPI_TOT_INS arm_n1::INST_RETIRED perf::CYCLES:k=1 PAPI_L1_DCM | sed 1d)" \
        "PAPI_TOT_INS: counts
arm_n1::INST_RETIRED: counts
perf::CYCLES:k=1: Permission denied: $forbidden
PAPI_L1_DCM: No such event or mapping: this machine has no counter for it"
}

test_without_libpfm_presets_count_and_names_say_why_not() {
    local missing='native CPU events need libpfm.so.4, which could not be loaded'

    equal "$(as_nobody "$(paranoid 2) && rm /usr/lib/*/libpfm.so.4" PAPI_TOT_CYC perf::CYCLES)" "on: $missing
PAPI_TOT_CYC: counts
perf::CYCLES: No such event or mapping: $missing"
}

test_papis_own_tests_that_need_a_pmu_pass() {
    local names=({all_events,describe,first,johnmay2,low-level,remove_events,reset,zero,zero_fork}.c
        {attach_validate,inherit,second}.c)

    build_examples "${names[@]}"
    # shellcheck disable=SC2016 # for the guest's shell
    equal "$(in_guest 'for test in *.run; do ./$test >log 2>&1 && grep -q PASSED log || cat log; done')" ""
}

run_cases
