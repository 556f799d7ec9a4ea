# `make python` puts the package and its copy of the library in $(BUILD)/python, from where pip packs it.
.PHONY: python lint-python

PYTHON_PACKAGE := $(wildcard python/papimem/*.py) python/papimem/py.typed

python: $(PYTHON_PACKAGE:%=$(BUILD)/%) $(BUILD)/python/papimem/$(SONAME)

$(BUILD)/python/papimem/%: python/papimem/%
	@mkdir -p $(@D) && cp $< $@

$(BUILD)/python/papimem/$(SONAME): $(BUILD)/lib/$(SONAME)
	@mkdir -p $(@D) && rm -f $@ && cp $< $@

lint: lint-python
lint-python:
	mypy --strict --python-version 3.8 --no-error-summary --cache-dir $(BUILD)/mypy python/backend.py python/papimem
	flake8 --max-line-length 120 python ctests/python ctests/report
