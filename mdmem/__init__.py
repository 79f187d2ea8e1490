"""Memory for coding agents, as Markdown files that you edit, review and commit."""

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Loads a name of __init__.pyi on first use, since a hook or a search needs few of them."""
    with open(f"{__path__[0]}/__init__.pyi", encoding="utf-8") as stub:
        imports = [line.split() for line in stub if line.startswith("from ")]
    modules = {words[-1]: words[1] for words in imports}
    if name == "__all__":
        return sorted(modules)
    if name not in modules:
        raise AttributeError(f"module 'mdmem' has no attribute {name!r}")
    globals()[name] = getattr(__import__(modules[name], fromlist=[name]), name)
    return globals()[name]
