"""Words for a time that mean something only on the day they were written."""

import re

_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_PERIOD = r"(?:day|week|weekend|month|quarter|year|sprint)"
_COUNT = r"(?:\d+|an?|two|three|four|five|six|a few)"
_ENGLISH = (
    r"\b(?:today|tonight|tomorrow|yesterday|for now|at the moment"
    rf"|(?<!the )(?:next|last|this|coming) (?:{_PERIOD}|{_DAY}|{_MONTH})"
    rf"|(?:until|till|through) (?:the )?(?:{_DAY}|{_MONTH}|end of|next|q[1-4]|\d\d?(?:st|nd|rd|th))"
    rf"|in (?:{_MONTH})(?! \d{{4}})|by (?:{_DAY}|(?:the )?end of)"
    rf"|(?:in|for the next|for another) {_COUNT} {_PERIOD}s?|{_PERIOD}s? ago)\b"
)
_CHINESE = (
    "[今明后後昨][天晚年]|[下上本这這][个個]?(?:[周週月]|星期|季度|迭代)|[月年]底|暂时|暫時"
    r"|到(?:[周週]|星期)[一二三四五六日]|[天周週月](?:[后後]|以[后後])"
)


def has_relative_time(text: str) -> bool:
    if re.search(_ENGLISH, text.lower()):
        return True
    return not text.isascii() and bool(re.search(_CHINESE, text))
