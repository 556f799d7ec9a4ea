#!/usr/bin/env bash
# papi_mem_info's sections about the hardware, and this machine against other tools.
. ctests/support/test.sh

FIXTURES=$ROOT/ctests/hardware/fixtures

needs() {
    [[ -z ${EMULATOR:-} ]] || skip "compares with this machine's $1"
    command -v "$1" >/dev/null || skip "needs $1"
}

hardware() { jq -S 'del(.process, .residency, .limit) | .machine |= del(.max_mhz, .min_mhz, .memory_size) | del(.numa_nodes[].memory_size)'; }

first_cpu() { cut -d, -f1 /sys/devices/system/cpu/online | cut -d- -f1; }

test_a_fresh_capture_replays_as_this_machine() {
    taskset -pc "$(first_cpu)" $BASHPID || skip "may not run on the first CPU"
    papi_mem_info --capture here
    diff <(papi_mem_info --json | hardware) <(papi_mem_info --from here --json | hardware)
    # An emulated x86 answers CPUID otherwise than this machine's sysfs does.
    [[ -n ${EMULATOR:-} ]] || diff <(papi_mem_info) <(papi_mem_info --from here)
    refused "cannot capture to 'here': the folder is not empty" papi_mem_info --capture here
}

test_caches_and_counts_are_those_of_lscpu() {
    needs lscpu
    papi_mem_info --json >report
    jq -e '.core_kinds | length == 1' report || skip "lscpu shows one kind of core"
    diff <(jq -c '.caches[] | select(.sources.size == "sysfs") | [.level, .type, .size, .ways, .line_size]' report) \
        <(lscpu --json --bytes --caches | jq -c '.caches[]? | select(."one-size") |
            [.level, (.type | ascii_downcase), (."one-size" | tonumber), .ways, ."coherency-size"]')
    equal "$(jq -c '[.machine.cpus, .sockets | length], ([.sockets[].cores] | add)' report | xargs)" \
        "[$(lscpu -p=CPU | grep -vc '#'),$(lscpu -p=SOCKET | grep -v '#' | sort -u | wc -l)] $(lscpu -p=CORE | grep -v '#' | sort -u | wc -l)"

    papi_mem_info --capture here
    diff <(lscpu --sysroot here --caches) <(lscpu --caches)
}

test_instances_are_those_of_hwloc() {
    needs hwloc-calc
    papi_mem_info --json >report
    jq -r '.cache_instances[] | select(.type != "instruction") | "\(.level) \(.cpus | join(","))"' report | sort >ours
    for level in $(cut -d' ' -f1 ours | uniq); do
        for ((i = 0; i < $(hwloc-calc --disallowed -N "l${level}cache" all); i++)); do
            echo "$level $(hwloc-calc --disallowed --po -I pu "l${level}cache:$i" | tr , '\n' | sort -n | paste -sd,)"
        done
    done | sort | diff - ours
}

test_the_cpuid_tool_s_dump_gives_the_same() {
    needs cpuid
    [[ $(uname -m) == x86_64 ]] || skip "needs x86"
    taskset -pc "$(first_cpu)" $BASHPID || skip "may not run on the first CPU"
    mkdir pasted && cpuid -1 -r >pasted/cpuid.txt
    local geometry='[.machine.model, .tlbs, (.caches[] | [.level, .type, .size, .ways, .line_size])]'
    diff <(papi_mem_info --json | jq "$geometry") <(papi_mem_info --from pasted --json | jq "$geometry")
}

test_hardware_info_is_that_of_papi() {
    needs_plain_build
    cat >fields.c <<'END'
#include <papi.h>
#include <stdio.h>
int main(void)
{
    PAPI_library_init(PAPI_VER_CURRENT);
    const PAPI_hw_info_t *h = PAPI_get_hardware_info();
    printf("%d %d %d %d %d %d\n", h->ncpu, h->threads, h->cores, h->sockets, h->nnodes, h->totalcpus);
    printf("%d %s %d %s %g\n", h->vendor, h->vendor_string, h->model, h->model_string, h->revision);
    printf("%d %d %d %d\n", h->cpuid_family, h->cpuid_model, h->cpuid_stepping, h->virtualized);
}
END
    papi_mem_info --json | jq -e '.machine.architecture == "x86" and (.core_kinds | length) == 1' || skip "PAPI miscounts here"
    cmp -s /sys/devices/system/cpu/{online,present} || skip "PAPI counts offline CPUs"
    cc fields.c -lpapi -o stock
    cc fields.c -I"$ROOT/include" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lpapimem -pthread -ldl -o ours
    diff <(./stock) <(./ours)

    # The layout is PAPI's too: with the figures taken out, each line of ours is one of theirs.
    shape() { grep -v 'unknown$' | sed -E 's/ *([0-9]+|Full|Direct Mapped)//g; s/(Data|Instruction|Unified) //' | sort -u; }
    equal "$(comm -23 <(papi_mem_info | shape) <(command papi_mem_info | shape))" ""
}

test_the_default_layout() {
    papi_mem_info --from "$FIXTURES/pentium-4" | diff - "$FIXTURES/pentium-4.layout"
    papi_mem_info --from "$FIXTURES/arm-big-little" | grep -c '^  Total size: *unknown$'
}

test_json_has_null_for_unknown_and_names_its_sources() {
    papi_mem_info --from "$FIXTURES/arm-big-little" --json | jq -e '.format == 1 and (has("process") | not) and
        .caches[0].size == null and .caches[0].sources == {size: null, line_size: "table", ways: "table", policies: null} and
        .tlbs[0].ways == "full" and .tlbs[0].page_sizes == null and .core_kinds[1].cpus == [2] and .pages.size == null'
    papi_mem_info --from "$FIXTURES/intel-hybrid" --json |
        jq -e '.tlbs[1] | .only_for == "stores" and .page_sizes == [4096, 2097152, 4194304, 1073741824]'
    papi_mem_info --from "$FIXTURES/pentium-4" --json | jq -e '.core_kinds[0].trace_micro_ops == 12288'
}

test_tables() {
    papi_mem_info --all | grep -c '^Pages$'
    papi_mem_info --from "$FIXTURES/ia64" --all >tables
    grep -E '^  L1 data +16 KiB +64 B +4 +unknown  firmware; write-through$' tables
    grep -E '^  L2 unified +128 +4  4 KiB, 1 MiB, 4 GiB +firmware$' tables
    papi_mem_info --from "$FIXTURES/arm-big-little" --all | grep -c '^Cores: Cortex-A53, CPUs 0-1 (the reference)$'
}

test_a_model_s_name_stays_text() {
    mkdir -p odd/proc && printf 'cpu\t: a"\e[2J\xff\n' >odd/proc/cpuinfo
    papi_mem_info --from odd --all | grep -cF 'a"\x1b[2J\xff'
    papi_mem_info --from odd --json | jq -e '.machine.model == "a\"\u001b[2J\ufffd"'
}

test_refusals() {
    refused "cannot replay 'nowhere': No such file" papi_mem_info --from nowhere
    refused "cannot replay '.': not a capture" papi_mem_info --from . --json
    refused 'goes only with' papi_mem_info --from . --maps
    refused 'takes no other option' papi_mem_info --capture new --json
}

run_cases
