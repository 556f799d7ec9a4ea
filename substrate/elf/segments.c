#include "substrate/elf/segments.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Linkers write about a dozen. */
enum { MOST_SEGMENTS = 64, SMALLEST_PAGE = 4096 };

/* DT_DEBUG. Before it comes an entry for each library that the program needs. */
enum { DEBUG_TAG = 21, MOST_DYNAMIC_ENTRIES = 4096 };

/* PT_GNU_RELRO, which not every system's elf.h has. */
enum { READ_ONLY_AFTER_RELOCATION = 0x6474e552 };

static const elf_segment_t *first_of_type(const elf_segment_t *segments, size_t count, uint32_t type)
{
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == type)
            return &segments[i];
    }
    return NULL;
}

static void extend(uintptr_t *start, uintptr_t *end, uintptr_t address, uintptr_t size)
{
    if (size == 0)
        return;
    if (!*end)
        *start = address;
    *end = address + size;
}

/* lld gives relocated constants a writable segment of their own, and pads it with zeros that are no bss. */
static bool holds_bss(const elf_segment_t *segment, const elf_segment_t *constants)
{
    bool all_constant = constants && segment->p_vaddr >= constants->p_vaddr &&
                        segment->p_vaddr + segment->p_memsz <= constants->p_vaddr + constants->p_memsz;
    return segment->p_memsz > segment->p_filesz && !all_constant;
}

struct elf_object pmm_describe_elf(const elf_segment_t *segments, size_t count, uintptr_t bias)
{
    const elf_segment_t *first = first_of_type(segments, count, PT_LOAD);
    const elf_segment_t *dynamic = first_of_type(segments, count, PT_DYNAMIC);
    const elf_segment_t *constants = first_of_type(segments, count, READ_ONLY_AFTER_RELOCATION);
    struct elf_object object = {.header = first ? bias + first->p_vaddr - first->p_offset : 0,
                                .dynamic = dynamic ? bias + dynamic->p_vaddr : 0,
                                .dynamic_offset = dynamic ? dynamic->p_offset : 0,
                                .has_interpreter = first_of_type(segments, count, PT_INTERP)};
    struct loaded_object *ranges = &object.ranges;

    for (const elf_segment_t *segment = segments; segment < segments + count; segment++) {
        uintptr_t address = bias + segment->p_vaddr;
        bool writable = segment->p_flags & PF_W;

        if (segment->p_type != PT_LOAD)
            continue;
        if (segment == first || address < object.solid_end + SMALLEST_PAGE)
            object.solid_end = (address + segment->p_filesz + SMALLEST_PAGE - 1) / SMALLEST_PAGE * SMALLEST_PAGE;
        /* SPARC's data is executable too, for the sake of its PLT. */
        if ((segment->p_flags & PF_X) && (!writable || segment == first))
            extend(&ranges->text_start, &ranges->text_end, address, segment->p_memsz);
        /* The medium code model puts large data behind the bss, where one range cannot reach it. */
        if (writable && !ranges->bss_end) {
            extend(&ranges->data_start, &ranges->data_end, address, segment->p_filesz);
            if (holds_bss(segment, constants))
                extend(&ranges->bss_start, &ranges->bss_end, address + segment->p_filesz,
                       segment->p_memsz - segment->p_filesz);
        }
    }
    return object;
}

static size_t read_narrow_segments(elf_reader_t read, void *context, const Elf32_Ehdr *file, elf_segment_t *segments)
{
    Elf32_Phdr narrow[MOST_SEGMENTS];

    if (file->e_phnum > MOST_SEGMENTS || !read(context, file->e_phoff, narrow, file->e_phnum * sizeof *narrow))
        return 0;
    for (size_t i = 0; i < file->e_phnum; i++) {
        segments[i] = (elf_segment_t){.p_type = narrow[i].p_type,
                                      .p_flags = narrow[i].p_flags,
                                      .p_offset = narrow[i].p_offset,
                                      .p_vaddr = narrow[i].p_vaddr,
                                      .p_filesz = narrow[i].p_filesz,
                                      .p_memsz = narrow[i].p_memsz};
    }
    return file->e_phnum;
}

static size_t read_wide_segments(elf_reader_t read, void *context, const Elf64_Ehdr *file, elf_segment_t *segments)
{
    if (file->e_phentsize != sizeof *segments || file->e_phnum > MOST_SEGMENTS ||
        !read(context, file->e_phoff, segments, file->e_phnum * sizeof *segments))
        return 0;
    return file->e_phnum;
}

bool pmm_read_elf(elf_reader_t read, void *context, uintptr_t header, struct elf_object *object)
{
    elf_segment_t segments[MOST_SEGMENTS];
    union {
        Elf32_Ehdr narrow;
        Elf64_Ehdr wide;
    } file;

    if (!read(context, 0, &file, sizeof file) || memcmp(file.wide.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    size_t count = file.wide.e_ident[EI_CLASS] == ELFCLASS32
                       ? read_narrow_segments(read, context, &file.narrow, segments)
                       : read_wide_segments(read, context, &file.wide, segments);
    const elf_segment_t *first = first_of_type(segments, count, PT_LOAD);
    if (!first)
        return false;
    *object = pmm_describe_elf(segments, count, header - (first->p_vaddr - first->p_offset));
    object->narrow = file.wide.e_ident[EI_CLASS] == ELFCLASS32;
    return true;
}

enum debug_entry pmm_read_debug_entry(elf_reader_t read, void *context, const struct elf_object *object,
                                      uint64_t offset)
{
    union {
        uint32_t narrow[2];
        uint64_t wide[2];
    } entry;
    size_t size = object->narrow ? sizeof entry.narrow : sizeof entry.wide;

    for (size_t i = 0; object->dynamic && i < MOST_DYNAMIC_ENTRIES && read(context, offset + i * size, &entry, size);
         i++) {
        uint64_t tag = object->narrow ? entry.narrow[0] : entry.wide[0];
        if (tag == DEBUG_TAG)
            return (object->narrow ? entry.narrow[1] : entry.wide[1]) ? FILLED_DEBUG_ENTRY : EMPTY_DEBUG_ENTRY;
        if (tag == 0)
            break;
    }
    return NO_DEBUG_ENTRY;
}

bool pmm_read_elf_file(void *context, uint64_t offset, void *bytes, size_t size)
{
    struct elf_file *file = context;

    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(file->start + offset + done));
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0) {
            /* EIO is a page beyond the end of its file, or a device's. */
            file->error = count < 0 && errno != EIO && errno != EINVAL ? errno : 0;
            return false;
        }
        done += (size_t)count;
    }
    return true;
}
