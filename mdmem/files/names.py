"""File names for new memories: readable, and unique across branches."""

import random
import re
import unicodedata

LONGEST_SLUG = 48  # in UTF-8 bytes, which is what file systems count
_SUFFIX_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"
_FILLERS = frozenset({"a", "an", "the", "is", "are", "be", "we", "our", "that"})


def new_name(text: str) -> str:
    # The system's generator, so that a program that seeds `random` cannot cause equal names.
    suffix = "".join(random.SystemRandom().choices(_SUFFIX_LETTERS, k=4))
    return f"{_slug(text)}-{suffix}"


def _slug(text: str) -> str:
    # Accents go because macOS and Linux spell them with different bytes.
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text[:400]).casefold())
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain))
    slug = "-".join([word for word in words if word not in _FILLERS][:7])
    fitting = slug.encode()[:LONGEST_SLUG].decode(errors="ignore")
    if fitting != slug and "-" in fitting[LONGEST_SLUG // 3 :]:
        fitting = fitting.rpartition("-")[0]
    return fitting.strip("-") or "memory"
