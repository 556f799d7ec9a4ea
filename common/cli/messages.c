#include "common/cli/messages.h"

#include <stdarg.h>
#include <stdlib.h>

#include "common/text.h"

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list arguments)
{
    char message[8192];

    vsnprintf(message, sizeof message, format, arguments);
    fprintf(stderr, "%s: ", cli_program);
    cli_put_text(stderr, message);
    putc('\n', stderr);
}

void cli_complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
}

void cli_die(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    complain(format, arguments);
    va_end(arguments);
    exit(status);
}

void *cli_allocated(void *memory)
{
    if (!memory)
        cli_die(EXIT_FAILURE, "out of memory");
    return memory;
}

static bool is_safe_on_terminal(long code)
{
    bool control = code < ' ' || (code >= 0x7f && code < 0xa0);
    bool reorders_text = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !control && !reorders_text;
}

void cli_put_text(FILE *stream, const char *text)
{
    const char *unwritten = text;

    while (*text) {
        const char *character = text;
        if (is_safe_on_terminal(pmm_next_code_point(&text)))
            continue;
        fwrite(unwritten, 1, (size_t)(character - unwritten), stream);
        for (; character < text; character++)
            fprintf(stream, "\\x%02x", (unsigned char)*character);
        unwritten = text;
    }
    fputs(unwritten, stream);
}

struct size_text cli_size(long long bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct size_text size = {"unknown"};
    double amount = (double)bytes;
    size_t unit = 0;

    for (; amount >= 1024; unit++)
        amount /= 1024;
    /* Most sizes in a map are whole, and a fraction takes several times as long to print. */
    if (bytes >= 0 && amount == (int)amount)
        snprintf(size.text, sizeof size.text, "%d %s", (int)amount, units[unit]);
    else if (bytes >= 0)
        snprintf(size.text, sizeof size.text, "%.4g %s", amount, units[unit]);
    return size;
}
