#include "ctests/standin/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

pid_t strangers_pid;
const char *cut_file;
size_t cut_size;

/* By descriptor. Each holds a real one, so that leaks and shortages are real too. */
static struct proc_file {
    pid_t pid;
    char name[16];
    size_t position;
} files[256];

static _Alignas(16) char contents[LARGEST_PROC_FILE];

static int fail(int error)
{
    errno = error;
    return -1;
}

static bool is_in_proc(const char *path)
{
    return strncmp(path, "/proc/", 6) == 0;
}

/* The process of a path in /proc, or NULL; and the rest of the path. */
static const struct model *parse(const char *path, const char **name)
{
    const char *folder = path + strlen("/proc/");
    pid_t pid = proc_system.has_self && strncmp(folder, "self/", 5) == 0 ? getpid() : (pid_t)strtol(folder, NULL, 10);

    *name = strchr(folder, '/');
    return pid > 0 && (*name)++ ? model_of(pid) : NULL;
}

/* The real file for a path in /proc/PID/FOLDER, or NULL. */
static const char *follow(const char *path, const char *folder)
{
    const char *name;
    const struct model *model = parse(path, &name);

    if (!model || !proc_system.linked_file || strncmp(name, folder, strlen(folder)) != 0)
        return NULL;
    return proc_system.linked_file(model, name + strlen(folder));
}

static int open_in_proc(const char *path, int flags)
{
    const char *name;
    const char *object = follow(path, "object/");
    const struct model *model = parse(path, &name);

    if (object || !model)
        return object ? HOST(open)(object, flags) : fail(ENOENT);
    ssize_t size = proc_system.write_file(model, name, contents);
    int descriptor = size < 0 ? fail((int)-size) : HOST(open)("/dev/null", flags);
    if (descriptor >= (int)(sizeof files / sizeof *files))
        abort();
    if (descriptor >= 0) {
        files[descriptor] = (struct proc_file){.pid = model->pid};
        snprintf(files[descriptor].name, sizeof files->name, "%s", name);
    }
    return descriptor;
}

int open(const char *file, int oflag, ...)
{
    va_list arguments;

    va_start(arguments, oflag);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): clang-tidy 14 loses sight of va_start */
    mode_t mode = oflag & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return is_in_proc(file) ? open_in_proc(file, oflag) : HOST(open)(file, oflag, mode);
}

static struct proc_file *file_of(int descriptor)
{
    bool ours = descriptor >= 0 && descriptor < (int)(sizeof files / sizeof *files) && files[descriptor].pid;
    return ours ? &files[descriptor] : NULL;
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
    struct proc_file *file = file_of(fd);

    if (!file)
        return HOST(read)(fd, buf, nbytes);
    const struct model *model = model_of(file->pid);
    ssize_t size = model ? proc_system.write_file(model, file->name, contents) : -ENOENT;
    if (size < 0)
        return fail((int)-size);

    size_t count = (size_t)size > file->position ? (size_t)size - file->position : 0;
    if (cut_file && strcmp(cut_file, file->name) == 0 && cut_size < nbytes)
        nbytes = cut_size;
    count = count < nbytes ? count : nbytes;
    memcpy(buf, contents + file->position, count);
    file->position += count;
    return (ssize_t)count;
}

/* CNK's /proc has none, and no port needs it there. */
ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset)
{
    return file_of(fd) ? fail(ENOSYS) : HOST(pread)(fd, buf, nbytes, offset);
}

int close(int fd)
{
    if (file_of(fd))
        files[fd].pid = 0;
    return HOST(close)(fd);
}

int stat(const char *file, struct stat *buf)
{
    const char *real = is_in_proc(file) ? follow(file, "object/") : file;
    return real ? HOST(fstatat)(AT_FDCWD, real, buf, 0) : fail(ENOENT);
}

ssize_t readlink(const char *path, char *buf, size_t len)
{
    if (!is_in_proc(path))
        return HOST(readlink)(path, buf, len);
    const char *real = follow(path, "path/");
    if (!real || access(real, F_OK) != 0)
        return fail(ENOENT);
    size_t length = strnlen(real, len);
    memcpy(buf, real, length);
    return (ssize_t)length;
}
