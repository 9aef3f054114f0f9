# escaped-particle.c with ten times the source, 100,000 calls and 256 MiB of data.
# Capture it with `--exact` and a CRASHTOOL_BUDGET of 4G, so that the report holds all of that.
import re
from pathlib import Path

import numpy as np
import pyopencl as cl

COUNT = 64
COPIES = 10
STEPS = 50_000  # each a launch and the release of its event
MEBIBYTE = 1 << 20


def copies_of(source):
    names = re.findall(r"^\w[\w ]* (\w+)\(", source, re.MULTILINE)
    names += re.findall(r"^} (\w+);", source, re.MULTILINE)
    any_name = re.compile(rf"\b({'|'.join(names)})\b")
    return source + "".join(any_name.sub(rf"\1_{copy}", source) for copy in range(1, COPIES))


def particles(size):
    rows = np.ones((size // 48, 12), np.float32)
    index = np.arange(len(rows)) % COUNT
    rows[:, 0:3] = np.column_stack([index % 4, index // 4 % 4, index // 16]) + 0.5
    rows[:, 4:8] = (0.1, 0, 0, 0)
    rows[:, 9:12] = (1000, 0, 0)
    rows[37, 2] = 1e8
    return rows


def parameters():
    words = np.zeros(20, np.float32)
    words[6] = -9.8
    words[12:18] = (1, 1e-6, 1000, 20, 0.1, 0.5)
    words.view(np.uint32)[[8, 9, 10, 18]] = (4, 4, 8, COUNT)
    return words


context = cl.Context([cl.get_platforms()[0].get_devices()[0]])
queue = cl.CommandQueue(context)
text = Path(__file__).with_name("escaped-particle.cl").read_text()
program = cl.Program(context, copies_of(text)).build()

arrays = [
    particles(192 * MEBIBYTE),
    np.minimum(np.arange(256), COUNT).astype(np.uint32),
    np.full(64 * MEBIBYTE // 4, 0.01, np.float32),
    parameters(),
]
flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
buffers = [cl.Buffer(context, flags, hostbuf=array) for array in arrays]

# While this is unset the recorder makes no checkpoint, which would leave the earlier calls out.
pending = cl.UserEvent(context)

predict = program.predict
for step in range(STEPS):
    predict(queue, (COUNT,), (16,), *buffers)
queue.finish()
program.density(queue, (COUNT,), (16,), *buffers)
queue.finish()
