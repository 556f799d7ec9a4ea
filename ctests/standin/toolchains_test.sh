#!/usr/bin/env bash
# What other people's compilers and builds ask of ours.
. ctests/support/test.sh

# runtime HEADER HEADER: builds a library as Dyninst's runtime is built, with our heap in place of its own.
runtime() {
    cat >runtime.c <<END
#include "$1"
#include "$2"
int count_mappings(dyninstmm_t *map) { unsigned count; return DYNINSTgetMemoryMap(&count, &map); }
END
    "${CC:-cc}" -Wall -Werror -Dos_linux -I"$ROOT/include" -I"$ROOT/ctests/standin/dyninst/include" -shared -fPIC \
        runtime.c "$BUILD/lib/libpapimem-rtheap.a" -pthread -Wl,-z,defs -o runtime.so
}

test_dyninsts_runtime_takes_both_headers_and_the_heap_alone() {
    needs_plain_build
    runtime rtheap.h dyninstAPI_RT/src/RTheap.h
    runtime dyninstAPI_RT/src/RTheap.h rtheap.h
    nm runtime.so >symbols
    grep -q ' T DYNINSTos_malloc' symbols
    equal "$(grep -E 'pmm_substrate|pmm_discover|pmm_linux_limit|pmm_linux_libraries' symbols)" ''
}

test_the_heap_behaves_as_dyninsts_at_its_edges_beside_the_whole_library() {
    needs_plain_build
    cat >edges.c <<'END'
#include <assert.h>
#include <papimem.h>
#include <rtheap.h>
int main(void)
{
    papimem_process_t process;
    char *empty = DYNINSTos_malloc(0, NULL, (void *)-1);
    char *low = DYNINSTos_malloc(4, NULL, (void *)0x300000);

    assert(empty && low && low < (char *)0x300000);
#ifdef __x86_64__
    assert(empty >= (char *)0x40000000 && empty < (char *)0x80000000);
#endif
    assert(papimem_get_process(0, PAPIMEM_SIZES, &process) == PAPI_OK && process.resident > 0);
    assert(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    return papimem_free(empty) || DYNINSTos_free(low);
}
END
    local heap=$BUILD/lib/libpapimem-rtheap.a whole=$BUILD/lib/libpapimem.a
    "${CC:-cc}" -I"$ROOT/include" edges.c "$heap" "$whole" -pthread -ldl -o heap_first
    "${CC:-cc}" -I"$ROOT/include" edges.c "$whole" "$heap" -pthread -ldl -o heap_last
    ./heap_first
    ./heap_last
}

test_clang_takes_the_flags_for_aix() {
    needs_plain_build
    type clang >/dev/null || skip "there is no clang"
    local clang='clang --target=powerpc-ibm-aix7.2' flags
    # shellcheck disable=SC2016
    read -ra flags < <(env -i PATH="$PATH" make -s -C "$ROOT" CC="$clang" BUILD="$PWD" --eval 'flags: ; @echo $(ALL_CFLAGS)' flags)
    echo '_Static_assert(sizeof(void *) == 8, "");' | $clang "${flags[@]}" -fsyntax-only -x c -
}

run_cases
