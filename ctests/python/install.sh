#!/usr/bin/env bash
# pip installs the package from a folder and from a git URL, with no index to fetch anything from.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

unset MAKEFLAGS MAKELEVEL PYTHONPATH
export PYTHONDONTWRITEBYTECODE=1 CFLAGS=-O0

installs() {
    python3 -m venv environment
    environment/bin/pip install --quiet --no-index --no-cache-dir --disable-pip-version-check "$@"
    environment/bin/python "$ROOT/ctests/python/regions.py"

    printf '%s\n' 'import papimem' '@papimem.region("a")' 'def double(n: int) -> int: return 2 * n' \
        'double(papimem.resident())' 'double(papimem.process().pss)' >typed.py
    mypy --strict --python-executable environment/bin/python typed.py >verdict || true
    equal "$(grep -o '^typed.py:[0-9]*: error' verdict)" 'typed.py:5: error'

    environment/bin/pip uninstall --quiet --yes papimem
    equal "$(find environment -iname '*papimem*')" ''
}

test_a_folder_is_installed_and_gains_no_build_products() {
    (cd "$ROOT" && PYTHONPATH=python python3 -c 'import backend, sys; backend.build_sdist(sys.argv[1])' "$OLDPWD")
    tar -xf papimem-*.tar.gz
    mv papimem-*/ 'a source'
    grep -qx 'Name: papimem' 'a source/PKG-INFO'
    find 'a source' | sort >before
    installs './a source'
    diff before <(find 'a source' | sort)
}

test_a_git_url_is_installed() {
    [[ -e $ROOT/.git ]] || skip "this tree is no git checkout"
    installs --no-build-isolation "git+file://$ROOT"
}

run_cases
