"""`crashtool check` in CI: the manual's recipe, and its formats as their consumers read them."""
import json
import os
import re
import sys

import attr
import junitparser
import pytest
import sarif_om

from support.paths import CRASHTOOL, ROOT

pytestmark = pytest.mark.oclgrind

HOSTILE = "<b>&\"]]>\x1b[31m\uffff[x](http://y)"

SUITE = '''
import numpy as np, pyopencl as cl, pyopencl.array as array, pytest

queue = cl.CommandQueue(cl.create_some_context(False))
program = cl.Program(queue.context, '#include "two words.cl"').build("-I.")

@pytest.mark.parametrize("count, label", [(64, "even"), (63, "a<b"), (62, "short")])
def test_fill(count, label):
    data = array.zeros(queue, count, "i")
    program.fill(queue, (64,), (64,), data.data)
    assert data.get()[0] == 1

def test_sum():
    program.total(queue, (2,), (1,), array.zeros(queue, 1, "i").data)
    program.sound(queue, (1,), (1,), array.zeros(queue, 1, "i").data)
'''

KERNELS = f'''kernel void fill(global int *data) {{
    data[get_global_id(0)] = 1; // {HOSTILE}
}}
kernel void total(global int *sum) {{ *sum += 1; }}
kernel void sound(global int *one) {{ *one = 1; }}
'''
TESTS = ["test_kernels.py::test_fill[63-a<b]", "test_kernels.py::test_fill[62-short]"]


@pytest.fixture
def project(tool):
    (tool.folder / "test_kernels.py").write_text(SUITE)
    (tool.folder / "two words.cl").write_text(KERNELS)
    (tool.folder / "check.supp").write_text("data-race total  # on purpose\n")
    return tool


def test_the_manuals_recipe_names_the_failing_tests_in_junit(project):
    recipe = re.search(r"```shell\n(.*?)```", (ROOT / "docs/checking.md").read_text(), re.S)[1]
    path = os.pathsep.join([str(CRASHTOOL.parent), os.path.dirname(sys.executable), os.defpath])
    done = project.execute("sh", "-ec", recipe, env={"PATH": path}, status=1)
    assert "4 passed" in done.stdout and TESTS[0] in done.stdout and "\x1b" not in done.stdout

    suite, = junitparser.JUnitXml.fromfile(str(project.folder / "check.xml"))
    assert (suite.tests, suite.failures, suite.skipped, suite.errors) == (len(list(suite)), 1, 1, 0)
    cases = {case.name: case for case in suite}
    failure, = cases["bad-access fill two?words.cl:2"].result
    assert isinstance(failure, junitparser.Failure) and "work-item 63" in failure.message
    assert all(test in failure.text for test in TESTS) and '<b>&"]]>\\x1b' in failure.text
    assert cases["data-race total two?words.cl:4"].is_skipped and cases["sound"].is_passed

    home = {"CRASHTOOL_HOME": str(project.folder / "crashtool-home")}
    assert TESTS[0] in project.run("show", "last", env=home).stdout


# The classes of SARIF's object model, which are made from its schema, for the objects in our log.
SARIF_CLASSES = {
    "runs": "Run", "tool": "Tool", "driver": "ToolComponent", "rules": "ReportingDescriptor",
    "shortDescription": "MultiformatMessageString", "invocations": "Invocation",
    "toolExecutionNotifications": "Notification", "results": "Result", "message": "Message",
    "locations": "Location", "relatedLocations": "Location", "region": "Region",
    "physicalLocation": "PhysicalLocation", "artifactLocation": "ArtifactLocation",
    "logicalLocations": "LogicalLocation", "suppressions": "Suppression",
}


def sarif_object(value, name):
    """Fails on a property that SARIF lacks, and on a missing one that it requires."""
    if isinstance(value, list):
        return [sarif_object(item, name) for item in value]

    model = getattr(sarif_om, name)
    fields = {field.metadata["schema_property_name"]: field.name for field in attr.fields(model)}
    return model(**{
        fields[key]: sarif_object(item, SARIF_CLASSES[key]) if key in SARIF_CLASSES else item
        for key, item in value.items()})


def test_sarif_points_at_the_kernel_and_its_launch_under_xdist(project):
    done = project.run("check", "--suppressions", "check.supp", "--format", "sarif", "--",
                       sys.executable, "-m", "pytest", "-n", "2", status=1)
    log = sarif_object(json.loads(done.stdout), "SarifLog")
    run, = log.runs
    results = {result.rule_id: result for result in run.results}
    assert log.version == "2.1.0" and len(run.results) == 2
    assert {rule.id for rule in run.tool.driver.rules} == set(results)

    def place(location):
        physical = location.physical_location
        return physical.artifact_location.uri, physical.region.start_line

    overrun = results["bad-access"]
    assert place(overrun.locations[0]) == ("two%20words.cl", 2)
    assert place(overrun.related_locations[0]) == ("test_kernels.py", 10)
    assert sorted(overrun.properties["tests"]) == sorted(TESTS) and not overrun.suppressions
    assert results["data-race"].suppressions[0].kind == "external"
    assert "Guard pages" in run.invocations[0].tool_execution_notifications[0].message.text


def test_junit_has_an_error_where_it_could_not_tell(tool):
    done = tool.run("check", "--format", "junit", "--", "false", status=125)
    suite, = junitparser.JUnitXml.fromstring(done.stdout.encode())
    assert suite.errors == 1
