"""Find credentials in text, so that they reach neither git nor a prompt.

Hooks call this on every prompt, so a pattern is compiled only once the text holds one of its
hints. Every repeat is bounded, which keeps the cost linear.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

# What tells a real secret from a placeholder, a reference or an ordinary word in its position.
_PLACEHOLDERS = """
your my the a an some new old db user username admin root app api access auth actual real
pass password passwd passphrase pw pwd secret token key value here goes name
change me changeme changeit replace redacted hidden masked placeholder example sample dummy fake
test dev local todo tbd foo bar none null nil undefined empty blank true false yes no on off
hashed plain raw input encrypted encoded digest await
str string text int bool required optional unset env vault postgres mysql guest
"""
_PLACEHOLDER_WORDS = frozenset(_PLACEHOLDERS.split())
_MASK = r"(?i)xxxx|\*\*\*|\.\.\.|example|redacted|placeholder|your[_-]|^your[a-z]+$|^x+$"
_REFERENCE = (
    r"\$[{(]|\$[A-Za-z_]+$|\$[A-Z_][A-Z\d_]*\b|\$\d$|\$env:|[#%][{(]|%\w+%?$|[<{\[(=]|![A-Za-z]+$"
    r"|[~.]{0,2}/[\w.-]+(?:/|$)|[a-z]+://|(?:arn|vault|env|ssm|file):"  # a place
    r"|[A-Za-z_][\w.:]*(?:\((?![^)]*\d[^)]*$)|\(\d{1,3}$|\[(?:$|[\w:-]{1,20}(?:\]|$)))"  # a call
    r"|[A-Za-z_]+\d?(?:[?!]?\.[A-Za-z_]+\d?)+!?(?:\[.*)?$"  # an attribute
    r"|[A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)+$|\\[A-Za-z][.+*]|\.[*+]"  # a constant, or a pattern
    r"|(?:process\.env|settings|config|secrets|var)\.|[a-z\d_-]+(?:/[a-z\d_.-]+)+$"
    r"|(?i:[a-z]+_(?:password|pass|pwd|pw|hash)$)|\d+:\d+$"
    r"|_?[a-z]+(?:[A-Z][a-z]+)*(?:Password|Hash|Key|Token|Secret)$"
)
# What follows "the password is" when the sentence is about handling, and holds no secret.
_TECHNICAL = (
    r"(?i)(?:argon|bcrypt|scrypt|pbkdf|sha|md|aes|rsa|base|utf|oauth|1password|[hre]s\d{3}$|v\d)"
    r"[\w-]{0,12}$|\d{1,4}[-+~][\w-]+$|\d{1,4}[a-z]+$|[\w-]+\.[a-z]{2,4}(?::\d+)?$"
    r"|\d{4}-\d\d-\d\d|[a-z_-]+=\w{1,8}$|[a-z]+(?:[_-][a-z]+)+[_-]v\d+$"
)


def _is_key_material(value: str) -> bool:
    """Whether what follows a provider's prefix is a key, and not a row of x or a few words."""
    is_words = re.fullmatch(r"[a-z]+(?:[_-][a-z]+)+|[A-Z]+(?:_[A-Z]+)+", value)
    return not is_words and not re.search(r"(?i)x{6}|example|redacted|your[_-]|^(.)\1+$", value)


def _is_literal(value: str) -> bool:
    """Whether an assigned value is the thing itself. Any word can be a password there."""
    bare = _bare(value)
    if len(bare) < 4 or not bare.isascii() or not any(map(str.isalnum, bare)):
        return False
    if re.search(_MASK, bare) or re.match(_REFERENCE, bare):
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", bare)
    return not all(word.lower() in _PLACEHOLDER_WORDS for word in words)


def _looks_like_password(value: str) -> bool:
    """In prose only a value that is no word counts: "is hunter2", but not "is hashed"."""
    bare = _bare(value)
    if len(bare) < 6 or " " in bare or not _is_literal(value) or re.match(_TECHNICAL, bare):
        return False
    return bool(re.search(r"\d|[A-Za-z][!@#$%^&*]+[A-Za-z]", bare)) or _changes(bare) >= 8


def _looks_like_key(value: str) -> bool:
    """Names ending in "token" or "secret" also hold settings, so a plain word does not count."""
    bare = _bare(value)
    if re.fullmatch(r"[a-z]{14,}", bare):  # too long for a setting, and no identifier
        return _is_literal(value)
    return _looks_random(value) or (len(bare) >= 8 and _looks_like_password(value))


def _looks_random(value: str) -> bool:
    bare = _bare(value)
    if len(bare) < 16 or " " in bare or re.match(r"\d{4}-\d\d-\d\d", bare):
        return False
    return _is_literal(value) and (_changes(bare) >= 4 or _is_unbroken(bare))


def _is_random_throughout(word: str) -> bool:
    """Stricter, for names that hold more than secrets: `orders-2024-v2-eu1` is only a label."""
    if not any(map(str.isdigit, word)) and sum(map(str.isupper, word)) < len(word) / 4:
        return False
    is_uuid = re.fullmatch(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", word)
    runs = re.findall(r"[A-Za-z0-9]{7,}", word)
    switches = sum(max(0, _changes(run)) for run in runs)
    is_random = is_uuid or switches >= max(5, len(word) / 8) or _is_unbroken(word)
    return bool(is_random) and not re.search(_MASK, word)


def _is_unbroken(value: str) -> bool:
    """A long run in one case with digits here and there. A name has capitals or separators."""
    return any(len(re.findall(r"\d+", run)) > 1 for run in re.findall(r"[a-z\d]{16,}", value))


def _bare(value: str) -> str:
    """The value without its quotes, or without the punctuation and parameters after it."""
    if value[0] in "\"'":
        return value[1:-1]
    value = re.split(r"[;&,](?=\w+=)", value)[0]
    return value if value.endswith("...") else value.rstrip(".,;:?)}]")


def _changes(value: str) -> int:
    """How often the text switches between digits, capitals and small letters outside of words."""
    wordless = re.sub(r"[A-Z]?[a-z]{4,}", "", value)
    return (
        len(re.findall(r"\d+|[A-Z]+|[a-z]+", wordless)) - 1 if re.search(r"[\dA-Z]", value) else 0
    )


class Credential(NamedTuple):
    """Where a credential is and what it is. Never its value."""

    kind: str
    line: int


class _Rule(NamedTuple):
    kind: str
    hints: str  # lower-case substrings, one of which every match holds
    pattern: str  # the group `value` is the secret
    is_real: Callable[[str], bool]


def _issued(kind: str, hints: str, prefix: str, value: str) -> _Rule:
    """A key that its issuer marks with a prefix."""
    pattern = rf"(?<![A-Za-z0-9])(?:{prefix})(?P<value>{value})"
    return _Rule(kind, hints, pattern, _is_key_material)


_ISSUED = (
    _issued("an AWS access key", "akia asia", "AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    _issued("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", "gh[pousr]_", r"[A-Za-z0-9]{20,255}"),
    _issued("a GitHub token", "github_pat_", "github_pat_", r"\w{22,255}"),
    _issued("a GitLab token", "glpat- gldt- glrt- glptt-", "gl(?:pat|dt|rt|ptt)-", r"[\w-]{20,99}"),
    _issued("an Anthropic key", "sk-ant-", "sk-ant-", r"[\w-]{20,200}"),
    _issued("an OpenAI key", "sk-", "sk-(?:proj|svcacct|admin)-", r"[\w-]{20,200}"),
    _issued("an OpenAI-style key", "sk-", "sk-(?:or-v1-)?", r"[A-Za-z0-9]{20,200}"),
    _issued("a Google key", "aiza gocspx- ya29.", r"AIza|GOCSPX-|ya29\.", r"[\w-]{24,200}"),
    _issued("a Slack token", "xox xapp-", "xox[abeoprs]-|xapp-", r"\d[\w-]{12,200}"),
    _issued("a Slack webhook", "hooks.slack", r"hooks\.slack\.com/[a-z]{1,9}/", r"[\w/]{24,200}"),
    _issued("a Discord webhook", "/api/webhooks/", r"api/webhooks/\d{15,22}/", r"[\w-]{40,99}"),
    _issued("a Feishu webhook", "/bot/v2/hook/", "bot/v2/hook/", r"[0-9a-f-]{36}"),
    _issued("a WeCom webhook", "webhook/send?key=", r"webhook/send\?key=", r"[0-9a-f-]{36}"),
    _issued("a Stripe key", "k_live_ whsec_", "[sr]k_live_|whsec_", r"[A-Za-z0-9]{16,200}"),
    _issued("an npm token", "npm_", "npm_", r"[A-Za-z0-9]{30,99}"),
    _issued("a PyPI token", "pypi-", "pypi-", r"Ag[\w-]{30,200}"),
    _issued("a Hugging Face token", "hf_", "hf_", r"[A-Za-z0-9]{30,99}"),
    _issued("a SendGrid key", "sg.", r"SG\.", r"[\w-]{16,32}\.[\w-]{16,64}"),
    _issued("an Alibaba Cloud key", "ltai", "LTAI", r"[A-Za-z0-9]{12,24}\b"),
    _issued("a Tencent Cloud key", "akid", "AKID", r"[A-Za-z0-9]{13,40}\b"),
    _issued("a Vault token", "hvs. hvb.", r"hv[sb]\.", r"[\w-]{24,200}"),
    _issued("a Docker Hub token", "dckr_pat_", "dckr_pat_", r"[\w-]{20,99}"),
    _issued("a DigitalOcean token", "dop_v1_", "dop_v1_", r"[0-9a-f]{64}"),
    _issued("a Shopify token", "shpat_ shpss_", "shp(?:at|ss)_", r"[0-9a-f]{32}"),
    _issued("a Groq key", "gsk_", "gsk_", r"[A-Za-z0-9]{40,99}"),
    _issued("a Telegram bot token", ":aa", r"(?:bot)?\d{8,10}:AA", r"[\w-]{33}"),
    _issued("a private key", "age-secret-key-", "AGE-SECRET-KEY-", r"[A-Z0-9]{50,99}"),
    _issued(
        "a JSON Web Token", "eyj", r"(?<![-_])eyJ[\w-]{8,2000}+\.[\w-]{8,8000}+\.", r"[\w-]{16,99}"
    ),
)

# The header alone is how people describe a key, so some of the key must follow.
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[\s>\"']|\\[rn]|[A-Z][\w-]{1,20}: [^\n]{1,80}+){0,40}+(?P<value>[A-Za-z0-9+/]{16})"
)
_URL_PASSWORD = r"://[^\s:/@]{0,100}+:(?P<value>[^\s/]{1,200})@[\w\[$<{]"
_AUTHORIZATION = (
    r"(?i:bearer|authorization\W{1,4}(?:basic|token)) {1,4}(?P<value>[\w.~+/=-]{16,200})"
)
_CURL_USER = r"curl [^\n]{0,200}?(?:-u|--user)[ =]?[\"']?[\w.@-]{1,64}+:(?P<value>[^\s\"'`]{1,200})"

# A short flag means a password only to some programs: to most, -p is a port or a path.
_PASSWORD_FLAGS = {
    "mysql mariadb 7z": "-p",
    "sshpass mongo mongosh mongodump mongorestore cqlsh cypher-shell": "-p ?",
    "sqlcmd bcp ipmitool mosquitto_pub mosquitto_sub zip unzip": "-P ?",
    "redis-cli valkey-cli": "-a ",
    "smbclient rpcclient": r"-U ?[\w.\\/-]{1,64}%",
    "openssl": "-k ",
    "ldapsearch ldapadd ldapmodify": "-w ?",
}
_FLAG_VALUE = r"[\"']?(?P<value>[^\s\"'`-][^\s\"'`]{0,200})"
_LOGIN_FLAG = r"(?:docker|podman|registry|az|oc) login [^\n|;&`]{0,200}?(?<= )-p " + _FLAG_VALUE
_LONG_FLAG = r"(?<= )(?:--?[a-z-]{0,20}(?:pass|pw)[= ]|-pass(?:in|out)? pass:)" + _FLAG_VALUE

_PASSWORD_HINTS = "pass pw 密码 密碼 口令"
_PASSWORD = (
    r"(?i:pass(?:word|wd|phrase)|pwd|\bpw(?= is )|密码|密碼|口令"
    r"|(?:db|pg|sql|redis|rabbitmq|mail|smtp|ftp|ssh|auth|admin|root|user|default|require)[_.-]?pass)"
)
_KEY_HINTS = "secret token key 密钥 秘钥 令牌"
_KEY = (
    r"(?i:secret(?:_key_base)?|token|密钥|秘钥|令牌"
    r"|(?:api|app|access|account|auth|secret|private|signing|encryption|master|license)[ _-]?key)"
)
_VALUE = r"(?P<value>\"[^\"\n]{1,200}\"|'[^'\n]{1,200}'|[!#-&(-_a-~]{1,200})"
_ASSIGNED = r"(?:[\"'\]]{0,2}[ \t]{0,20}(?:=>|:=|[=＝])[ \t]{0,20}|[\"']:[ \t]{0,20})"
# A variable of several words, or one that an operator follows, is code.
_VARIABLE = r"_?[a-z]{1,20}(?:_[a-z]{1,20}|[A-Z][a-z]{1,20}){1,6}"
_OPERAND = r"[a-z]{1,20}(?:[,;]\s|[,;]$| [=!|&?]{2})"
_NOT_CODE = (
    rf"(?![\"'\]]{{0,2}}(?: :?=>? (?:{_VARIABLE}(?![\w!-&*+@^-])|{_OPERAND})"
    rf"|(?:=|: ){_VARIABLE}[,)}}]))"
)
_OWNER = r"(?: (?:for|of|to|on|in)(?: [\w.@'-]{1,40}+){1,5}?)?"
_STATED = (
    rf"[*`]{{0,2}}"
    rf"(?:{_OWNER}(?: (?:is|was|to|(?:is|was) (?:now|still|set to)|changed to)\b:?| ?[:：])"
    r"| ?(?:已?(?:改|设置?|重置|默认|统一|都|就)?[是为成])[:：]?| |(?<=[^\0-~]))[\s*`“「]{0,8}+"
)
# `db_password: swordfish` on a line of its own is YAML, where `Password: see the wiki` is prose.
_YAML_PASSWORD = rf"(?m)^[ \t-]{{0,40}}+[\w.-]{{0,40}}(?:password|PASSWORD): {{1,20}}{_VALUE}\r?$"
_XML_PASSWORD = r"<(?i:password)>(?P<value>[^<\s]{1,200}+)</"
_LOGIN = (
    r"(?i:login|credentials|creds(?= are)|账号|账户)(?: is| are|是|为)?[:：]? ?[\w.@-]{1,64}+ ?/ ?"
    + _VALUE
)

# These places also hold labels and settings, so only a value that is random throughout counts.
_LONG_WORD = r"(?<![\w+/-])[\w+/-]{16,200}+"
_KEY_LIKE = (
    r"(?:(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
    r"(?i:keys?|pat|auth|cred(?:ential)?s?|salt|sig(?:nature)?|hmac|cookie|pass|pw|ak|sk|secret|token)"
    r"|KEY|_PRIVATE|[密秘金][钥鑰]|凭证|憑證)\d?(?:_[A-Za-z\d]{1,12}+){0,2}"
    rf"(?:{_STATED}[\"']?|(?:'s|: \w{{1,20}}=)?[ \t\"'`*|,:=>\]]{{0,8}})$"
)
# A parameter of a URL, or the user of one.
_IN_URL = r"\S[?&][\w-]{1,40}=\0|https?:\0@"
_IDENTIFIER = (
    r"(?i)(?:(?:public|primary|foreign|cache|partition|idempotency|gpg|pgp)[ _-]?key(?: is)?"
    r"|[?&_](?:sha|commit|ref|rev|hash|version|cursor|name|file|path|list|si|t|utm_\w+)"
    r"|[?&_](?!app|sess)\w{0,20}id)\W{1,4}$"
)


def _flag_rule(programs: str, flag: str) -> _Rule:
    command = rf"\b(?:{programs.replace(' ', '|')})[a-z]{{0,9}} [^\n|;&`]{{0,200}}?"
    pattern = rf"{command}(?<= ){flag}{_FLAG_VALUE}"
    return _Rule("a password", programs, pattern, _is_literal)


_RULES = (
    *_ISSUED,
    _Rule("a private key", "-----begin", _PRIVATE_KEY, bool),
    _Rule("a password in a URL", "://", _URL_PASSWORD, _is_literal),
    _Rule("an authorization header", "bearer authorization", _AUTHORIZATION, _looks_random),
    _Rule("a password", "password>", _XML_PASSWORD, _is_literal),
    _Rule("a password", "login cred 账号 账户", _LOGIN, _looks_like_password),
    _Rule("a password", "curl", _CURL_USER, _is_literal),
    *(_flag_rule(programs, flag) for programs, flag in _PASSWORD_FLAGS.items()),
    _Rule("a password", "login", _LOGIN_FLAG, _is_literal),
    _Rule("a password", "pass pw", _LONG_FLAG, _looks_like_password),
    _Rule("a password", _PASSWORD_HINTS, _PASSWORD + _NOT_CODE + _ASSIGNED + _VALUE, _is_literal),
    _Rule("a password", "password:", _YAML_PASSWORD, _is_literal),
    _Rule("a password", _PASSWORD_HINTS, _PASSWORD + _STATED + _VALUE, _looks_like_password),
    _Rule("a secret key or token", _KEY_HINTS, _KEY + _ASSIGNED + _VALUE, _looks_like_key),
    _Rule("a secret key or token", _KEY_HINTS, _KEY + _STATED + _VALUE, _looks_random),
)


def find_credentials(text: str) -> list[Credential]:
    """The credentials in the text, in order. Placeholders and references are not credentials."""
    if not (found := credential_spans(text)):
        return []
    breaks = [match.start() for match in re.finditer("\n", text)]
    located = (Credential(kind, bisect_left(breaks, start) + 1) for kind, start, _ in found)
    return list(dict.fromkeys(located))


def credential_spans(text: str) -> list[tuple[str, int, int]]:
    """The kind, start and end of each credential, in order."""
    found = []
    claimed = bytearray(len(text))
    for kind, start, end in _matches(text):
        # The rules that name a provider come first, and a general one must not repeat them.
        if 1 not in claimed[start:end]:
            claimed[start:end] = b"\1" * (end - start)
            found.append((kind, start, end))
    return sorted(found, key=lambda each: each[1])


def text_before_credentials(text: str) -> str:
    """The text up to its first credential, or all of it."""
    return text[: min((start for _, start, _ in _matches(text)), default=len(text))]


def _matches(text: str) -> Iterator[tuple[str, int, int]]:
    lowered = text.lower()
    for rule in _RULES:
        if any(hint in lowered for hint in rule.hints.split()):
            for match in re.finditer(rule.pattern, text, re.ASCII):
                if rule.is_real(match["value"]):
                    yield rule.kind, *match.span()
    for match in re.finditer(_LONG_WORD, text, re.ASCII):
        if _is_random_throughout(match[0]):
            before = text[max(0, match.start() - 120) : match.start()]
            around = f"{before}\0{text[match.end() : match.end() + 1]}"
            is_labelled = re.search(_KEY_LIKE, before, re.ASCII) or re.search(_IN_URL, around)
            if is_labelled and not re.search(_IDENTIFIER, before):
                yield "a secret key or token", *match.span()


# Values that look like a generated password or key, though no keyword says so
#
# This is less sure, so it only keeps a value from the team. A memory that holds one is still saved
# privately, and still given to agents.


_SYMBOLS = "!@#$%^&*+"
# Apart from its neighbours: a part of a path, a URL, a file name or a call is none.
_LONE_VALUE = (
    r"(?:(?<![\w!@#$%^&*+./\\-])|(?<=\w/)(?<!/\w/))"
    r"[!@#$%^&*]{0,3}+[A-Za-z0-9][\w!@#$%^&*+-]{7,199}+(?![(/\\]|\.\w)"
)
# A key in base64, whose slashes would make it pass for a path.
_BASE64 = r"(?<![\w+/.:~-])[A-Za-z0-9+/]{20,200}+(?![\w+/-]|\.\w)"
_FORMAT = r"(?:%\w+\W?){3}"  # of a date or a log, or an escaped URL
# A password from a generator that uses all punctuation. What follows marks code.
_PUNCTUATED = r"(?<![!-~])[!-~]{12,66}+(?![!-~])"
_NOT_GENERATED = (
    r"[a-z]{4}|[A-Z]{6}|\d{4}|a-z|0-9|\.\.\.|==|\]\(|\[\"|/>|>/|\\[xu]|,\w+,|\.[a-z]{2,3}\Z"
    rf"|{_FORMAT}|\A-[A-Za-z]|\A(?:[\w./+-]*|[^a-z]*|[^A-Z]*)\Z"
)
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
    for match in re.finditer(_LONE_VALUE, text, re.ASCII):
        value, before = match[0].strip("*_-"), text[max(0, match.start() - 80) : match.start()]
        if _is_login(value, before) or (_is_unpronounceable(value) and _is_secret(value, before)):
            yield match.span()
    for match in re.finditer(_BASE64, text, re.ASCII) if "/" in text else ():
        value, before = match[0].replace("/", ""), text[max(0, match.start() - 80) : match.start()]
        is_mixed = value not in (value.lower(), value.upper()) and not re.search(_FOLDER, match[0])
        if (
            value != match[0]
            and is_mixed
            and _is_unpronounceable(value)
            and _is_secret(value, before)
        ):
            yield match.span()
    for match in re.finditer(_PUNCTUATED, text):
        value = re.sub(r"\A[a-z]{3,}[:/=]", "", match[0].strip("`'\"*().,:;"))  # after its user
        if _is_jumbled(value):
            yield match.span()


def _is_jumbled(value: str) -> bool:
    """Between its symbols, letters and digits follow each other as in no word."""
    if len(value) < 10 or re.search(_NOT_GENERATED, value):
        return False
    pairs = [pair for run in re.findall(r"[A-Za-z0-9]+", value) for pair in pairwise(run)]
    return sum(not _go_together(*pair) for pair in pairs) >= max(4, len(pairs) * 0.6)


def _is_login(value: str, before: str) -> bool:
    """After "log in with admin /", a value need not be long or very random."""
    line = before.rpartition("\n")[2]
    if not (re.search(r"\w[`*]* / [`*]*$", line) and re.search(_LOGGING_IN, line, re.ASCII)):
        return False
    return sum(not _go_together(*pair) for pair in pairwise(re.sub("[_-]", "", value))) >= 4


def _is_unpronounceable(value: str) -> bool:
    """Most neighbouring characters could not stand together in a word or a number."""
    parts = re.split(r"[_-]|\+(?=[A-Z]?[a-z]{3})", value)
    pairs = [pair for part in parts for pair in pairwise(part)]
    is_words = value.isalpha() and value[1:].islower()
    if is_words or re.search(_FORMAT, value) or max(map(len, parts)) < 8 or len(pairs) < 9:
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
