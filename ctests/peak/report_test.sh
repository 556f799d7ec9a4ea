#!/usr/bin/env bash
# papi_mem_report on recordings whose answers are known: the fixture, damaged and re-saved copies, and large ones.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

fixture=$ROOT/ctests/peak/fixtures/format1

copy_fixture() { rm -rf copy && cp -r "$fixture" copy; }

# header HOST
header() { printf '%s\n' 'papimem-recording 1' 'run a' "host 1800000000000000 0 1000 $1"; }

# format1.json is what version 1.0.0 printed: the run with its nodes, and then each process.
test_format_1_reads_as_it_always_has() {
    report --json "$fixture" | jq -c '(.nodes[].processes |= length), .nodes[].processes[]' >now
    jq -en --slurpfile now now --slurpfile first "$fixture.json" \
        '($now | length) == ($first | length) and all($first | tostream | select(length == 2); .[0] as $key | .[1] == ($now | getpath($key)))'
    shows "$fixture" 'node | .peak_at_most_bytes == null and .needed_bytes == null and .summed_resident_bytes == 902 * MiB'
    diff <(report "$fixture") "$fixture.txt"
}

# Without pidfds, the ranks are found dead only at the tick after mpirun's end.
test_a_rank_is_blamed_though_its_end_was_noticed_after_the_launchers() {
    {
        header a
        printf '%s\n' 'time 1000' 'process 0 10 9 - mpirun ./solver' 'process 1 11 10 0 ./solver' 'process 2 12 10 1 ./solver' \
            'sample 1 2000000 2000000 -' 'sample 2 60000000 60000000 -' 'time 9000' \
            'exit 0 8000 9 - -' 'exit 1 9000 - - -' 'exit 2 9000 - - -' end
    } >late.rec
    shows late.rec '.verdict | .cause == "failed" and .rank == 1'
}

test_a_script_gets_over_a_kill_whose_last_victim_is_slow_to_end() {
    {
        header a
        printf '%s\n' 'time 1000' 'process 0 10 9 - sh' 'process 1 11 10 - timeout' 'process 2 12 11 - solver' \
            'time 3000' 'exit 1 3000 - 9 -' 'process 3 13 10 - cleanup' 'time 9000' \
            'exit 2 4000 - 9 -' 'exit 3 8000 0 - -' 'exit 0 9000 1 - -' end
    } >slow.rec
    shows slow.rec '.verdict | .cause == "failed" and .pid == 10'
    sed 's/^exit 1 3000 - 9/exit 1 3000 - -/' slow.rec >old-kernel.rec
    shows old-kernel.rec '.verdict | .cause == "failed" and .pid == 10'
}

test_a_peak_that_only_the_cgroup_saw_stays_with_the_process_that_died_of_it() {
    {
        header a | sed '1s/1$/2/'
        printf '%s\n' 'time 1000' 'process 0 10 9 - sh' 'process 1 11 10 - solver' 'name 1 0 factor' 'series 0 brief' \
            'sample 0 500000 500000 -' 'sample 1 128000000 128000000 0' 'region 1 0 1 0 128000000 0 1000 -' \
            'time 2000' 'sample 1 128000000 0 0' 'value 0 - 132000000' 'exit 1 2000 - 9 0' \
            'time 3000' 'value 0 - 0' 'missed 134000000 0 -' 'exit 0 3000 0 - -' end
    } >brief.rec
    shows brief.rec 'node | .peak_bytes == 134000000 and .peak_region == "factor" and
        .processes[1].node_peak_share_bytes > 130000000'
}

test_what_a_later_version_adds_is_skipped() {
    copy_fixture
    sed -i -E '/^time/a weather 3 sunny\nfact colour=blue' copy/*
    sed -i -E 's/^(sample|high|region|span|exit|time|end)\b.*/& 7 -/; 4a series 0 gpu\nvalue 0 - 12345678901\nvalue 0 0 5' copy/*
    diff <(report --json copy) <(report --json "$fixture")
}

test_the_trace_has_counters_regions_and_the_peak() {
    report --trace trace.json "$fixture" >/dev/null
    satisfies '.traceEvents | all(.pid > 0 and .ts >= 0) and
        (map(select(.ph == "X") | [.name, .ts, .dur]) ==
            [["assemble", 20000, 50000], ["factor", 80000, 100000], ["factor", 110000, 70000], ["assemble", 32000, 70000]]) and
        (map(select(.ph == "C" and .name == "node").args.bytes) | max) == 701 * MiB and
        (map(select(.ph == "i"))[0] | .ts == 150000 and .args.bytes == 701 * MiB) and
        (map(select(.name == "process_name").pid) | length == 6 and . == unique)' <trace.json
}

test_resaved_recordings_read_the_same() {
    report --json "$fixture" >expected
    for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' '$!s/$/ \t\n/' 's/%C3%A9/é/'; do
        copy_fixture
        sed -i "$edit" copy/*
        touch copy/notes.txt copy/._job1-1.rank0.rec copy/empty.rec
        diff <(report --json copy) expected
    done
    truncate -s -1 copy/*rank0.rec
    truncate -s +100000 copy/*rank2.rec
    diff <(report --json copy) expected
}

test_a_recording_may_be_cut_anywhere() {
    local file=$fixture/job1-1.rank0.rec length
    for ((length = 80; length < $(wc -c <"$file") - 1; length += 13)); do
        head -c $length "$file" >cut.rec
        report --json --html page.html --trace trace.json cut.rec
    done | jq -s . | satisfies 'length > 30 and all(node | .complete == false and .peak_bytes <= 520 * MiB)'
}

# damaged EDIT COMPLAINT
damaged() {
    copy_fixture
    sed -i "$1" copy/*rank0.rec
    refused "^papi_mem_report: copy/job1-1.rank0.rec:$2" report copy
}

test_damage_is_named_by_file_and_line() {
    damaged '1s/1/3/' '1: this format needs a later'
    damaged '2d' '2: a recording begins with'
    damaged '5s/sample/Sample/' '5: the line does not begin with a word'
    damaged '5s/ -$//' '5: a field is missing'
    damaged '5a value 0 - 1' '6: the series has no series line'
    damaged '5s/857/8,57/' '5: a field is not a number'
    damaged '5s/857/85700000000000/' '5: a number is too large'
    damaged '5s/857/8\x007/' '5: the line holds a zero byte'
    damaged "4s/\$/$(printf %020000d 0)/" '4: the line is too long'
    damaged '4s/$/%4/' '4: a % is not followed'
    damaged '4d' '4: the process has no process line'
    damaged '8d' '8: the region has no name line'
    damaged '8s/0 0/0 1/' '8: regions are not numbered in order'
    damaged '11s/100000/9/' '11: time goes backwards'
    damaged '11s/.*/run b/' '11: a second header'
    damaged '/^exit/p' '26: the process has already exited'
    damaged '/^end/p' '27: a line follows the end'
    tr '\n' '\r' <"$fixture/job1-1.rank0.rec" >old.rec
    refused 'old.rec:1: lines end in CR alone' report old.rec
}

test_a_file_that_cannot_be_read_spoils_only_its_own_run() {
    copy_fixture
    echo 'not a recording' >copy/older.rec
    ln -s missing copy/foreign.rank0.rec
    diff <(report --json copy 2>stderr) <(report --json "$fixture")
    contains stderr 'older.rec:1: .*; its run is left out'
    contains stderr 'cannot read copy/foreign.rank0.rec: .*; its run is left out'
}

# Version 1.0.0 recorded these, and printed the JSON beside them.
test_what_the_first_release_recorded_opens_whole() {
    for folder in "$ROOT"/ctests/peak/fixtures/written-by-1.0.0/*/; do
        report --json "$folder" >now
        jq -en --slurpfile now now --slurpfile first "${folder%/}.json" 'all($first | tostream | select(length == 2);
            .[0] as $key | ($key[-1] | IN("node_peak_share_bytes", "node_peak_region", "peak_time_us")) or .[1] == ($now | getpath($key)))'
        satisfies '([processes[].node_peak_share_bytes] | add) == node.peak_bytes' <now
    done
}

test_huge_files_are_refused_in_little_memory() {
    needs_plain_build
    mkdir capture
    truncate -s 20G zeros.rec capture/cpuid.txt
    ulimit -v 30000
    refused 'zeros.rec:1: more than 64 MiB of zero bytes' report zeros.rec
    refused 'cpuid.txt: is larger than the limit' papi_mem_info --from capture
}

test_bad_arguments_are_refused() {
    copy_fixture
    mkdir -p empty odd/folder.rec
    refused 'needs the one folder' report
    refused 'cannot read missing: No such file' report missing
    refused 'cannot read odd/folder.rec: Is a directory' report odd
    refused 'empty holds no recording' report empty
    refused "--run needs a number from 1, not 'last'" report --run last copy
    refused 'named like a recording' report --html copy/job1-1.rank0.rec copy
    refused 'cannot write missing/page.html: No such file' report --html missing/page.html copy
    refused 'cannot write /dev/full: No space' report --trace /dev/full copy
    contains <(report --help) '^Usage: papi_mem_report'
}

test_spikes_between_two_samples_are_not_added() {
    { header a && printf '%s\n' 'process 0 1 - - a' 'process 1 2 - - b' 'sample 0 100 100 -' 'sample 1 200 200 -' \
        'time 1000' 'high 0 900 900 -' 'high 1 700 700 -' 'sample 1 150 150 -' end; } >a.rec
    shows a.rec 'node.peak_bytes == 900 + 150 and node.peak_between_samples'
}

test_a_lone_process_sampled_just_after_its_region_peaks_in_it() {
    { header a && printf '%s\n' 'process 0 1 - - a' 'name 0 0 fill' 'sample 0 3000000 1000000 0' 'time 1000' \
        'high 0 44000000 42000000 0' 'sample 0 44000000 42000000 -' end; } >a.rec
    shows a.rec 'node | .peak_bytes == 44000000 and .peak_region == "fill"'
}

test_a_peak_stays_in_its_region_unless_much_more_follows() {
    for more in 1 9; do
        { header a && printf '%s\n' 'process 0 1 - - a' 'name 0 0 fill' 'sample 0 400000000 400000000 0' 'time 1000' \
            "sample 0 40${more}000000 40${more}000000 -" 'time 2000' end; } >$more.rec
    done
    shows 1.rec 'node | .peak_bytes == 401000000 and .peak_region == "fill" and .peak_time_us == 0'
    shows 9.rec 'node | .peak_bytes == 409000000 and .peak_region == null and .peak_time_us == 1000'
}

test_a_peak_that_only_the_kernel_saw_has_no_place() {
    { header a && printf '%s\n' 'process 0 1 - - sh' 'sample 0 100 100 -' 'exit 0 5 0 - -' 'missed 8192' end; } >a.rec
    shows a.rec 'node | .peak_bytes == 8192 and .peak_time_us == null'
    contains <(report a.rec) '^peak ≥ 8 KiB on a, in a process that ended between samples'
}

test_a_long_run_is_thinned_but_keeps_its_peak() {
    header a >a.rec
    awk 'BEGIN {
        print "process 0 1 - - a\nname 0 0 step"
        for (i = 1; i <= 50000; i++) {
            size = (i == 31337 ? 9000 : 1000 + i % 77) * 1024
            printf "time %d\nsample 0 %d %d 0\nspan 0 0 %d %d\n", i * 20000, size, size, i * 20000, i * 20000 + 9
        }
    }' >>a.rec
    report --trace trace.json a.rec >tables
    contains tables '^peak ≥ 8.789 MiB in "step" at 0:10:26'
    satisfies '.traceEvents | length < 45000 and (map(select(.name == "resident").args.bytes) | max) == 9000 * 1024' <trace.json
}

# Twelve nodes of ten killed ranks, each with fifteen regions.
write_crowd() {
    mkdir crowd
    for node in {0..11}; do
        header "node$node" >"crowd/$node.rec"
        awk -v node="$node" 'BEGIN {
            for (p = 0; p < 10; p++) {
                size = (10 * node + p + 1) * 1048576
                printf "process %d %d 1 %d app\n", p, 100 + p, 10 * node + p
                for (r = 0; r < 15; r++)
                    printf "name %d %d r%d\nregion %d %d 1 5 %d 1 -\n", p, r, r, p, r, size - r
                printf "sample %d %d %d 0\n", p, size, size
            }
            print "time 9000"
            for (p = 0; p < 10; p++)
                printf "exit %d 9000 - 9 0\n", p
            print "end"
        }' >>"crowd/$node.rec"
    done
}

test_tables_of_a_large_run_show_the_largest_first() {
    write_crowd
    report crowd >tables
    contains tables '^peak ≥ 1.128 GiB in "r0" .* on node11, the highest of 12 nodes'
    contains tables '^killed: rank 110 .* killed by signal 9'
    contains tables '^rank 119 .* killed by signal 9'
    contains tables '^116 smaller processes did not finish'
    contains tables '^rank 119 +120 MiB +r0$'
    equal "$(grep -c '^  rank' tables) $(report --all crowd | grep -c '^  rank')" "24 120"
}

write_hostile() {
    local text
    text=$(printf %s "$hostile" | od -An -v -tx1 | tr -d '\n' | tr ' ' %)
    mkdir hostile
    for file in "$fixture"/*; do
        sed -E "s/(factor|assemble|alpha|fine|job1-1)$/\1$text/" "$file" >"hostile/${file##*/}"
    done
}

test_hostile_text_stays_text_on_the_terminal_and_in_json() {
    write_hostile
    report --trace trace.json hostile >tables
    is_calm tables
    equal "$(wc -l <tables)" "$(wc -l <"$fixture.txt")"
    equal "$(report --json hostile | jq -j '.nodes[0] | .host, .peak_region')" "alpha${hostile}factor$hostile"
    equal "$(jq -j '.traceEvents | map(select(.ph == "X"))[0].name' trace.json)" "assemble$hostile"
}

run_cases
