"""Exported programs make each kind of call and host step as it was recorded."""
import random
import signal
import struct

import pytest

from support.exports import build, export, in_one_line, prepare, run_export
from support.handmade import (FINE_GRAINED, IN_KERNEL, OUTPUT, SIGSEGV, TRIPWIRE, USE_HOST_PTR,
                              Handmade, ints, pointer, wild)
from support.routes import (through_callback, through_image, through_loops, through_mapping,
                            through_repeats, through_threads, through_transfers)

slow = pytest.mark.slow
BOTH = ["c", pytest.param("python", marks=slow)]

# Each program ends in a check that faults on anything but the right value.
INSIST = TRIPWIRE + "kernel void insist(global int *data, int wanted) { trip(*data != wanted, 1); }"


def ends_well(tool, format):
    done = run_export(tool, format)
    assert (done.returncode, done.stdout) == (0, "No fault.\n"), done.stderr


ROUTES = [through_transfers, through_mapping, through_image, through_threads, through_repeats,
          through_loops]


@pytest.mark.parametrize("format", BOTH)
def test_value_arrives_by_every_route(tool, format):
    trace = Handmade()
    insist = trace.kernel("insist", INSIST)
    for route in ROUTES + ([through_callback] if format == "c" else []):
        trace.launch(insist, route(trace), 42)
    ends_well(trace.store(tool), format)


@pytest.mark.parametrize("format", BOTH)
def test_wrong_value_would_be_noticed(tool, format):
    trace = Handmade()
    trace.launch(trace.kernel("insist", INSIST), through_mapping(trace), 41)
    assert run_export(trace.store(tool), format).returncode == -SIGSEGV


def test_rounds_become_a_loop(tool):
    trace = Handmade()
    through_loops(trace)
    text = export(trace.store(tool), "c")
    assert "for (long i = 0; i < 300; i++) {" in text
    assert "&(cl_int){3 * i})); /* step */" in text
    assert text.count("clEnqueueNDRangeKernel(") == 1


@pytest.mark.parametrize("format", BOTH)
def test_data_of_every_shape_arrives_bit_for_bit(tool, format):
    dice = random.Random(1)
    floats = [0.1, -0.0, 1e-45, 3.4e38, 1, 2, 3, 4, 5, 0, 0, 7.5, 7.5, 7.5, 7.5]
    shapes = [
        ("float", struct.pack("15f", *floats)),
        ("float", struct.pack("2fI", 1.5, float("inf"), 0x7FC00123)),
        ("double", struct.pack("40d", *(dice.random() for _ in range(40)))),
        ("long", struct.pack("3q", -2**63, 2**63 - 1, -1)),
        ("ulong", struct.pack("2Q", 2**64 - 1, 2**63)),
        ("int", ints(*range(100, -100, -5), 0, 0, 9)),
        ("char", struct.pack("5b", -128, 127, 0, -1, 5)),
        ("ushort", bytes(64) + dice.randbytes(200) + bytes(64)),
        ("uint", dice.randbytes(100000)),
    ]
    source = TRIPWIRE + "".join(
        f"kernel void sum{index}(global {type} *data, int size, uint wanted) {{"
        "uint sum = 0; for (int i = 0; i < size; i++) sum = sum * 31 + ((global uchar *)data)[i];"
        "trip(sum != wanted, 1); }\n" for index, (type, _) in enumerate(shapes))

    trace = Handmade()
    program = trace.program(source)
    trace.clBuildProgram(program=program, **trace.on_device)
    for index, (_, data) in enumerate(shapes):
        wanted = 0
        for byte in data:
            wanted = (wanted * 31 + byte) % 2**32

        # The second write must also undo the first.
        buffer, region = trace.buffer(len(data)), trace.region(len(data))
        for contents in (b"\1" * len(data), data):
            trace.clEnqueueWriteBuffer(buffer=buffer, blocking=1, size=len(data),
                                       pointer=pointer(region, 0, contents))
        trace.launch(trace.kernel(f"sum{index}", program=program), buffer, len(data),
                     struct.pack("I", wanted))
    ends_well(trace.store(tool), format)


def test_sparse_data_is_a_few_assignments_named_after_the_parameter(tool):
    trace = Handmade()
    scale = trace.kernel("scale", "kernel void scale(global float *weights, float gain) {}")
    weights = struct.pack("1024f", *[0] * 37, 2.5, *[0] * 62, *[1] * 924)
    trace.launch(scale, trace.buffer(4096, weights), struct.pack("f", 0.5))

    text = export(trace.store(tool), "c")
    assert "weights_data[37] = 2.5f;" in text
    assert "for (long n = 0; n < 924; n++)\n        weights_data[100 + n] = 1.0f;" in text
    assert "sizeof(cl_mem), &weights_buf));" in text
    assert "&(cl_float){0.5f})); /* gain */" in text
    assert "mmap" not in text and "pthread" not in text


def test_large_data_goes_in_a_file_beside_the_program(tool):
    trace = Handmade()
    trace.trip_on(trace.buffer(1 << 20, random.Random(1).randbytes(1 << 20)), 0)
    (tool.folder / "out").mkdir()

    done = trace.store(tool).run("export", "last", "-f", "c", "-o", "out/x.c", "--no-check")
    data, = (tool.folder / "out").glob("*.data")
    text = (tool.folder / "out" / "x.c").read_text()
    assert data.name in done.stderr and f"Needs: {data.name}" in in_one_line(text)
    assert len(text) < 4000

    missing = tool.execute(*build(tool, text), status=1)
    assert f"{data.name} must be in the current folder" in missing.stderr

    assert export(tool, "c") == text
    assert (tool.folder / data.name).read_bytes() == data.read_bytes()


@slow
@pytest.mark.parametrize("format", ["c", "python"])
def test_svm_addresses_inside_data_are_moved(tool, format):
    trace = Handmade()
    head, tail = (trace.make("svm", "clSVMAlloc", {"size": 64, "address": address},
                             context=trace.context, flags=FINE_GRAINED, size=64)
                  for address in (0x5000000, 0x6000000))
    trace.hostWrite(pointer=pointer(tail, 0, ints(42), offset=16))
    trace.hostWrite(pointer=pointer(head, 0, struct.pack("Q", 0x6000000 + 16), offset=8))
    follow = trace.kernel("follow", TRIPWIRE + "kernel void follow(global ulong *link)"
                          "{ trip(*(global int *)*link != 42, 1); }")
    trace.launch(follow, pointer(head, offset=8))
    ends_well(trace.store(tool), format)


@slow
@pytest.mark.parametrize("format", ["c", "python"])
def test_linked_units_contexts_and_failed_calls(tool, format):
    trace = Handmade()
    trace.make("context", "clCreateContext", device_count=2,
               devices=[trace.device, trace.object("device")],
               properties=[0x1084, trace.platform, 0])
    trace.make("context", "clCreateContextFromType", type=1 << 2)  # a GPU
    trace.clCreateBuffer(context=trace.context, size=0, entry={"status": -61})

    unit = trace.program('#include "wanted.h"\n' + INSIST +
                         "kernel void other(global int *data) { trip(*data != WANTED, 1); }")
    trace.clCompileProgram(program=unit, header_count=1, header_names=["wanted.h"],
                           headers=[trace.program("#define WANTED 42\n")], **trace.on_device)
    linked = trace.make("program", "clLinkProgram", context=trace.context, input_count=1,
                        inputs=[unit], **trace.on_device)
    kernels = [trace.object("kernel", name=name) for name in ("other", "insist")]
    trace.clCreateKernelsInProgram(program=linked, capacity=2, kernels=kernels)
    trace.launch(kernels[0], trace.buffer(4, ints(42)))
    ends_well(trace.store(tool), format)


@pytest.mark.parametrize("format", BOTH)
def test_alignment_and_guard_page(tool, format):
    trace = Handmade()
    region = trace.region(64, address=0x7F0000001030)
    source = TRIPWIRE + """
        kernel void bits(global char *p) { trip((ulong)p % 4096 != 48, 1); printf("aligned\\n"); }
        kernel void fill(global int *out) { out[get_global_id(0)] = 1; }"""
    trace.launch(trace.kernel("bits", source),
                 trace.buffer(64, flags=USE_HOST_PTR, host_ptr=pointer(region, 64)))
    trace.clFinish(queue=trace.queue)
    guarded = trace.make("mem", "clCreateBuffer", {"size": 3996, "guarded": True},
                         context=trace.context, size=3996)
    trace.launch(trace.kernel("fill", source), guarded, items=1000)

    done = run_export(trace.store(tool), format)
    assert (done.returncode, done.stdout) == (-SIGSEGV, "aligned\n")


def freed_under_a_write():
    trace = Handmade()
    gate = trace.make("event", "clCreateUserEvent", context=trace.context)
    region = trace.region(4096)
    trace.clEnqueueWriteBuffer(buffer=trace.buffer(4096), size=4096, pointer=pointer(region, 4096),
                               wait_count=1, wait_list=[gate])
    trace.hostFree(pointer=pointer(region))
    return trace


def test_freed_host_memory_faults_in_c_and_is_refused_in_python(tool):
    freed_under_a_write().store(tool, {"signal": SIGSEGV, "place": "driver"})
    assert run_export(tool, "c").returncode == -SIGSEGV

    refusal = tool.run("export", "last", "--format", "python", status=1)
    assert refusal.stdout == ""
    assert refusal.stderr == ("crashtool: PyOpenCL cannot express host memory that is freed while "
                              "a transfer needs it; use --format c\n")


def test_a_queue_is_finished_until_its_last_release(tool):
    trace = Handmade()
    trace.clRetainCommandQueue(queue=trace.queue)
    trace.trip_on(trace.buffer(4, ints(42)), 42)
    trace.clReleaseCommandQueue(queue=trace.queue)
    assert "clFinish(queue)" in export(trace.store(tool), "c")

    trace.clReleaseCommandQueue(queue=trace.queue)
    assert "clFinish(queue)" not in export(trace.store(tool), "c")


def test_python_keeps_host_memory_that_is_given_as_svm(tool):
    trace = Handmade()
    svm = trace.make("svm", "clSVMAlloc", {"size": 64}, context=trace.context, flags=1, size=64)
    trace.clEnqueueSVMMemcpy(to=pointer(trace.region(64), 64), size=64,
                             **{"from": pointer(svm, 64)})
    assert "cl.SVM(data), cl.SVM(svm)" in export(trace.store(tool), "python")


def test_python_refuses_a_transfer_from_a_null_pointer(tool):
    trace = Handmade()
    trace.clEnqueueWriteBuffer(buffer=trace.buffer(4), size=4, entry={"status": -30})
    refusal = trace.store(tool).run("export", "last", "--format", "python", status=1)
    assert "cannot express a null or wild pointer" in refusal.stderr


def test_python_gives_a_number_for_what_pyopencl_does_not_name(tool):
    trace = Handmade()
    trace.make("mem", "clCreateImage2D", context=trace.context, width=2, height=2,
               format=[0x10B7, 0x10D2])  # CL_ARGB, CL_UNORM_INT8
    assert "(4279, cl.channel_type.UNORM_INT8)" in export(trace.store(tool), "python")


def test_python_makes_images_and_samplers(tool):
    trace = Handmade()
    through_image(trace)
    for properties in [None, [0x1152, 0, 0]]:  # CL_SAMPLER_NORMALIZED_COORDS
        trace.make("sampler", "clCreateSamplerWithProperties", context=trace.context,
                   properties=properties)
    ends_well(trace.store(tool), "python")


def test_only_allowed_settings_are_set(tool):
    trace = Handmade()
    trace.environment = {"POCL_WORK_GROUP_METHOD": "loops", "LD_PRELOAD": "/tmp/evil.so"}
    text = export(trace.store(tool), "c")
    assert 'setenv("POCL_WORK_GROUP_METHOD", "loops", 0);' in text
    assert "evil" not in text


@pytest.mark.parametrize("format", BOTH)
def test_platform_and_device_can_be_chosen(tool, format):
    command = prepare(tool, format, export(Handmade().store(tool), format))
    tool.execute(*command, 0, 0, status=0)
    tool.execute(*command, 1, status=1)
    tool.execute(*command, 0, 1, status=1)


# ---- The check


def wild_query():
    trace = Handmade()
    trace.clGetMemObjectInfo(mem=wild(0x1FFFF000E), name=0x1102, value_size=8, value=OUTPUT,
                             entry={"ended": 0})
    return trace


IN_QUERY = {"signal": SIGSEGV, "place": "call", "call": "clGetMemObjectInfo"}


def test_check_is_stated_and_kept(tool):
    unchecked = export(wild_query().store(tool, IN_QUERY), "c")
    assert "has not been built or run" in unchecked and "reproducer" not in unchecked

    checked = export(tool, "c", check=True)
    assert "This program was compiled and run on PoCL" in in_one_line(checked)
    assert "faulted that way in 3 of 3 runs." in in_one_line(checked)

    assert export(tool, "c") == checked
    assert "has not been built or run" in export(tool, "python")


@pytest.mark.parametrize("trace, fault, words", [
    (Handmade, IN_QUERY, "it ran to its end"),
    (wild_query, {**IN_QUERY, "signal": signal.SIGABRT}, "it died of SIGSEGV"),
    (wild_query, IN_KERNEL, 'its fault is "SIGSEGV in clGetMemObjectInfo'),
])
def test_program_that_faults_otherwise_is_no_reproducer(tool, trace, fault, words):
    text = in_one_line(export(trace().store(tool, fault), "c", check=True))
    assert f"did not show the fault: {words}" in text
    assert "reproducer" not in text


def test_check_that_cannot_be_made_says_why(tool):
    wild_query().store(tool, IN_QUERY)
    text = in_one_line(export(tool, "c", check=True, env={"PATH": str(tool.folder / "empty")}))
    assert "This program could not be checked: " in text and "bubblewrap" in text
    assert "reproducer" not in text
