"""Values that look like a generated password or key, though no keyword says so.

This is less sure than credentials.py, so it only keeps a value from the team. A memory that holds
one is still saved privately, and still given to agents.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

_SYMBOLS = "!@#$%^&*+"
# Apart from its neighbours: a part of a path, a URL, a file name or a call is none.
_VALUE = (
    r"(?:(?<![\w!@#$%^&*+./\\-])|(?<=\w/)(?<!/\w/))"
    r"[!@#$%^&*]{0,3}+[A-Za-z0-9][\w!@#$%^&*+-]{7,199}+(?![(/\\]|\.\w)"
)
# A key in base64, whose slashes would make it pass for a path.
_BASE64 = r"(?<![\w+/.:~-])[A-Za-z0-9+/]{20,200}+(?![\w+/-]|\.\w)"
_FOLDER = r"(?:^|/)(?:[A-Z]?[a-z]{3,}|v\d)/"
_ULID = r"[0-7][0-9A-Z]{25}"
_SHORTEST_IN_ONE_CASE = 12  # Apple's ids, order numbers and the like are shorter
_ID_PREFIX = r"[a-z]{2,12}[_-]|[A-Z]{1,5}_"  # price_1Mo, toolu_01A, PR_kwDO
_HEX = r"(?:0[xX])?[\dA-Fa-f-]+"
_NAMED_AS_ID = (
    r"(?:(?i:\b(?:u?u?ids?|ulid|hash|sha\d*|digest|checksum|integrity|commit|revision|etag|nonce"
    r"|fingerprint|public key|ssh-\w+|base64|cursor|slug|video|build|trace|deployment))|_id|_ID|Id"
    r"|编号|标识|哈希|提交)\b(?:[^\w\n]{1,6}(?:is|was|of|\w{1,12}(?=:)))?[^\w\n]{0,8}$"
)
_LOGGING_IN = (
    r"(?i)\b(?:log(?:ged|s)? ?(?:in|on)(?:to)?|sign(?:ed|s)? ?in|admin|root|unlocks?|wi-?fi|vpn)\b"
    r"|登[录錄入陆]|[账帐帳][号號户]"
)
# Each letter, and those that often follow it in English words and in code.
_USUAL_PAIRS = """a:bcdfgiklmnprstuvwxy b:aeiloruy c:acehiklortu d:abdeiorsu e:abcdefglmnpqrstvwxy
f:aefilortuy g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeis l:adeilostuy m:abeilmopsu
n:acdefgiklnostuvy o:abcdfgiklmnoprstuvwx p:aehiloprstu q:lu r:acdegiklmnorstuvy s:acehikloqpstuy
t:acehilmoprstuy u:abcdegilmnprst v:aeio w:aehinors x:eipt y:elmnops z:aeio"""
_FOLLOWERS = {each[0]: each[2:] for each in _USUAL_PAIRS.split()}


def random_values(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each. Hashes, UUIDs, ids and names in code are none."""
    for match in re.finditer(_VALUE, text, re.ASCII):
        value, before = match[0].strip("*_-"), text[max(0, match.start() - 80) : match.start()]
        if _is_login(value, before) or (_is_random(value) and _is_secret(value, before)):
            yield match.span()
    for match in re.finditer(_BASE64, text, re.ASCII) if "/" in text else ():
        value, before = match[0].replace("/", ""), text[max(0, match.start() - 80) : match.start()]
        is_mixed = value not in (value.lower(), value.upper()) and not re.search(_FOLDER, match[0])
        if value != match[0] and is_mixed and _is_random(value) and _is_secret(value, before):
            yield match.span()


def _is_login(value: str, before: str) -> bool:
    """After "log in with admin /", a value need not be long or very random."""
    line = before.rpartition("\n")[2]
    if not (re.search(r"\w[`*]* / [`*]*$", line) and re.search(_LOGGING_IN, line, re.ASCII)):
        return False
    return sum(not _go_together(*pair) for pair in pairwise(re.sub("[_-]", "", value))) >= 4


def _is_random(value: str) -> bool:
    """Most neighbouring characters could not stand together in a word or a number."""
    parts = re.split(r"[_-]|\+(?=[A-Z]?[a-z]{3})", value)
    pairs = [pair for part in parts for pair in pairwise(part)]
    is_words = value.isalpha() and value[1:].islower()
    if is_words or max(map(len, parts)) < 8 or len(pairs) < 9:
        return False
    odd = sum(not _go_together(*pair) for pair in pairs)
    words = re.findall(r"[A-Z]?[a-z]{3,}", value)
    in_words = sum(len(word) for word in words if all(_go_together(*p) for p in pairwise(word)))
    return odd >= max(5, len(pairs) / 2) and in_words < len(value) / 2


def _go_together(first: str, second: str) -> bool:
    if first.isdigit() or second.isdigit():
        return first.isdigit() and second.isdigit()
    is_new_word = first.islower() and second.isupper()
    return not is_new_word and second.lower() in _FOLLOWERS.get(first.lower(), "")


def _is_secret(value: str, before: str) -> bool:
    """A short one in one case is as likely an id, unless its line speaks of logging in."""
    line = before.rpartition("\n")[2]
    word = re.split(r"\s", line)[-1]
    is_in_path = "://" in word or word.count("/") > 1 or bool(re.search(r"\W/|^/", word))
    if is_in_path or re.match(_ID_PREFIX, value) or re.search(_NAMED_AS_ID, line, re.ASCII):
        return False
    is_login = bool(re.search(_LOGGING_IN, line, re.ASCII))
    if re.fullmatch(_HEX, value):
        return is_login and line.rstrip(" `\"'").endswith("/")
    longest = max(re.split("[_-]", value), key=len)
    is_mixed = longest not in (longest.lower(), longest.upper())
    has_symbol = any(symbol in value for symbol in _SYMBOLS) and any(map(str.isdigit, value))
    is_long = len(longest) >= _SHORTEST_IN_ONE_CASE and not longest.isalpha()
    is_long = is_long and not re.fullmatch(f"{_ULID}|{_HEX}", longest)
    return is_login or ((is_mixed or has_symbol or is_long) and not word.endswith("/"))
