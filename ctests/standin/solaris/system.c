/* The stand-in for Solaris's /proc. */
#include "ctests/standin/solaris/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <unistd.h>

#include "ctests/standin/proc.h"

size_t locked_pages;

static prxmap_t describe(const struct region *region)
{
    size_t page = (size_t)getpagesize();
    prxmap_t record = {
        .pr_vaddr = page_start(region),
        .pr_size = page_end(region) - page_start(region),
        .pr_offset = (long long)(region->offset / page * page),
        .pr_mflags = (int)access_flags(region) | (region->path ? 0 : MA_ANON),
        .pr_pagesize = (int)page,
        .pr_shmid = -1,
    };

    if (region->path)
        snprintf(record.pr_mapname, sizeof record.pr_mapname, region->kind == PROGRAM ? "a.out" : "zfs.%p",
                 (const void *)region->path);
    return record;
}

/* 0 if the page is not resident. */
static uint64_t translation_size(const struct region *region, uint64_t address)
{
    uint64_t large = address / LARGE_PAGE * LARGE_PAGE;

    if (address >= page_start(region) + resident_bytes(region))
        return 0;
    return region->kind == MAPPED && region->protection & PROT_WRITE && large >= region->start &&
                   large + LARGE_PAGE <= region->end
               ? LARGE_PAGE
               : (uint64_t)getpagesize();
}

static ssize_t write_map(const struct model *model, char *bytes)
{
    for (size_t i = 0; i < model->count; i++) {
        prxmap_t record = describe(&model->regions[i]);
        memcpy(bytes + i * sizeof(prmap_t), &record, sizeof(prmap_t));
    }
    return (ssize_t)(model->count * sizeof(prmap_t));
}

/* A record for each run of like translations. Its counts are of base pages. */
static ssize_t write_xmap(const struct model *model, char *bytes)
{
    size_t page = (size_t)getpagesize();
    prxmap_t *run = (prxmap_t *)bytes;

    for (const struct region *region = model->regions; region < model->regions + model->count; region++) {
        for (uintptr_t at = page_start(region); at < page_end(region); run++) {
            *run = describe(region);
            run->pr_vaddr = at;
            run->pr_hatpagesize = translation_size(region, at);
            while (at < page_end(region) && translation_size(region, at) == run->pr_hatpagesize)
                at += page;
            run->pr_size = at - run->pr_vaddr;
            run->pr_rss = run->pr_hatpagesize ? run->pr_size / page : 0;
            run->pr_anon = region->protection & PROT_WRITE ? run->pr_rss : 0;
            run->pr_locked = region->kind == STACK ? locked_pages : 0;
        }
    }
    return (char *)run - bytes;
}

/* Pages alternate between the locality groups 2 and 1. */
int meminfo(const uint64_t *addresses, int address_count, const unsigned *questions, int question_count,
            uint64_t *answers, unsigned *validity)
{
    const struct model *model = model_of(getpid());

    if (standin_call_fails())
        return -1;
    if (address_count < 1 || address_count > MAX_MEMINFO_CNT) {
        errno = EINVAL;
        return -1;
    }
    for (int i = 0; i < address_count; i++) {
        const struct region *region = region_at(model, addresses[i]);
        uint64_t size = region ? translation_size(region, addresses[i]) : 0;

        validity[i] = region != NULL;
        for (int j = 0; j < question_count; j++) {
            *answers++ = !size                           ? UINT64_MAX
                         : questions[j] == MEMINFO_VLGRP ? 2 - addresses[i] / (uint64_t)getpagesize() % 2
                                                         : size;
            validity[i] |= size ? 2U << j : 0;
        }
    }
    return 0;
}

static ssize_t write_psinfo(const struct model *model, psinfo_t *info)
{
    *info = (psinfo_t){.pr_pid = model->pid, .pr_nlwp = !model->zombie};
    for (size_t i = 0; i < model->count && !model->zombie; i++) {
        info->pr_size += describe(&model->regions[i]).pr_size / 1024;
        info->pr_rssize += resident_bytes(&model->regions[i]) / 1024;
    }
    return sizeof *info;
}

static ssize_t write_file(const struct model *model, const char *name, char *bytes)
{
    struct region heap = region_of_kind(model, HEAP);
    struct region stack = region_of_kind(model, STACK);

    if (strcmp(name, "psinfo") == 0)
        return write_psinfo(model, (psinfo_t *)bytes);
    if (strcmp(name, "usage") == 0) {
        *(prusage_t *)bytes = (prusage_t){.pr_minf = MODEL_MINOR_FAULTS, .pr_majf = MODEL_MAJOR_FAULTS};
        return sizeof(prusage_t);
    }
    if (model->zombie || model->pid == strangers_pid)
        return model->zombie ? -ENOENT : -EACCES;
    if (strcmp(name, "map") == 0 || strcmp(name, "xmap") == 0)
        return *name == 'x' ? write_xmap(model, bytes) : write_map(model, bytes);
    if (strcmp(name, "status") != 0)
        return -ENOENT;
    *(pstatus_t *)bytes = (pstatus_t){.pr_brkbase = heap.start,
                                      .pr_brksize = heap.end - heap.start,
                                      .pr_stkbase = stack.start,
                                      .pr_stksize = stack.end - stack.start};
    return sizeof(pstatus_t);
}

static const char *linked_file(const struct model *model, const char *name)
{
    for (const struct region *region = model->regions; region < model->regions + model->count; region++) {
        if (region->path && strcmp(describe(region).pr_mapname, name) == 0)
            return region->path;
    }
    return NULL;
}

const struct proc_system proc_system = {.has_self = true, .write_file = write_file, .linked_file = linked_file};
