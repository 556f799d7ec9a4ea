/* Parsers of the files that hold a process's figures. The context of each is a papimem_process_t. */
#ifndef SUBSTRATE_LINUX_FIGURES_H
#define SUBSTRATE_LINUX_FIGURES_H

#include "common/lines.h"

int pmm_parse_status(struct lines *lines, void *process);
int pmm_parse_statm(struct lines *lines, void *process); /* needs page_size */
int pmm_parse_smaps(struct lines *lines, void *process);
int pmm_parse_stat(struct lines *lines, void *process);

#endif
