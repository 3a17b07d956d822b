import csv

import numpy as np
import pytest

from hingeline import HingelineError, SweepTable


def test_csv_keeps_every_digit_and_text_as_text(tmp_path):
    table = SweepTable(
        {
            "=name": np.array(["=1+1", 'Zoë, "the\nsecond"']),
            "x": np.array([-1 / 3, np.nan]),
            "ok": np.array([True, False]),
            "wind": np.array([[1, 2], [3, 4]]),
        }
    )
    table.write_csv(str(tmp_path / "out.csv"))
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=name", "x", "ok", "wind[0]", "wind[1]"],
            ["'=1+1", repr(-1 / 3), "1", "1", "2"],
            ['Zoë, "the\nsecond"', "nan", "0", "3", "4"],
        ]


def test_a_long_table_is_written_whole(tmp_path):
    SweepTable(x=np.arange(100_003)).write_csv(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").split() == ["x", *map(str, range(100_003))]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": np.zeros((1, 20_000))}, "16,384 columns"),
        ({"x": np.zeros(2), "y": np.zeros(3)}, "'y' needs one value"),
        ({"x": np.zeros((1, 2)), "x[0]": np.zeros(1)}, "Rename"),
    ],
)
def test_a_refused_table_leaves_the_old_file(tmp_path, columns, message):
    (tmp_path / "out.csv").write_bytes(b"old")
    with pytest.raises(HingelineError, match=message):
        SweepTable(columns).write_csv(tmp_path / "out.csv")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_it_prints_its_ends_in_columns_and_cannot_steer_a_terminal():
    table = SweepTable(x=np.arange(1000) / 3, name=np.full(1000, "[red]\x1b"), path=np.zeros((1000, 50, 3)))
    *lines, last = repr(table).splitlines()
    assert last == "1,000 cases" and len(lines) == 12 and len(set(map(len, lines))) == 1
    assert lines[2].split() == ["0.33333", "[red]?", "[50x3", "values]"]
    assert lines[-1].split()[0] == "333"
