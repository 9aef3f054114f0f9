"""Each kind of call and host step is played as it was recorded."""
import struct

import pytest

from support.handmade import (FINE_GRAINED, IN_KERNEL, OUTPUT, SIGSEGV, TRIPWIRE, USE_HOST_PTR,
                              Handmade, ints, pointer, replay, wild)
from support.routes import (through_callback, through_image, through_large_upload, through_mapping,
                            through_repeats, through_threads, through_transfers)


def reproduces(tool, trace, fault=IN_KERNEL, *flags):
    row = replay(trace.store(tool, fault), *flags)
    assert row["outcome"] == "reproduced", row
    return row


@pytest.mark.parametrize("route", [
    through_transfers, through_callback, through_threads,
    pytest.param(through_large_upload, marks=pytest.mark.slow),
    pytest.param(through_mapping, marks=pytest.mark.slow),
    pytest.param(through_image, marks=pytest.mark.slow),
    pytest.param(through_repeats, marks=pytest.mark.slow),
])
def test_value_arrives(tool, route):
    trace = Handmade()
    trace.trip_on(route(trace), 42)
    assert reproduces(tool, trace, IN_KERNEL, "--runs", 1)["detail"] == "SIGSEGV in kernel tripwire"


def test_svm_addresses_inside_data_are_moved(tool):
    trace = Handmade()
    addresses = [0x5000000, 0x6000000]
    head, tail = (trace.make("svm", "clSVMAlloc", {"size": 64, "address": address},
                             context=trace.context, flags=FINE_GRAINED, size=64)
                  for address in addresses)
    trace.hostWrite(pointer=pointer(tail, 0, ints(42), offset=16))
    trace.hostWrite(pointer=pointer(head, 0, struct.pack("Q", addresses[1] + 16), offset=8))

    # A stale address would fault too, so here the right value is what avoids the fault.
    follow = trace.kernel("follow", TRIPWIRE + "kernel void follow(global ulong *link)"
                          "{ trip(*(global int *)*link != 42, 1); }")
    trace.clSetKernelExecInfo(kernel=follow, name=0x11B6, size=8, value=[pointer(tail)])
    trace.launch(follow, pointer(head, offset=8))
    assert replay(trace.store(tool))["outcome"] == "passed"


@pytest.mark.slow
def test_units_are_compiled_linked_and_their_kernels_found_by_name(tool):
    trace = Handmade()
    header = trace.program("#define WANTED 42\n")
    unit = trace.program('#include "wanted.h"\n' + TRIPWIRE +
                         "kernel void other(global int *data) { trip(*data, WANTED); }")
    trace.clCompileProgram(program=unit, header_count=1, headers=[header],
                           header_names=["wanted.h"], **trace.on_device)
    linked = trace.make("program", "clLinkProgram", context=trace.context, input_count=1,
                        inputs=[unit], **trace.on_device)
    kernels = [trace.object("kernel", name=name) for name in ("other", "tripwire")]
    trace.clCreateKernelsInProgram(program=linked, capacity=2, kernels=kernels)
    trace.launch(kernels[0], trace.buffer(4, ints(42)))
    assert reproduces(tool, trace)["detail"] == "SIGSEGV in kernel other"


@pytest.mark.oclgrind
def test_several_devices_become_the_chosen_one(tool):
    trace = Handmade()
    other = trace.object("device")
    context = trace.make("context", "clCreateContext", device_count=2,
                         devices=[trace.device, other], properties=[0x1084, trace.platform, 0])
    trace.make("queue", "clCreateCommandQueueWithProperties", context=context, device=other,
               properties=[0x1093, 2, 0])
    trace.make("context", "clCreateContextFromType", type=1 << 2)  # a GPU
    trace.store(tool)
    assert [row["outcome"] for row in tool.json("replay", "last", "-a")] == ["passed", "passed"]


def test_only_the_faulting_context_is_played(tool):
    trace = Handmade()
    other = trace.make("context", "clCreateContext", **trace.on_device)
    trace.make("program", "clCreateProgramWithBuiltInKernels", context=other, names="nowhere",
               **trace.on_device)
    rejected = trace.clCreateBuffer(context=trace.context, size=0, entry={"status": -61})
    reproduces(tool, trace, {"signal": 6, "place": "rejected-call", "status": -61,
                             "call_number": rejected["began"]})


def test_wild_handle_reaches_the_driver(tool):
    trace = Handmade()
    trace.clGetMemObjectInfo(mem=wild(0x1FFFF000E), name=0x1102, value_size=8, value=OUTPUT,
                             entry={"ended": 0})
    fault = {"signal": SIGSEGV, "place": "call", "call": "clGetMemObjectInfo"}
    assert "clGetMemObjectInfo" in reproduces(tool, trace, fault)["detail"]


def test_freed_host_memory_is_gone_for_a_pending_write(tool):
    trace = Handmade()
    gate = trace.make("event", "clCreateUserEvent", context=trace.context)
    region = trace.region(4096)
    trace.clEnqueueWriteBuffer(buffer=trace.buffer(4096), size=4096, pointer=pointer(region, 4096),
                               wait_count=1, wait_list=[gate])
    trace.hostFree(pointer=pointer(region))
    row = reproduces(tool, trace, {"signal": SIGSEGV, "place": "driver"})
    assert "clEnqueueWriteBuffer" in row["detail"]


@pytest.mark.slow
@pytest.mark.parametrize("low_bits", [4, 48])
def test_host_pointer_keeps_its_alignment(tool, low_bits):
    trace = Handmade()
    region = trace.region(64, address=0x7F0000001000 + low_bits)
    buffer = trace.buffer(64, flags=USE_HOST_PTR, host_ptr=pointer(region, 64))
    bits = trace.kernel("bits", TRIPWIRE + "kernel void bits(global char *p, int wanted)"
                        "{ trip((ulong)p % 4096, wanted); }")
    trace.launch(bits, buffer, low_bits)
    reproduces(tool, trace)


def test_guard_page_catches_the_overrun_behind_a_corrupt_heap(tool):
    trace = Handmade()
    fill = trace.kernel("fill", "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }")
    trace.launch(fill, trace.buffer(4 * 999), items=1000)
    row = reproduces(tool, trace, {"signal": 6, "place": "heap", "message": "free(): invalid size"})
    assert row["detail"] == "SIGSEGV in kernel fill, at a guard page"


@pytest.mark.parametrize("direction", [1, pytest.param(-1, marks=pytest.mark.slow)])
def test_guard_page_catches_an_access_that_lands_in_mapped_memory(tool, direction):
    trace = Handmade()
    size = 1 << 20
    regions = [trace.region(size) for _ in range(3)]
    buffers = [trace.buffer(size, flags=USE_HOST_PTR, host_ptr=pointer(region, size))
               for region in regions]
    poke = trace.kernel("poke", "kernel void poke(global char *out, int at) { out[at] = 1; }")
    trace.launch(poke, buffers[1], size // 2 + direction * size)
    assert reproduces(tool, trace)["detail"] == "SIGSEGV in kernel poke, at a guard page"


def test_window_of_launches_is_narrowed_to_one(tool):
    trace = Handmade()
    tripwire, buffer = trace.kernel("tripwire"), trace.buffer(4, ints(17))
    launches = [trace.launch(tripwire, buffer, wanted)["began"] for wanted in range(50)]
    window = {**IN_KERNEL, "earliest_call_number": launches[0], "call_number": launches[-1]}
    assert reproduces(tool, trace, window)["detail"].endswith(f"narrowed to call {launches[17]}")


def test_deadlock_is_a_hang(tool):
    trace = Handmade()
    gate = trace.make("event", "clCreateUserEvent", context=trace.context)
    trace.clWaitForEvents(wait_count=1, wait_list=[gate], entry={"ended": 0})
    assert "clWaitForEvents" in reproduces(tool, trace, {"kind": "hang"})["detail"]


def test_what_cannot_be_played_is_named_and_never_passes(tool):
    trace = Handmade()
    done = trace.object("event")
    trace.clEnqueueNativeKernel(event=done)
    trace.clWaitForEvents(wait_count=1, wait_list=[done])
    row = replay(trace.store(tool), status=125)
    assert row["outcome"] == "inconclusive" and "clEnqueueNativeKernel" in row["detail"]


@pytest.mark.parametrize("wanted, status, outcome", [(42, 125, "flagged"), (7, 0, "passed")])
def test_clone_keeps_its_arguments_on_a_driver_without_clones(tool, wanted, status, outcome):
    trace = Handmade()
    kernel = trace.kernel("tripwire")
    trace.set(kernel, 0, trace.buffer(4, ints(42)))
    trace.set(kernel, 1, wanted)
    clone = trace.make("kernel", "clCloneKernel", {"name": "tripwire"}, kernel=kernel)
    trace.set(kernel, 1, 0)
    trace.launch(clone)
    assert replay(trace.store(tool), "--device", "oclgrind", status=status)["outcome"] == outcome
