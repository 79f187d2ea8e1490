"""Sources: files of the repository that are read where they are, as read-only memories."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from mdmem.files import agent_files
from mdmem.files.discovery import STORE_NAME, is_in_tree
from mdmem.files.errors import InvalidInputError
from mdmem.files.keys import with_defaults
from mdmem.files.locations import Locations
from mdmem.files.memory import SHARED, Memory
from mdmem.files.names import slug
from mdmem.files.reading import read_with_status
from mdmem.files.scanning import UNSETTLED, is_template, settled_signature
from mdmem.files.shell import ask_git

_MOST_PATTERNS = 50  # as for any list in the settings
# Decision records, and the folders to which agents' plugins go on adding what they learn.
_RECORDS = (
    r"(?i)(?:^|/)(?:\d+[-_.])?(?:adrs?|(?:architecture[-_])?decision(?:s|[-_]records|[-_]log)"
    r"|docs/solutions|\.?learnings|lessons[-_]learned|(?:架构)?决策(?:记录)?)/"
)
# Records are often retired by moving them, and keep the status that they had.
_RETIRED_RECORDS = rf"{_RECORDS}(?:.*/)?_?(?:archived?|superseded|deprecated|rejected|归档)/"
_NOT_THE_PROJECTS = r"(?:^|/)(?:node_modules|vendor|third[-_]party|fixtures|testdata|templates?)/"


def may_name_notes(patterns: Sequence[str]) -> bool:
    """False if all that they can match is instructions, of which a hook needs nothing."""
    return not all(each.startswith("!") or agent_files.instruction_name(each) for each in patterns)


def source_files(locations: Locations, patterns: Sequence[str]) -> list[str] | None:
    """The regular files that git tracks and the patterns match, or None if git cannot say.

    A store's own files are no sources, nor is a folder's README, which only lists the rest.
    """
    if not locations.checkout or all(each.startswith("!") for each in patterns):
        return []
    pathspecs = [
        f":(glob{',exclude' * each.startswith('!')}){each.lstrip('!').strip('/')}{below}"
        for each in patterns
        for below in ("", "/**")
    ]
    listed = ask_git(locations.project, "ls-files", "-z", "--stage", "--", *pathspecs)
    if listed is None:
        return None
    rows = (row.split("\t", 1) for row in listed.split("\0")[:-1])
    store = f"{locations.team.name}/"
    return [
        file
        for file in dict.fromkeys(path for about, path in rows if about.startswith("100"))
        if agent_files.is_markdown(file) or agent_files.is_instruction_file(file)
        if not (file.startswith(store) or f"/{STORE_NAME}/" in f"/{file}")
        if file in patterns or not f"/{file.lower()}".endswith("/readme.md")
    ]


def suggested_patterns(locations: Locations) -> list[str]:
    """For the instruction files, rule folders and folders of records that the project has."""
    found: dict[str, bool] = {}  # whether each also stands in a subfolder
    for file in source_files(locations, ["**"]) or ():
        if re.search(_NOT_THE_PROJECTS, file):
            continue
        if name := agent_files.instruction_name(file):
            found[name] = found.get(name, False) or not file.startswith(name)
        elif folder := re.search(_RECORDS, file):
            found[re.sub(r"[*?\[]", r"[\g<0>]", file[: folder.end() - 1])] = False
    patterns = (f"**/{name}" if is_nested else name for name, is_nested in found.items())
    return sorted(patterns)[:_MOST_PATTERNS]


def read_source(folder: str, file: str) -> tuple[list[Memory], int]:
    """With the signature of what was read. Nothing, if it cannot be read or a link leads out."""
    path = f"{folder}/{file}"
    if is_in_tree(os.path.realpath(path), folder):
        with suppress(OSError):
            data, status = read_with_status(path)
            return parse_source(data, folder, file), settled_signature(status)
    return [], UNSETTLED


def parse_source(data: bytes, folder: str, file: str) -> list[Memory]:
    """An instruction file gives its sections. Any other file is one memory."""
    from mdmem.files.parsing import parse_memory  # slow to import, and often not needed

    content = re.sub("\r\n?", "\n", data.decode("utf-8-sig", "replace"))
    if agent_files.is_instruction_file(file):
        return _sections(content, folder, file)
    if is_template(file, data):
        return []
    memory = parse_memory(data, id=file.removesuffix(".md"), scope=SHARED, folder=folder)
    if re.search(_RETIRED_RECORDS, file) and not memory.retirement:
        memory = memory._replace(status="archived")
    line = content.count("\n", 0, max(content.rfind(memory.text), 0)) + 1
    return [memory._replace(origin=file, line=line)] if memory.readable_text else []


def _sections(content: str, folder: str, file: str) -> list[Memory]:
    from mdmem.files.outline import Document, read_document, sections_of
    from mdmem.files.parsing import revision_of

    try:
        document = read_document(content)
    except InvalidInputError:
        document = Document({}, content.split("\n"))
    keys = {"type": "instruction", "paths": document.paths(agent_files.subject_folder(file))}
    description = document.words("description")
    names: Counter[str] = Counter()
    memories = []
    for section in sections_of(document.lines):
        name = slug(section.title) if section.title else "top"
        names[name] += 1
        keywords = [description, *(heading.title for heading in section.headings[:-1])]
        memory = Memory(
            id=f"{file}#{name}" + (f"~{names[name]}" if names[name] > 1 else ""),
            scope=SHARED,
            folder=folder,
            text=section.text,
            extra={},
            problems=[],
            revision=revision_of(section.text.encode()),
            origin=file,
            line=section.start + 1,
            **with_defaults(keys | {"keywords": list(filter(None, keywords))}),
        )
        memories.append(memory)
    return memories
