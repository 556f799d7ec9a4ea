$(BUILD)/bench/page_bench: | $(PAGE_TOOLS)
