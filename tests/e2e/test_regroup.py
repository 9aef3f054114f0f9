"""The bugs of one kernel each end in one bucket, from real crashes on real drivers."""
import itertools

import pytest

from support.drivers import driver_settings
from support.service import wait_for

PROGRAM = "two-bad-reads"


def crash(tool, crashes, *arguments, env=None):
    tool.record(*crashes.command(PROGRAM), *arguments, env=env, status=-11)
    return tool.json("list")[0]["id"]


def diagnose(tool, *ids):
    for report in ids:
        tool.run("triage", report, "--no-minimize", "--no-experiments")


def buckets_of(tool, *ids):
    rows = {row["id"]: row["bucket"] for row in tool.json("list")}
    return [rows[report] for report in ids]


def counts(tool):
    return {bucket["id"]: bucket["count"] for bucket in tool.json("buckets")}


def test_two_bugs_part_and_one_bug_with_two_kinds_of_access_joins(tool, crashes):
    price = crash(tool, crashes, "price")
    amount = crash(tool, crashes, "amount")
    far = crash(tool, crashes, "price", "far")
    first, _, former = buckets_of(tool, price, amount, far)
    assert former != first

    diagnose(tool, amount, price, far)
    later = [crash(tool, crashes, "amount"), crash(tool, crashes, "price", "far")]
    second, = buckets_of(tool, amount)
    assert buckets_of(tool, price, far, *later) == [first, first, second, first]
    assert counts(tool) == {first: 3, second: 2}
    assert tool.json("show", former)["bucket"] == first


def test_the_server_triages_a_new_instruction_and_does_not_call_it_fixed(tool, crashes, serve):
    server = serve("--samples", 1, "--jobs", 1)

    def send(*arguments):
        report = crash(tool, crashes, *arguments)
        [ticket] = tool.json("upload", report, env=server.client_settings("stack"))
        return ticket["state"], ticket["known"]

    assert send("price") == ("sent", None)
    [first] = counts(server.tool)
    server.request("PATCH", f"buckets/{first}", {"state": "fixed", "fixed_in": "PoCL 99"},
                   status=200)
    assert send("amount") == ("sent", None)

    wait_for(lambda: len(counts(server.tool)) == 2)
    assert send("amount") == ("counted", None)
    assert send("price") == ("counted", "fixed in PoCL 99")
    assert sorted((row["state"], row["count"]) for row in server.get("buckets")["buckets"]) == [
        ("fixed", 2), ("open", 2)]


@pytest.mark.exhaustive
def test_each_bug_has_one_bucket_on_all_drivers(tool, crashes):
    bugs = {"price": [], "amount": []}
    for driver, bug in itertools.product(["pocl-3.1", "intel", "rusticl"], bugs):
        first, again = (crash(tool, crashes, bug, env=driver_settings(driver)) for _ in range(2))
        diagnose(tool, first)
        bugs[bug] += [first, again]

    # The second crash of each pair was not diagnosed, and follows by its instruction alone.
    [price], [amount] = (set(buckets_of(tool, *ids)) for ids in bugs.values())
    assert counts(tool) == {price: 6, amount: 6}
