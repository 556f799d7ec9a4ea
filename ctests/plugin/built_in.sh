#!/usr/bin/env bash
# `make papi-component`, built into the PAPI whose unpacked source PAPI_SOURCE names.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

unset MAKEFLAGS MAKELEVEL
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
src=$work/papi/src prefix=$work/prefix cc=${CC:-cc}
own_tests=(dmem_info exeinfo shlib hwinfo cmpinfo all_native_events get_event_component disable_component fork2 forkexec2)

# PAPI's plain `make` would build its 300 tests too. It also expects libpfm4 to be there before any other goal.
# Without NO_DLFCN, its test shlib looks for a function that libcrypt has dropped.
build_papi() {
    local make=(make -j"$(nproc)")
    cp -R "$PAPI_SOURCE" "$work/papi" && cp -R "$BUILD/papi-component/memory" "$src/components/" && cd "$src" &&
        ./configure --with-components=memory --prefix="$prefix" &&
        "${make[@]}" -C libpfm4 lib CC="$cc" OPTIM=-O0 DBG=-w &&
        "${make[@]}" static shared && "${make[@]}" utils && make comp_tests COMPONENTS=memory &&
        "${make[@]}" -C ctests "${own_tests[@]}" CC="$cc -pthread -DNO_DLFCN" && make install-lib
}
(build_papi) >"$work/log" 2>&1 || { tail -n 40 "$work/log" && exit 1; }
export LD_LIBRARY_PATH=$prefix/lib

test_papis_utilities_list_it() {
    "$src/utils/papi_component_avail" >components
    grep -qE '^Name: +memory +Memory use' components
    "$src/utils/papi_native_avail" >events
    diff <(grep -oE 'memory:::[a-z_]+' events) <(papi_mem_info --events | grep -oE 'memory:::[a-z_]+')
    grep -A3 'memory:::resident' events | grep -q 'Units: bytes'
}

test_papis_utility_prints_our_hierarchy() {
    diff <("$src/utils/papi_mem_info" | grep -v PASSED) <(papi_mem_info)
}

test_papis_own_tests_pass() {
    local name
    for name in "${own_tests[@]/#/ctests/}" components/memory/tests/memory_basic; do
        "$src/$name" >log 2>&1 || true
        grep -q PASSED log || { echo "$name:" && tail log && false; }
    done
}

test_the_installed_libraries_give_our_records_and_calls() {
    cat >calls.c <<'END'
#include <papimem.h>
int has_limit(papimem_limit_t *limit) { return papimem_get_limit(0, limit) == PAPI_OK; }
END
    local client=(-I"$prefix/include" -DEVENTS='"memory:::"' "$ROOT/ctests/plugin/programs/client.c" calls.c)
    "$cc" -o shared "${client[@]}" -L"$prefix/lib" -lpapi
    "$cc" -o static "${client[@]}" "$prefix/lib/libpapi.a" -pthread -ldl
    ./shared
    ./static
}

test_papis_high_level_api_counts_it() {
    cat >region.c <<'END'
#include <papi.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char *volatile block = malloc(64 << 20);
    if (PAPI_hl_region_begin("fill") != PAPI_OK)
        return 1;
    memset(block, 1, 64 << 20);
    return PAPI_hl_region_end("fill") != PAPI_OK;
}
END
    "$cc" -o region -I"$prefix/include" region.c -L"$prefix/lib" -lpapi
    PAPI_EVENTS=memory:::resident ./region
    jq -e '.threads[].regions[] | ."memory:::resident" | tonumber / 1048576 | . > 62 and . < 68' papi_hl_output/*.json
}

test_its_sources_are_clean() {
    command -v clang-tidy >/dev/null || skip "needs clang-tidy"
    equal "$(grep -A3 'components/memory/.*warning' "$work/log" || true)" ''
    cd "$ROOT"
    clang-tidy --quiet plugin/built_in/*.c -- -I. -isystem "$src" -idirafter include -std=gnu11 -D_GNU_SOURCE \
        -DPAPI_NUM_COMP=4 -DOSLOCK='"linux-lock.h"' -DOSCONTEXT='"linux-context.h"' -Wall -Wextra -Wconversion
}

run_cases
