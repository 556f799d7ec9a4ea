MEMORY_SOURCES += $(wildcard recorder/format/*.c)
