"""Faults of AMD's, Intel's and NVIDIA's GPUs, from the fake drivers of tests/apps/faults."""
import pytest

from support.drivers import DRIVERS, SYSTEM_POCL, driver_settings
from support.faults import ABRT, built, only_report, recorded, use_fake_gpu

FAR = (1 << 28) + 5
FAR_PAGE = "0x7f0040000000"
BEYOND_APERTURE = (1 << 31) - 1
WAYS = ["finish", "read", "wait", "poll"]


@pytest.fixture
def program(crashes):
    return built(crashes, "two-kernels.c", "-lOpenCL")


def add_pocl(tool):
    tool.run("devices", "add", "cpu", "--icd", SYSTEM_POCL)


def buckets(tool):
    return sorted((bucket["title"], bucket["count"]) for bucket in tool.json("buckets"))


@pytest.mark.parametrize("way", ["run", "layer"])
@pytest.mark.parametrize("vendor, access, words", [
    ("amd", None, "Memory access fault by GPU node-1"),
    ("intel", "write", "Segmentation fault from GPU"),
])
def test_a_message_and_an_abort_are_a_device_fault(tool, crashes, program, way, vendor, access,
                                                   words):
    use_fake_gpu(tool, crashes, vendor)
    done = recorded(tool, way, program, "finish", 0, FAR, status=ABRT)

    report = only_report(tool)
    fault = report["fault"]
    assert done.stderr.count(words) == 1 and fault["message"].startswith(words)
    assert (report["kind"], report["title"]) == ("device", "device fault in kernel mark")
    assert (fault["address"], fault["access"]) == (FAR_PAGE, access or "unknown")
    assert report["caller"]["function"] == "start"
    assert tool.json("replay", "last", "--runs", "1", status=1)[0]["outcome"] == "reproduced"


def test_an_error_of_rocms_queue_is_a_device_fault(tool, crashes, program):
    use_fake_gpu(tool, crashes, "amd")
    tool.record(program, "finish", 0, BEYOND_APERTURE, status=ABRT)

    report = only_report(tool)
    assert report["title"] == "device fault in kernel mark"
    assert "APERTURE_VIOLATION" in report["fault"]["message"]


@pytest.mark.parametrize("vendor", ["amd", "intel", "intel-reset"])
def test_every_way_of_waiting_gives_one_bucket(tool, crashes, program, vendor):
    use_fake_gpu(tool, crashes, vendor)
    for way in [*WAYS, "callback"]:
        tool.record(program, way, 0, FAR)

    assert buckets(tool) == [("device fault in kernel mark", len(WAYS) + 1)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("vendor", ["nvidia", "intel-reset"])
def test_a_cancelled_launch_is_no_fault_and_hides_none(tool, crashes, program, vendor, way):
    use_fake_gpu(tool, crashes, vendor)
    assert "cancelled: wait -14" in tool.record(program, way, 0, 0, -1, status=0).stdout
    assert tool.json("list") == []

    tool.record(program, way, 0, FAR, -1, status=0)
    assert only_report(tool)["title"] == "device fault in kernel mark"
    assert tool.json("replay", "last", "--runs", "1", status=1)[0]["outcome"] == "reproduced"


@pytest.mark.parametrize("code", [-5, -777])
def test_a_user_events_own_code_is_no_fault(tool, crashes, program, code):
    use_fake_gpu(tool, crashes)

    assert f"user event {code}" in tool.record(program, "finish", 0, 0, code, status=0).stdout
    assert tool.json("list") == []


@pytest.mark.slow
@pytest.mark.parametrize("driver", DRIVERS)
def test_a_real_drivers_cancelled_launch_is_no_device_fault(tool, program, driver):
    done = tool.record(program, "finish", 0, 0, -1, flags=["--hang-timeout", "20"],
                       env=driver_settings(driver))

    assert "device" not in [report["kind"] for report in tool.json("list")], done.stdout


def test_a_replay_moves_the_crash_to_the_kernel_that_it_finds(tool, crashes, program):
    use_fake_gpu(tool, crashes, "amd")
    for way in ["finish", "read"]:
        tool.record(program, way, FAR, 0, status=ABRT)
    assert buckets(tool) == [("device fault in kernel mark", 2)]

    second, first = [report["id"] for report in tool.json("list")]
    tool.run("replay", first, status=1)
    assert buckets(tool) == [("device fault in kernel mark", 1),
                             ("device fault in kernel scatter", 1)]
    tool.run("replay", second, status=1)
    assert buckets(tool) == [("device fault in kernel scatter", 2)]
    assert tool.json("show", first)["kernel"] == "scatter"

    tool.record(program, "finish", 0, FAR, status=ABRT)
    assert buckets(tool) == [("device fault in kernel mark", 1),
                             ("device fault in kernel scatter", 2)]


@pytest.mark.parametrize("vendor", [pytest.param("amd", marks=pytest.mark.slow),
                                    pytest.param("intel", marks=pytest.mark.exhaustive)])
def test_from_the_gpus_abort_to_the_mail_on_a_cpu(tool, crashes, program, vendor):
    use_fake_gpu(tool, crashes, vendor)
    tool.record(program, "read", FAR, 0, status=ABRT)
    (tool.folder / "vendors" / "fake.icd").unlink()
    add_pocl(tool)

    found = tool.json("triage", "last")
    assert found["blame"] == "application" and "scatter" in found["cause"]
    assert buckets(tool) == [("device fault in kernel scatter", 1)]

    mail = tool.run("export", "last", "--format", "mail").stdout
    assert "clCreateKernel(" in mail and '"mark"' not in mail
    assert "GPU" in tool.json("show", "last")["fault"]["message"] and FAR_PAGE in mail


@pytest.mark.slow
def test_minimizing_alone_finds_the_kernel_of_a_small_overrun(tool, crashes, program):
    use_fake_gpu(tool, crashes, "amd")
    tool.record(program, "finish", 70, 0, status=ABRT)
    (tool.folder / "vendors" / "fake.icd").unlink()
    add_pocl(tool)

    assert "kernel void scatter" in tool.run("minimize", "last").stdout
    assert buckets(tool) == [("device fault in kernel scatter", 1)]
