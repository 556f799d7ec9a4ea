MEMORY_SOURCES += $(wildcard recorder/format/*.c)

-include $(wildcard recorder/*/build.mk utils/papi_mem_report/*/build.mk)
