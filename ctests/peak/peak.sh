#!/usr/bin/env bash
# Sourced by the tests of papi_mem_run, papi_mem_report and regions.
# shellcheck disable=SC2034 # the variables are theirs
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

# The suite itself may run in a batch job, or under papi_mem_run.
unset "${!SLURM_@}" "${!PMI@}" "${!OMPI_@}" "${!PAPI_@}" "${!PBS_@}" "${!LSB_@}" "${!FLUX_@}" PAPIMEM_RECORDERS PAPIMEM_POOL PAPIMEM_REGION

actor=("${emulator[@]}" "$BUILD/ctests/peak/actor")
marker=$BUILD/ctests/peak/marker
mixture=$BUILD/ctests/peak/mixture
# Not a function, so that $! is its pid.
run=("${emulator[@]}" "$BUILD/bin/papi_mem_run")
report() { target "$BUILD/bin/papi_mem_report" "$@"; }

# MPICH's mpirun can die of SIGPIPE when it passes the end of its input to ranks that have gone. This input never ends.
mpich() { mpirun.mpich "$@" 0<> <(:); }

with_library=(-L"$BUILD/lib" -lpapimem "-Wl,-rpath,$BUILD/lib")

needs_native() { [[ -z ${EMULATOR:-} ]] || skip "the emulator's own memory, threads and signals would be recorded"; }

# satisfies FILTER: the JSON on stdin does. `near(N)` is N MiB, and what a program needs besides.
satisfies() {
    local besides=6 json
    [[ -z ${SANITIZER:-} ]] || besides=30
    json=$(cat)
    jq -e "def MiB: 1048576; def near(\$n): . >= (\$n - 1) * MiB and . < (\$n + $besides) * MiB;
        def node: .nodes[0]; def processes: [.nodes[].processes[]]; def first: node.processes[0];
        def region(\$name): .regions[] | select(.name == \$name); $1" <<<"$json" >/dev/null && [[ -n $json ]] && return
    printf 'not %s:\n%.6000s\n' "$1" "$json"
    return 1
}

# shows FOLDER FILTER: the JSON report does.
shows() { report --json "$1" | satisfies "$2"; }

# eventually COMMAND...: it succeeds within half a minute.
eventually() {
    local deadline=$((SECONDS + 30))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { "$@" && return || return; }
        sleep 0.02
    done
}

# Waits until the recorder in `out` has sampled again. It logs the limit at a tick twice a second.
after_a_tick() {
    local lines
    lines=$(grep -c ^limit out/*.rec || true)
    eventually awk "/^limit/ { n++ } END { exit n <= $lines }" out/*.rec
}

# ends_with STATUS COMMAND...
ends_with() {
    local status=0
    "${@:2}" || status=$?
    equal "$status" "$1"
}

# contains FILE PATTERN
contains() { grep -qE -- "$2" "$1" || { echo "no $2 in:" && head -n 50 "$1" && false; }; }

# Files may grow to 1 KiB. A coverage build's counts would be damaged by that, so they go elsewhere.
limit_file_sizes() {
    export GCOV_PREFIX=$PWD
    ulimit -f 1
}

# Each would end a string, a script, a line, a format or a terminal's calm.
hostile=$'</script><img src=x onerror="document.title=\'owned\'"><!-- \\ %n%41 \e]0;owned\a\r\n\xe2\x80\xae \xc3\xa9 '
is_calm() { ! LC_ALL=C grep -qP '[\x00-\x09\x0b-\x1f\x7f]|\xe2\x80\xae' "$1"; }
