import codecs
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hingeline.common.text import decode, printable
from hingeline.common.toml import encoding_warnings, parse_toml

WINDOWS_1252 = bytes(range(1, 256)).decode("cp1252", "ignore")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@given(text=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example(text='# coding: cp1251\nname = "é"')
@example(text="°±×÷§¶ \x1b" * 500)
def test_unicode_is_never_mistaken(encoding, text):
    assert decode(text.encode(encoding)).text == text


@given(before=st.text(WINDOWS_1252), after=st.text(WINDOWS_1252))
@example(before="a" * 10_000, after="€")
def test_windows_1252_is_never_mistaken(before, after):
    text = f"#{before} é {after}"
    assert decode(text.encode("cp1252")) == (text, "cp1252")


@given(st.binary().filter(lambda content: not content.startswith((codecs.BOM_UTF8, b"\xff\xfe", b"\xfe\xff", b"\0"))))
@example("全幅、あ".encode("shift_jis"))
def test_no_byte_is_lost(content):
    text, encoding = decode(content)
    assert text.encode(encoding) == content


@given(st.text())
def test_only_unprintable_characters_change(text):
    shown = printable(text)
    assert all(c.isprintable() or unicodedata.category(c) == "Zs" or c in "\u200c\u200d" for c in shown)
    assert all(old == new or (new == "?" and not old.isprintable()) for old, new in zip(text, shown, strict=True))


def test_escapes_line_ends_bidi_overrides_and_surrogates_are_replaced():
    assert printable("é\x1b[2J\x9b\n\u2028\u202e\udcff", "_") == "é_[2J_____"


def test_spaces_and_joiners_are_part_of_a_name():
    name = "零戦\u3000A6M\xa05 👩\u200d🔧 می\u200cرود"
    assert printable(name) == name


def named(name, encoding):
    return f'# {name}\n[[parts]]\nname = "{name}"'.encode(encoding)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Як-52", "cp1251"), ("Элерон", "koi8_r"), ("Skrzydło", "cp1250"), ("零戦", "cp932"), ("副翼", "gbk")],
)
def test_a_name_in_another_code_page_is_shown_as_it_was_read(name, encoding):
    [warning] = encoding_warnings(named(name, encoding), "a.toml")
    assert repr(parse_toml(named(name, encoding), "a file")["parts"][0]["name"]) in warning
    assert warning.startswith("a.toml: it is not UTF-8")
    assert not encoding_warnings(named(name, "utf-8"), "a.toml")
    assert not encoding_warnings(f"# {name}\nspan_m = 9".encode(encoding), "a.toml")


@given(st.text([letter for letter in WINDOWS_1252 if letter.isprintable() and letter not in '"\\']))
@example("São João, Måløy, Þór")
def test_any_name_in_windows_1252_is_read(name):
    assert parse_toml(named(f"é {name}", "cp1252"), "a file")["parts"][0]["name"] == f"é {name}"
