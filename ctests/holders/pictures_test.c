/* The parts of picturing that need no job. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctests/support/test.h"
#include "recorder/holders/holders.h"
#include "recorder/holders/peak_holders.h"
#include "recorder/holders/pictures/demangle.h"
#include "recorder/holders/pictures/weigh.h"
#include "recorder/stacks/table.h"
#include "substrate/job.h"

const char cli_program[] = "pictures_test";

static void assert_plain(const char *symbol, bool has_fortran, const char *expected)
{
    char *name = plain_name(symbol, has_fortran);

    assert_string_equal(name, expected);
    free(name);
}

TEST(fortran_and_c_symbols_read_as_written)
{
    assert_plain("__fields_MOD_pressure", true, "fields::pressure");
    assert_plain("fields_mp_pressure_", true, "fields::pressure");
    assert_plain("_QMfieldsEpressure", false, "fields::pressure");
    assert_plain("_QPassemble", false, "assemble");
    assert_plain("scratch_", true, "scratch");
    assert_plain("scratch_", false, "scratch_");
    assert_plain("MAIN__", true, "MAIN__");
    assert_plain("__BLNK__", true, "blank COMMON");
    assert_plain("build.constprop.0", false, "build");
    assert_plain("", true, "");
}

TEST(cxx_symbols_lose_their_brackets)
{
    skip_if(under_emulator() || !dlopen("libstdc++.so.6", RTLD_LAZY), "there is no C++ library to load");
    assert_plain("_ZN4grid4MeshIdE11build_cellsEm.isra.0", false, "grid::Mesh::build_cells");
    assert_plain("_Z4makeISt6vectorIiSaIiEEET_m", false, "make");
    assert_plain("_ZN12_GLOBAL__N_14growEv", false, "grow");
    assert_plain("_ZNK4Mesh4nameB5cxx11Ev", false, "Mesh::name");
    assert_plain("_ZN4MeshixEm", false, "Mesh::operator[]");
    assert_plain("_ZlsIiEvR4MeshT_", false, "operator<<");
    assert_plain("_Znwm", false, "operator new");
    assert_plain("_ZZNK4Mesh4fillEvENKUliE_clEi", false, "Mesh::fill::{lambda#1}::operator()");
    assert_plain("_Z!", false, "_Z!");
}

TEST(a_few_looks_weigh_any_pattern_of_pages)
{
    const size_t size = 256 * MIB, page = (size_t)getpagesize(), pages = size / page;
    uint64_t seed = 1;

    skip_if(under_emulator(), "the emulator has its own address space");
    for (int pattern = 0; pattern < 3; pattern++) {
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        struct weighed_range range = {.start = (uintptr_t)memory, .end = (uintptr_t)memory + size};
        size_t touched = 0;

        madvise(memory, size, MADV_NOHUGEPAGE);
        for (size_t i = 0; i < pages; i++) {
            if (pattern == 0 ? i < pages / 8 : pattern == 1 ? i % 4 == 0 : random_below(&seed, 4) == 0)
                memory[i * page] = 1, touched += page;
        }
        assert_true(weigh_ranges(&(struct weighing){getpid(), &range, 1, MIB / 2, size, pattern == 1}));
        /* Four standard deviations of the random pattern. */
        assert_in_range((size_t)range.exclusive, touched - touched / 6, touched + touched / 6);
        munmap(memory, size);
    }
}

static void read_back(const struct record *record, void *pictures)
{
    char line[RECORD_LINE_SIZE];
    struct record read;

    line[pmm_format_record(record, line) - 1] = '\0';
    assert_null(pmm_parse_record(line, &read));
    assert_null(read_holder_record(pictures, 0, 0, &read));
}

/* A program that overruns a buffer may write anything there. */
TEST(an_overwritten_table_gives_a_recording_that_reads)
{
    skip_if(under_emulator(), "the emulator has its own address space");
    for (uint64_t round = 0, seed = 1; round < 20; round++) {
        struct stack_table *table =
            mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        void *parts[] = {table->modules, table->frames, table->stacks, table->blocks};
        struct holders *holders = holders_open(true);
        struct pictures *pictures = NULL;

        memcpy(table->magic, STACK_TABLE_MAGIC, sizeof table->magic);
        table->head = (struct table_head){(uintptr_t)table, 1, 1, 0, 0, 4, 200, 100, round ? 100 : UINT32_MAX, 0};
        for (size_t i = 0; i < 4096; i++)
            ((uint32_t *)parts[i % 4])[i / 4] = (uint32_t)random_below(&seed, 1ULL << random_below(&seed, 33));
        holders_begin(holders, 0, read_back, &pictures);
        holders_attach(holders, getpid(), table, sizeof *table);
        holders_take_picture(holders, &(struct memory_mounts){0}, &(struct pictured_process){0, getpid(), 10 * MIB}, 1);
        holders_forget(holders, 0, getpid());
        holders_finish(holders);
        holders_close(holders);
        assert_non_null(pictures);
        free_pictures(pictures);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fortran_and_c_symbols_read_as_written),
        cmocka_unit_test(cxx_symbols_lose_their_brackets),
        cmocka_unit_test(a_few_looks_weigh_any_pattern_of_pages),
        cmocka_unit_test(an_overwritten_table_gives_a_recording_that_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
