#!/usr/bin/env bash
# Sourced by the report's tests: recordings whose answers are known.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

MIB=1048576

# begin RUN HOST FACT...: the lines of a recording up to its first sample. A run's name is a number, and sets its date.
begin() {
    printf '%s\n' 'papimem-recording 2' "run $1" "host $((1800000000 + $1))000000 0 50000 $2"
    (($# < 3)) || printf 'fact %s\n' "${@:3}"
    printf '%s\n' 'process 0 100 1 - ./solver' 'series 0 at_most' 'series 1 needed'
}

# holds MIB [NEEDED_MIB [RESIDENT_MIB [REGION]]]
holds() {
    printf '%s\n' "sample 0 $((${3:-$1} * MIB)) $(($1 * MIB)) ${4:--}" "value 0 - $(($1 * MIB))" "value 1 - $((${2:-$1} * MIB))"
}

# finish_with STATUS SIGNAL
finish_with() { printf '%s\n' 'time 100000' "exit 0 100000 $1 $2 -" end; }
finish() { finish_with 0 -; }

# job FILE MIB FACT...: a job that completes, on the host `a`.
job() { { begin 1 a "${@:3}" && holds "$2" && finish; } >"$1"; }

# allocator NUMBER FUNCTION LINE: a holder that is a call stack of one frame. They are numbered in order from 0.
allocator() {
    printf '%s\n' "text $((2 * $1)) mesh.c" "text $((2 * $1 + 1)) $2" "code $1 $((2 * $1)) $3" \
        "source $1 0 $((2 * $1 + 1)) $((2 * $1)) $3" "frame $1 - $1" "holder $1 1 - $1"
}

# picture TIME MIB...: what each allocator holds.
picture() {
    local size number=0
    for size in "${@:2}"; do
        echo "held 0 $((number++)) $((size * MIB)) $((size * MIB)) 0"
    done
    echo "picture 0 $1 3"
}

encoded() { printf %s "$1" | od -An -v -tx1 | tr -d '\n' | tr ' ' %; }
