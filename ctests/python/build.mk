.PHONY: test-pip

test-programs: $(if $(filter $(ONLY),ctests/python/python_test.sh),python)

test-pip:
	@ctests/run ctests/python/install.sh
