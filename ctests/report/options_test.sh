#!/usr/bin/env bash
# --budget, --list, --compare and --csv.
# shellcheck source=ctests/report/recordings.sh
. ctests/report/recordings.sh

test_a_budget_is_read_as_people_type_it() {
    local size
    job a.rec 1536
    for size in 1.5G 1.5g 1.5GB 1.5GiB 1.5Gi '1.5 GiB' ' 1536M ' 1536mb $'1536M\r' 1572864k 1610612736 1610612736B 2e9 .002T; do
        report --budget "$size" a.rec >/dev/null
    done
    for size in 1.49G 1535M 1610612735; do
        ends_with 3 report --budget "$size" --json a.rec >report.json 2>complaint
    done
    contains complaint '^papi_mem_report: the peak of 1.5 GiB on a is 1 B over the budget of 1.5 GiB$'
    satisfies 'node.peak_bytes == 1536 * MiB' <report.json
    for size in '' G 0 -1G 1,5G 4X 4GG 4iB 4G5 nan inf 0x10 50%; do
        refused "^papi_mem_report: --budget needs a size such as 4G.* not '$size'" report --budget "$size" a.rec
    done
    refused 'needs a size below 8 PiB' report --budget 1e999 a.rec
    refused 'its size as one word' report --budget 4 GB a.rec
}

test_a_budget_that_is_not_proven_is_not_passed_in_silence() {
    { begin 1 a && holds 100; } >cut.rec
    report --budget 1G cut.rec 2>&1 >/dev/null | contains - 'peak of ≥ 100 MiB is within .* but the job may need more'
    begin 1 a >empty.rec
    refused 'the peak is unknown' report --budget 1G empty.rec
}

test_options_that_do_not_go_together_are_refused() {
    job a.rec 1
    refused 'goes with no option but --json' report --list --budget 1G a.rec
    refused "two outputs cannot both go to 'x'" report --csv x --html x a.rec
    refused 'needs the standard output' report --csv - --json a.rec
    refused "not the option '--json'" report --csv --json a.rec
    refused 'needs two folders' report --compare a.rec
    refused 'cannot read missing' report --compare missing a.rec
}

test_the_list_has_every_run() {
    mkdir runs
    { begin 1 a scheduler=slurm job=77 step=3 "command=make$(encoded "$hostile")" && holds 10 && finish; } >runs/z.rec
    { begin 61 a && holds 20 && echo 'oom 0' && finish_with - 9; } >runs/y.rec
    { begin 121 a && holds 30; } >runs/x.rec
    TZ=UTC report --list runs >list
    is_calm list
    diff <(tr -s ' ' <list | sed 's/make.*/make/') - <<'END'
 Run Began Job Peak Verdict Command
 1 2027-01-15 08:00:01 77.3 10 MiB completed make
 2 2027-01-15 08:01:01 - 20 MiB out of memory ./solver
 3 2027-01-15 08:02:01 - ≥ 30 MiB unknown ./solver
END
    echo 'sample 7 1 1 -' >>runs/x.rec
    ends_with 1 report --list --json runs >list.json 2>complaint
    contains complaint 'x.rec:10: the process has no process line'
    satisfies '.runs | map([.run, .damaged, .job_id, .peak_bytes, .verdict.cause]) ==
        [[1, false, "77", 10 * MiB, "completed"], [2, false, null, 20 * MiB, "out_of_memory"], [3, true, null, null, null]]' <list.json
}

# with_regions RUN PEAK_MIB NAME:MIB:EXACT...
with_regions() {
    local region name size exact number=0
    begin "$1" a && holds "$2" $(($2 - 10))
    for region in "${@:3}"; do
        IFS=: read -r name size exact <<<"$region"
        printf '%s\n' "name 0 $number $name" "region 0 $number 1 5 $((size * MIB)) $exact -"
        ((++number))
    done
    finish
}

test_runs_are_compared_by_region() {
    mkdir both
    with_regions 1 400 load:100:1 solve:400:1 write:300:0 old:20:1 same:5:1 >both/1.rec
    with_regions 2 500 solve:500:1 load:90:0 write:100:1 new:30:1 same:5:1 >both/2.rec
    report both/2.rec --compare both/1.rec >table
    diff <(tr -s ' ' <table) - <<'END'
before: 1, completed in 0.10 s
after: 2, completed in 0.10 s

 Before After Change Highest node
 400 MiB 500 MiB +100 MiB +25.0% peak
 390 MiB 490 MiB +100 MiB +25.6% needed

 Before After Change Region, in its largest process
 ≥ 300 MiB 100 MiB ≤ -200 MiB -66.7% write
 400 MiB 500 MiB +100 MiB +25.0% solve
 - 30 MiB +30 MiB new new
 20 MiB - -20 MiB gone old
 100 MiB ≥ 90 MiB ≥ -10 MiB -10.0% load
 5 MiB 5 MiB 0 B +0.0% same
END
    diff table <(report both --compare ./both/)
    ends_with 3 report both --compare both --budget 450M --json >both.json
    satisfies '.comparison | .before.run_id == "1" and .peak.change_bytes == 100 * MiB and .regions[2] ==
        {name: "new", before_bytes: null, after_bytes: (30 * MiB), change_bytes: (30 * MiB), exact: true}' <both.json
    report both/2.rec --compare "$ROOT/ctests/peak/fixtures/format1" | contains - '^ +unknown +490 MiB +unknown +needed$'
}

test_holders_are_matched_although_their_lines_have_moved() {
    { begin 1 a && allocator 0 refine 10 && allocator 1 load 20 && picture 0 100 50 && holds 150 && finish; } >1.rec
    { begin 2 a && allocator 0 load 25 && allocator 1 refine 15 && picture 0 50 300 && holds 350 && finish; } >2.rec
    report 2.rec --compare 1.rec --json | satisfies '.comparison.holders | map([.name, .change_bytes / MiB]) ==
        [["refine (mesh.c:15)", 200], ["load (mesh.c:25)", 0]]'
    equal "$(report 2.rec --folded - | cut -c 1-4 | sort | xargs)" 'load refi'
}

test_the_csv_has_the_timelines() {
    report --csv - "$ROOT/ctests/peak/fixtures/format1" >table.csv
    equal "$(head -n 1 table.csv)" $'time_s,host,series,pid,rank,bytes,region,command\r'
    contains table.csv "^0.150000,\"alpha\",node,,,$((701 * MIB)),\"factor\","$'\r$'
    contains table.csv "^0.150000,\"alpha\",headroom,,,$((324 * MIB)),,"$'\r$'
    contains table.csv ",\"alpha\",process,[0-9]+,0,$((520 * MIB)),\"assemble\",\"./solver --mesh fine\""$'\r$'
}

test_text_stays_text_in_the_csv() {
    needs_plain_build
    python3 "$ROOT/ctests/report/csv_readers.py" "$BUILD/bin/papi_mem_report" csv
}

run_cases
