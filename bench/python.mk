$(BUILD)/bench/python_bench: | python
