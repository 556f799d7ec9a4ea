"""csv_readers.py REPORT READER...: awkward names come back from each reader as the text that they were."""

import csv
import gzip
import subprocess
import sys
from urllib.parse import quote
from xml.etree import ElementTree

PLAIN = ["solve", "./a.out", "/bin/sh -c 'a, b'", 'say "hi", twice', "two\nlines", "größe", "装载",
         "march on", "may", "_x"]
MISREAD = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1+1", " =1+1", '=HYPERLINK("a")', "007", "1e5", ".5", "1-2",
           "12:30", "50%", "$5", "€5", "(3)", "#N/A", "NA", "nan", "null", "None", "TRUE", "inf",
           "MAR1", "Sept 2", "'quoted", "＝1+1", "<NA>"]
NAMES = PLAIN + MISREAD


def read_csv():
    with open("names.csv", newline="", encoding="utf-8") as file:
        return [(row["region"], row["command"]) for row in csv.DictReader(file) if row["series"] == "process"]


def read_pandas():
    import pandas
    rows = pandas.read_csv("names.csv").query("series == 'process'")
    assert rows.bytes.dtype == "int64" and rows.time_s.dtype == "float64"
    return list(zip(rows.region, rows.command))


def read_spreadsheet():
    subprocess.run(["ssconvert", "names.csv", "names.gnumeric"], check=True)
    rows = {}
    for cell in ElementTree.parse(gzip.open("names.gnumeric")).iterfind(".//{*}Cell"):
        is_text = cell.get("ValueType") == "60"
        rows.setdefault(cell.get("Row"), {})[cell.get("Col")] = cell.text if is_text else None
    return [(row["6"], row["7"]) for row in rows.values() if row["2"] == "process"]


with open("names.rec", "w") as recording:
    recording.write("papimem-recording 1\nrun a\nhost 0 0 1000 a\n")
    for number, name in enumerate(map(quote, NAMES)):
        recording.write(f"process {number} {number + 1} - - {name}\nname {number} 0 {name}\nsample {number} 1 1 0\n")
subprocess.run([sys.argv[1], "--csv", "names.csv", "names.rec"], check=True, stdout=subprocess.DEVNULL)

for reader in sys.argv[2:]:
    for name, fields in zip(NAMES, globals()["read_" + reader](), strict=True):
        marked = name if name in PLAIN else "'" + name
        # A spreadsheet may take the apostrophe as its own sign for text, and drop it.
        assert set(fields) <= ({name, marked} if reader == "spreadsheet" else {marked}), (reader, name, fields)
