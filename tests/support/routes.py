"""Ways for the number 42 to reach the start of a buffer. Each adds its calls to a Handmade trace,
and gives the buffer."""
from support.handmade import ints, pointer

MAP_WRITE = 1 << 1
INT_PIXELS = [0x10B5, 0x10D9]  # CL_RGBA, CL_SIGNED_INT32
IMAGE_2D = 0x10F1
ORIGIN = [0, 0, 0]


def through_transfers(trace):
    """Write, copy, rectangles, a sub-buffer and a map."""
    first, second, third = (trace.buffer(1024) for _ in range(3))
    trace.clEnqueueFillBuffer(buffer=first, pattern=ints(7), pattern_size=4, size=1024)
    trace.clEnqueueWriteBuffer(buffer=first, offset=8, size=4,
                               pointer=pointer(trace.region(4), 0, ints(42)))
    trace.clEnqueueCopyBuffer(**{"from": first}, to=second, from_offset=8, to_offset=16, size=4)
    trace.clEnqueueCopyBufferRect(**{"from": second}, to=third, from_origin=[16, 0, 0],
                                  to_origin=[512, 0, 0], region=[4, 1, 1])
    trace.clEnqueueReadBufferRect(buffer=third, blocking=1, origin=ORIGIN, host_origin=ORIGIN,
                                  region=[8, 2, 1], pointer=pointer(trace.region(16), 16))
    trace.clEnqueueMigrateMemObjects(count=2, mems=[first, third])
    return trace.make("mem", "clCreateSubBuffer", {"size": 4}, buffer=third, type=0x1220,
                      region=[512, 4])


def through_large_upload(trace):
    return trace.buffer(1 << 20, ints(42) * (1 << 18))


def through_mapping(trace):
    buffer = trace.buffer(64)
    mapping = trace.make("mapping", "clEnqueueMapBuffer", {"size": 64}, queue=trace.queue,
                         buffer=buffer, blocking=1, flags=MAP_WRITE, size=64)
    trace.hostWrite(pointer=pointer(mapping, 0, ints(42)))
    trace.clEnqueueUnmapMemObject(mem=buffer, pointer=pointer(mapping))
    return buffer


def through_image(trace):
    image = trace.make("mem", "clCreateImage", {"size": 64}, context=trace.context,
                       format=INT_PIXELS, desc=[IMAGE_2D, 2, 2, 0, 0, 0, 0, 0, 0, None])
    trace.clEnqueueFillImage(image=image, color=ints(1, 1, 1, 1), origin=ORIGIN, region=[2, 2, 1])
    trace.clEnqueueWriteImage(image=image, origin=[1, 1, 0], region=[1, 1, 1],
                              pointer=pointer(trace.region(16), 0, ints(42, 0, 0, 0)))
    buffer = trace.buffer(16)
    trace.clEnqueueCopyImageToBuffer(**{"from": image}, to=buffer, from_origin=[1, 1, 0],
                                     region=[1, 1, 1])
    return buffer


def through_threads(trace):
    """Each write must come after the one before it, on another thread."""
    buffer = trace.buffer(4)
    for value in range(43):
        trace.clEnqueueWriteBuffer(buffer=buffer, blocking=1, size=4, entry={"thread": value % 3},
                                   pointer=pointer(trace.region(4), 0, ints(value)))
    return buffer


def through_callback(trace):
    """The write waits behind an event that only the callback sets."""
    buffer = trace.buffer(4)
    ready, gate = (trace.make("event", "clCreateUserEvent", context=trace.context) for _ in "12")
    written, callback = trace.object("event"), trace.object("callback")
    trace.clEnqueueWriteBuffer(buffer=buffer, size=4, pointer=pointer(trace.region(4), 0, ints(42)),
                               wait_count=2, wait_list=[ready, gate], event=written)
    trace.clSetEventCallback(event=ready, state=0, notify=callback)
    trace.clSetUserEventStatus(event=ready, state=0)
    trace.clSetUserEventStatus(event=gate, state=0,
                               entry={"thread": 1, "callback": callback["object"]})
    trace.clFlush(queue=trace.queue)
    trace.hostPoll(event=written)
    return buffer


def through_repeats(trace):
    buffer = trace.buffer(4, ints(2))
    count = trace.kernel("count", "kernel void count(global int *n) { ++*n; }")
    trace.launch(count, buffer, entry={"repeats": 39})
    return buffer


def through_loops(trace):
    """A counted argument and an event in each of many rounds."""
    buffer = trace.buffer(4, ints(42 - sum(range(0, 900, 3))))
    add = trace.kernel("add", "kernel void add(global int *sum, int step) { *sum += step; }")
    trace.set(add, 0, buffer)
    for step in range(0, 900, 3):
        event = trace.object("event")
        trace.set(add, 1, step)
        trace.launch(add, event=event)
        trace.clReleaseEvent(event=event)
    return buffer
