/* A process's libraries and mappings. In JSON an address is a hex string: a double cannot hold all 64 bits. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "utils/cli.h"
#include "utils/papi_mem_info/residency.h"

static void write_address(struct json *json, const char *key, uint64_t address)
{
    char text[sizeof "0x" + 16];

    snprintf(text, sizeof text, "0x%" PRIx64, address);
    pmm_json_string(json, key, text);
}

static void show_range(const char *name, const void *start, const void *end, struct json *json)
{
    if (json && end) {
        pmm_json_begin_object(json, name);
        write_address(json, "start", (uintptr_t)start);
        write_address(json, "end", (uintptr_t)end);
        pmm_json_end_object(json);
    } else if (json) {
        pmm_json_null(json, name);
    } else if (end) {
        printf("    %-4s %012" PRIxPTR "-%012" PRIxPTR " %10s\n", name, (uintptr_t)start, (uintptr_t)end,
               cli_size((const char *)end - (const char *)start).text);
    }
}

void read_libraries(struct process_report *report)
{
    require_read(report, "libraries", papimem_get_libraries(report->pid, &report->libraries));
}

void show_libraries(const struct process_report *report, struct json *json)
{
    if (json)
        pmm_json_begin_array(json, "libraries");
    else
        puts(report->libraries.count ? "Libraries" : "Libraries: none");
    for (int i = 0; i < report->libraries.count; i++) {
        const PAPI_address_map_t *library = &report->libraries.map[i];
        if (json) {
            pmm_json_begin_object(json, NULL);
            pmm_json_string(json, "name", library->name);
        } else {
            fputs("  ", stdout);
            cli_put_text(stdout, library->name);
            putchar('\n');
        }
        show_range("text", library->text_start, library->text_end, json);
        show_range("data", library->data_start, library->data_end, json);
        show_range("bss", library->bss_start, library->bss_end, json);
        if (json)
            pmm_json_end_object(json);
    }
    if (json)
        pmm_json_end_array(json);
}

static int stop_at_once(const papimem_mapping_t *mapping, void *context)
{
    (void)mapping, (void)context;
    return 1;
}

void check_mappings(const struct process_report *report)
{
    require_read(report, "mappings", papimem_walk_mappings(report->pid, 0, stop_at_once, NULL));
}

static int keep_mapping(const papimem_mapping_t *mapping, void *context)
{
    struct process_report *report = context;
    papimem_mapping_t *kept = cli_allocated(pmm_extend(&report->mappings, report->mapping_count++, sizeof *kept));

    *kept = *mapping;
    kept->name = cli_allocated(strdup(mapping->name));
    return 0;
}

void read_mapping_pages(struct process_report *report)
{
    require_read(report, "mappings", papimem_walk_mappings(report->pid, PAPIMEM_WITH_NAMES, keep_mapping, report));

    papimem_range_t *ranges = cli_allocated(calloc(report->mapping_count + 1, sizeof *ranges));
    for (size_t i = 0; i < report->mapping_count; i++)
        ranges[i] = (papimem_range_t){report->mappings[i].start, report->mappings[i].end};
    report->mapping_pages = read_range_pages(report, ranges, report->mapping_count);
    free(ranges);
}

struct mapping_table {
    struct json *json;
    const struct pages *pages; /* of the next mapping, or NULL without residency */
    const struct pages *nodes; /* whose nodes head the columns */
};

static int show_mapping(const papimem_mapping_t *mapping, void *context)
{
    const struct mapping_table *table = context;
    struct json *json = table->json;
    const char permissions[] = {mapping->flags & PAPIMEM_READ ? 'r' : '-', mapping->flags & PAPIMEM_WRITE ? 'w' : '-',
                                mapping->flags & PAPIMEM_EXECUTE ? 'x' : '-',
                                mapping->flags & PAPIMEM_SHARED ? 's' : 'p', '\0'};
    long long size = (long long)(mapping->end - mapping->start);
    char device[24];

    snprintf(device, sizeof device, "%" PRIu32 ":%" PRIu32, mapping->device_major, mapping->device_minor);
    if (json) {
        char inode[24];
        snprintf(inode, sizeof inode, "%" PRIu64, mapping->inode);
        pmm_json_begin_object(json, NULL);
        write_address(json, "start", mapping->start);
        write_address(json, "end", mapping->end);
        pmm_json_integer(json, "size", size);
        pmm_json_string(json, "permissions", permissions);
        write_address(json, "offset", mapping->offset);
        pmm_json_string(json, "device", mapping->inode ? device : NULL);
        pmm_json_string(json, "inode", mapping->inode ? inode : NULL);
        pmm_json_string(json, "name", mapping->name);
        if (table->pages)
            write_pages(table->pages, json);
        pmm_json_end_object(json);
    } else {
        printf("  %012" PRIx64 "-%012" PRIx64 " %10s %s", mapping->start, mapping->end, cli_size(size).text,
               permissions);
        if (table->pages)
            show_page_columns(table->pages, table->nodes);
        else
            printf(" %8" PRIx64 " %7s %10" PRIu64, mapping->offset, device, mapping->inode);
        fputs(*mapping->name ? " " : "", stdout);
        cli_put_text(stdout, mapping->name);
        putchar('\n');
    }
    return ferror(stdout);
}

static void show_headings(const struct mapping_table *table)
{
    printf("Mappings\n  %-25s %10s %s", "Addresses", "Size", "Mode");
    if (table->nodes)
        show_page_headings(table->nodes);
    else
        printf(" %8s %7s %10s", "Offset", "Device", "Inode");
    puts(" Name");
}

void show_mappings(const struct process_report *report, struct json *json)
{
    struct mapping_table table = {.json = json, .nodes = report->mapping_pages};

    for (size_t i = 0; i < report->mapping_count; i++)
        if (report->mapping_pages[i].node_count > table.nodes->node_count)
            table.nodes = &report->mapping_pages[i];
    if (json)
        pmm_json_begin_array(json, "maps");
    else
        show_headings(&table);
    if (!report->mapping_pages)
        require_read(report, "mappings", papimem_walk_mappings(report->pid, PAPIMEM_WITH_NAMES, show_mapping, &table));
    for (size_t i = 0; report->mapping_pages && i < report->mapping_count; i++) {
        table.pages = &report->mapping_pages[i];
        show_mapping(&report->mappings[i], &table);
    }
    if (json)
        pmm_json_end_array(json);
}
