import inspect
import re

import mdmem
from mdmem import Store

PUBLIC = {name: member for name, member in vars(Store).items() if name[0] != "_"}


def test_every_public_member_says_what_it_raises():
    assert [name for name in PUBLIC if "Raises" not in (inspect.getdoc(PUBLIC[name]) or "")] == []


def test_every_result_type_is_exported():
    functions = [getattr(member, "fget", getattr(Store, name)) for name, member in PUBLIC.items()]
    returned = " ".join(each.__annotations__["return"] for each in functions)
    types = set(re.findall(r"\b[A-Z]\w+", returned))

    assert types - set(mdmem.__all__) == {
        "Any",
        "StoreState",
        "Iterator",
        "None",
        "Path",
        "Self",
    } | {
        "EventResult",
        "StrayNotes",
    }
    assert [getattr(mdmem, name).__name__ for name in mdmem.__all__] == mdmem.__all__
