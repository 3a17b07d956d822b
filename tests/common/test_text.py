import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from hingeline.common.text import printable


@given(st.text())
def test_only_unprintable_letters_change(text):
    shown = printable(text)
    assert all(c.isprintable() or unicodedata.category(c) == "Zs" for c in shown)
    assert all(old == new or (new == "?" and not old.isprintable()) for old, new in zip(text, shown, strict=True))


def test_the_stand_in_may_depend_on_the_letter():
    assert printable("é\x1b[2J\u202e", lambda letter: f"<{ord(letter):x}>") == "é<1b>[2J<202e>"
