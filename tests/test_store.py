"""The Python API is what docs/python-api.md lists."""

import inspect
import re

import mdmem
from mdmem import Store
from tests.support import REPOSITORY

PAGE = (REPOSITORY / "docs/python-api.md").read_text(encoding="utf-8")
PUBLIC = {name: member for name, member in vars(Store).items() if name[0] != "_"}


def first_cells(text):
    return " ".join(line.split("|")[1] for line in text.splitlines() if line.startswith("| `"))


def test_the_public_members_are_those_that_the_page_lists(project):
    listed = re.findall(r"`(\w+)[^`]*`", first_cells(PAGE.partition("## Errors")[0]))

    with project.open(watch=True) as store:
        assert {name for name in dir(store) if name[0] != "_"} == set(listed)


def test_each_method_takes_the_arguments_that_the_page_shows():
    for name, shown in re.findall(r"`(\w+)\(([^`]*)\)`", first_cells(PAGE)):
        taken = inspect.signature(getattr(Store, name)).parameters
        assert set(re.findall(r"(?<![=\w])[a-z_]+", shown)) <= set(taken), name


def test_every_public_member_says_what_it_raises():
    assert [name for name in PUBLIC if "Raises" not in (inspect.getdoc(PUBLIC[name]) or "")] == []


def test_the_errors_and_the_types_of_results_are_exported():
    functions = [getattr(member, "fget", getattr(Store, name)) for name, member in PUBLIC.items()]
    returned = " ".join(each.__annotations__["return"] for each in functions)
    names = {*re.findall(r"\b[A-Z]\w+", returned), *re.findall(r"`(\w+Error)`", PAGE)}

    assert names - set(mdmem.__all__) == {"Any", "StoreState", "Iterator", "None", "Self"}
    assert {"Cause", "Change", "Endangered", "Miss", "Pair", "Skipped"} <= set(mdmem.__all__)
    assert [getattr(mdmem, name).__name__ for name in mdmem.__all__] == mdmem.__all__
