"""Gathers with a Pallas kernel, as JAX itself clamps indices. With "bad", one is wild."""
import sys

import jax
import jax.numpy as jnp
from jax.experimental import pallas
from jax.experimental.pallas import triton


def gather(values, indices, out):
    out[...] = values[indices[...]]


indices = 1023 - jnp.arange(1024, dtype=jnp.int32)
if sys.argv[1] == "bad":
    indices = indices.at[613].set(-2000000000)

values = jnp.arange(1024, dtype=jnp.float32) * 2
kernel = pallas.pallas_call(gather, jax.ShapeDtypeStruct((1024,), jnp.float32), name="gather",
                            compiler_params=triton.CompilerParams())
out = kernel(values, indices)  # at fault
print((out * 2).sum())
