#include "substrate/aix/getopt/getopt.h"

#include <stdbool.h>
#include <string.h>

static int take_value(int argc, char **argv, const struct option *option, char *rest)
{
    if (option->has_arg == no_argument)
        return *rest ? '?' : option->val;
    if (!*rest && optind == argc)
        return ':';
    optarg = *rest ? rest + 1 : argv[optind++];
    return option->val;
}

static int next_option(int argc, char **argv, const char *letters, const struct option *options, int *index)
{
    if (optind >= argc || strncmp(argv[optind], "--", 2) != 0 || !argv[optind][2])
        return getopt(argc, argv, letters + (*letters == '+'));

    char *name = argv[optind++] + 2;
    size_t length = strcspn(name, "=");
    for (const struct option *option = options; option->name; option++) {
        if (strlen(option->name) != length || strncmp(option->name, name, length) != 0)
            continue;
        if (index)
            *index = (int)(option - options);
        return take_value(argc, argv, option, name + length);
    }
    return '?';
}

/* Operands that have been met are kept at the end of argv, in their order. */
int getopt_long(int argc, char **argv, const char *letters, const struct option *options, int *index)
{
    static int operands;
    bool past_options = false;

    while (*letters != '+' && optind < argc - operands) {
        char *word = argv[optind];

        if (!past_options && strcmp(word, "--") == 0) {
            past_options = true;
            optind++;
        } else if (past_options || word[0] != '-' || !word[1]) {
            memmove(argv + optind, argv + optind + 1, (size_t)(argc - optind - 1) * sizeof *argv);
            argv[argc - 1] = word;
            operands++;
        } else {
            break;
        }
    }
    return optind < argc - operands ? next_option(argc - operands, argv, letters, options, index) : -1;
}
