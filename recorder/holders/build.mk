# What recorder/analysis/ needs to read pictures.
HOLDER_READER_SOURCES := $(wildcard recorder/holders/*.c recorder/holders/report/*.c)
papi_mem_report_SOURCES += $(HOLDER_READER_SOURCES)

ifeq ($(SUBSTRATE),linux)
# Only its headers: the library is loaded when it is needed. `make ELFUTILS=no` does without.
ELFUTILS ?= $(shell $(CC) $(CPPFLAGS) -include elfutils/libdwfl.h -E -x c /dev/null >/dev/null 2>&1 && echo yes)
ELFUTILS := $(ELFUTILS)
UNUSED_PICTURE_SOURCES := $(if $(filter yes,$(ELFUTILS)),%/without_elfutils.c,%/code_file.c %/sources.c)
PICTURE_SOURCES := $(filter-out $(UNUSED_PICTURE_SOURCES),$(wildcard recorder/holders/pictures/*.c))
papi_mem_run_SOURCES += $(HOLDER_READER_SOURCES) $(PICTURE_SOURCES)

FROM_BINDIR_TO_LIBDIR = $(or $(shell realpath -ms --relative-to='$(BINDIR)' '$(LIBDIR)' 2>/dev/null),../lib)
PRELOAD_OBJECT := $(call objects,recorder/holders/pictures/preload.c)
$(PRELOAD_OBJECT): $(BUILD)/settings/FROM_BINDIR_TO_LIBDIR $(BUILD)/settings/ELFUTILS
$(PRELOAD_OBJECT) tidy/recorder/holders/pictures/preload.c: \
	ALL_CPPFLAGS += -DFROM_BINDIR_TO_LIBDIR='"$(FROM_BINDIR_TO_LIBDIR)"'

$(call objects,recorder/holders/pictures/without_elfutils.c): recorder/holders/pictures/without_elfutils.c
	@mkdir -p $(@D)
	$(SAY) "papi_mem_run without names for stacks and static objects: the headers of elfutils (libdw) are missing"
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
endif
