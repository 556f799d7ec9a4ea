#!/usr/bin/env bash
# Our headers and result codes against those of the installed PAPI, and our copies of libpfm4's and the kernel's
# definitions against their headers.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

programs=$ROOT/ctests/events/programs
our_headers=("$ROOT/include/papi.h" "$ROOT/include/papiStdEventDefs.h")

# Prints a program that shows every constant of our headers, and the place and size of every field of their structs.
write_surveyor() {
    printf '#include <%s>\n' papi.h stddef.h stdio.h
    cat <<'END'
#define CONSTANT(name) printf(#name " %d\n", (int)(name));
#define FIELD(type, field) printf(#type "." #field " %zu %zu\n", offsetof(type, field), sizeof ((type *)0)->field);
#define TYPE(type) printf(#type " %zu\n", sizeof(type));
int main(void) {
END
    sed -n 's/^#define \(PAPIF\?_[A-Za-z0-9_]*\) .*/CONSTANT(\1)/p' "${our_headers[@]}"
    grep -oE 'PAPI_\w+_idx,' "${our_headers[1]}" | sed 's/\(.*\),/CONSTANT(\1)/'
    awk '/^typedef (struct|union).*{/ { count = 0; inside = 1; next }
        inside && /^}/ {
            inside = 0
            sub(/;/, "", $2)
            print "TYPE(" $2 ")"
            for (i = 0; i < count; i++) print "FIELD(" $2 ", " fields[i] ")"
        }
        inside && /;/ && !/ : [0-9]/ { sub(/[[;].*/, ""); sub(/.*[ *]/, ""); fields[count++] = $0 }' "${our_headers[@]}"
    echo '}'
}

# What 7.2 added or moved. PAPI_PREFIX may name a 7.2 installation, of which nothing is left out.
since_7_0='PAPI_VER(SION|_CURRENT)\b|NUM_ERRORS|PAPI_PARTIAL|MAX_COMP_QUALS|_ENUM_[^EF]|_ENUM_F[^I]|FIRST_COMP|PRESET_BIT'
since_7_0+='|TYPE\(PAPI_(event|component)_info_t|, (num_)?quals'

test_every_constant_and_field_is_stock_papis() {
    needs_plain_build
    write_surveyor >survey.c
    if [[ -z ${PAPI_PREFIX:-} ]]; then
        # From the first field that 7.2 put into the component's record, the rest have moved.
        sed -i -E "/$since_7_0/d; /, partially_disabled_reason/,/component_info_t, reserved/d" survey.c
    fi
    cc -I"$ROOT/include" -o ours survey.c
    cc -I"${PAPI_PREFIX:-/usr}/include" -o stock survey.c
    diff <(./ours) <(./stock)
    (($(./ours | wc -l) > 400))
}

# Through the plugin, stock PAPI has two events to misuse on any machine.
test_misuse_returns_what_stock_papi_returns() {
    needs_plain_build
    cc -I"$ROOT/include" -o ours "$programs/misuse.c" -L"$BUILD/lib" -lpapimem "-Wl,-rpath,$BUILD/lib"
    cc -o stock "$programs/misuse.c" -lpapi
    ./ours memory:::resident memory:::minor_faults >ours.txt
    LD_PRELOAD=$BUILD/lib/libpapimem-plugin.so ./stock sde:::memory::resident sde:::memory::minor_faults >stock.txt
    diff ours.txt stock.txt
}

test_our_copies_of_foreign_definitions_are_right() {
    needs_plain_build
    cc -I"$ROOT" -I"$ROOT/include" -o check "$programs/foreign_abi.c"
    ./check
}

run_cases
