/* Fortran: questions about events and components. */
#include "framework/fortran/fortran.h"

FORTRAN(papif_query_event, PAPIF_QUERY_EVENT, const int *code, int *check)
{
    *check = PAPI_query_event(*code);
}

FORTRAN(papif_query_named_event, PAPIF_QUERY_NAMED_EVENT, const char *name, int *check, text_length_t length)
{
    *check = PAPI_query_named_event(pmm_from_fortran(name, length).text);
}

FORTRAN(papif_event_name_to_code, PAPIF_EVENT_NAME_TO_CODE, const char *name, int *code, int *check,
        text_length_t length)
{
    *check = PAPI_event_name_to_code(pmm_from_fortran(name, length).text, code);
}

FORTRAN(papif_event_code_to_name, PAPIF_EVENT_CODE_TO_NAME, const int *code, char *name, int *check,
        text_length_t length)
{
    char found[PAPI_MAX_STR_LEN] = "";

    *check = PAPI_event_code_to_name(*code, found);
    pmm_to_fortran(name, length, found);
}

FORTRAN(papif_get_event_info, PAPIF_GET_EVENT_INFO, const int *code, char *symbol, char *long_descr, char *short_descr,
        int *count, char *note, int *flags, int *check, text_length_t symbol_length, text_length_t long_length,
        text_length_t short_length, text_length_t note_length)
{
    PAPI_event_info_t info = {0};

    *check = PAPI_get_event_info(*code, &info);
    *count = (int)info.count;
    *flags = 0;
    pmm_to_fortran(symbol, symbol_length, info.symbol);
    pmm_to_fortran(long_descr, long_length, info.long_descr);
    pmm_to_fortran(short_descr, short_length, info.short_descr);
    pmm_to_fortran(note, note_length, info.note);
}

FORTRAN(papif_enum_event, PAPIF_ENUM_EVENT, int *code, const int *step, int *check)
{
    *check = PAPI_enum_event(code, *step);
}

FORTRAN(papif_num_hwctrs, PAPIF_NUM_HWCTRS, int *count)
{
    *count = PAPI_num_hwctrs();
}

FORTRAN(papif_num_cmp_hwctrs, PAPIF_NUM_CMP_HWCTRS, const int *component, int *count)
{
    *count = PAPI_num_cmp_hwctrs(*component);
}

FORTRAN(papif_set_domain, PAPIF_SET_DOMAIN, const int *domain, int *check)
{
    *check = PAPI_set_domain(*domain);
}

FORTRAN(papif_set_cmp_domain, PAPIF_SET_CMP_DOMAIN, const int *domain, const int *component, int *check)
{
    *check = PAPI_set_cmp_domain(*domain, *component);
}

static int get_default(int option, int *value)
{
    int result = PAPI_get_opt(option, NULL);

    if (result < 0)
        return result;
    *value = result;
    return PAPI_OK;
}

FORTRAN(papif_get_domain, PAPIF_GET_DOMAIN, const int *set, int *domain, const int *mode, int *check)
{
    PAPI_option_t answer = {.domain.eventset = *set};

    if (*mode != PAPI_DOMAIN)
        *check = *mode == PAPI_DEFDOM ? get_default(*mode, domain) : PAPI_EINVAL;
    else if ((*check = PAPI_get_opt(PAPI_DOMAIN, &answer)) == PAPI_OK)
        *domain = answer.domain.domain;
}

FORTRAN(papif_get_granularity, PAPIF_GET_GRANULARITY, const int *set, int *granularity, const int *mode, int *check)
{
    PAPI_option_t answer = {.granularity.eventset = *set};

    if (*mode != PAPI_GRANUL)
        *check = *mode == PAPI_DEFGRN ? get_default(*mode, granularity) : PAPI_EINVAL;
    else if ((*check = PAPI_get_opt(PAPI_GRANUL, &answer)) == PAPI_OK)
        *granularity = answer.granularity.granularity;
}

FORTRAN(papif_set_event_domain, PAPIF_SET_EVENT_DOMAIN, const int *set, const int *domain, int *check)
{
    *check = PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = *set, .domain = *domain}});
}

FORTRAN(papif_set_granularity, PAPIF_SET_GRANULARITY, const int *granularity, int *check)
{
    *check = PAPI_set_granularity(*granularity);
}

FORTRAN(papif_set_cmp_granularity, PAPIF_SET_CMP_GRANULARITY, const int *granularity, const int *component, int *check)
{
    *check = PAPI_set_cmp_granularity(*granularity, *component);
}
