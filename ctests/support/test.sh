#!/usr/bin/env bash
# Sourced by the tests that drive whole programs. A case is a function whose name begins with test_; it runs in
# a new empty folder and fails at its first failing command. End the file with run_cases.

ROOT=$PWD
BUILD=${BUILD:-$ROOT/build}
read -ra emulator <<<"${EMULATOR:-}"

# Runs a program that was built for the target.
target() { "${emulator[@]}" "$@"; }
papi_mem_info() { target "$BUILD/bin/papi_mem_info" "$@"; }

skip() {
    echo "skip: $case_name: $1"
    exit 77
}

# For cases that build against, or compare with, this machine's own libraries and tools.
needs_plain_build() {
    [[ -z ${PAPIMEM_TEST_GUEST:-} ]] || skip "the guest has no compiler and few tools"
    [[ -z ${EMULATOR:-}${SANITIZER:-} && ${CC:-cc} != *musl* ]] || skip "needs a native glibc build without sanitizers"
}

needs_new_kernel() { [[ -z ${PAPIMEM_TEST_OLD_KERNEL:-} ]] || skip "needs $1, which Linux 3.10 lacks"; }

equal() {
    [[ $1 == "$2" ]] && return
    printf 'expected: %s\n     got: %s\n' "$2" "$1"
    return 1
}

# refused PATTERN COMMAND...: the command fails, with one line on stderr that matches.
refused() {
    local pattern=$1 status=0
    shift
    "$@" >/dev/null 2>refusal || status=$?
    cat refusal
    ((status > 0 && status < 128)) && equal "$(wc -l <refusal)" 1 && grep -qE -- "$pattern" refusal
}

run_cases() {
    local case_name folder failures=0
    for case_name in $(compgen -A function test_); do
        folder=$(mktemp -d)
        (
            set -eEuo pipefail
            trap 'echo "${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
            cd "$folder"
            "$case_name"
        )
        case $? in
        0) echo "[       OK ] $case_name" ;;
        77) echo "[  SKIPPED ] $case_name" ;;
        *) echo "[  FAILED  ] $case_name" && failures=1 ;;
        esac
        rm -rf "$folder"
    done
    return "$failures"
}
