$(BUILD)/ctests/residency/%: TEST_LDFLAGS := -Wl,--wrap=ioctl,--wrap=syscall,--wrap=uname
