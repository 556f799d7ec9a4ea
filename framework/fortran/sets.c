/* Fortran: event sets. */
#include "framework/fortran/fortran.h"

FORTRAN(papif_create_eventset, PAPIF_CREATE_EVENTSET, int *set, int *check)
{
    *check = PAPI_create_eventset(set);
}

FORTRAN(papif_cleanup_eventset, PAPIF_CLEANUP_EVENTSET, const int *set, int *check)
{
    *check = PAPI_cleanup_eventset(*set);
}

FORTRAN(papif_destroy_eventset, PAPIF_DESTROY_EVENTSET, int *set, int *check)
{
    *check = PAPI_destroy_eventset(set);
}

FORTRAN(papif_assign_eventset_component, PAPIF_ASSIGN_EVENTSET_COMPONENT, const int *set, const int *component,
        int *check)
{
    *check = PAPI_assign_eventset_component(*set, *component);
}

FORTRAN(papif_add_event, PAPIF_ADD_EVENT, const int *set, const int *code, int *check)
{
    *check = PAPI_add_event(*set, *code);
}

FORTRAN(papif_add_events, PAPIF_ADD_EVENTS, const int *set, int *codes, const int *count, int *check)
{
    *check = PAPI_add_events(*set, codes, *count);
}

FORTRAN(papif_add_named_event, PAPIF_ADD_NAMED_EVENT, const int *set, const char *name, int *check,
        text_length_t length)
{
    *check = PAPI_add_named_event(*set, pmm_from_fortran(name, length).text);
}

FORTRAN(papif_remove_event, PAPIF_REMOVE_EVENT, const int *set, const int *code, int *check)
{
    *check = PAPI_remove_event(*set, *code);
}

FORTRAN(papif_remove_events, PAPIF_REMOVE_EVENTS, const int *set, int *codes, const int *count, int *check)
{
    *check = PAPI_remove_events(*set, codes, *count);
}

FORTRAN(papif_remove_named_event, PAPIF_REMOVE_NAMED_EVENT, const int *set, const char *name, int *check,
        text_length_t length)
{
    *check = PAPI_remove_named_event(*set, pmm_from_fortran(name, length).text);
}

FORTRAN(papif_num_events, PAPIF_NUM_EVENTS, const int *set, int *count)
{
    *count = PAPI_num_events(*set);
}

FORTRAN(papif_list_events, PAPIF_LIST_EVENTS, const int *set, int *codes, int *count, int *check)
{
    *check = PAPI_list_events(*set, codes, count);
}

FORTRAN(papif_state, PAPIF_STATE, const int *set, int *state, int *check)
{
    *check = PAPI_state(*set, state);
}

FORTRAN(papif_start, PAPIF_START, const int *set, int *check)
{
    *check = PAPI_start(*set);
}

FORTRAN(papif_read, PAPIF_READ, const int *set, long long *values, int *check)
{
    *check = PAPI_read(*set, values);
}

FORTRAN(papif_read_ts, PAPIF_READ_TS, const int *set, long long *values, long long *real_cycles, int *check)
{
    *check = PAPI_read_ts(*set, values, real_cycles);
}

FORTRAN(papif_accum, PAPIF_ACCUM, const int *set, long long *sums, int *check)
{
    *check = PAPI_accum(*set, sums);
}

FORTRAN(papif_write, PAPIF_WRITE, const int *set, long long *values, int *check)
{
    *check = PAPI_write(*set, values);
}

FORTRAN(papif_reset, PAPIF_RESET, const int *set, int *check)
{
    *check = PAPI_reset(*set);
}

FORTRAN(papif_stop, PAPIF_STOP, const int *set, long long *values, int *check)
{
    *check = PAPI_stop(*set, values);
}
