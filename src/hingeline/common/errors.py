"""Errors and notes for the user, kept in parts so that each interface can name its own options."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from string import Template
from typing import NamedTuple

_VALUE_OPTIONS = (
    "forward",
    "up",
    "span",
    "mass",
    "engine",
    "like",
    "engines",
    "power",
    "thrust",
    "physics",
    "public_url",
)
_SWITCHES = ("allow_outside", "cut", "force", "refresh")
_FILES_BY_PATH = {"Give": "Give", "give": "give", "Put_beside_model": "Put it beside the model"}


class Wording(NamedTuple):
    """How one interface names things: Python, the command line or the start page."""

    subject: str
    """A format for an option that is the subject of a sentence."""
    terms: Mapping[str, str]
    """The text for each `$term` of a remedy. In it, `$place` stands for the message's place."""

    def render(self, message: str | Exception) -> str:
        """One line. A remedy that needs a term which this interface lacks is left out."""
        parts = UserMessage.of(message)
        offered = [remedy for remedy in parts.remedies if set(Template(remedy).get_identifiers()) <= set(self.terms)]
        return self.join(parts.place, parts.option, parts.cause, offered)

    def join(self, place: str, option: str, cause: str, remedies: Iterable[str]) -> str:
        """Raises KeyError for an unknown term."""
        words = [f"{place}:" if place else "", self.subject.format(option) if option else "", cause]
        words += [Template(remedy).substitute(self.terms).replace("$place", place) for remedy in remedies]
        return " ".join(filter(None, words))


PYTHON = Wording(
    "{}",
    {name: f"{name}=" for name in _VALUE_OPTIONS}
    | {name: f"{name}=True" for name in _SWITCHES}
    | {"record": "hingeline.Recorder", "refresh_command": 'hingeline.import_model("$place", refresh=True)'}
    | _FILES_BY_PATH,
)
COMMAND_LINE = Wording(
    "--{}",
    {name: f"--{name.replace('_', '-')}" for name in (*_VALUE_OPTIONS, *_SWITCHES, "record")}
    | {"refresh_command": 'hingeline import --refresh "$place"'}
    | _FILES_BY_PATH,
)


class UserMessage(str):
    """An error's or a note's text in Python's wording, with the parts from which `Wording` gives the others.

    `UserMessage("is 0.", "Give more, or leave out $mass.", option="mass")` reads "mass is 0. Give more, or leave out
    mass=." in Python, and "--mass is 0. Give more, or leave out --mass." on the command line.
    """

    place: str
    """The file, or the part of one, that it is about."""
    option: str
    """The option whose value is at fault. It is the subject of `cause`."""
    cause: str
    remedies: tuple[str, ...]
    """Sentences, as templates with a `$term` for each option. Text from the user goes in `place` or `cause`."""

    def __new__(cls, cause: str = "", *remedies: str, place: str = "", option: str = "") -> "UserMessage":
        message = super().__new__(cls, PYTHON.join(place, option, cause, remedies))
        message.place, message.option, message.cause, message.remedies = place, option, cause, remedies
        return message

    @classmethod
    def of(cls, text: str | Exception) -> "UserMessage":
        """Plain text becomes a message that is all cause."""
        found = text.args[0] if isinstance(text, Exception) and len(text.args) == 1 else text
        return found if isinstance(found, UserMessage) else cls(str(text))

    def to_parts(self) -> list[str]:
        """As plain data, for a file or another process."""
        return [self.place, self.option, self.cause, *self.remedies]

    @classmethod
    def from_parts(cls, parts: Iterable[str]) -> "UserMessage":
        place, option, cause, *remedies = parts
        return cls(cause, *remedies, place=place, option=option)


class HingelineError(ValueError):
    """Bad input. Its text is one line that gives the place, the cause and the remedy."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The sentence that follows an error about an unknown name."""
    names = list(known)
    if close := get_close_matches(typed.lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
