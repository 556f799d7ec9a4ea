#!/usr/bin/env bash
# The numbers of substrate/linux/kernel.h against the kernel's headers, for each CPU that has a compiler here.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

header=$ROOT/substrate/linux/kernel.h

# The header's own values are taken from its text, since a compiler with new headers would pass them over.
write_checks() {
    printf '#include <%s>\n' stddef.h linux/kcmp.h linux/random.h substrate/linux/kernel.h
    echo '#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs);'
    grep -oE 'CALL_[A-Z_0-9]+' "$header" | sort -u | sed -E 's/CALL_(.*)/SAME(&, __NR_\L\1\E)/'
    grep -oE 'KERNEL_(STATX|KCMP)_[A-Z_]+' "$header" | sed -E 's/KERNEL_(.*)/SAME(&, \1)/'
    echo '#include <asm-generic/mman-common.h>'
    sed -nE '/O_TMPFILE/d; s/^#define ([A-Z_]+) +([0-9][0-9A-Fa-fx]*U?)$/SAME(\2, \1)/p' "$header"
    printf '#ifdef __sparc__\nSAME(%s, O_TMPFILE)\n#else\nSAME(%s, O_TMPFILE)\n#endif\n' \
        "$(sed -n 's/^#define O_TMPFILE //p' "$header" | head -n 1)" "$(sed -n 's/^#define O_TMPFILE //p' "$header" | tail -n 1)"
    for pair in mode:mode inode:ino size:size blocks:blocks born:btime device_minor:dev_minor mount_id:mnt_id; do
        echo "SAME(offsetof(struct kernel_statx, ${pair%:*}), offsetof(struct statx, stx_${pair#*:}))"
    done
}

test_every_number_is_the_kernels() {
    needs_plain_build
    write_checks >checks.c
    (($(grep -c ^SAME checks.c) > 35))
    for compiler in cc $(compgen -c | grep -E -- '-linux-gnu[a-z]*-gcc$' | sort -u); do
        echo "$compiler"
        "$compiler" -D_GNU_SOURCE -include sys/stat.h -I"$ROOT" -fsyntax-only checks.c
    done
}

run_cases
