#!/usr/bin/env bash
# papi_mem_info --measure. What it says is tested on a record, as timings cannot be foreseen.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

capture_with_record() {
    papi_mem_info --capture machine
    cat >machine/measured.txt <<'END'
format: 1
kernel: AVX2
run: cpu=4 cpu_count=8 huge_pages=1 footprint=268435456 ms=1900 line_size=64 claimed=64 verdict=1
level: number=1 disturbed=0 size=32768 claimed=65536 verdict=2 latency_ps=1250 read=200000000000 write=100000000000 all_read=1600000000000 all_write=800000000000
level: number=2 disturbed=0 size=1048576 claimed=524288 verdict=3 latency_ps=4000 read=90000000000 write=50000000000 all_read=unknown all_write=unknown
level: number=3 disturbed=1 size=4194304 claimed=33554432 verdict=5 latency_ps=20000 read=30000000000 write=20000000000 all_read=9 all_write=9
level: number=4 disturbed=0 size=unknown claimed=67108864 verdict=4 latency_ps=unknown read=unknown write=unknown all_read=unknown all_write=unknown
level: number=0 disturbed=0 size=unknown claimed=unknown verdict=0 latency_ps=90500 read=12000000000 write=9000000000 all_read=70000000000 all_write=60000000000
tlb: number=1 reach=262144 claimed=unknown verdict=0 miss_ps=2100
path: cpu_node=0 memory_node=0 latency_ps=90000 read=12000000000 write=9000000000
path: cpu_node=0 memory_node=1 latency_ps=140000 read=8000000000 write=6000000000
path: cpu_node=0 memory_node=2 latency_ps=unknown read=unknown write=unknown
point: size=4096 latency_ps=1250 spread_permille=10
point: size=268435456 latency_ps=90500 spread_permille=20
end
END
}

test_it_says_where_the_claims_are_wrong() {
    capture_with_record
    papi_mem_info --from machine --measure >shown
    grep -qE '^  L1 +64 KiB +32 KiB +1.25 ns +200 GB/s +100 GB/s +1600 GB/s +800 GB/s$' shown
    grep -qE '^  Memory +90.5 ns +12.0 GB/s +9.00 GB/s' shown
    grep -qE '^  node 0 +node 1 +140 ns +8.00 GB/s +6.00 GB/s$' shown
    diff - <(sed '1,/^Against the claims/d' shown) <<'END'
  L1 disagrees: it acts like 32 KiB, not the 64 KiB claimed.
  L2 disagrees: it acts like 1 MiB, not the 512 KiB claimed.
  L3: the machine was too noisy to tell its size.
  L4 disagrees: 64 MiB is claimed, but latency shows no step for it.
  The L1 TLB acts like 256 KiB; the hardware claims no size for it.
  L3: the machine was too noisy for its speeds to repeat; it is at least this fast.
  A node's figures are unknown where the process could not place enough memory on it.
END
    diff shown <(papi_mem_info --from machine --all | sed -n '/^Measured on/,$p')
    diff shown <(papi_mem_info --from machine | sed -n '/^Measured on/,$p')
}

test_json_of_a_record() {
    capture_with_record
    papi_mem_info --from machine --json | jq .measured >shown
    equal "$(jq -c '[.levels[] | [.level, .size, .latency_ns, .verdict]]' shown)" \
        '[[1,32768,1.25,"smaller"],[2,1048576,4,"larger"],[3,4194304,20,"too_noisy"],[4,null,null,"not_found"],["memory",null,90.5,null]]'
    jq -e '.noisy and .levels[1].all_cores_read_bandwidth == null and .levels[0].write_bandwidth == 1e11' shown
    jq -e '.line.size == 64 and .tlbs[0].reach == 262144 and .numa[1].latency_ns == 140 and .curve[1].spread == 0.02' shown
    sed -i 's/$/\r/; s/^run.*verdict=1/& later=7/; 2i\\nlater: kind' machine/measured.txt
    diff shown <(papi_mem_info --from machine --json | jq .measured)
}

test_a_damaged_record() {
    capture_with_record
    cp machine/measured.txt whole
    damaged() {
        sed "$1" whole >machine/measured.txt
        refused "cannot replay 'machine': measured.txt$2" papi_mem_info --from machine --json
    }
    damaged '/^end/d' ': is cut short'
    damaged 's/verdict=5/verdict=6/' ', line 6: .*out of range'
    damaged 's/ms=1900/ms=1.9/' ', line 3: .*no number'
    damaged 's/ read=8000000000//' ', line 11: a figure is missing'
    damaged '/number=0/d' ': .*end with main memory'
    damaged '/^tlb/{p;p;p;p;p;p}' ', line 15: there are too many'
    damaged 's/format: 1/format: 2/' ': has a later format'
}

test_it_never_runs_unless_asked() {
    papi_mem_info --json | jq -e 'has("measured") | not'
    papi_mem_info --capture machine
    [[ ! -e machine/measured.txt ]]
    refused 'carries no measurement' papi_mem_info --from machine --measure
    refused 'not empty' papi_mem_info --capture machine --measure
}

test_a_whole_run() {
    needs_plain_build
    papi_mem_info --capture machine --measure >shown 2>complaints
    equal "$(cat complaints)" ''
    grep -q '^  Memory ' shown
    papi_mem_info --from machine --json >report
    equal "$(jq .measured.cpu_count report)" "$(env -u OMP_NUM_THREADS nproc)"
    jq -e '.measured.levels[-1] | .level == "memory" and .latency_ns > 0 and .read_bandwidth > 0' report
    jq -e '[.caches[] | select(.type != "instruction").size] as $claims |
        [.measured.levels[:($claims | length)][].claimed_size] == $claims' report
}

test_it_stays_within_its_headroom_and_shows_progress() {
    needs_plain_build
    SHELL=$BASH script -qec "ulimit -d 8192 && '$BUILD/bin/papi_mem_info' --measure --json >report" /dev/null >terminal
    jq -e '.measured.footprint <= 4 * 1024 * 1024' report
    grep -q 'Measuring 100%' terminal
}

run_cases
