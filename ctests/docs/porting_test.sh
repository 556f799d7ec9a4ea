#!/usr/bin/env bash
# Follows the three examples of doc/porting.md in a copy of the source.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

# The page's block of text that holds the given words.
block() {
    awk -v words="$1" '/^```/ { if (index(text, words)) printf "%s", text; text = ""; inside = !inside; next }
        inside { text = text $0 "\n" }' "$ROOT/doc/porting.md"
}

copy_source() {
    needs_plain_build
    cp -r "$ROOT"/{Makefile,bench,common,components,ctests,framework,include,packaging,plugin,recorder,rtheap,substrate,utils} .
}

build_utility() { MAKEFLAGS='' make -s -j"$(nproc)" CFLAGS=-O0 "$@" build/bin/papi_mem_info BUILD=build; }

test_a_cpu_family_and_a_component() {
    copy_source
    local families=substrate/hardware/families.c
    sed -i "$(($(grep -n 'recognize_any,' $families | cut -d: -f1) - 1))r "<(block '{"alpha"') $families
    sed -i "$(($(grep -n 'struct family families' $families | cut -d: -f1) - 1))r "<(block describe_alpha\() $families
    mkdir -p alpha/proc components/load
    block '2-way, 64b' >alpha/proc/cpuinfo

    block read_load >components/load/component.c
    sed -i '$i extern const struct component pmm_load_component;' components/component.h
    sed -i '/&pmm_memory_component,/a &pmm_load_component,' framework/registry.c
    echo 'FRAMEWORK_SOURCES += components/load/component.c' >>framework/build.mk

    build_utility
    equal "$(build/bin/papi_mem_info --from alpha --json | jq -c '[.caches[] | [.level, .size, .ways]]')" \
        '[[1,65536,2],[1,65536,2]]'
    grep -q 'load:::minute' <<<"$(build/bin/papi_mem_info --events)"
}

test_a_system() {
    [[ $(uname -m) == x86_64 ]] || skip "the example knows only CPUID"
    copy_source
    mkdir substrate/bare
    block pmm_substrate >substrate/bare-memory.c
    block shared_flags >substrate/bare/build.mk
    build_utility SUBSTRATE=bare STANDIN=
    equal "$(build/bin/papi_mem_info | grep -m 1 'Total size')" "$("$BUILD/bin/papi_mem_info" | grep -m 1 'Total size')"
}

run_cases
