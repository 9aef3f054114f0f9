"""Runs crashtool as a user would, apart from the real user's home and caches."""
import json
import os
import shutil
import subprocess

from support.drivers import SYSTEM_POCL
from support.paths import CRASHTOOL

FOREIGN_SETTINGS = ("CRASHTOOL_", "OCL_ICD_", "OPENCL_", "POCL_", "PYOPENCL_", "DEBUGINFOD_",
                    "PYTEST_CURRENT_TEST")


class Tool:
    """A scratch folder with a crashtool home, cold kernel caches and PoCL as the only driver."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"

        vendors = folder / "vendors"
        vendors.mkdir(parents=True, exist_ok=True)
        shutil.copy(SYSTEM_POCL, vendors)

        self.env = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN_SETTINGS)}
        self.env.update(
            CRASHTOOL_HOME=str(self.home),
            XDG_CACHE_HOME=str(folder / "cache"),
            XDG_CONFIG_HOME=str(folder / "config"),
            OCL_ICD_VENDORS=str(vendors),
        )

    def execute(self, *command, env=None, status=None, **options):
        """Runs any command in the scratch folder. `status`, where given, is asserted."""
        options.setdefault("cwd", self.folder)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)

        done = subprocess.run([str(word) for word in command], env={**self.env, **(env or {})},
                              capture_output=True, errors="replace", **options)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def run(self, *arguments, status=0, **options):
        return self.execute(CRASHTOOL, *arguments, status=status, **options)

    def json(self, verb, *arguments, **options):
        return json.loads(self.run(verb, "--json", *arguments, **options).stdout)

    def record(self, *command, flags=(), **options):
        """Runs a program under `crashtool run`, however it ends."""
        return self.run("run", *flags, "--", *command, **{"status": None, **options})
