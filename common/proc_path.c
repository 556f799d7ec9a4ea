#include "common/proc_path.h"

#include <string.h>

#include "common/text.h"

void pmm_extend_path(struct proc_path *path, const char *text)
{
    size_t length = strlen(path->text);
    pmm_copy_text(path->text + length, sizeof path->text - length, text);
}

struct proc_path pmm_proc_path(pid_t pid, const char *name)
{
    struct proc_path path = {"/proc/"};

    pmm_extend_path(&path, pid ? pmm_decimal((unsigned)pid).text : "self");
    pmm_extend_path(&path, "/");
    pmm_extend_path(&path, name);
    return path;
}
