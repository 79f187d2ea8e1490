"""What a user agrees to when they answer the assistant's proposal."""

from mdmem.agents.capture import dialogue, prose
from mdmem.agents.capture.english.verbs import plain_form
from mdmem.agents.capture.grammar import Pattern, has_chinese
from mdmem.agents.capture.wording import says_something, trimmed

_LONGEST_ANSWER = 120  # of its first sentence
_CLOSING = 3000  # a reply answers the end of the assistant's message
_SENTENCES_IN_REACH = 3
_POINTS_BACK = Pattern(
    r"^(?:[\w']+ ){0,2}(?:that|this|it)\b(?! (?:repo|project|codebase))|^(?:does|do|is|are|what"
    r"|would|any objections?|sound|agree|let me|thoughts)\b"
    r"|^(?:把|将)?(?:这|它|此)(?!个?(?:项目|仓库))|^你|^(?:作为|定为|定成|写进)"
)


def may_be_assent(reply: str) -> bool:
    opening = reply[:_LONGEST_ANSWER].lower()
    cues = f"{dialogue.ENGLISH.assent_cues}|{dialogue.CHINESE.assent_cues}"
    return any(cue in opening for cue in cues.split("|"))


def agreed(message: str, reply: str) -> tuple[str, str] | None:
    """The kind and content of what the reply accepts, if it accepts something lasting."""
    answer = _answer(reply)
    if not answer or _shows("reservation", answer):
        return None
    adopts, chooses = _shows("adoption", answer), _shows("choice", answer)
    assents = _shows("assent", answer)
    if not (adopts or chooses or assents or _shows("acknowledgement", answer)):
        return None
    closing = _closing(message)
    if not closing or any(_shows("alternatives", sentence) for sentence in closing[-2:]):
        return None
    asks_for_rule = _is_question(closing[-1]) and _is_lasting(closing[-1])
    proposal = _proposal(closing, any_statement=adopts or asks_for_rule)
    if proposal is None:
        return None
    content = _content(proposal)
    if adopts or asks_for_rule:
        return "confirmed", content
    # A bare yes answers the last thing said, and nothing before it.
    is_last = proposal == closing[-1] or not says_something(_content(closing[-1]))
    if _is_lasting(proposal) and (chooses or (assents and is_last)):
        return "confirmed", content
    return ("decision", content) if chooses else None


def after_answer(reply: str) -> str:
    """The reply without the words that accept the proposal, which are no fact of their own."""
    last = prose.revealed(_answer(reply))[-8:]
    return reply.partition(last)[2]


def _answer(reply: str) -> str:
    """The reply's opening: a first sentence, and a second if that still answers."""
    first, second, *_ = [*_sentences(reply[:_CLOSING]), "", ""]
    if len(first) > _LONGEST_ANSWER:
        return ""
    goes_on = _shows("adoption", second) or _shows("choice", second)
    objects = _shows("reservation", second) and not _is_question(second)
    return f"{first} {second}" if goes_on or objects else first


def _sentences(text: str) -> list[str]:
    return [sentence for line in prose.lines(text) for sentence in line.sentences()]


def _closing(message: str) -> list[str]:
    return _sentences(message)[-_SENTENCES_IN_REACH:]


def _proposal(closing: list[str], *, any_statement: bool) -> str | None:
    candidates = [
        sentence
        for sentence in reversed(closing)
        if not sentence.endswith((":", "："))
        and says_something(content := _content(sentence))
        and not _POINTS_BACK.search(content)
    ]
    suggested = [s for s in candidates if _shows("suggestion", s) or _shows("rule_talk", s)]
    if suggested:
        return next(filter(_is_lasting, suggested), suggested[0]) if any_statement else suggested[0]
    statements = [sentence for sentence in candidates if not _is_question(sentence)]
    if any_statement and statements:
        return next(filter(_is_lasting, statements), statements[0])
    return None


def _content(proposal: str) -> str:
    language = dialogue.CHINESE if has_chinese(proposal) else dialogue.ENGLISH
    words = prose.unquoted(trimmed(language.framing.removed_from(proposal))).split(" ")
    verb = 1 if words[0] in ("always", "never") and len(words) > 1 else 0
    words[verb] = plain_form(words[verb])
    return " ".join(words)


def _is_lasting(sentence: str) -> bool:
    general = _shows("generality", sentence) and not _shows("errand", sentence)
    return general or _shows("rule_talk", sentence)


def _is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def _shows(sign: str, text: str) -> bool:
    languages = (dialogue.ENGLISH, dialogue.CHINESE) if has_chinese(text) else (dialogue.ENGLISH,)
    return any(getattr(language, sign).search(text) for language in languages)
