/* The text format of `cpuid -r`. */
#include <inttypes.h>
#include <string.h>

#include "substrate/cpu/cpu_set.h"
#include "substrate/cpu/cpuid.h"

enum { MAX_LINES = 1024, MAX_LEAF_OFFSET = 0x7f, MAX_SUBLEAF = 63, SERIAL_NUMBER_LEAF = 3 };

struct answer {
    uint32_t leaf;
    uint32_t subleaf;
    struct registers registers;
};

struct dumped_cpu {
    struct cpuid cpuid;
    long long number;
    long first_line; /* 0 until the CPU has begun */
    size_t count;
    struct answer answers[MAX_LINES];
};

static const struct answer *find_answer(const struct dumped_cpu *cpu, uint32_t leaf, uint32_t subleaf)
{
    for (size_t i = 0; i < cpu->count; i++)
        if (cpu->answers[i].leaf == leaf && cpu->answers[i].subleaf == subleaf)
            return &cpu->answers[i];
    return NULL;
}

static struct registers ask_dump(const struct cpuid *cpuid, uint32_t leaf, uint32_t subleaf)
{
    const struct answer *answer = find_answer((const struct dumped_cpu *)cpuid, leaf, subleaf);
    return answer ? answer->registers : (struct registers){0};
}

static bool ends_line(const char *text)
{
    return strchr("\r\n", *pmm_skip_blanks(text)) != NULL;
}

/* Asking for all of the digits is what shows that a dump was cut inside a number. */
static bool take_hex(const char **text, const char *prefix, int least_digits, uint32_t *value)
{
    *text = pmm_skip_blanks(*text);
    if (!pmm_take_word(text, prefix))
        return false;

    const char *digits = *text;
    long long number = pmm_take_number(text, 16);
    *value = (uint32_t)number;
    return number >= 0 && *text - digits >= least_digits && *text - digits <= 8;
}

static bool parse_answer(const char *line, struct answer *answer)
{
    struct registers *registers = &answer->registers;

    return take_hex(&line, "0x", 8, &answer->leaf) && take_hex(&line, "0x", 1, &answer->subleaf) &&
           pmm_take_word(&line, ":") && take_hex(&line, "eax=0x", 8, &registers->eax) &&
           take_hex(&line, "ebx=0x", 8, &registers->ebx) && take_hex(&line, "ecx=0x", 8, &registers->ecx) &&
           take_hex(&line, "edx=0x", 8, &registers->edx) && ends_line(line);
}

/* Anything else is a prompt or a remark. */
static bool is_meant_as_answer(const char *line)
{
    if (line[0] == '0' && (line[1] == 'x' || line[1] == 'X' || ends_line(line + 1)))
        return true;
    for (; !strchr("\r\n", *line); line++)
        if (pmm_take_word(&line, "eax=0x"))
            return true;
    return false;
}

/* "CPU 7:", or the bare "CPU:" of `cpuid -1`, which leaves `number` alone. */
static bool parse_heading(const char *line, long long *number)
{
    long long given = *number;

    if (!pmm_take_word(&line, "CPU"))
        return false;
    line = pmm_skip_blanks(line);
    if (*line != ':')
        given = pmm_take_number(&line, 10);
    if (!pmm_take_word(&line, ":") || !ends_line(line))
        return false;
    *number = given;
    return true;
}

struct parser {
    cpuid_visitor_t visit;
    void *context;
    struct text_fault *fault;
    struct cpu_set seen;
    struct dumped_cpu cpu;
    size_t heading_indent;
    uint32_t earlier_last_leaf; /* of the CPU before this one */
};

static bool refuse(struct parser *parser, long line, const char *cause)
{
    *parser->fault = (struct text_fault){cause, line};
    return false;
}

static bool finish_cpu(struct parser *parser)
{
    const struct dumped_cpu *cpu = &parser->cpu;

    if (cpu->number < 0 || cpu->number >= MAX_CPUS)
        return refuse(parser, cpu->first_line, "the CPU's number is past the limit of 8191");
    if (pmm_has_cpu(&parser->seen, cpu->number))
        return refuse(parser, cpu->first_line, "this CPU is listed twice");
    if (!find_answer(cpu, 0, 0) || !find_answer(cpu, 1, 0))
        return refuse(parser, cpu->first_line, "this CPU lacks leaf 0 or leaf 1 in the format of `cpuid -r`");
    pmm_include_cpu(&parser->seen, cpu->number);
    parser->earlier_last_leaf = cpu->answers[cpu->count - 1].leaf;
    parser->visit((int)cpu->number, &cpu->cpuid, parser->context);
    return true;
}

/* For a last line without an end: whether it is the start of a heading, or the blanks before an answer. A paste may
 * have put the same blanks before every line, and then they stand before the heading too. */
static bool is_start_of_line(const struct parser *parser, const char *line)
{
    const char *rest = pmm_skip_blanks(line);

    if (!*rest)
        return strspn(line, " ") == strlen(line) && strlen(line) > parser->heading_indent;
    if (pmm_take_word(&rest, "CPU"))
        return !rest[strspn(rest, " 0123456789")];
    return (pmm_take_word(&rest, "CP") || pmm_take_word(&rest, "C")) && !*rest;
}

static bool parse_line(struct parser *parser, const char *whole_line, long line_number)
{
    struct dumped_cpu *cpu = &parser->cpu;
    const char *line = pmm_skip_blanks(whole_line);
    long long number = cpu->first_line ? cpu->number + 1 : 0;

    if (parse_heading(line, &number)) {
        if (cpu->first_line && !finish_cpu(parser))
            return false;
        cpu->number = number < MAX_CPUS ? number : MAX_CPUS;
        cpu->first_line = line_number;
        cpu->count = 0;
        parser->heading_indent = (size_t)(line - whole_line);
    } else if (is_meant_as_answer(line)) {
        if (cpu->count == MAX_LINES)
            return refuse(parser, line_number, "one CPU has more than 1024 leaves");
        if (!parse_answer(line, &cpu->answers[cpu->count++]))
            return refuse(parser, line_number, "cut short, or not in the format of `cpuid -r`");
        if (!cpu->first_line)
            cpu->first_line = line_number;
    } else if (is_start_of_line(parser, whole_line)) {
        return refuse(parser, line_number, "cut short, or not in the format of `cpuid -r`");
    }
    return true;
}

bool pmm_parse_cpuid_dump(const char *text, cpuid_visitor_t visit, void *context, struct text_fault *fault)
{
    struct parser parser = {
        .visit = visit, .context = context, .fault = fault, .cpu.cpuid.ask = ask_dump, .heading_indent = SIZE_MAX};
    const struct dumped_cpu *cpu = &parser.cpu;
    long line_number = 0;

    for (; *text; text = pmm_skip_line(text))
        if (!parse_line(&parser, text, ++line_number))
            return false;
    if (cpu->count == 0 && pmm_count_cpus(&parser.seen) == 0)
        return refuse(&parser, 0, "has no registers; it should be the output of `cpuid -r`");
    if (cpu->count > 0 && parser.earlier_last_leaf >= EXTENDED_LEAVES &&
        cpu->answers[cpu->count - 1].leaf < EXTENDED_LEAVES)
        return refuse(&parser, line_number, "cut short: the last CPU lacks the extended leaves of the one before");
    return finish_cpu(&parser);
}

static bool has_next_subleaf(uint32_t leaf, uint32_t subleaf, struct registers first, struct registers latest)
{
    if (leaf == 4 || leaf == EXTENDED_LEAVES + 0x1d)
        return (latest.eax & 0x1f) != 0;
    if (leaf == 0xb || leaf == 0x1f)
        return (latest.ecx & 0xff00) != 0;
    return (leaf == 7 || leaf == 0x18) && subleaf < first.eax;
}

/* The limits on leaves and subleaves keep a CPU below MAX_LINES, and so within the buffer. */
static char *write_leaf(char *text, const struct cpuid *cpuid, uint32_t leaf)
{
    struct registers first = cpuid->ask(cpuid, leaf, 0);
    struct registers answer = first;

    for (uint32_t subleaf = 0;; answer = cpuid->ask(cpuid, leaf, ++subleaf)) {
        text += sprintf(text,
                        "   0x%08" PRIx32 " 0x%02" PRIx32 ": eax=0x%08" PRIx32 " ebx=0x%08" PRIx32 " ecx=0x%08" PRIx32
                        " edx=0x%08" PRIx32 "\n",
                        leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
        if (subleaf == MAX_SUBLEAF || !has_next_subleaf(leaf, subleaf, first, answer))
            return text;
    }
}

static char *write_range(char *text, const struct cpuid *cpuid, uint32_t base)
{
    uint32_t last = cpuid->ask(cpuid, base, 0).eax - base;

    /* A CPU answers for a range that it lacks with the registers of some other leaf. */
    if (last > 0xff)
        last = base ? 0 : 1;
    if (last > MAX_LEAF_OFFSET)
        last = MAX_LEAF_OFFSET;
    for (uint32_t leaf = base; leaf <= base + last; leaf++)
        if (leaf != SERIAL_NUMBER_LEAF)
            text = write_leaf(text, cpuid, leaf);
    return text;
}

size_t pmm_format_cpuid_dump(char text[CPUID_DUMP_SIZE], int cpu, const struct cpuid *cpuid)
{
    char *end = write_range(text + sprintf(text, "CPU %d:\n", cpu), cpuid, 0);

    if (cpuid->ask(cpuid, 1, 0).ecx >> 31)
        end = write_range(end, cpuid, HYPERVISOR_LEAVES);
    return (size_t)(write_range(end, cpuid, EXTENDED_LEAVES) - text);
}
