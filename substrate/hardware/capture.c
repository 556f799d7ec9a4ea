/* The folder of a capture: claiming it, writing files into it, and completing or removing it. */
#include "substrate/hardware/capture.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/folder.h"
#include "common/removal.h"

const char pmm_fact_names[FACT_COUNT][24] = {
    "page_size",         "ctr_el0",      "auxv_l1i_size",    "auxv_l1i_geometry", "auxv_l1d_size",
    "auxv_l1d_geometry", "auxv_l2_size", "auxv_l2_geometry", "auxv_l3_size",      "auxv_l3_geometry",
};

static const char top_names[][12] = {"sys", "proc", CPUID_FILE, PRTCONF_FILE, MANIFEST_FILE};

struct whole_path {
    char text[PATH_MAX];
};

/* FOLDER/unfinished/PATH, or FOLDER/PATH; "", which every call refuses, if that is too long. */
static struct whole_path path_in(const struct capture *capture, bool unfinished, const char *path)
{
    struct whole_path whole;
    int length =
        snprintf(whole.text, sizeof whole.text, "%s/%s%s", capture->folder, unfinished ? UNFINISHED "/" : "", path);

    if (length < 0 || length >= (int)sizeof whole.text)
        whole.text[0] = '\0';
    return whole;
}

static void require_empty(struct capture *capture)
{
    DIR *entries = opendir(capture->folder);

    if (!entries) {
        pmm_fail_with_errno(&capture->failure, "");
        return;
    }
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            pmm_fail(&capture->failure, PAPI_EINVAL, "", "the folder is not empty");
    if (errno)
        pmm_fail_with_errno(&capture->failure, "");
    closedir(entries);
}

int pmm_begin_capture(struct capture *capture, const char *folder)
{
    *capture = (struct capture){.folder = folder, .made_folder = mkdir(folder, 0777) == 0};
    if (!capture->made_folder && errno != EEXIST)
        pmm_fail_with_errno(&capture->failure, "");
    else if (!capture->made_folder)
        require_empty(capture);
    if (capture->failure.result != PAPI_OK)
        return pmm_failure_result(&capture->failure);
    capture->made_unfinished = mkdir(path_in(capture, true, "").text, 0777) == 0;
    if (!capture->made_unfinished)
        pmm_fail_with_errno(&capture->failure, "");
    return pmm_failure_result(&capture->failure);
}

static int create_file(const char *path)
{
    int descriptor;

    do
        descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

static int create_with_folders(const struct capture *capture, const char *path)
{
    struct whole_path whole = path_in(capture, true, path);
    int descriptor = create_file(whole.text);

    if (descriptor >= 0 || errno != ENOENT || !whole.text[0])
        return descriptor;

    struct whole_path parent = whole;
    *strrchr(parent.text, '/') = '\0';
    return pmm_make_folders(parent.text, 0777) ? create_file(whole.text) : -1;
}

void pmm_capture_file(struct capture *capture, const char *path, const char *bytes, size_t size)
{
    if (capture->failure.result != PAPI_OK)
        return;

    int descriptor = create_with_folders(capture, path);
    while (descriptor >= 0 && size > 0) {
        ssize_t count = write(descriptor, bytes, size);
        if (count < 0 && errno != EINTR)
            break;
        bytes += count > 0 ? count : 0;
        size -= count > 0 ? (size_t)count : 0;
    }
    if (descriptor < 0 || size > 0)
        pmm_fail_with_errno(&capture->failure, path);
    if (descriptor >= 0 && close(descriptor) != 0)
        pmm_fail_with_errno(&capture->failure, path);
}

static void write_manifest(struct capture *capture)
{
    char text[1024];
    int length = snprintf(text, sizeof text, "format: %d\n", CAPTURE_FORMAT);

    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (capture->facts[fact] > 0)
            length += snprintf(text + length, sizeof text - (size_t)length, "%s: %lld\n", pmm_fact_names[fact],
                               capture->facts[fact]);
    pmm_capture_file(capture, MANIFEST_FILE, text, (size_t)length);
}

int pmm_finish_capture(struct capture *capture)
{
    bool moved[ROWS(top_names)] = {false};

    write_manifest(capture);
    for (size_t i = 0; i < ROWS(top_names) && capture->failure.result == PAPI_OK; i++) {
        moved[i] = rename(path_in(capture, true, top_names[i]).text, path_in(capture, false, top_names[i]).text) == 0;
        if (!moved[i] && errno != ENOENT)
            pmm_fail_with_errno(&capture->failure, top_names[i]);
    }
    if (capture->failure.result == PAPI_OK && rmdir(path_in(capture, true, "").text) != 0)
        pmm_fail_with_errno(&capture->failure, UNFINISHED);
    if (capture->failure.result == PAPI_OK)
        return PAPI_OK;

    for (size_t i = 0; i < ROWS(top_names); i++)
        if (moved[i])
            pmm_remove_tree(path_in(capture, false, top_names[i]).text);
    if (capture->made_unfinished)
        pmm_remove_tree(path_in(capture, false, UNFINISHED).text);
    if (capture->made_folder)
        rmdir(capture->folder);
    return pmm_failure_result(&capture->failure);
}
