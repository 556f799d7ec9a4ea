$(patsubst %,$(BUILD)/bench/%_bench,accuracy regions run report): $(BUILD)/obj/bench/recorder.o
$(BUILD)/bench/accuracy_bench: $(BUILD)/ctests/peak/mixture
