/* Removing what we made ourselves. */
#ifndef COMMON_REMOVAL_H
#define COMMON_REMOVAL_H

/* As rm -rf, also of folders that their owner may not write to, as in a copy of /sys. Follows no link. */
void pmm_remove_tree(const char *path);

#endif
