"""Shows each cmocka test of tests/unit/*_test.c to pytest as a test of its own."""
import functools
import os
import re
import subprocess

import pytest

from support.paths import BUILD, ROOT


def pytest_collect_file(parent, file_path):
    if file_path.name.endswith("_test.c"):
        return CmockaFile.from_parent(parent, path=file_path)
    return None


@functools.cache
def run_program(name):
    return subprocess.run([BUILD / "tests" / name], cwd=ROOT, errors="replace", timeout=600,
                          env={**os.environ, "G_SLICE": "always-malloc"},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


class CmockaFile(pytest.File):
    def collect(self):
        for name in re.findall(r"cmocka_unit_test\w*\(\s*(\w+)", self.path.read_text()):
            yield CmockaTest.from_parent(self, name=name)


class CmockaTest(pytest.Item):
    def runtest(self):
        done = run_program(self.path.stem)
        if f"[  SKIPPED ] {self.name}\n" in done.stdout:
            pytest.skip("Oclgrind is not installed")

        passed = f"[       OK ] {self.name}\n" in done.stdout
        # A sanitizer's complaint at exit belongs to no single test, so it fails them all.
        bad_exit = done.returncode != 0 and "[  FAILED  ]" not in done.stdout
        if not passed or bad_exit:
            pytest.fail(done.stdout, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name
