NAME = memory
include ../../Makefile_comp_tests.target

memory_tests: memory_basic

memory_basic: memory_basic.c $(UTILOBJS) $(PAPILIB)
	$(CC) -std=gnu11 $(CFLAGS) $(OPTFLAGS) $(INCLUDE) -o $@ $< $(UTILOBJS) $(PAPILIB) $(LDFLAGS) -pthread

clean:
	rm -f memory_basic
