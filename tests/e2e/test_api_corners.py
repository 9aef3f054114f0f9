"""What the recorder makes of the API's less used rules, on a driver that runs nothing."""
import json
import struct

import pytest

from support.faults import ABRT, api_corners, only_report, recorded, trace_text

LEAST_BUDGET = {"CRASHTOOL_BUDGET": "4M"}


@pytest.fixture
def corner(tool, crashes):
    """corner(NAME) runs that part of api-corners.c, and gives the report."""
    program = api_corners(tool, crashes)

    def run(name, way="layer", env=None):
        recorded(tool, way, program, name, env=env, status=ABRT)
        return only_report(tool)
    return run


def calls(tool, name):
    entries = map(json.loads, trace_text(tool).splitlines())
    return [entry for entry in entries if entry.get("call") == name]


@pytest.mark.parametrize("way", ["layer", "preload"])
def test_gl_sharing_is_named(tool, corner, way):
    notes = corner("share_with_gl", way)["notes"]

    assert "A context is shared with OpenGL, which a replay cannot do." in notes
    assert ("The application called clCreateFromGLBuffer, clEnqueueAcquireGLObjects and "
            "clEnqueueReleaseGLObjects, which a replay cannot do.") in notes

    shared = calls(tool, "hostForeignCall")[0]["result"]["object"]
    assert calls(tool, "clSetKernelArg")[-1]["arguments"]["value"]["object"] == shared


def test_vendors_functions_and_native_kernels_are_named(corner):
    assert ("The application called clWarmUpFAKE, clCoolDownFAKE and clEnqueueNativeKernel, which "
            "a replay cannot do.") in corner("use_extensions")["notes"]


def test_a_checkpoint_does_not_wait_for_an_extensions_command(corner):
    """The driver ends a program that waits while it holds GL's objects."""
    assert corner("draw_for_long", env=LEAST_BUDGET)["frames"]


def test_an_images_host_memory_includes_the_padding_of_its_last_row(tool, corner):
    corner("make_padded_image")

    assert calls(tool, "clCreateImage")[0]["arguments"]["host_ptr"]["size"] == 4 * 64


def test_the_colour_of_a_depth_image_is_one_number(tool, corner):
    corner("fill_depth_image")

    colour = calls(tool, "clEnqueueFillImage")[0]["arguments"]["color"]
    assert struct.unpack("4f", bytes.fromhex(colour["hex"])) == (1, 0, 0, 0)


def test_each_of_two_overlapping_mappings_is_closed_by_its_own_unmap(tool, corner):
    corner("overlap_mappings")

    made = [call["result"]["object"] for call in calls(tool, "clEnqueueMapBuffer")]
    unmaps = calls(tool, "clEnqueueUnmapMemObject")
    assert [call["arguments"]["pointer"]["object"] for call in unmaps] == made


def test_svm_lives_on_where_the_callback_that_is_to_free_it_does_not(tool, corner):
    corner("reuse_pooled_svm")

    region = calls(tool, "clSVMAlloc")[0]["result"]["object"]
    assert calls(tool, "clEnqueueSVMMemcpy")[0]["arguments"]["to"]["object"] == region


def test_a_launch_may_put_its_event_in_the_place_of_the_one_it_waits_for(tool, corner):
    corner("chain_through_one_event")

    first, second = [call["arguments"] for call in calls(tool, "clEnqueueNDRangeKernel")[-2:]]
    assert second["wait_list"] == [first["event"]]


def test_a_program_that_only_its_kernel_kept_can_be_retained_again(tool, corner):
    report = corner("retain_program_again", env=LEAST_BUDGET)

    assert "starts at a checkpoint" in " ".join(report["notes"])
    assert len(calls(tool, "clReleaseProgram")) == 1


def test_the_journal_does_not_take_the_place_of_a_closed_standard_output(tool, crashes):
    command = f"exec {api_corners(tool, crashes)} print_much >&-"
    recorded(tool, "layer", "sh", "-c", command, status=ABRT)

    assert "damaged" not in " ".join(only_report(tool)["notes"])
    assert len(calls(tool, "clFinish")) == 1
