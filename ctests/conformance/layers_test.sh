#!/usr/bin/env bash
# The shape of the source: includes point downwards, and each struct's name means one thing.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

# From the top down. A file may include from its own line and the lines below; the longest prefix that fits counts.
layers=(
    'utils/'
    'recorder/wrapper/'
    'recorder/sampler/'
    'recorder/sampler/policy/'
    'recorder/analysis/'
    'recorder/holders/ recorder/stacks/'
    'recorder/format/'
    'framework/ plugin/ rtheap/ packaging/'
    'components/'
    'recorder/marks/'
    'substrate/'
    'substrate/cpu/'
    'common/'
)

# Prints "FILE INCLUDED" for each include of the project's own.
includes() (
    cd "$ROOT" && find . -name '*.[ch]' -not -path './build/*' -not -path './ctests/*' -not -path './bench/*' -print0 |
        xargs -0 grep -HoE '^#include "[a-z-]+/[^"]+"' | sed -E 's,^\./,,; s/:#include "/ /; s/"$//'
)

test_includes_point_downwards() {
    includes >all
    (($(wc -l <all) > 500))
    printf '%s\n' "${layers[@]}" | awk '
        function layer_of(path,    prefix, best) {
            for (prefix in layer)
                if (index(path, prefix) == 1 && length(prefix) > length(best))
                    best = prefix
            return best == "" ? 0 : layer[best]
        }
        NR == FNR { for (i = 1; i <= NF; i++) layer[$i] = FNR; next }
        layer_of($2) < layer_of($1)' - all >upwards
    equal "$(cat upwards)" ''
}

test_the_utilities_leave_the_system_to_the_layers_below() {
    equal "$(includes | grep -E '^utils/\S+ substrate/' || true)" ''
}

test_the_recorder_reaches_the_system_through_its_contract() {
    equal "$(includes | grep -E '^recorder/(sampler|wrapper|analysis|format)/\S+ substrate/' | grep -v ' substrate/job.h$' || true)" ''
}

test_no_two_structs_have_one_name() {
    cd "$ROOT"
    equal "$(find common components framework include plugin recorder rtheap substrate utils -name '*.[ch]' -print0 |
        xargs -0 grep -hoE '\<struct [a-z_0-9]+ \{' | sort | uniq -d)" ''
}

run_cases
