#!/usr/bin/env bash
# What holds the peak of programs whose truth is known, and that sampling them changes nothing.
# shellcheck source=ctests/peak/peak.sh
. ctests/peak/peak.sh

sources=$ROOT/ctests/holders/programs
programs=$(mktemp -d)
trap 'rm -rf "$programs"' EXIT
PATH=$programs:$PATH

# needs NAME COMPILER ARGUMENT...: builds a program once.
needs() {
    needs_plain_build
    [[ -e $BUILD/lib/papimem/libpapimem-stacks.so ]] || skip "the sampler was not built"
    [[ $(<"$BUILD/settings/ELFUTILS") == yes ]] || skip "built without elfutils"
    [[ -e $programs/$1 ]] || "$2" -O2 -g -fomit-frame-pointer -pthread "${@:3}" -o "$programs/$1"
}
needs_seeded() { needs seeded gcc -D_GNU_SOURCE "$sources/seeded.c"; }
needs_manners() { needs manners gcc -D_GNU_SOURCE -Wl,-z,now "$sources/manners.c" -ldl; }
needs_mesh() { needs mesh g++ "$sources/mesh.cpp"; }

allocators() {
    local name
    for name in libjemalloc.so.2 libtcmalloc_minimal.so.4; do
        [[ $(gcc -print-file-name="$name") == /* ]] || skip "$name is not installed"
    done
    allocators=(libjemalloc.so.2 libtcmalloc_minimal.so.4)
}

# records STATUS ARGUMENT...: runs papi_mem_run, and leaves the files out, summary and json.
records() {
    local status=0
    rm -rf recording
    { timeout 60 "${run[@]}" -o recording "${@:2}" >out 2>summary; } 2>/dev/null || status=$?
    equal "$status" "$1" || { cat summary && false; }
    report --json recording >json
    satisfies '([node.peak_holders[].bytes] | add) == node.peak_bytes' <json
}

# holds PATTERN MIB...: the holders whose name matches come to that, within 10%.
holds() {
    while (($# > 0)); do
        jq -e --arg name "$1" --argjson size "$2" '[.nodes[0].peak_holders[] | select(.name | test($name)).bytes] |
            (add // 0) / 1048576 / $size | . > 0.9 and . < 1.1' json >/dev/null ||
            { echo "not $2 MiB in $1" && report recording && false; }
        shift 2
    done
}

is_as_seeded() {
    jq --rawfile truth out -f "$ROOT/ctests/holders/errors.jq" json | satisfies 'length > 2 and all(.error < 0.1)' ||
        { cat out && report recording && false; }
}

line_of() { grep -n "line of $1" "$sources/$2" | cut -d: -f1; }

test_each_way_to_allocate_is_weighed_however_the_program_ends() {
    local seed=0 ending
    needs_seeded
    for ending in 0:exit 137:kill 0:free 0:pause; do
        records "${ending%:*}" --stacks -- seeded $((++seed)) "${ending#*:}"
        is_as_seeded
    done
    report recording >tables
    contains tables 'by_reservation \(seeded.c:[0-9]+\) < main +[0-9]+ MiB allocated'
}

test_also_over_jemalloc_and_tcmalloc_which_the_user_preloads() {
    needs_seeded
    needs_mesh
    allocators
    for allocator in "${allocators[@]}"; do
        LD_PRELOAD=$allocator records 0 --stacks -- seeded 5 pause
        is_as_seeded
        LD_PRELOAD=$allocator records 137 --stacks -- mesh
        holds build_cells 24 link_edges 16 lay_tiles 12 fill_buffer 10
        LD_PRELOAD=$allocator records 0 --stacks -- grep -c "${allocator%%.*}" /proc/self/maps
    done
}

test_a_killed_cxx_program_has_its_own_inlined_line_named() {
    needs_mesh
    records 137 --stacks -- mesh
    holds "^grid::Mesh::build_cells \(mesh.cpp:$(line_of build_cells mesh.cpp)\) < main$" 24 \
        '^link_edges ' 16 '^lay_tiles ' 12 '^fill_buffer ' 10
    contains summary 'grew last, by .*: grid::Mesh::build_cells'
    report --folded folded recording >/dev/null
    contains folded '^main;grid::Mesh::build_cells \(mesh.cpp:[0-9]+\) [0-9]+$'
}

test_fortran_has_its_allocations_modules_and_common_blocks_named() {
    needs matrix gfortran "$sources/matrix.f90"
    records 0 --stacks -- matrix
    holds "assemble_matrix \(matrix.f90:$(line_of assemble_matrix matrix.f90)\) < solver" 32 \
        '^fields::pressure \(static\)$' 16 '^scratch \(static\)$' 24
    records 0 -- matrix
    holds '^other anonymous' 32 '^fields::pressure ' 16 '^scratch ' 24
}

test_without_stacks_the_peak_is_divided_by_kind() {
    needs_manners
    records 0 -- manners kinds "$(gcc -print-prog-name=cc1)"
    holds '^heap$' 20 '^other anonymous' 40 '^thread stacks$' 12 \
        '/cc1$' $(($(stat -Lc %s "$(gcc -print-prog-name=cc1)") >> 20))
}

test_what_malloc_keeps_after_free_is_a_row_of_its_own() {
    needs_manners
    records 0 --stacks -- manners fragments
    holds '^kept by the allocator' 63 '^inherited ' 40
}

test_forked_workers_share_what_they_inherit_and_merge_by_stack() {
    needs_manners
    records 0 --stacks -- sh -c 'true; exec manners workers'
    holds '^inherited ' 40 '^in_worker ' 30
    satisfies 'node.peak_holders[] | select(.name | test("^in_worker")).spread |
        .processes == 2 and (.least_bytes | near(10)) and (.most_bytes | near(20))' <json
}

test_recursion_is_one_holder() {
    needs_manners
    records 0 --stacks -- manners tree
    holds '^grow_tree ' 32
    satisfies '[node.peak_holders[] | select(.kind == "allocation")] | length < 10' <json
}

test_a_c_program_loads_and_unloads_cxx() {
    needs_manners
    needs one.so g++ -shared -fPIC -DHOLD=hold_one "$sources/plugin.cpp"
    needs two.so g++ -shared -fPIC -DHOLD=hold_two -static-libstdc++ "$sources/plugin.cpp"
    records 0 --stacks -- manners plugins "$programs/two.so" hold_two "$programs/one.so" hold_one
    holds '^hold_one \(plugin.cpp' 20 '^hold_two \(plugin.cpp' 20
}

test_a_stripped_program_gives_module_and_offset() {
    needs_mesh
    strip -o stripped "$programs/mesh"
    records 137 --stacks -- ./stripped
    offset=$(jq -r '.nodes[0].peak_holders[0].stack[0].function | ltrimstr("stripped+")' json)
    addr2line -ife "$programs/mesh" "$offset" >lines
    contains lines "mesh.cpp:$(line_of build_cells mesh.cpp)"
}

test_names_outlast_the_program() {
    needs_seeded
    cp "$programs/seeded" doomed
    records 0 --stacks -- sh -c './doomed 6 pause && rm doomed && echo >doomed'
    is_as_seeded
}

test_a_static_program_runs_and_is_divided_by_kind() {
    needs static gcc -static -D_GNU_SOURCE "$sources/seeded.c"
    records 0 --stacks -- static 7 pause
    contains summary 'no call stacks: .* static'
    holds '^lookup_table \(static\)' $(($(awk '/lookup_table/ { print $2 }' out) >> 20))
    records 2 --stacks -- static
    contains summary 'no call stacks: .* static'
}

test_the_job_does_what_it_would_do_alone() {
    needs_manners
    records 0 -- ls /proc/self/fd
    mv out descriptors
    records 0 --stacks -- ls /proc/self/fd
    cmp out descriptors
    for manner in errno small-stack forks; do
        records 0 --stacks -- manners "$manner"
    done
    allocators
    LD_PRELOAD=${allocators[0]} records 0 --stacks -- manners forks
}

test_the_sampler_is_found_from_a_folder_with_a_space() {
    needs_mesh
    mkdir -p 'my tools/bin' 'my tools/lib'
    cp "$BUILD/bin/papi_mem_run" 'my tools/bin'
    run=('my tools/bin/papi_mem_run')
    records 137 --stacks -- mesh
    contains summary 'no call stacks: .* is not installed'
    cp -r "$BUILD/lib/papimem" 'my tools/lib'
    records 137 --stacks -- mesh
    holds build_cells 24
}

run_cases
