"""Traps, bad calls, recursion and the device's heap, on `ptx`."""
import pytest

from support.cuda import ON_PTX, PROGRAMS

STOPS = PROGRAMS / "stops_pycuda.py"
SLOW, EXHAUSTIVE = pytest.mark.slow, pytest.mark.exhaustive


@pytest.mark.parametrize("name, words, statement, thread", [
    pytest.param("recursion", ["overflows its stack", "element 5 of `parents`"],
                 "path_hash(parents, parents", 5, marks=SLOW),
    pytest.param("null_function", ["there is no code", "element 8 of `choices`"],
                 "operations[choices", 8, marks=SLOW),
    pytest.param("trap", ["comes to a trap", "the value -2", "element 17 of `samples`"],
                 "__trap", 17, marks=EXHAUSTIVE),
    pytest.param("full_heap", ["null pointer that malloc() gave it"], "row[0] =", 8,
                 marks=EXHAUSTIVE),
    pytest.param("double_free", ["frees it twice"], "free(row)", 0, marks=EXHAUSTIVE),
])
def test_a_stop_gets_its_cause(tool, pycuda, name, words, statement, thread):
    tool.record(pycuda, STOPS, name, flags=ON_PTX, status=1)
    found = tool.json("triage", "last", "--no-minimize", "--no-experiments")
    shown = tool.json("show", "last")

    assert (found["rule"], found["blame"]) == ("stopped-thread", "application")
    assert [word for word in words if word not in found["cause"]] == [], found["cause"]
    assert statement in shown["location"]["statement"]
    assert shown["work_item"] == [thread]
    # Another kernel sets an `x` and a `step` of its own.
    assert [line for line in found["evidence"] if "is set at" in line] == []


@SLOW
def test_the_heap_takes_memory_back_and_follows_its_limit(tool, pycuda):
    tool.record(pycuda, STOPS, "sound", flags=ON_PTX, status=0)


@EXHAUSTIVE
def test_a_reproducer_of_a_full_heap_keeps_its_malloc(tool, pycuda):
    tool.record(pycuda, STOPS, "full_heap", flags=ON_PTX, status=1)
    tool.run("minimize", "last")
    assert "malloc(" in tool.json("show", "last")["reproducer"]["source"]
