ifeq ($(SUBSTRATE),linux)
POLICY_SOURCES := $(wildcard recorder/sampler/policy/*.c)
papi_mem_run_SOURCES += $(POLICY_SOURCES) $(wildcard recorder/sampler/*.c recorder/wrapper/*.c substrate/linux/job/*.c)
endif
