"""What a call costs the model as a trace grows. The cost stays level where it is linear."""
import subprocess
import tempfile
from pathlib import Path

from support.paths import BUILD, ROOT

PACKAGES = ("glib-2.0", "jansson", "nettle")


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()


def main():
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "model_scale"
        output("cc", "-O2", f"-I{ROOT}", ROOT / "tests/bench/model_scale.c", BUILD / "obj/shared.a",
               "-o", program, *output("pkg-config", "--cflags", "--libs", *PACKAGES))

        print(f"{'calls':>9}  {'index, ns a call':>16}  {'questions, ns a call':>20}")
        for calls in (10_000, 100_000, 1_000_000):
            index, questions = output(program, str(calls))
            print(f"{calls:9,}  {index:>16}  {questions:>20}", flush=True)


if __name__ == "__main__":
    main()
