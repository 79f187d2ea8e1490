"""The programs that run agents."""

from mdmem.hosts.base.protocols import PROTOCOLS, Protocol


def host_names() -> list[str]:
    return list(PROTOCOLS)


def find_host(name: str) -> Protocol:
    return PROTOCOLS[name]
