#!/usr/bin/env bash
# Each way to get papimem, and programs outside the checkout built against what it installed.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

unset MAKEFLAGS MAKELEVEL BUILD
CLIENT=$ROOT/ctests/install/client
MAKE=(make -s -j"$(nproc)")

# The kernel counts resident pages in batches, and with huge pages a block is rounded up.
grows_by_64_mib() {
    local grown
    grown=$("$1")
    ((grown >= 63 && grown <= 68))
}

clients_work_through_pkg_config() {
    local pair compiler source shared static heap
    read -ra shared < <(pkg-config --cflags --libs papimem)
    read -ra static < <(pkg-config --static --cflags --libs papimem)
    read -ra heap < <(pkg-config --cflags --libs papimem-rtheap)
    for pair in 'gcc client.c' 'g++ client.cpp' 'gfortran client.F90'; do
        read -r compiler source <<<"$pair"
        "$compiler" -Wall -Werror -o shared "$CLIENT/$source" "${shared[@]}"
        grep -q 'libpapimem\.so\.1' <<<"$(readelf -d shared)"
        grows_by_64_mib ./shared
        "$compiler" -static -o static "$CLIENT/$source" "${static[@]}"
        grows_by_64_mib ./static
    done
    gcc -o heap "$CLIENT/heap.c" "${heap[@]}"
    ./heap
}

clients_work_through_cmake() {
    local program
    cmake -S "$CLIENT" -B cmake -DCMAKE_PREFIX_PATH="$1"
    "${MAKE[@]}" -C cmake
    for program in cmake/{c,cpp,F90}-{papimem,static}; do
        grows_by_64_mib "$program"
    done
    cmake/heap
}

papi_in() { readelf -d "$1" | grep -oE 'libpapi(mem)?\.so'; }

builds_that_know_only_papi_find_it_when_asked() {
    local prefix=$1 root=$1/lib/papimem/papi flags
    cmake -S "$ROOT/ctests/install/papi-client" -B unasked -DCMAKE_PREFIX_PATH="$prefix"
    equal "$(grep -c "^PAPI_.*=$prefix" unasked/CMakeCache.txt)" 0

    PAPI_ROOT=$root cmake -S "$ROOT/ctests/install/papi-client" -B asked
    "${MAKE[@]}" -C asked
    equal "$(papi_in asked/client)" libpapimem.so
    grows_by_64_mib asked/client

    gfortran -static -o static "$CLIENT/client.F90" -I"$root/include" "$root/lib/libpapi.a"
    grows_by_64_mib ./static
    read -ra flags < <(PKG_CONFIG_PATH=$root/lib/pkgconfig pkg-config --cflags --libs 'papi >= 7.2')
    gcc -o shared "$CLIENT/client.c" "${flags[@]}"
    equal "$(papi_in shared)" libpapimem.so
    grows_by_64_mib ./shared
}

modules_load() (
    export MODULEPATH=$1/share/modulefiles
    eval "$(modulecmd bash load papimem papimem-as-papi)"
    equal "$(command -v papi_mem_run) $(pkg-config --variable=prefix papimem)" "$1/bin/papi_mem_run $1"
    gcc -o shared "$CLIENT/client.c" -lpapi
    equal "$(papi_in shared)" libpapimem.so
    grows_by_64_mib ./shared
    eval "$(modulecmd bash unload papimem-as-papi)"
    equal "${PAPI_ROOT:-}" ''
)

# The source is gone by the time that the installed files are used.
installs_from() {
    local prefix=$PWD/prefix
    (umask 077 && "${MAKE[@]}" -C "$1" install PREFIX="$prefix")
    mv "$1" moved
    equal "$(find "$prefix" ! -perm -o=r)" ''
    PKG_CONFIG_PATH=$prefix/lib/pkgconfig clients_work_through_pkg_config
    clients_work_through_cmake "$prefix"
    builds_that_know_only_papi_find_it_when_asked "$prefix"
    modules_load "$prefix"
    "$prefix/bin/papi_mem_run" -o recording -- "$prefix/bin/papi_mem_info" --all
    "$prefix/bin/papi_mem_report" recording

    "${MAKE[@]}" -C moved uninstall PREFIX="$prefix"
    equal "$(find "$prefix" ! -type d -o -name '*papimem*')" ''
}

test_the_tarball() {
    "${MAKE[@]}" -C "$ROOT" dist BUILD="$PWD"
    tar -xf papimem-*.tar.gz
    if [[ -e $ROOT/.git ]]; then
        equal "$(git -C "$ROOT" ls-files | (cd papimem-*/ && xargs ls 2>&1 >/dev/null))" ''
    fi
    installs_from papimem-*/
}

test_a_clone() {
    [[ -e $ROOT/.git ]] || skip "this tree is no git checkout"
    git clone -q "file://$ROOT" clone
    installs_from clone
}

test_the_debian_package() {
    "${MAKE[@]}" -C "$ROOT" deb BUILD="$PWD"
    dpkg-deb -x papimem_*.deb root
    grep -q libc6 <<<"$(dpkg-deb -f papimem_*.deb Depends)"
    dpkg -L papi-tools libpapi-dev | sort >theirs
    equal "$(find root ! -type d -printf '/%P\n' | sort | comm -12 - theirs)" ''
    grep -q '^Usage: papimem_info ' <<<"$(root/usr/bin/papimem_info --help)"

    clients_work_through_cmake "$PWD/root/usr"
    local libdir
    libdir=$PWD/root/usr/lib/$(gcc -print-multiarch)
    LD_LIBRARY_PATH=$libdir PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_PATH=$libdir/pkgconfig \
        clients_work_through_pkg_config
}

# Debian's rpm knows of no installed package, so it cannot check what the build requires.
test_the_rpm_package() {
    "${MAKE[@]}" -C "$ROOT" rpm BUILD="$PWD" RPMFLAGS="--quiet --nodeps --dbpath $PWD/database --define 'optflags -O0'"
    grep -q '^libc\.so\.6' <<<"$(rpm --dbpath "$PWD/database" -qp --requires rpm/RPMS/*/papimem-[0-9]*.rpm)"
    mkdir root
    rpm2cpio rpm/RPMS/*/papimem-[0-9]*.rpm | cpio -id -D root
    grep -q '^Usage: papimem_info ' <<<"$(root/usr/bin/papimem_info --help)"
    gcc -o shared "$CLIENT/client.c" -Iroot/usr/include/papimem root/usr/lib*/libpapimem.so
    LD_LIBRARY_PATH=$(dirname root/usr/lib*/libpapimem.so) grows_by_64_mib ./shared
}

# Spack itself is not run.
test_the_spack_recipe_is_python_and_names_its_tarball() {
    "${MAKE[@]}" -C "$ROOT" spack-repo BUILD="$PWD"
    cd spack/packages/papimem
    python3 -m py_compile package.py
    sed -nE 's/.*version\("(.*)", sha256="(.*)"\)/\2  papimem-\1.tar.gz/p' package.py | sha256sum --check
}

test_an_unfit_prefix_is_refused() {
    refused 'PREFIX must be an absolute path' make -s -C "$ROOT" install PREFIX=relative
    refused 'PREFIX must be an absolute path' make -s -C "$ROOT" uninstall PREFIX="$PWD/two words"
}

run_cases
