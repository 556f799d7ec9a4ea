/* The output of `prtconf -pv`. A node's properties come in any order, and all before its first child. */
#include <string.h>

#include "substrate/cpu/decoders.h"

enum { SIZE, LINE_SIZE, WAYS, LINES, FIGURES };

static const char figure_suffixes[FIGURES][16] = {"-size", "-line-size", "-associativity", "-nlines"};

static const struct {
    char prefix[12];
    int level, type;
} caches[] = {
    {"l1-dcache", 1, DATA},   {"dcache", 1, DATA},    {"l1-icache", 1, INSTRUCTION}, {"icache", 1, INSTRUCTION},
    {"l2-cache", 2, UNIFIED}, {"ecache", 2, UNIFIED}, {"u2cache", 2, UNIFIED},       {"l3-cache", 3, UNIFIED},
};

/* Fujitsu's micro, main and set-associative TLBs name no side, and are listed as unified. */
static const struct {
    char name[16];
    int level, type;
} tlbs[] = {
    {"#dtlb-entries", 1, DATA},    {"#itlb-entries", 1, INSTRUCTION}, {"#utlb-entries", 1, UNIFIED},
    {"#mtlb-entries", 2, UNIFIED}, {"#stlb-entries", 2, UNIFIED},
};

/* The properties that may number a CPU, best first. */
static const char number_names[][12] = {"cpuid", "upa-portid", "portid"};

struct firmware_node {
    char device_type[8];
    char name[PAPI_MIN_STR_LEN];
    char compatible[PAPI_MIN_STR_LEN];
    long long hertz;
    long long reg;
    long long numbers[ROWS(number_names)];
    long long cache_figures[ROWS(caches)][FIGURES];
    long long tlb_entries[ROWS(tlbs)];
    long damaged_line;
};

/* Gives the bytes of a value's first string, or its words up to the first zero byte: Solaris prints whatever looks
 * like text in quotes, integers too, and the Linux clone prints lists of strings in hex. False if it is cut short. */
static bool decode_bytes(const struct field *field, char *bytes, size_t size)
{
    const char *text = field->value;
    size_t length = 0;

    memset(bytes, 0, size);
    if (*text == '\'') {
        const char *end = memchr(text + 1, '\'', field->value_length - 1);
        length = end ? (size_t)(end - text - 1) : 0;
        memcpy(bytes, text + 1, length < size ? length : size - 1);
        return end != NULL;
    }
    while (length + 1 < size && text[0]) {
        char pair[] = {text[0], text[1], '\0'};
        const char *rest = pair;
        long long byte = pmm_take_number(&rest, 16);
        if (byte < 0 || rest != pair + 2)
            break;
        bytes[length++] = (char)byte;
        text += 2;
        text += *text == '.';
    }
    return length >= 4;
}

static long long decode_integer(const struct field *field)
{
    char bytes[5];
    long long value = 0;

    if (!decode_bytes(field, bytes, sizeof bytes))
        return -1;
    for (int i = 0; i < 4; i++)
        value = value << 8 | (unsigned char)bytes[i];
    return value;
}

/* Where a property's integer goes; NULL if it is of no use. */
static long long *integer_slot(struct firmware_node *node, const struct field *field)
{
    for (size_t i = 0; i < ROWS(caches); i++) {
        struct field suffix = *field;
        if (!pmm_take_word(&suffix.key, caches[i].prefix))
            continue;
        suffix.key_length -= strlen(caches[i].prefix);
        for (int figure = 0; figure < FIGURES; figure++)
            if (pmm_key_is(&suffix, figure_suffixes[figure]))
                return &node->cache_figures[i][figure];
    }
    for (size_t i = 0; i < ROWS(tlbs); i++)
        if (pmm_key_is(field, tlbs[i].name))
            return &node->tlb_entries[i];
    for (size_t i = 0; i < ROWS(number_names); i++)
        if (pmm_key_is(field, number_names[i]))
            return &node->numbers[i];
    return pmm_key_is(field, "clock-frequency") ? &node->hertz : pmm_key_is(field, "reg") ? &node->reg : NULL;
}

static void note_property(struct firmware_node *node, const struct field *field, long line)
{
    long long *slot = integer_slot(node, field);
    bool whole = true;

    if (slot)
        whole = (*slot = decode_integer(field)) >= 0;
    else if (pmm_key_is(field, "device_type"))
        whole = decode_bytes(field, node->device_type, sizeof node->device_type);
    else if (pmm_key_is(field, "name"))
        whole = decode_bytes(field, node->name, sizeof node->name);
    else if (pmm_key_is(field, "compatible"))
        whole = decode_bytes(field, node->compatible, sizeof node->compatible);
    if (!whole && !node->damaged_line)
        node->damaged_line = line;
}

static void add_cache(struct core *core, int level, int type, const long long *figures)
{
    struct cache_facts cache = {CACHE(level, type, 0, figures[WAYS], figures[LINE_SIZE])};
    long long ways = figures[WAYS] ? figures[WAYS] : 1;

    cache.size = figures[SIZE];
    /* sun4m and sun4d count the lines of one way. The bounds keep the product in range. */
    if (!cache.size && cache.line_size <= 4096 && ways <= 4096)
        cache.size = figures[LINES] * cache.line_size * ways;
    if (figures[SIZE] || figures[LINES])
        pmm_add_cache(core, PAPIMEM_FROM_FIRMWARE, cache);
}

static long long number_of(const struct firmware_node *node)
{
    for (size_t i = 0; i < ROWS(number_names); i++)
        if (node->numbers[i] >= 0)
            return node->numbers[i];
    return node->reg >> 28 == 0xc ? node->reg & 0xfffffff : -1; /* sun4v */
}

static void visit_cpu(const struct firmware_node *node, prtconf_visitor_t visit, void *context)
{
    struct prtconf_cpu cpu = {.number = number_of(node), .hertz = node->hertz};

    if (node->compatible[0])
        memcpy(cpu.name, node->compatible, sizeof cpu.name);
    else if (strcmp(node->name, "cpu") != 0)
        memcpy(cpu.name, node->name, sizeof cpu.name);
    for (size_t i = 0; i < ROWS(caches); i++)
        add_cache(&cpu.core, caches[i].level, caches[i].type, node->cache_figures[i]);
    for (size_t i = 0; i < ROWS(tlbs); i++)
        if (node->tlb_entries[i])
            pmm_add_tlb(&cpu.core, PAPIMEM_FROM_FIRMWARE,
                        (struct tlb_facts){TLB(tlbs[i].level, tlbs[i].type, node->tlb_entries[i], 0)});
    pmm_describe_sparc(cpu.name, &cpu.core);
    visit(&cpu, context);
}

bool pmm_parse_prtconf(const char *text, prtconf_visitor_t visit, void *context, struct text_fault *fault)
{
    static const struct firmware_node blank = {.numbers = {-1, -1, -1}};
    struct firmware_node node = blank;
    struct field field;
    bool has_cpu = false;

    for (long line = 1;; line++) {
        bool more = pmm_next_field(&text, &field);
        if (more && !pmm_key_starts(&field, "Node 0x")) {
            note_property(&node, &field, line);
            continue;
        }

        const char *type = node.device_type;
        bool is_cpu = pmm_take_word(&type, "cpu") && !*type;
        /* Other nodes may use the same names for other things; only the last can have been cut. */
        if (node.damaged_line && (is_cpu || (!more && node.damaged_line == line - 1))) {
            *fault = (struct text_fault){"the value is cut short or malformed", node.damaged_line};
            return false;
        }
        if (is_cpu)
            visit_cpu(&node, visit, context);
        has_cpu |= is_cpu;
        if (!more)
            break;
        node = blank;
    }
    *fault = (struct text_fault){"has no CPU node; it should be the output of `prtconf -pv` on SPARC", 0};
    return has_cpu;
}
