#!/usr/bin/env bash
# Builds and runs every example in the docs, against an installed papimem. doc/testing.md has the rules for blocks.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT

install_once() {
    [[ -e $prefix/bin ]] || MAKEFLAGS='' make -s -C "$ROOT" install BUILD="${BUILD#"$ROOT"/}" PREFIX="$prefix"
}

# Writes each block of code in a page to a file NUMBER.LANGUAGE.
split_into_blocks() {
    awk '/^```/ { file = $0 ~ /^```(c|fortran|sh)$/ ? sprintf("blocks/%03d.%s", NR, substr($0, 4)) : ""; next }
        file { print >file }' "$1"
}

# A program that a later command names is built and run by that command.
try_program() {
    local block=$1 compiler=$2 name flags
    name=$(sed -nE '1s,^(/\*|!) ([[:alnum:]_]+\.[[:alnum:]]+).*,\2,p' "$block")
    name=${name:-example.$3}
    cp "$block" "$name"
    "$compiler" -Wall -Wextra -Werror -fsyntax-only -I"$prefix/include/papimem" "$name"
    grep -qsF " $name" blocks/*.sh && return
    read -ra flags < <(pkg-config --cflags --libs papimem)
    "$compiler" -o example "$name" "${flags[@]}"
    ./example
}

# Where Open MPI is installed too, the plain names are its own.
use_mpich() {
    mkdir mpich
    for tool in mpicc mpirun; do
        printf '#!/bin/sh\nexec %s.mpich "$@"\n' "$tool" >"mpich/$tool"
    done
    chmod +x mpich/*
}

try_page() {
    needs_plain_build
    install_once
    use_mpich
    export PATH=$PWD/mpich:$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
    unset MAKEFLAGS
    mkdir blocks
    cp -r "$ROOT/examples" .
    split_into_blocks "$ROOT/$1"
    for block in $(find blocks -type f | sort -V); do
        echo "$1:$(basename "${block%.*}")"
        case $block in
        *.c) try_program "$block" gcc c ;;
        *.fortran) try_program "$block" gfortran F90 ;;
        *.sh) bash -e -o pipefail "$block" ;;
        esac
    done
}

for page in README.md doc/*.md; do
    ! grep -qE '^```(c|fortran|sh)$' "$page" ||
        eval "test_the_examples_of_${page//[^[:alnum:]]/_}() { try_page $page; }"
done

test_links_lead_somewhere() {
    local page link file
    cd "$ROOT"
    for page in *.md doc/*.md; do
        while read -r link; do
            file=${link%%#*}
            file=$(dirname "$page")/${file:-$(basename "$page")}
            ls "$file" >/dev/null
            [[ $link != *#* ]] ||
                grep -qxF -- "${link#*#}" <<<"$(sed -nE 's/^#+ //; T; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p' "$file")"
        done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page" || true)
    done
}

test_each_option_is_in_the_manual_and_completes() {
    needs_plain_build
    install_once
    local utility option
    for utility in "$prefix"/bin/*; do
        for option in $("$utility" --help | grep -oP '^ +(-., )?\K--\w+'); do
            echo "${utility##*/} $option"
            grep -qF -- "${option//-/\\-}" "$prefix/share/man/man1/${utility##*/}.1"
            bash -c '. "$0" && _papimem "$1" "${2%?}" "$1" && [[ " ${COMPREPLY[*]} " == *" $2 "* ]]' \
                "$prefix/share/bash-completion/completions/${utility##*/}" "$utility" "$option"
        done
    done
    mandoc -T lint -W warning "$prefix"/share/man/man?/*
}

run_cases
