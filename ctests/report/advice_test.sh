#!/usr/bin/env bash
# What to request, and who grows, from recordings whose answers are known.
# shellcheck source=ctests/report/recordings.sh
. ctests/report/recordings.sh

summary() { report "$1" | sed '/^$/,$d'; }
advises() { equal "$(summary "$1" | tail -n 1)" "request $2"; }

test_each_scheduler_has_its_spelling() {
    local because='(the need plus 15%)'
    job none.rec 1000
    advises none.rec "1200 MiB $because"
    shows none.rec 'node | .request_bytes == 1200 * MiB and .request_is_lower_bound == false'
    job flux.rec 1000 scheduler=flux
    advises flux.rec "1200 MiB per node $because"
    job slurm.rec 20000 scheduler=slurm
    advises slurm.rec "23 GiB per node $because: --mem=23G"
    job cpus.rec 1000 scheduler=slurm cpus=7
    advises cpus.rec "1200 MiB per node $because: --mem=1200M or --mem-per-cpu=172M"
    job per_cpu.rec 1000 scheduler=slurm cpus=4 requested=$((2000 * MIB)) requested_per=cpu
    advises per_cpu.rec "1200 MiB per node $because: --mem-per-cpu=300M or --mem=1200M"
    job pbs.rec 300 scheduler=pbs
    advises pbs.rec "350 MiB per node $because: mem=350mb in each node's chunk of -l select"
    job lsf.rec 20 scheduler=lsf
    advises lsf.rec '36 MiB per node (the need plus 16 MiB): -M 36MB -R "rusage[mem=36MB/host]"'
}

test_the_neediest_node_decides() {
    mkdir run
    { begin 1 mapped scheduler=slurm cpus=1 && holds 4000 400 && finish; } >run/a.rec
    { begin 1 private scheduler=slurm cpus=8 && holds 2000 && finish; } >run/b.rec
    advises run '2300 MiB per node (the need plus 15%): --mem=2300M or --mem-per-cpu=460M'
    contains <(summary run) '^needed 1.953 GiB'
}

test_where_slurm_polls_the_summed_resident_size_decides() {
    for polled in 0 1; do
        { begin 1 a scheduler=slurm && holds 1000 && echo "process 1 101 100 - worker" &&
            echo "sample 1 $((1000 * MIB)) 1 -" && echo "limit $((3000 * MIB)) $((1000 * MIB)) - $polled" && finish; } >$polled.rec
    done
    advises 0.rec '1200 MiB per node (the need plus 15%): --mem=1200M'
    advises 1.rec '2300 MiB per node (the summed resident size, which Slurm polls, plus 15%): --mem=2300M'
}

test_a_job_that_asked_for_far_more_is_told() {
    job much.rec 1000 scheduler=slurm requested=$((64000 * MIB))
    contains <(summary much.rec) '^the job asked for 62.5 GiB, far more than it needs: it used 1.6% of that$'
    job enough.rec 1000 scheduler=slurm requested=$((2000 * MIB))
    { begin 1 a scheduler=slurm requested=$((64000 * MIB)) && holds 1000 && finish_with 1 -; } >failed.rec
    equal "$({ summary enough.rec && summary failed.rec; } | grep -c 'far more')" 0
    advises failed.rec '≥ 1200 MiB per node (the need plus 15%; a lower bound): --mem=1200M'
}

test_after_a_kill_the_advice_is_a_bound_above_the_limit() {
    for limit in 1000 64000; do
        { begin 1 a && holds 800 && echo "limit $((limit * MIB)) 0 - 0" && echo 'oom 0' && finish_with - 9; } >$limit.rec
    done
    advises 1000.rec '≥ 1200 MiB (the limit plus 15%; a lower bound, since the job was killed before it had all it needs)'
    contains <(summary 64000.rec) '^request ≥ 920 MiB \(the need plus 15%; a lower bound, since'
    shows 1000.rec 'node.request_is_lower_bound'
}

test_one_nodes_files_do_not_speak_for_all() {
    { begin 1 a rank=0 ranks=2 && holds 1000 && finish; } >a.rec
    contains <(summary a.rec) '^request ≥ 1200 MiB'
}

# ranks LEAK_KIB...: a minute of ranks that take turns in "scratch", which frees its 50 MiB, and in "keep".
ranks() {
    printf '%s\n' 'papimem-recording 1' 'run a' 'host 1800000000000000 0 50000 a'
    awk -v leaks="$*" 'BEGIN {
        ranks = split(leaks, leak)
        for (r = 0; r < ranks; r++)
            printf "process %d %d 1 %d app\nname %d 0 scratch\nname %d 1 keep\n", r, 100 + r, r, r, r
        for (tick = 0; tick < 1200; tick++) {
            printf "time %d\n", tick * 50000
            keeps = tick % 20 >= 10
            for (r = sum = 0; r < ranks; r++) {
                kept[r] += keeps * leak[r + 1] * 1024 / 10
                sum += size = (tick < 100 ? tick : 100) * 1048576 + kept[r] + (tick % 20 < 9) * 50 * 1048576
                printf "sample %d %d %d %d\n", r, size, size, keeps
            }
            printf "limit 2147483648 %d -\n", 2147483648 - sum
        }
        for (r = 0; r < ranks; r++)
            printf "exit %d 60000000 0 - -\n", r
        print "end"
    }'
}

test_growth_is_laid_to_its_rank_and_region() {
    ranks 0 0 4096 0 >one.rec
    # The teeth reach 4 * 150 MiB, and 4 MiB more each second.
    shows one.rec 'node | .trend == "growing" and (.growth | .rank == 2 and .region == "keep" and
        (.bytes_per_second / MiB - 4 | fabs) < 0.05 and (.limit_time_us / 1e6 - (2048 - 600) / 4 | fabs) < 5)'
    contains <(summary one.rec) '^steady growth of [34][.0-9]* MiB/s since .*: rank 2 \(app\) in "keep"$'
    contains <(summary one.rec) '^at that rate it would reach its limit at 36[0-9.]* s, in another 30[0-9.]* s$'
    ranks 1000 1200 1000 0 >three.rec
    contains <(summary three.rec) ': 3 processes, led by rank 1 \(app\) with 1.1[0-9]* MiB/s in "keep"$'
}

test_growth_is_laid_to_the_holder_that_grows_and_not_the_largest() {
    {
        begin 1 a && allocator 0 load 10 && allocator 1 refine 20
        for second in {0..40}; do
            echo "time ${second}000000" && picture "${second}000000" 500 $((5 * second)) && holds $((500 + 5 * second))
        done
        printf '%s\n' 'time 41000000' 'exit 0 41000000 0 - -' end
    } >a.rec
    contains <(summary a.rec) '^steady growth of [45][.0-9]* MiB/s .*: pid 100 \(./solver\), held by refine \(mesh.c:20\)$'
}

test_a_leak_in_a_real_loop_is_laid_to_the_short_region_that_keeps_it() {
    needs_plain_build
    cc -I"$ROOT/include" -o leak "$ROOT/ctests/report/programs/leak.c" "${with_library[@]}"
    for attempt in 1 2 3 4 5; do
        "${run[@]}" -o out -- ./leak 2>summary && break
        contains summary '^papi_mem_run: failed: .*leak.* exited with status 75'
        ((attempt < 5)) || skip "the machine stalls too often for any job to grow steadily"
        rm -r out
    done
    contains summary '^papi_mem_run: steady growth of .* \(./leak\) in "keep"'
    shows out 'node.growth.bytes_per_second / MiB | . > 18 and . < 22'
}

test_teeth_after_a_warm_up_raise_no_alarm() {
    ranks 0 0 >a.rec
    shows a.rec 'node | .trend == "sawtooth" and .growth == null'
    equal "$(summary a.rec | grep -c growth)" 0
}

run_cases
