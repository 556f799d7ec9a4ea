/* The calls of stock PAPI that the plugin answers or wraps. framework/ supplies the four getters. */
#include <stddef.h>

#include "components/component.h"
#include "components/lock.h"
#include "components/memory/memory.h"
#include "plugin/sde.h"
#include "plugin/stock.h"

static struct lock lock;
static bool running;

int PAPI_library_init(int version)
{
    if (!STOCK(PAPI_library_init))
        pmm_load_stock(version);
    __typeof__(&PAPI_library_init) init = STOCK(PAPI_library_init);
    if (!init)
        return PAPI_ENOSUPP;

    /* Outside our lock: a thread that holds the loader's may be waiting for ours, in a constructor. */
    struct sde sde = pmm_load_sde((void *)init);
    pmm_lock(&lock);
    if (!running) {
        running = pmm_memory_component.init() == PAPI_OK;
        pmm_publish_events(&sde);
    }
    pmm_unlock(&lock);
    return init(version);
}

void PAPI_shutdown(void)
{
    __typeof__(&PAPI_shutdown) shut_down = STOCK(PAPI_shutdown);

    if (shut_down)
        shut_down();
    pmm_lock(&lock);
    if (running)
        pmm_memory_component.shutdown();
    running = false;
    pmm_unlock(&lock);
}

int PAPI_get_opt(int option, PAPI_option_t *answer)
{
    __typeof__(&PAPI_is_initialized) is_initialized = STOCK(PAPI_is_initialized);
    __typeof__(&PAPI_get_opt) get_opt = STOCK(PAPI_get_opt);

    if (!is_initialized || !get_opt)
        return PAPI_ENOINIT;
    int result = is_initialized() ? pmm_memory_option(option, answer) : PAPI_ENOIMPL;
    return result == PAPI_ENOIMPL ? get_opt(option, answer) : result;
}

/* The library list is the only memory record that PAPI gives here. */
int PAPI_get_cmp_opt(int option, PAPI_option_t *answer, int component)
{
    __typeof__(&PAPI_get_cmp_opt) get_cmp_opt = STOCK(PAPI_get_cmp_opt);

    if (!get_cmp_opt)
        return PAPI_ENOINIT;
    if (option != PAPI_SHLIBINFO)
        return get_cmp_opt(option, answer, component);
    int known_component = get_cmp_opt(PAPI_COMPONENTINFO, &(PAPI_option_t){0}, component);
    return known_component == PAPI_OK ? pmm_memory_option(option, answer) : known_component;
}
