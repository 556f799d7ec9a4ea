# The report's page in real browsers. BROWSERS=chromium and CASE=WORDS narrow `make test-page`.
.PHONY: test-page lint-page format-page page-screenshots

BROWSERS ?= chromium firefox
PAGE_TOOLS := $(BUILD)/page/node_modules/.package-lock.json
PAGE_NODE := BUILD='$(abspath $(BUILD))' BROWSERS='$(BROWSERS)' node
BIOME := $(BUILD)/page/node_modules/.bin/biome check --error-on-warnings --max-diagnostics=none

$(PAGE_TOOLS): ctests/page/package.json ctests/page/package-lock.json
	@mkdir -p $(BUILD)/page
	cp $^ $(BUILD)/page
	cd $(BUILD)/page && npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error

test-page: $(BUILD)/bin/papi_mem_report $(PAGE_TOOLS)
	$(PAGE_NODE) --test-reporter=spec ctests/page/run.js "$(CASE)"

page-screenshots: $(BUILD)/bin/papi_mem_report $(PAGE_TOOLS)
	$(PAGE_NODE) ctests/page/screenshots.js $(BUILD)/page/screenshots $(RUNS)

lint-page: $(PAGE_TOOLS)
	$(BIOME)

format-page: $(PAGE_TOOLS)
	$(BIOME) --write
