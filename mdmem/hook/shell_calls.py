"""Whether a shell command failed, and the part of its output that may say why."""

from mdmem.hosts.base.host import ShellResult

_HEAD, _TAIL = 2000, 5000  # characters that are passed on whole
_NEAR = 50_000  # characters at each end that are always searched
_ERROR_WORDS = ("rror", "ERR", "FAIL", "ailed", "Exception", "panic", "fatal")
_LINES_A_WORD, _HALF_LINE = 3, 150


def outcome(command: str, result: ShellResult) -> tuple[bool | None, str]:
    """Whether it failed, or None if that is not known; and the output that may say why."""
    if result.failed is not False:
        return result.failed, _excerpt(result.output)
    if "||" in command or ("2>&1" in command and "|" in command):
        # As in `make 2>&1 | tail`, the status is that of another program.
        return None, "\n".join(_error_lines(_ends(result.output)))
    return False, "\n".join(_error_lines(_ends(result.stderr)))


def _excerpt(output: str) -> str:
    """Both ends, and lines that look like errors. The far middle is searched as a last resort."""
    if len(output) <= _HEAD + _TAIL:
        return output
    lines = _error_lines(_ends(output)) or _error_lines(output)
    return "\n".join([output[:_HEAD], *lines, output[-_TAIL:]])


def _ends(output: str) -> str:
    return output if len(output) <= 2 * _NEAR else f"{output[:_NEAR]}\n{output[-_NEAR:]}"


def _error_lines(output: str) -> list[str]:
    """The first few for each word. `find` is many times faster than a regular expression."""
    lines = []
    for word in _ERROR_WORDS:
        place = 0
        for _ in range(_LINES_A_WORD):
            if (place := output.find(word, place)) < 0:
                break
            before = output[max(place - _HALF_LINE, 0) : place].rpartition("\n")[2]
            rest = output[place : place + _HALF_LINE].partition("\n")[0]
            lines.append(before + rest)
            place += len(rest)
    return list(dict.fromkeys(lines))
