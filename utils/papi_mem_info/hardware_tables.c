/* The hardware's tables of --all. */
#include "utils/cli.h"
#include "utils/papi_mem_info/hardware.h"
#include "utils/papi_mem_info/numbers.h"

static struct size_text count_text(long long count)
{
    struct size_text text = {"unknown"};

    if (count > 0)
        snprintf(text.text, sizeof text.text, "%lld", count);
    return text;
}

static struct size_text ways_text(int ways)
{
    return ways == PAPIMEM_FULLY_ASSOCIATIVE ? (struct size_text){"full"} : count_text(ways);
}

static void print_text_row(const char *label, const char *text)
{
    printf("  %-18s ", label);
    cli_put_text(stdout, *text ? text : "unknown");
    putchar('\n');
}

static void show_machine(const papimem_hierarchy_t *hierarchy)
{
    const PAPI_hw_info_t *summary = hierarchy->summary;

    puts("Machine");
    print_text_row("Model", summary->model_string);
    print_text_row("Vendor", summary->vendor_string);
    print_text_row("Architecture", hierarchy->architecture);
    if (summary->virtualized)
        print_text_row("Hypervisor", summary->virtual_vendor_string);
    if (summary->cpu_min_mhz < summary->cpu_max_mhz)
        printf("  %-18s %d to %d MHz\n", "Clock", summary->cpu_min_mhz, summary->cpu_max_mhz);
    else
        printf("  %-18s %s%s\n", "Clock", count_text(summary->cpu_max_mhz).text, summary->cpu_max_mhz ? " MHz" : "");
    print_text_row("CPUs online", count_text(summary->totalcpus).text);
    print_text_row("Threads in a core", count_text(summary->threads).text);
    print_text_row("Memory", cli_size(hierarchy->memory_size).text);
}

/* Each source once, in the order of the columns, and then any remarks. */
static void print_sources(const int *sources, size_t count, const char *remark, const char *other_remark)
{
    unsigned printed = 0;

    for (size_t i = 0; i < count; i++) {
        if (sources[i] && !(printed >> sources[i] & 1)) {
            printf("%s%s", printed ? ", " : "  ", source_name(sources[i]));
            printed |= 1U << sources[i];
        }
    }
    if (remark)
        printf("; %s", remark);
    if (other_remark)
        printf("; %s", other_remark);
    putchar('\n');
}

static void show_caches(const papimem_core_kind_t *kind)
{
    if (kind->cache_count == 0)
        puts("  No source describes the caches.");
    else
        printf("  %-18s %10s %8s %8s %8s  %s\n", "Cache", "Size", "Line", "Ways", "CPUs", "Source");
    for (size_t i = 0; i < kind->cache_count; i++) {
        const papimem_cache_t *cache = &kind->caches[i];
        printf("  L%d %-15s %10s %8s %8s %8s", cache->level, type_name(cache->type), cli_size(cache->size).text,
               cli_size(cache->line_size).text, ways_text(cache->ways).text,
               count_text((long long)cache->cpus.count).text);
        print_sources((int[]){cache->source, cache->size_source, cache->line_size_source, cache->ways_source,
                              cache->policy_source},
                      5, write_policy_name(cache->write_policy), replacement_name(cache->replacement));
    }
    if (kind->trace_micro_ops)
        printf("  Trace cache of %d micro-operations\n", kind->trace_micro_ops);
}

static void show_tlb(const papimem_tlb_t *tlb)
{
    const char *only_for = accesses_name(tlb->accesses);
    int width = 0;

    printf("  L%d %-15s %10s %8s  ", tlb->level, only_for ? only_for : type_name(tlb->type),
           count_text(tlb->entries).text, ways_text(tlb->ways).text);
    for (unsigned long long sizes = tlb->page_sizes; sizes; sizes &= sizes - 1)
        width += printf("%s%s", width ? ", " : "", cli_size((long long)(sizes & -sizes)).text);
    printf("%-*s", width < 30 ? 30 - width : 0, width ? "" : "unknown");
    print_sources((int[]){tlb->source, tlb->entries_source, tlb->ways_source}, 3, replacement_name(tlb->replacement),
                  NULL);
}

static void show_kind(const papimem_core_kind_t *kind, bool is_reference_among_others)
{
    fputs("\nCores", stdout);
    if (*kind->name) {
        fputs(": ", stdout);
        cli_put_text(stdout, kind->name);
    }
    if (kind->cpus.count > 0) {
        fputs(", CPUs ", stdout);
        put_numbers(stdout, kind->cpus);
    }
    puts(is_reference_among_others ? " (the reference)" : "");
    show_caches(kind);
    if (kind->tlb_count == 0)
        puts("  No source describes the TLBs.");
    else
        printf("\n  %-18s %10s %8s  %-30s  %s\n", "TLB", "Entries", "Ways", "Pages", "Source");
    for (size_t i = 0; i < kind->tlb_count; i++)
        show_tlb(&kind->tlbs[i]);
}

/* Instances of one size share a row, which wraps. */
static void show_instances(const papimem_hierarchy_t *hierarchy)
{
    enum { INDENT = 32, WIDTH = 96 };
    int column = 0;

    if (hierarchy->instance_count > 0)
        printf("\nCache instances, each with the CPUs that share it");
    for (size_t i = 0; i < hierarchy->instance_count; i++) {
        const papimem_cache_t *cache = &hierarchy->instances[i];
        if (i == 0 || cache->level != cache[-1].level || cache->type != cache[-1].type || cache->size != cache[-1].size)
            column = printf("\n  L%d %-15s %10s ", cache->level, type_name(cache->type), cli_size(cache->size).text);
        else if (column > WIDTH)
            column = printf("\n%*s", INDENT, "");
        column += printf(" [");
        column += put_numbers(stdout, cache->cpus);
        column += printf("]");
    }
    if (hierarchy->instance_count > 0)
        putchar('\n');
}

static void show_socket(const papimem_socket_t *socket, size_t number)
{
    printf("\nSocket %zu: %s core%s, CPUs ", number, count_text(socket->cores).text, socket->cores == 1 ? "" : "s");
    put_numbers(stdout, socket->cpus);
    putchar('\n');
    for (size_t i = 0; i < socket->total_count; i++) {
        const papimem_cache_total_t *total = &socket->totals[i];
        printf("  L%d %-15s %10s  socket total, in %d instance%s\n", total->level, type_name(total->type),
               cli_size(total->size).text, total->instances, total->instances == 1 ? "" : "s");
    }
}

static void show_nodes(const papimem_hierarchy_t *hierarchy)
{
    if (hierarchy->node_count > 0)
        puts("\nNUMA nodes");
    for (size_t i = 0; i < hierarchy->node_count; i++) {
        const papimem_numa_node_t *node = &hierarchy->nodes[i];
        printf("  Node %-13d %10s  %s", node->number, cli_size(node->memory_size).text,
               node->cpus.count ? "CPUs " : "no CPUs");
        put_numbers(stdout, node->cpus);
        if (node->side_cache_size > 0)
            printf("; behind a cache of %s", cli_size(node->side_cache_size).text);
        putchar('\n');
    }
}

static void show_pages(const papimem_hierarchy_t *hierarchy)
{
    printf("\nPages\n  %-18s %10s\n", "Base", cli_size(hierarchy->page_size).text);
    if (hierarchy->transparent_huge_page_size > 0)
        printf("  %-18s %10s\n", "Transparent huge", cli_size(hierarchy->transparent_huge_page_size).text);
    for (size_t i = 0; i < hierarchy->huge_page_count; i++) {
        printf("  %-18s %10s", "Huge", cli_size(hierarchy->huge_pages[i].size).text);
        if (hierarchy->huge_pages[i].pool_pages >= 0)
            printf("  %lld in the pool", hierarchy->huge_pages[i].pool_pages);
        putchar('\n');
    }
}

void show_hardware_tables(const papimem_hierarchy_t *hierarchy)
{
    show_machine(hierarchy);
    for (size_t i = 0; i < hierarchy->kind_count; i++)
        show_kind(&hierarchy->kinds[i], i == 0 && hierarchy->kind_count > 1);
    show_instances(hierarchy);
    for (size_t i = 0; i < hierarchy->socket_count; i++)
        show_socket(&hierarchy->sockets[i], i);
    show_nodes(hierarchy);
    show_pages(hierarchy);
}
