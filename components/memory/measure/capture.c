/* A measurement as a file of a capture. */
#include "substrate/hardware/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "common/lines.h"
#include "components/cancellation.h"
#include "components/memory/measure/record.h"

#define PARTIAL_FILE MEASURED_FILE ".part"

static bool write_file(int folder, const papimem_measurement_t *measurement)
{
    int descriptor = openat(folder, PARTIAL_FILE, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;

    if (!stream) {
        if (descriptor >= 0)
            pmm_close(descriptor);
        return false;
    }
    pmm_write_measurement(stream, measurement);
    bool written = !ferror(stream);
    return fclose(stream) == 0 && written;
}

/* Under another name until it is whole, so that a failure leaves the capture as it was. */
static void add_to_folder(const char *path, const papimem_measurement_t *measurement, struct failure *failure)
{
    int folder = pmm_open(path, O_DIRECTORY);

    if (folder < 0) {
        pmm_fail_with_errno(failure, "");
        return;
    }
    unlinkat(folder, PARTIAL_FILE, 0);
    if (!write_file(folder, measurement) || renameat(folder, PARTIAL_FILE, folder, MEASURED_FILE) != 0) {
        pmm_fail_with_errno(failure, MEASURED_FILE);
        unlinkat(folder, PARTIAL_FILE, 0);
    }
    pmm_close(folder);
}

int papimem_capture_measurement(const char *folder, const papimem_measurement_t *measurement, papimem_error_t *error)
{
    struct failure failure = {0};

    if (!folder || !measurement)
        return pmm_refuse_missing_argument(error);
    int cancellation = pmm_defer_cancellation();
    add_to_folder(folder, measurement, &failure);
    pmm_allow_cancellation(cancellation);
    return pmm_hand_over_failure(&failure, error);
}

int papimem_replay_measurement(const char *folder, const papimem_measurement_t **measurement, papimem_error_t *error)
{
    struct failure failure = {0};
    char real_path[PATH_MAX];
    struct source source;
    struct contents contents;

    if (!folder || !measurement)
        return pmm_refuse_missing_argument(error);
    int cancellation = pmm_defer_cancellation();
    pmm_open_capture(&source, folder, real_path, &failure);
    if (!pmm_read(&source.root, MEASURED_FILE, LONG_TEXT, &contents)) {
        errno = ENOENT;
        pmm_fail(&failure, PAPI_ENOEVNT, "", "it carries no measurement");
    }
    *measurement = failure.result == PAPI_OK ? pmm_parse_measurement(contents.bytes, &failure) : NULL;
    pmm_release(&contents);
    pmm_leave(&source.root);
    pmm_allow_cancellation(cancellation);
    return pmm_hand_over_failure(&failure, error);
}
