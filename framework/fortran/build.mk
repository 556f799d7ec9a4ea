# A .mod file belongs to one compiler, so the module's source is installed, and compiled too if there is a compiler:
# FC, or else a gfortran for the CPU that CC compiles for. `make FC=` leaves it out.
cpu_of = $(firstword $(subst -, ,$(1)))
ifeq ($(origin FC),default)
FC := $(if $(filter $(call cpu_of,$(TARGET)),$(call cpu_of,$(shell gfortran -dumpmachine 2>/dev/null))),gfortran)
endif
FORTRAN_MODULE := $(if $(FC),$(if $(shell command -v $(firstword $(FC))),$(BUILD)/include/papimem.mod))

$(BUILD)/include/papimem.f90: framework/fortran/papimem.f90
	@mkdir -p $(@D) && cp $< $@

# Compilers agree on no option for where modules go, and leave an unchanged one with its old date.
$(BUILD)/include/papimem.mod: $(BUILD)/include/papimem.f90 $(BUILD)/include/f90papi.h $(BUILD)/settings/FC
	cd $(@D) && $(FC) -c papimem.f90 && rm papimem.o && touch papimem.mod

$(call installs_in,$(BUILD)/include/papimem.f90 $(FORTRAN_MODULE),$$(INCLUDEDIR)/papimem,644)
