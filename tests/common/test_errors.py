import ast
import copy
import pickle
import re
from pathlib import Path

import pytest

import hingeline
from hingeline.common.errors import COMMAND_LINE, PYTHON, HingelineError, UserMessage, Wording

MESSAGE = UserMessage("is 0.", "Give more, or use $span.", "Or add $allow_outside.", place="a.glb", option="mass")


def test_a_message_is_a_string_in_pythons_wording():
    assert MESSAGE == PYTHON.render(MESSAGE) == "a.glb: mass is 0. Give more, or use span=. Or add allow_outside=True."
    assert (MESSAGE.place, MESSAGE.option, MESSAGE.cause) == ("a.glb", "mass", "is 0.")


def test_an_error_is_a_value_error_of_one_line_that_keeps_its_parts():
    error = HingelineError(MESSAGE)
    assert isinstance(error, ValueError) and str(error) == MESSAGE
    assert COMMAND_LINE.render(error) == "a.glb: --mass is 0. Give more, or use --span. Or add --allow-outside."


def test_a_remedy_that_an_interface_cannot_offer_is_left_out():
    assert Wording("Its {}", {"span": "a ruler"}).render(MESSAGE) == "a.glb: Its mass is 0. Give more, or use a ruler."


def test_the_users_text_is_never_reworded():
    name = "$span --mass {0} $place.glb"
    message = UserMessage(f"{name!r} is missing.", "Run: $refresh_command", place=name)
    assert COMMAND_LINE.render(message) == f'{name}: {name!r} is missing. Run: hingeline import --refresh "{name}"'
    assert COMMAND_LINE.render(HingelineError(name)) == name


@pytest.mark.parametrize(
    "transfer",
    [
        copy.deepcopy,
        lambda message: pickle.loads(pickle.dumps(HingelineError(message))),
        lambda message: UserMessage.from_parts(message.to_parts()),
    ],
)
def test_the_parts_survive_a_copy_and_another_process(transfer):
    assert COMMAND_LINE.render(transfer(MESSAGE)) == COMMAND_LINE.render(MESSAGE) != MESSAGE


def test_a_misspelt_term_is_caught_where_the_message_is_made():
    with pytest.raises(KeyError, match="spam"):
        UserMessage("It is small.", "Set it with $spam.")


def test_no_error_below_the_command_line_spells_out_a_flag():
    package = Path(hingeline.__file__).parent
    found = [
        f"{file.name}:{text.lineno}"
        for file in package.rglob("*.py")
        if file.parent.name != "cli" and "--" in (source := file.read_text(encoding="utf-8"))
        for statement in ast.walk(ast.parse(source))
        if isinstance(statement, ast.Raise | ast.Yield)
        for text in ast.walk(statement)
        if isinstance(text, ast.Constant) and re.search(r"(^|\s)--[a-z]", str(text.value))
    ]
    assert found == []
