"""Where the tests find the source tree and what was built from it."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
APPS = ROOT / "tests" / "apps"
FIXTURES = ROOT / "tests" / "fixtures"
BUILD = Path(os.environ.get("CRASHTOOL_BUILD", ROOT / "build"))
CRASHTOOL = BUILD / "bin" / "crashtool"
RECORDER = BUILD / "lib" / "libcrashtool.so"
