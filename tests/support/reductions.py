"""What the minimizer's tests and its benchmark both need."""
import re
import sys

from support.paths import APPS

TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\d[\w.]*|\w+|'
                   r'<<=|>>=|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S')

# What must be left in a reduced kernel for it to be the same bug.
HEART_OF_THE_BUG = {
    "escaped-particle": r"density\(.*\bpos\b.*cell_start\[|density\(.*cell_start\[.*\bpos\b",
    "goto-into-barrier-loop": r"smooth\(.*barrier.*goto",
    "printf-wide-vector": r"digest\(.*printf\(\"%v8lx",
    "array-take-wild-index": r"take\(.*src0\w*\[",
}


def count_tokens(source):
    """Counted apart from crashtool's own count, for source without comments."""
    return len(TOKEN.findall(source))


def keeps_its_bug(program, source):
    return bool(re.search(HEART_OF_THE_BUG[program], source, re.DOTALL))


def capture_large_particles(tool):
    """Leaves the report of escaped-particle-large.py, with all its calls and data."""
    tool.record(sys.executable, APPS / "escaped-particle-large.py", flags=["--exact"],
                env={"CRASHTOOL_BUDGET": "4G"})
    return tool
