"""The figures against /proc and papi_mem_info, and the records against the C headers."""

import ctypes
import json
import os
import re
import resource
import subprocess
import unittest
from pathlib import Path

import papimem
from papimem import _hierarchy, _process

MIB = 1 << 20
ROOT = Path(__file__).parents[2]


def utility(*options):
    program = Path(os.environ["PYTHONPATH"]).parent / "bin/papi_mem_info"
    return json.loads(subprocess.check_output([program, "--json", *options]))


def kernel_figure(path, key):
    return int(re.search(rf"^{key}:\s*(\d+)", Path(path).read_text(), re.MULTILINE)[1]) * 1024


class Calls(unittest.TestCase):
    def test_process_figures(self):
        before = papimem.resident()
        table = b"x" * (64 * MIB)
        figures = papimem.process()
        self.assertAlmostEqual(figures.resident - before, len(table), delta=4 * MIB)
        self.assertAlmostEqual(figures.size, kernel_figure("/proc/self/status", "VmSize"), delta=2 * MIB)
        self.assertEqual(figures.page_size, os.sysconf("SC_PAGESIZE"))
        self.assertIsNone(figures.pss)
        self.assertGreater(papimem.process(os.getpid(), pss=True).pss, len(table))

    def test_limit(self):
        limit = papimem.limit()
        self.assertEqual(limit.node_total, kernel_figure("/proc/meminfo", "MemTotal"))
        self.assertTrue(0 < limit.headroom < limit.node_total)
        self.assertEqual(limit.size_limit, resource.getrlimit(resource.RLIMIT_AS)[0] & papimem.UNLIMITED)

    def test_failures_name_their_cause(self):
        for call in papimem.process, papimem.resident, papimem.limit:
            self.assertRaises(ProcessLookupError, call, 2**31 - 1)
            self.assertRaisesRegex(ValueError, "not a pid", call, 2**32)
            self.assertRaises(TypeError, call, "1")
            self.assertRaises(TypeError, call, 1.0)
        self.assertRaisesRegex(papimem.Error, "No such file", papimem.hierarchy, "missing")

    def test_hierarchy(self):
        captures = [path for path in (ROOT / "ctests/hardware/fixtures").iterdir() if path.is_dir()]
        for capture in None, *captures:
            found = papimem.hierarchy(capture)
            expected = utility("--from", capture) if capture else utility()
            for key in "caches", "tlbs":
                records = json.loads(json.dumps([record._asdict() for record in getattr(found, key)]))
                for record, printed in zip(records, expected[key]):
                    for name in record.keys() - {"cpus"}:
                        self.assertEqual(record[name] or None, printed[name] or None, (capture, name))
                self.assertEqual(len(records), len(expected[key]))
        found = papimem.hierarchy()
        self.assertEqual(len(found.cpus), os.cpu_count())
        self.assertIn(min(os.sched_getaffinity(0)), found.kinds[0].cpus)
        self.assertEqual(found.page_size, os.sysconf("SC_PAGESIZE"))

    def test_the_records_are_those_of_the_headers(self):
        claims = []
        for name, fields, record in [("process", papimem.Process._fields, _process._ProcessRecord),
                                     ("limit", papimem.Limit._fields, _process._LimitRecord)]:
            claims += [f"offsetof(papimem_{name}_t, {field}) == {8 * at}" for at, field in enumerate(fields)]
            claims.append(f"sizeof(papimem_{name}_t) == {ctypes.sizeof(record)}")
        for name in "cpus", "cache", "tlb", "core_kind", "numa_node", "hierarchy":
            record = getattr(_hierarchy, "_" + name.title().replace("_", ""))
            claims += [f"offsetof(papimem_{name}_t, {field}) == {getattr(record, field).offset}"
                       for field, _ in record._fields_ if field != "reserved"]
            claims.append(f"sizeof(papimem_{name}_t) {'>=' if name == 'hierarchy' else '=='} {ctypes.sizeof(record)}")
        source = "#include <papimem.h>\n" + "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
        subprocess.run(["cc", "-fsyntax-only", f"-I{ROOT}/include", "-xc", "-"], input=source.encode(), check=True)


unittest.main()
