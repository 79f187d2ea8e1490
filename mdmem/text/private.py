"""What is private in a text: <private> spans, home folders, and a wish not to be remembered."""

import os
import re
from collections.abc import Iterator

from mdmem.text.lines import replaced

# A tag or an empty pair that stands alone in backticks is only being spoken of.
_TAG = r"(?i)`(?:</?private>|<private>(?:…|\.\.\.)?</private>)`|<(/?)private(?:\s[^<>]{0,80})?>"
PATH_START = r"(?:(?<![A-Za-z0-9_./~*}>)\]-])|(?<=file://))"
_REST_OF_PATH = r"[^\s`'\"<>()\[\],;，。；）]*(?<![.:!?])"
_HOME = (
    rf"{PATH_START}(?:(?:/mnt)?/[a-z](?=/Users)|/var(?=/home)|(?i:[a-z]:(?=[\\/]+users)))?"
    r"(?:/home/|/Users/|(?<=:)[\\/]+(?i:users)[\\/]+)(?P<user>\w[\w.-]*+)"
)
# These homes are the same for everyone: a server's, a container's, or an example's.
_NOBODY = """user username you yourname your-name me name example foo x xxx shared public default
runner runneradmin circleci travis jenkins gitlab-runner ubuntu ec2-user debian pi vagrant vscode
codespace node app appuser deploy git www www-data site postgres nonroot jovyan linuxbrew"""
# Other paths from ~ are a program's settings, or an import alias.
_OWN_FOLDER = (
    rf"{PATH_START}(?:~|\$HOME|\$\{{HOME\}}|%USERPROFILE%|\$env:USERPROFILE)[\\/]"
    r"(?i:desktop|documents|downloads|dropbox|onedrive|pictures|notes|personal|private|work|code"
    r"|dev|projects|repos|workspace|桌面|文档|下载)[\\/]"
)
_VETO_CUES = "remember memor record save store captur down forget between 记 記 存 忘"
_DO_NOT = r"\b(?:don'?t|do not|no need to|don'?t (?:want|need) you to) "
_THIS = r" (?:any of )?(?:this|that|it|these|the following|what i|anything)\b"
_VETO = (
    rf"(?:{_DO_NOT}|\bnever )(?:remember|memori[sz]e)(?:{_THIS}|\s?(?:[:,.!]|$))"
    rf"|{_DO_NOT}(?:save|store|record|capture) (?:this|that|the following)"
    r"(?: one| prompt| message| anywhere| please)?\s?(?:[:,;.!)—]|- |$)"
    rf"|{_DO_NOT}\w+{_THIS} (?:to|in|as) (?:a |your |the )?memory"
    rf"|{_DO_NOT}(?:write|note){_THIS} down|\bforget (?:this|that|it) after"
    rf"|\bkeep{_THIS} (?:between us|out of (?:your |the )?memory)|(?:not|n't) be remembered"
    r"|\boff the record\b|\bnot for (?:the record|(?:your )?memory)\b"
    r"|(?:^|[这這][个個条條段句些])(?:不要|不用|[别別])(?:[保储儲]?存|[记記][录錄])(?:[：:，,。！!）\s]|$)"
    r"|(?:不要|不用|不必|[无無]需|不需要|(?<![识識分区區类類特级級])[别別]|勿)"
    r"(?:[记記][住下]?[来來]?|(?:[记記][录錄]|[保储儲]?存[储儲]?)(?=[这這以]))"
    r"(?:[这這][个個条條段句些件]?[事话話]?|它|以下\w{0,2})?[了啊哈]?(?:[：:，,。！!）\s]|$)"
    r"|(?:不要|不用|[别別勿]).{0,6}[记記存写寫][到进進入].{0,2}[记記][忆憶]"
    r"|(?:忘掉我?[刚剛]才[说說]的.?|\bforget (?:what )?i (?:just )?said(?: that)?)\W*\Z"
)
# "I don't remember that" is no request.
_SPEAKER = r"\b(?:i|we|you|they)(?: \w+ly| just| still| can)? $"


def private_spans(text: str) -> Iterator[tuple[int, int]]:
    """With their tags. Spans may nest, and one that is never closed runs to the end."""
    if "<" not in text or "private" not in text.lower():
        return
    depth = start = 0
    for tag in re.finditer(_TAG, text):
        if tag[1] is None:
            continue
        start = start if depth else tag.start()
        depth = max(0, depth + (-1 if tag[1] else 1))
        if not depth:
            yield start, tag.end()
    if depth:
        yield start, len(text)


def without_private(text: str, gap: str = "") -> str:
    return replaced(text, ((*span, gap) for span in private_spans(text)))


def folder_pattern(folder: str) -> str:
    """Windows takes either slash and any case. Git Bash writes C: as /c, and JSON doubles a \\."""
    if folder.startswith("/"):
        return PATH_START + re.escape(folder)
    pattern = r"[/\\]{1,2}".join(map(re.escape, folder.split("\\")))
    return PATH_START + "(?i:" + re.sub(r"^(\w):", r"(?:\1:|/\1)", pattern) + ")"


def home_paths(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each path in one person's home folder."""
    home = os.path.expanduser("~").rstrip("/\\")
    own = [folder_pattern(home) + r"[/\\]"] if home.count("/") + home.count("\\") > 1 else []
    for path in re.finditer(f"(?:{'|'.join([_HOME, _OWN_FOLDER, *own])}){_REST_OF_PATH}", text):
        user = (path["user"] or "").lower().rstrip(".")
        is_route = re.fullmatch(r"/home/[\w.-]+|/Users/\d+.*", path[0])
        if user not in _NOBODY.split() and not is_route:
            yield path.span()


def is_vetoed(prompt: str) -> bool:
    """Whether the prompt says something like "don't remember this"."""
    text = prompt.lower().replace("’", "'")
    return any(cue in text for cue in _VETO_CUES.split()) and any(
        "you to" in veto[0]
        or not re.search(_SPEAKER, text[max(0, veto.start() - 30) : veto.start()])
        for veto in re.finditer(_VETO, text, re.MULTILINE)
    )


def recordable(prompt: str, gap: str = "") -> str:
    """What may be written down of a prompt."""
    return "" if is_vetoed(prompt) else without_private(prompt, gap)
