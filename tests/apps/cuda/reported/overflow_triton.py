"""A row times its stride does not fit in 32 bits.

After github.com/triton-lang/triton/issues/6748.
"""
import torch
import triton
import triton.language as tl


@triton.jit
def clear_heads(table, stride, BLOCK: tl.constexpr):
    start = tl.program_id(0) * stride  # overflows
    tl.store(table + start + tl.arange(0, BLOCK), 0)  # faults


table = torch.empty((3, 1100000000), dtype=torch.int8, device="cuda")
clear_heads[(3,)](table, table.stride(0), BLOCK=128)  # at fault
torch.cuda.synchronize()
