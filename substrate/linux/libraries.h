/* The ways to a library list that dl_iterate_phdr does not offer. */
#ifndef SUBSTRATE_LINUX_LIBRARIES_H
#define SUBSTRATE_LINUX_LIBRARIES_H

#include "substrate/elf/segments.h"

/* Whether dlmopen or LD_AUDIT has made a second namespace. glibc tells from 2.35 on. */
bool pmm_has_namespaces(const struct elf_object *program);

/* Adds the libraries of every namespace, from the lists that the loader keeps for debuggers. Takes no lock and
 * survives a concurrent dlclose; *torn then says that the set may lack some. */
int pmm_add_linked_objects(struct object_set *set, const struct elf_object *program, bool *torn);

/* Adds any process's libraries, from its address map and their ELF headers. */
int pmm_add_foreign_objects(struct object_set *set, pid_t pid);

#endif
