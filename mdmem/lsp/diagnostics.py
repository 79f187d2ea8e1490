"""Publishing each open file's findings: as it is typed, and when anything they rest on changes."""

import asyncio
import logging
import os
import subprocess
from contextlib import ExitStack

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from mdmem.checks.check import TextFinding
from mdmem.code.cache import head_signature
from mdmem.code.lookup import cached_references
from mdmem.code.references import is_about
from mdmem.files.errors import MdmemError
from mdmem.files.memory import Memory
from mdmem.lsp import edits
from mdmem.lsp.workspace import Opened, Project, Workspace
from mdmem.watch import background

_TYPING_PAUSE = 0.01  # seconds; lets a completion request, or the next keystroke, go first
_POLL_SECONDS = 1
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}


class Diagnostics:
    def __init__(self, server: LanguageServer, workspace: Workspace) -> None:
        self._server, self._workspace = server, workspace
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._grounds: dict[str, object] = {}  # by URI: what its findings rested on when last seen
        self._unverified: dict[Project, set[str]] = {}  # addresses
        self._verifying: subprocess.Popen[bytes] | None = None
        self._versions: list[int] = []

    def schedule(self, uri: str) -> None:
        if timer := self._timers.pop(uri, None):
            timer.cancel()
        self._timers[uri] = asyncio.get_running_loop().call_later(_TYPING_PAUSE, self._publish, uri)

    def _publish(self, uri: str) -> None:
        with self._workspace.opened(uri) as at:
            if at and (at.memory or at.saved):
                findings = at.project.store.check_text(at.document.path, at.document.text)
                found = [_diagnostic(at, each) for each in findings]
                published = types.PublishDiagnosticsParams(uri, found, at.document.version)
                self._grounds.setdefault(uri, ())
            elif uri in self._grounds:  # it was closed, or its store is gone
                del self._grounds[uri]
                published = types.PublishDiagnosticsParams(uri, [])
            else:
                return
        self._server.text_document_publish_diagnostics(published)

    async def follow_changes(self) -> None:
        """By polling, since many editors report no outside change, and none reports a commit."""
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                await self._look()
            except (MdmemError, OSError) as error:  # a checkout may be under way
                logging.warning("%s", error)

    async def _look(self) -> None:
        with ExitStack() as sessions:  # one look at each store, however many files are open
            for project in self._workspace.all_projects():
                sessions.enter_context(project.session())
            changed = [each.uri for each in self._workspace.documents() if self._has_news(each.uri)]
        self._verify()
        for uri in changed:
            self._publish(uri)
            await asyncio.sleep(_TYPING_PAUSE)
        versions = [each.version for each in self._workspace.projects.values()]
        offers = self._server.client_capabilities.workspace
        lenses = offers.code_lens if offers else None
        if versions != self._versions and lenses and lenses.refresh_support:
            self._server.workspace_code_lens_refresh(None)
        self._versions = versions

    def _has_news(self, uri: str) -> bool:
        with self._workspace.opened(uri) as at:
            grounds, behind = _grounds_of(at) if at else (None, [])
            if at:
                edits.follow_moves(at)
        if grounds == self._grounds.get(uri):
            return False
        self._grounds[uri] = grounds
        if at and behind:
            self._unverified.setdefault(at.project, set()).update(m.address for m in behind)
        return True

    def _verify(self) -> None:
        """In another process, which updates the cached references. No keystroke waits for git."""
        if not self._unverified or (self._verifying and self._verifying.poll() is None):
            return
        project, addresses = self._unverified.popitem()
        store = str(project.store.locations.team)
        self._verifying = background.start("mdmem", "verify", "--dir", store, *addresses)

    def close(self) -> None:
        if self._verifying:
            self._verifying.kill()
            self._verifying.wait()


def _grounds_of(at: Opened) -> tuple[object, list[Memory]]:
    """All but its own text that a file's findings rest on; and its memories that need `verify`."""
    locations, saved = at.state.locations, at.saved
    if not (at.memory or saved):
        return None, []
    references, behind = cached_references(locations, [m for m in saved if is_about(m, locations)])
    paths = [os.path.lexists(locations.project / path) for each in saved for path in each.paths]
    state = at.project, at.project.version, at.state.settings, at.state.today
    return (state, saved, head_signature(locations), references, paths), behind


def _diagnostic(at: Opened, finding: TextFinding) -> types.Diagnostic:
    related = None
    if other := finding.other:
        place = at.workspace.location(other.path)
        related = [types.DiagnosticRelatedInformation(place, other.title)]
    return types.Diagnostic(
        at.document.range_in_line(finding.line, finding.span),
        finding.message,
        _SEVERITIES[finding.severity],
        finding.code,
        source="mdmem",
        related_information=related,
    )
