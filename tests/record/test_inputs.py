import pytest

from hingeline.common.errors import HingelineError
from hingeline.record.acmi import GeodeticOrigin
from hingeline.record.export import export
from hingeline.record.inputs import read_inputs
from hingeline.record.recording import Recording
from tests.support.recordings import alone, busy, recorded, saved

PLAIN = "time_s,roll,throttle\n0,0,0.5\n1.5,-0.25,\n3,,1\n"


def read(folder, content):
    (folder / "in.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_inputs(folder / "in.csv")


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
        'My flight,,\n\n"Throttle (%)", Time (s) ,ROLL,Notes,\n50,0,0,"one,\ntwo",\n,,,,\n\n,1.5,-25 %\n100,3e0\n',
        'time,roll,throttle\n0,0,"0,5"\n"1,5","−0,25"\n3,,100%',
        '"Time\n(s)",roll,"Throttle\n(%)"\n0,0,50\n1.5,-0.25,\n3,,100\n',
        "t;roll;throttle\n0,000;0,000;0,500\n1,500;-0,250;\n3,000;;1,000\n",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, content):
    controls = {name: (one.times_s, one.values) for name, one in read(tmp_path, content).controls.items()}
    assert controls == {"roll": ([0, 1.5], [0, -0.25]), "throttle": ([0, 3], [0.5, 1])}


@pytest.mark.parametrize("cell", ["1,200.5", "1.200,5", "1 200,5", "1'200.5"])
def test_a_time_may_have_a_thousands_separator(tmp_path, cell):
    assert read(tmp_path, f"t;roll\n{cell};1").controls["roll"].times_s == [1200.5]


def test_values_hold_or_ramp_and_a_repeated_time_is_a_step(tmp_path):
    inputs = read(tmp_path, "t,roll\n1,0\n3,1\n3,-1\n")
    assert [dict(inputs.at(t, False)).get("roll") for t in (0, 1, 2.5, 3, 9)] == [None, 0, 0, -1, -1]
    assert [dict(inputs.at(t, True)).get("roll") for t in (0, 1, 2.5, 3, 9)] == [None, 0, 0.75, -1, -1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "has no header"),
        ("t,roll\n", "sets no control"),
        ("t,throtle\n0,1", "line 1, column 2 (throtle): there is no such control. Did you mean 'throttle'?"),
        ("t,roll,Roll\n0,1,1", "column 2 has the same name"),
        ("t,roll\n\n0,nan", "line 3, column 2 (roll): 'nan' is not a number"),
        ("t,throttle\n0,50", "50 is out of range"),
        ("t,roll\n2,0\n1,0", "line 3, column 1 (t): 1 s comes after 2 s"),
        ("t,roll\n,0", "the time is missing"),
        ("t,roll\n0,0,5", "line 2, column 3: this cell has no heading"),
        ("t;roll\n1.200;0,5", "'1.200' could be in thousands"),
        ('t,roll\n0,"1\n1,0', "line 2"),
        ("t,roll,pilot\n0,1,0\n0,-1,3", "line 3, column 3 (pilot): '3' follows '0'"),
        ("t,roll,pilot,flight\n0,1,0,0\n1,-1,0,1", "holds several flights"),
        ("t,roll,pilot_name\n0,1,Ann\n0,-1,Bob", "'Bob' follows 'Ann'"),
        ("t,gear\n0,out", "or one of: true, on, false, off, down, up"),
        (b"PK\3\4\0\0", "Save the sheet as CSV"),
    ],
)
def test_a_mistake_is_one_line_that_says_where(tmp_path, content, words):
    with pytest.raises(HingelineError, match=r"^.*in\.csv.*\Z") as caught:
        read(tmp_path, content)
    assert words in str(caught.value)


def test_a_column_of_readings_in_a_sheet_of_ones_own_is_listed_as_unused(tmp_path):
    inputs = read(tmp_path, "time,Pitch (deg),altitude_m,throttle\n0,5,300,1\n")
    assert (inputs.unused, list(inputs.controls)) == (["Pitch (deg)", "altitude_m"], ["throttle"])


def test_a_time_in_another_unit_is_told_of_seconds(tmp_path):
    with pytest.raises(HingelineError, match="a time in seconds"):
        read(tmp_path, "time (ms),pitch\n1000,0.2\n")


def test_an_export_is_flown_only_if_it_holds_one_flight(tmp_path):
    def read_export(pilots):
        with Recording(saved(tmp_path, recorded(5, pilots))) as recording, (tmp_path / "in.csv").open("wb") as stream:
            export(recording, stream, ".csv", GeodeticOrigin(0, 0))
        return read_inputs(tmp_path / "in.csv")

    assert len(read_export(alone).controls["roll"].values) == 101
    with pytest.raises(HingelineError, match=r"\(pilot\): '7' follows '0'.*one pilot's one flight"):
        read_export(busy)
    assert read(tmp_path, "t,roll,flight\n0,1,climb\n1,0,cruise").controls["roll"].values == [1, 0]
