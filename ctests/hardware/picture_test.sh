#!/usr/bin/env bash
# papi_mem_info --svg.
. ctests/support/test.sh

FIXTURES=$ROOT/ctests/hardware/fixtures
make_capture() { "$ROOT/ctests/hardware/make-capture" "$@"; }

# The picture's words, in the order of drawing.
words_of() {
    papi_mem_info --from "$1" --svg - | sed -n 's,^<text[^>]*>\(.*\)</text>,\1,p' | tr '\n' '|'
}

has() {
    [[ $1 == *"$2"* ]] || equal "$1" "... $2 ..."
}

test_equal_parts_fold() {
    make_capture epyc 2 3:2:2:32:32:1024:32768
    equal "$(words_of epyc)" "Memory hierarchy|2 sockets · 2 NUMA nodes · 12 cores · 24 CPUs|Socket|× 2|CPUs 0-23|\
NUMA node|64 GiB each · nodes 0-1|L3|× 3|32 MiB|Core|× 2|2 threads|L2|1 MiB|L1 data|32 KiB|L1 instruction|32 KiB|"
}

test_unequal_parts_do_not() {
    make_capture dies 2 1:1:1:32:32:1024:98304 2:1:1:32:32:1024:32768
    echo 'Node 1 MemTotal: 1024 kB' >dies/sys/devices/system/node/node1/meminfo
    mkdir dies/sys/devices/system/node/node{4,5}
    local words
    words=$(words_of dies)
    has "$words" 'Socket|CPUs 0-2|NUMA node|64 GiB · node 0|Core|CPU 0|L3|96 MiB|'
    has "$words" 'Socket|CPUs 3-5|NUMA node|1 MiB · node 1|'
    has "$words" 'Core|× 2|CPUs 4-5|L3|32 MiB|'
    has "$words" 'NUMA node|× 2|no CPUs · nodes 4-5|'
}

test_each_kind_of_core_has_its_tlbs() {
    local words
    words=$(words_of "$FIXTURES/arm-big-little")
    has "$words" 'Cortex-A53 · Cortex-A57|'
    has "$words" 'Cortex-A53 CPU|× 2|CPUs 0-1|L1 data|size unknown · 4-way · 64 B lines|'
    has "$words" 'L2 unified TLB|512 entries|Cortex-A57 CPU|'
    has "$words" 'which others share it is not known'
    has "$(words_of "$FIXTURES/zen-5-guest")" 'L2 data TLB|4096 × 4K · 4096 × 2M|'
}

test_a_core_that_cuts_across_others_is_drawn_as_its_cpus() {
    make_capture odd 1 2:3:1:32:32:1024:8192
    echo 2-3 >odd/sys/devices/system/cpu/cpu2/topology/thread_siblings_list
    has "$(words_of odd)" 'L2|1 MiB · CPUs 2-3|L1 data|32 KiB|L1 instruction|32 KiB|CPU|'
}

test_the_curve_rises_with_the_latency() {
    papi_mem_info --from "$FIXTURES/measured-guest" --svg picture.svg
    papi_mem_info --from "$FIXTURES/measured-guest" --measure --json >report.json
    grep -q '>claims 48 KiB<' picture.svg
    # Taken by falling latency, the points only ever go down the page.
    sed -n 's/.*points="\([^"]*\)".*/\1/p' picture.svg | tr ' ,' '\n ' >points
    jq '.measured.curve[].latency_ns' report.json | paste - points | sort -gr |
        awk 'NF != 3 || $3 < y { exit 1 } { y = $3 } END { if (NR < 20) exit 1 }'
}

test_every_picture_is_xml_and_fits_a_screen() {
    type xmllint >/dev/null || skip "there is no xmllint"
    mkdir -p odd/proc
    printf 'processor: 0\nmodel name: <script>&]]>\033\377\n' >odd/proc/cpuinfo
    for capture in "$FIXTURES"/*/ odd; do
        papi_mem_info --from "$capture" --svg picture.svg
        equal "$(xmllint --xpath '/*/@width <= 1280 and /*/@height <= 900' picture.svg)" true
    done
    equal "$(xmllint --xpath 'string(/*/*[1])' picture.svg)" '<script>&]]>��'
}

test_a_file_that_cannot_be_written_is_refused() {
    refused "cannot write 'nowhere/a.svg': No such file" papi_mem_info --svg nowhere/a.svg
    [[ ! -c /dev/full ]] || refused 'No space' papi_mem_info --svg /dev/full
}

run_cases
