# As in tools that use PAPI, the hint favours the system's. CMake itself tries PAPI_ROOT before it.
find_path(PAPI_HEADERS papi.h HINTS /usr/include)
find_library(PAPI_LIBRARY papi HINTS /usr/lib)
