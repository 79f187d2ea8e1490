"""Whether a text opens with an order: "Never push without asking", "提交前必须跑测试"."""

import re

_ORDER = (
    r"(?i)[\W_]*(?:(?:please |(?:you|we) (?:must |should )?)?"
    r"(?:never|always|do not|don['’]t|must(?: not)?|ask(?: \w+){0,2} before)[*_]* \w"
    r"|[^，。；：,;:\n]{0,12}?(?<![要需])(?:不要(?!求)|未经|未經|不能(?:直接|擅自)|不[得准许]|禁止|严禁|嚴禁|务必|務必|必须|必須|一律))"
)


def is_order(text: str) -> bool:
    return bool(re.match(_ORDER, text))
