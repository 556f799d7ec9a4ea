/* Linux. Its slots are in substrate/linux/. */
#include <pthread.h>

#include "substrate/linux/epoch.h"
#include "substrate/linux/kept.h"
#include "substrate/linux/kept_paths.h"
#include "substrate/linux/slots.h"

static void attach(void)
{
    pmm_keep_files();
    pmm_allow_kept_paths();
}

static void detach(void)
{
    pmm_close_kept_files();
    pmm_close_kept_paths();
}

const struct substrate pmm_substrate = {
    .name = "linux",
    .attach = attach,
    .detach = detach,
    .process_epoch = pmm_linux_epoch,
    .hardware = pmm_linux_hardware,
    .capture = pmm_linux_capture,
    .process = pmm_linux_process,
    .limit = pmm_linux_limit,
    .executable = pmm_linux_executable,
    .loader_stamp = pmm_linux_loader_stamp,
    .libraries = pmm_linux_libraries,
    .mappings = pmm_linux_mappings,
    .residency = pmm_linux_residency,
    .place = pmm_linux_place,
    .share_with_recorders = pmm_linux_share_with_recorders,
    .thread_id = pmm_linux_thread_id,
    .past_peak_bound = pmm_linux_past_peak_bound,
};

/* gfortran's runtime takes our use of pthread_key_create as a sign that these are linked too, and calls them through
 * weak references. In a static program they would be null. */
typedef void (*function_t)(void);
__attribute__((used)) static const function_t called_by_gfortran[] = {
    (function_t)pthread_cond_broadcast, (function_t)pthread_cond_destroy, (function_t)pthread_cond_init,
    (function_t)pthread_cond_wait,      (function_t)pthread_create,       (function_t)pthread_join,
    (function_t)pthread_mutex_destroy,  (function_t)pthread_mutex_init,   (function_t)pthread_mutex_trylock,
};
