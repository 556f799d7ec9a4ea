FRAMEWORK_SOURCES += $(wildcard framework/fortran/*.c framework/high_level/*.c)

ifeq ($(SUBSTRATE),linux)
FRAMEWORK_SOURCES += $(wildcard components/perf_event/*.c)
$(call objects,framework/registry.c): ALL_CPPFLAGS += -DWITH_PERF_EVENT
endif

FORTRAN_HEADERS := $(addprefix $(BUILD)/include/,fpapi.h f77papi.h f90papi.h)

$(FORTRAN_HEADERS): $(BUILD)/include/%.h: framework/fortran/make-header include/papi.h include/papiStdEventDefs.h
	@mkdir -p $(@D)
	$< $* $(CC) >$@

$(call installs_in,$(FORTRAN_HEADERS),$$(INCLUDEDIR)/papimem,644)

include framework/fortran/build.mk
