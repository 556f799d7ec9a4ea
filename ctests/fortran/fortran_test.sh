#!/usr/bin/env bash
# The Fortran entry points and headers, with gfortran.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

# compile NAME FLAG...
compile() {
    gfortran "${@:2}" -ffree-line-length-none -I"$BUILD/include" -o "$1" "$ROOT/ctests/fortran/$1.F90" \
        -L"$BUILD/lib" -lpapimem "-Wl,-rpath,$BUILD/lib"
}

test_every_entry_point_answers_under_each_naming_and_through_the_module() {
    needs_plain_build
    for flag in -DWITH_MODULE -fsecond-underscore -fno-underscoring; do
        compile calls "$flag"
        equal "$(./calls 2>complaint)" "$(realpath calls) calls $(getconf _NPROCESSORS_ONLN) $(getconf PAGESIZE)"
        grep -q '^asked: .*longer than' complaint
    done
}

test_the_headers_have_the_values_of_the_c_header() {
    needs_plain_build
    mapfile -t names < <(cpp -dM "$ROOT/include/papi.h" | awk '$2 ~ /^PAPIF?_[A-Za-z0-9_]*$/ { print $2 }')
    {
        printf '#include <%s>\n' papi.h stdio.h
        echo 'int main(void) {' && printf 'printf("%%d\\n", (int)(%s));\n' "${names[@]}" && echo '}'
    } >values.c
    cc -I"$ROOT/include" -o in_c values.c

    for source in '#include "fpapi.h":F' '#include "fpapi.h":F90' "      include 'f77papi.h':f" \
        "      include 'f90papi.h':f" "      include 'f90papi.h':f90"; do
        {
            echo "${source%:*}" && printf "      print '(i0)', %s\n" "${names[@]}" && echo '      end'
        } >"values.${source#*:}"
        gfortran -std=f2008 -Werror -I"$BUILD/include" -o in_fortran "values.${source#*:}"
        diff <(./in_c) <(./in_fortran)
    done
}

test_the_module_declares_every_entry_point_and_catches_a_wrong_call() {
    needs_plain_build
    {
        echo 'use papimem, only: PAPI_OK &'
        nm -D --defined-only "$BUILD/lib/libpapimem.so" | awk '$3 ~ /^PAPI(MEM)?F_/ { print ", " $3 " &" }'
        printf '\n, PAPI_NULL\nend\n'
    } >all.f90
    (($(wc -l <all.f90) > 60))
    gfortran -fsyntax-only -I"$BUILD/include" all.f90

    printf '%s\n' 'use papimem' 'integer :: values(2), check' 'call PAPIF_read(1, values, check)' end >wrong.f90
    gfortran -fsyntax-only -I"$BUILD/include" wrong.f90 2>complaint && return 1
    grep -q 'Type mismatch' complaint
}

test_the_source_of_the_module_is_standard_and_has_the_records_of_the_c_header() {
    needs_plain_build
    gfortran -std=f2003 -Wall -Wextra -Werror -c "$BUILD/include/papimem.f90"
    local type member name shown=()
    while read -r type member; do
        shown+=("$type $member")
    done < <(awk '/type, bind/ { type = $NF ~ /cache|tlb|hierarchy/ ? "" : $NF; next } /end type/ { type = "" }
        type { sub(/.*::/, ""); gsub(/\([^)]*\)|,/, ""); for (i = 1; i <= NF; i++) print type, $i }' "$BUILD/include/papimem.f90")
    mapfile -t names < <(grep -oP 'PAPIMEM_[A-Z_]+(?= =)' "$BUILD/include/papimem.f90")
    ((${#shown[@]} > 30 && ${#names[@]} > 10))

    printf '#include <%s>\n' papimem.h stdio.h >layout.c
    echo 'int main(void) {' >>layout.c
    echo 'use papimem' >layout.f90
    for name in "${shown[@]}"; do
        read -r type member <<<"$name"
        printf 'printf("%%zu %%zu\\n", sizeof(%s), offsetof(%s, %s));\n' "$type" "$type" "$member" >>layout.c
        printf '%s\n' block "type($type) :: x" "print '(i0, 1x, i0)', sizeof(x), loc(x%$member) - loc(x)" 'end block' >>layout.f90
    done
    printf 'printf("%%lld\\n", (long long)%s);\n' "${names[@]}" >>layout.c
    printf "print '(i0)', %s\n" "${names[@]}" >>layout.f90
    echo '}' >>layout.c && echo end >>layout.f90
    cc -I"$ROOT/include" -o in_c layout.c && gfortran -o in_fortran layout.f90
    diff <(./in_c) <(./in_fortran)
}

test_our_own_calls_give_what_the_utilities_do_and_mark_without_litter() {
    needs_plain_build
    compile additions
    mkdir quiet && cd quiet
    "$BUILD/bin/papi_mem_run" -o ../recording -- ../additions >../printed
    equal "$(ls -A)" ''
    diff ../printed <(papi_mem_info --json | jq -r '(.caches[] | [.level, .size, .line_size]), (.tlbs[] | [.level, .entries]) |
        map(. // -1 | tostring) | join(" ")' && getconf PAGESIZE)
    "$BUILD/bin/papi_mem_report" --json ../recording | jq -e '.nodes[0].processes[0].regions |
        map(.name) == ["fill"] and .[0].finished and .[0].peak_bytes > 64 * 1048576'
}

run_cases
