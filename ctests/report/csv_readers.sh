#!/usr/bin/env bash
# The CSV in the programs that it is meant for, which are too large to install for `make test`.
# shellcheck source=ctests/support/test.sh
. ctests/support/test.sh

# Debian's pandas is for Debian's Python.
test_pandas_reads_names_as_text() { /usr/bin/python3 "$ROOT/ctests/report/csv_readers.py" "$BUILD/bin/papi_mem_report" pandas; }

test_a_spreadsheet_reads_names_as_text() {
    HOME=$PWD LC_ALL=C.UTF-8 python3 "$ROOT/ctests/report/csv_readers.py" "$BUILD/bin/papi_mem_report" spreadsheet
}

run_cases
