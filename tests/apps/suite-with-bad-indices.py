"""A project's tests, two of which crash in a kernel. The last one expects an error."""
import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest


@pytest.fixture(scope="module")
def queue():
    return cl.CommandQueue(cl.create_some_context(interactive=False))


@pytest.mark.parametrize("index", [0, 2000000000, 3, -2000000000])
def test_take(queue, index):
    values = cl.array.to_device(queue, np.arange(4, dtype=np.float32))
    indices = cl.array.to_device(queue, np.array([index], dtype=np.int32))
    assert cl.array.take(values, indices).get()[0] == index


def test_an_empty_buffer_is_refused(queue):
    with pytest.raises(cl.Error):
        cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 0)
