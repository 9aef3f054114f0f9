"""Gathers with a Triton kernel. With "bad", one index is far out of range."""
import sys

import torch
import triton
import triton.language as tl


@triton.jit
def gather(out, values, indices, count, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    chosen = tl.load(indices + i, mask=i < count, other=0)
    tl.store(out + i, tl.load(values + chosen), mask=i < count)


indices = 999 - torch.arange(1000, dtype=torch.int32, device="cuda")
if sys.argv[1] == "bad":
    indices[613] = 2000000000

values = torch.arange(1000, dtype=torch.float32, device="cuda") * 2
out = torch.empty_like(values)
gather[(4,)](out, values, indices, 1000, BLOCK=256)  # at fault
print((out * 2).sum().item())
