"""The programs that run agents. Each module here is one host, and is named as on the command line.

To add a host, add a module that sets `HOST` to an instance of a subclass of `Host`.
"""

import os

from mdmem.hosts.base.host import Host


def host_names() -> list[str]:
    """Imports none of them, so that a hook loads only its own."""
    files = os.listdir(os.path.dirname(__file__))
    return sorted(file[:-3] for file in files if file.endswith(".py") and file[0].isalpha())


def find_host(name: str) -> Host:
    """`name` is one of `host_names()`."""
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def all_hosts() -> list[Host]:
    return [find_host(name) for name in host_names()]


def project_folders() -> list[str]:
    """Those that a host names, and then this process's. What several hosts set counts less."""
    own = {host.project_variable for host in all_hosts()} - {Host.project_variable}
    named = (os.environ.get(name, "") for name in (*sorted(own), Host.project_variable))
    return [*filter(os.path.isdir, named), os.getcwd()]


def is_agents_shell() -> bool:
    return any(os.environ.get(name) for host in all_hosts() for name in host.shell_variables)
