"""Memory for coding agents, as Markdown files that you edit, review and commit."""

__version__ = "0.1.0"

# Names load on first use: a search that the watcher answers needs none of them.
_HOMES = {
    "Store": "mdmem.store",
    "Memory": "mdmem.files.memory",
    "Hit": "mdmem.search.ranking",
    "MdmemError": "mdmem.files.errors",
    "CredentialError": "mdmem.files.errors",
    "FileChangedError": "mdmem.files.errors",
    "InvalidInputError": "mdmem.files.errors",
    "NoStoreError": "mdmem.files.errors",
    "UnknownIdError": "mdmem.files.errors",
    "WriteError": "mdmem.files.errors",
}
__all__ = [
    "CredentialError",
    "FileChangedError",
    "Hit",
    "InvalidInputError",
    "MdmemError",
    "Memory",
    "NoStoreError",
    "Store",
    "UnknownIdError",
    "WriteError",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mdmem.files.errors import (
        CredentialError,
        FileChangedError,
        InvalidInputError,
        MdmemError,
        NoStoreError,
        UnknownIdError,
        WriteError,
    )
    from mdmem.files.memory import Memory
    from mdmem.search.ranking import Hit
    from mdmem.store import Store
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'mdmem' has no attribute {name!r}")
        return getattr(__import__(_HOMES[name], fromlist=[name]), name)
