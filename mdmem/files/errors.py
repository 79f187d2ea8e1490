"""Errors for the user. Each message says what is wrong, where, and what to do."""

import errno
import os


class MdmemError(Exception):
    """The base of every error that mdmem raises on purpose."""


class NoStoreError(MdmemError):
    """There is no store where one was expected."""


class UnknownIdError(MdmemError):
    """No memory, or more than one, has the given id."""


class InvalidInputError(MdmemError):
    """A text, value or setting cannot be used as given."""


class CredentialError(InvalidInputError):
    """A text holds a credential, or a value that is kept from the team unless it is allowed.

    The message names its kind, never its value.
    """

    def __init__(self, kind: str, advice: str = "Say where the secret is kept instead") -> None:
        super().__init__(kind, advice)
        self.kind, self.advice = kind, advice

    def __str__(self) -> str:
        return f"Not saved: this holds {self.kind}. {self.advice}."


class FileChangedError(MdmemError):
    """A file changed after it was read, so it was not overwritten."""


class WriteError(MdmemError):
    """The system refused a write, or the lock was not free in time."""


def is_closed_pipe(error: BaseException) -> bool:
    """Windows reports a write to one as EINVAL."""
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL
    return isinstance(error, BrokenPipeError) or (is_invalid and os.name == "nt")
