"""Choosing the reader for a file."""

from collections.abc import Iterable

from mdmem.agents.exchange import auto_memory, instructions, json_lines
from mdmem.agents.exchange.front_matter import read_document
from mdmem.agents.exchange.notes import Note, Skipped, Source
from mdmem.files.errors import InvalidInputError
from mdmem.files.parsing import parse_memory
from mdmem.lifecycle import validation

_ONLY_MDMEM_KEYS = {"confidence", "importance", "layer", "supersedes", "superseded_by"}


def read(source: Source) -> Iterable[Note | Skipped]:
    if json_lines.recognises(source):
        return json_lines.read(source)
    try:
        document = read_document(source.text)
        if _ONLY_MDMEM_KEYS & document.header.keys():
            return [_memory_file(source)]
    except InvalidInputError as error:
        return [Skipped(source.place, 1, str(error))]
    if auto_memory.recognises(source, document):
        return auto_memory.read(source, document)
    return instructions.read(source, document)


def _memory_file(source: Source) -> Note:
    """A file from another store is one memory already. Its name keeps supersede links whole."""
    data = validation.encoded(source.text)
    name = source.origin.rpartition("/")[2].removesuffix(".md")
    text = parse_memory(data, id=name, scope="", folder="").text
    return Note(1, text, {}, source.text, name if json_lines.is_portable(name) else None, data=data)
