#!/usr/bin/env bash
# The ABI: what the libraries export is what exports/ lists. A name that a release has had is never removed.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

# A Fortran entry point is listed once, and exported as each kind of compiler spells it.
listed() {
    awk '{ print } /^PAPI(MEM)?F_/ { name = tolower($0); print name; print name "_"; print name "__" }' \
        "$ROOT/ctests/install/exports/$1" | sort
}

defined() { nm --extern-only --defined-only --format=just-symbols "$@" | sort -u; }

test_the_shared_libraries_export_their_lists() {
    needs_plain_build
    diff <(listed libpapimem) <(defined -D "$BUILD/lib/libpapimem.so")
    diff <(listed libpapimem-plugin) <(defined -D "$BUILD/lib/libpapimem-plugin.so")
}

test_the_archives_take_no_names_but_ours() {
    needs_plain_build
    diff <(listed libpapimem) <(defined "$BUILD/lib/libpapimem.a" | grep -v '^pmm_')
    diff <(listed libpapimem-rtheap) <(defined "$BUILD/lib/libpapimem-rtheap.a" | grep -v '^pmm_')
}

test_the_libraries_need_libc_alone() {
    needs_plain_build
    equal "$(readelf -d "$BUILD"/lib/*.so | grep NEEDED | grep -vE '\[(libc|libdl|libpthread|ld[-6].*)\.so')" ''
}

run_cases
