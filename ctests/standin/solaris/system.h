/* What tests may set in the stand-in for Solaris. */
#ifndef CTESTS_STANDIN_SOLARIS_SYSTEM_H
#define CTESTS_STANDIN_SOLARIS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writable mmaps are on these, wherever a whole one fits. */
enum { LARGE_PAGE = 4 << 20 };
int meminfo(const uint64_t *addresses, int address_count, const unsigned *questions, int question_count,
            uint64_t *answers, unsigned *validity);

/* Of the stack. */
extern size_t locked_pages;

/* What uname calls the machine: "sun4v", or "i86pc". */
extern const char *machine_class;
enum { MODEL_MHZ = 2345 };

/* The shell script that runs in place of prtconf; NULL if there is no prtconf. At first it prints NIAGARA_2. */
extern const char *prtconf_script;
extern int prtconf_starts;
/* Has poll time out at once. */
extern bool impatient;

/* Made up, in the form of a T5220's tree. */
#define NIAGARA_2_CPU(strand)                                      \
    "    Node 0xf027ac5" strand "\n"                               \
    "        clock-frequency:  546e74c8\n"                         \
    "        compatible: 'SUNW,UltraSPARC-T2' + 'sun4v'\n"         \
    "        device_type:  'cpu'\n"                                \
    "        reg:  c000000" strand ".00000000.00000000.00000000\n" \
    "        name:  'cpu'\n\n"
#define NIAGARA_2                                                                                 \
    "System Configuration:  Sun Microsystems  sun4v\nMemory size: 16256 Megabytes\n"              \
    "System Peripherals (PROM Nodes):\n\n"                                                        \
    "Node 0xf0229da8\n    idprom:  01840014.4f5ec2e7\n    serial#:  '5ec2e7'\n    device_type:  " \
    "'sun4v'\n\n" NIAGARA_2_CPU("0") NIAGARA_2_CPU("1")
#define PRINT(text) "/bin/cat <<'END'\n" text "END\n"

#endif
