#!/usr/bin/env bash
# Shared code must build for AIX and Solaris. Its calls are checked by compiling it against the stand-ins, where
# only POSIX is declared; this checks what glibc offers even then.
. ctests/support/test.sh

# All C of the product, but for the systems' own parts and what is for Linux alone.
shared_files() {
    cd "$ROOT" && find common components framework include recorder rtheap substrate utils -name '*.[ch]' |
        grep -vE '^(substrate/(linux|aix|solaris|elf|job\.h)|components/perf_event/|utils/papi_mem_run/)' |
        grep -vE '^recorder/(sampler|wrapper|stacks|holders/pictures)/'
}

# Prints the lines of shared code that match the first pattern and not the second.
offenders() {
    shared_files | (cd "$ROOT" && xargs grep -nE "$1") | grep -vE "${2:-^$}" || true
}

test_includes_only_standard_headers() {
    local standard='assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|signal|std[a-z]+|string|time|wchar'
    local posix='dirent|dlfcn|fcntl|fnmatch|ftw|glob|libgen|poll|pthread|regex|sched|search|spawn|strings|unistd'
    local posix_sys='sys/(mman|resource|stat|time|types|uio|utsname|wait)'
    # The AIX port brings its own getopt.h, and cpuid.h is the compiler's.
    equal "$(offenders '^#\s*include <' "<($standard|$posix|$posix_sys|getopt|cpuid)\.h>")" ''
}

test_names_no_operating_system() {
    equal "$(offenders '^#\s*(if|elif).*(__linux|__GLIBC|_AIX|__sun|__bg)')" ''
}

test_uses_no_constant_that_only_linux_has() {
    equal "$(offenders '\<(CLOCK_(BOOTTIME|\w+_(RAW|COARSE))|_SC_LEVEL\w+|MAP_(POPULATE|STACK|FIXED_NOREPLACE))\>')" ''
}

# Blue Gene/Q has glibc 2.12, which is older than C11's library; and %m is glibc's own.
test_asks_only_what_each_libc_has() {
    equal "$(offenders '\<(aligned_alloc|timespec_get|static_assert)\(|"[^"]*%m[^"]*"' strftime)" ''
}

run_cases
