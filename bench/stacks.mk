$(BUILD)/bench/stacks_bench: $(BUILD)/obj/bench/recorder.o $(BUILD)/bench/seeded

$(BUILD)/bench/seeded: ctests/holders/programs/seeded.c
	@mkdir -p $(@D)
	$(CC) -O2 -g -D_GNU_SOURCE -pthread -o $@ $<
