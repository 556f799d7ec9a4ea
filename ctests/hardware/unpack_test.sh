#!/usr/bin/env bash
# papi_mem_info --from with an archive, or with one file of a capture.
. ctests/support/test.sh

FIXTURES=$ROOT/ctests/hardware/fixtures

# same_as FIXTURE PATH: also checks that nothing is left behind.
same_as() {
    mkdir -p scratch
    papi_mem_info --from "$FIXTURES/$1" --json >expected </dev/null
    TMPDIR=$PWD/scratch papi_mem_info --from "$2" --json | diff expected -
    rmdir scratch
}

needs_tar() {
    type tar gzip >/dev/null || skip "there is no tar or gzip"
}

test_a_lone_file_is_told_by_its_text() {
    sed 's/$/\r/' "$FIXTURES/intel-hybrid/cpuid.txt" >'from a friend'
    same_as intel-hybrid 'from a friend'
    same_as solaris-sun4u - <"$FIXTURES/solaris-sun4u/prtconf.txt"
    same_as arm-big-little - < <(cat "$FIXTURES/arm-big-little/proc/cpuinfo")
}

test_an_archive_may_have_folders_around_the_capture() {
    needs_tar
    tar -C "$FIXTURES/ia64" -cf flat.tar proc
    same_as ia64 flat.tar

    mkdir -p outer && cp -r "$FIXTURES/riscv" outer
    chmod 555 outer/riscv/proc
    tar -czf ./host:1.tgz outer
    chmod 755 outer/riscv/proc
    same_as riscv host:1.tgz
    same_as riscv - <host:1.tgz
}

test_what_is_neither_is_refused() {
    echo 'Dear diary' >diary
    refused "cannot replay 'diary': not a capture, a tar archive of one, or" papi_mem_info --from diary
    refused 'is empty' papi_mem_info --from /dev/null
    refused 'larger than the limit' papi_mem_info --from /dev/zero
    printf '\xff\xfeC\0P\0U\0' >wide
    refused 'UTF-16' papi_mem_info --from wide
    head -c 120 "$FIXTURES/intel-hybrid/cpuid.txt" >short
    refused 'line 3: cut short' papi_mem_info --from short
}

test_a_bad_archive_is_refused_and_removed() {
    needs_tar
    mkdir scratch linked
    export TMPDIR=$PWD/scratch
    tar -C "$FIXTURES" -czf whole.tgz .
    refused 'not a capture' papi_mem_info --from whole.tgz
    head -c 300 whole.tgz >short.tgz
    refused 'tar cannot unpack it' papi_mem_info --from short.tgz
    ln -s "$FIXTURES/s390/proc" linked/proc
    tar -cf linked.tar linked
    refused 'leads out of the capture' papi_mem_info --from linked.tar
    rmdir scratch
}

run_cases
