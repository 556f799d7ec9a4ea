#!/usr/bin/env bash
# A build by the old compiler $CC, run on that compiler's own glibc $GLIBC. `make test-old` runs it.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

libraries=$("$CC" -print-sysroot)/lib64
on_old_glibc=("-Wl,-I,$libraries/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath,$libraries")
client=$ROOT/ctests/install/client/client.c

grew_by_64_mib() { (($1 >= 63 && $1 <= 68)); }

test_the_hierarchy_figures_and_libraries_are_there() {
    papi_mem_info --all --json >all.json
    equal "$(jq '.caches[0].size > 0' all.json)" true
    grep -q "libc-$GLIBC\.so" <<<"$(papi_mem_info --libraries)"
}

test_programs_link_and_count() {
    "$CC" -o shared -I"$ROOT/include" "$client" -L"$BUILD/lib" -lpapimem "-Wl,-rpath,$BUILD/lib" "${on_old_glibc[@]}"
    grew_by_64_mib "$(./shared)"
    "$CC" -o static -static -I"$ROOT/include" "$client" "$BUILD/lib/libpapimem.a" -pthread -ldl
    grew_by_64_mib "$(./static)"
}

test_a_job_is_recorded_through_the_newer_calls_of_this_kernel() {
    "$CC" -o job -I"$ROOT/include" "$ROOT/ctests/old/programs/job.c" "$BUILD/lib/libpapimem.a" -pthread -ldl \
        "${on_old_glibc[@]}"
    strace -f -z -o calls "$BUILD/bin/papi_mem_run" -o recording -- ./job
    "$BUILD/bin/papi_mem_report" --json recording >report.json
    equal "$(jq -r '.nodes[0] | "\(.peak_region) \(.peak_bytes >= 64 * 1048576)"' report.json)" "fill true"
    for call in pidfd_open memfd_create MADV_WIPEONFORK; do
        grep -q "$call" calls
    done
}

run_cases
