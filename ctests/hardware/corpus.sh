#!/usr/bin/env bash
# Other people's machines, which are kept beside the project: `make test-corpus`.
. ctests/support/test.sh

SHARED=$ROOT/../shared

# The corpus expects the 32 ways that this POWER9's sysfs shows. Its firmware has the ways where the sets belong
# (open-power/hostboot issue 154), and gives 8 "sets" at every level from 32 KiB to 10 MiB. The core has 8 ways.
KNOWN_WRONG='sysfs-power-nvidiagpunumanodes: L1 data cache ways: expected 32, got 8
sysfs-power-nvidiagpunumanodes: L1 instruction cache ways: expected 32, got 8'

test_recorded_machines() {
    [[ -d $SHARED/corpus ]] || skip "there is no ../shared/corpus"
    "$SHARED/corpus/score" "$SHARED/corpus" "$BUILD/bin/papi_mem_info" >score || (($? == 1))
    grep -E '^[1-9][0-9]* passed, [01] failed$' score
    equal "$(sed '$d' score | grep -vxF "$KNOWN_WRONG")" ""
    echo "skip: the L1 ways of sysfs-power-nvidiagpunumanodes, which the corpus has wrong; $(tail -n 1 score | cut -d" " -f1) machines agree"
}

test_each_picture_fits_a_screen() {
    [[ -d $SHARED/corpus ]] || skip "there is no ../shared/corpus"
    for archive in "$SHARED"/corpus/*.tar.gz; do
        papi_mem_info --from "$archive" --svg picture.svg
        equal "$archive $(xmllint --xpath '/*/@width <= 1280 and /*/@height <= 720' picture.svg)" "$archive true"
    done
}

# What the CPU nodes of a dump say, as lines of LEVEL TYPE FIGURE VALUE, and "cpus N".
read_cpu_nodes() {
    awk -f "$ROOT/ctests/hardware/prtconf.awk" "$1" | sort -u
}

# The same from a report, for the figures of those sources.
read_report() {
    jq -r --arg source "$1" '"cpus \(.machine.cpus | length)", (.core_kinds[] |
        (.caches[] | . as $cache | ("size", "line_size", "ways") | select($cache.sources[.] == $source) |
            "\($cache.level) \($cache.type) \(.) \($cache[.])"),
        (.tlbs[] | select(.sources.entries == $source) | "\(.level) \(.type) entries \(.entries)"))' report | sort -u
}

# sun4v firmware describes no cache: size/ways/line of each cache in KiB, then the TLBs.
sun4v_geometry() {
    case $1 in
    *-t1-*) echo 8/4/16 16/4/32 3072/12/64 64 64 ;;
    *-t2-* | *-t2plus-*) echo 8/4/16 16/8/32 4096/16/64 128 64 ;;
    *-t3.*) echo 8/4/16 16/8/32 6144/24/64 128 64 ;;
    *-t4.*) echo 16/null/null 16/null/null 128/null/null 4096/16/null ;;
    esac
}

test_prtconf_dumps() {
    [[ -d $SHARED/samples/prtconf ]] || skip "there is no ../shared/samples/prtconf"
    mkdir capture
    for dump in "$SHARED"/samples/prtconf/*.txt; do
        echo "$dump"
        cp -f "$dump" capture/prtconf.txt
        papi_mem_info --from capture --json >report
        diff <(read_cpu_nodes "$dump") <(read_report firmware)
        if [[ $dump == */sun4v-* ]]; then
            equal "$(jq -r '[(.caches[] | "\(.size / 1024)/\(.ways)/\(.line_size)"), .tlbs[].entries] | join(" ")' report)" \
                "$(sun4v_geometry "$dump")"
        fi
    done
}

run_cases
