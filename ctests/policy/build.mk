ifeq ($(SUBSTRATE),linux)
$(BUILD)/ctests/policy/policy_test: $(call objects,$(POLICY_SOURCES))
else
EXCEPT += ctests/policy/%
endif
