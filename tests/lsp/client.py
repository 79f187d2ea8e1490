"""An editor, as far as the protocol goes. It talks to a real `mdmem lsp`."""

import json
import queue
import re
import subprocess
import threading
from pathlib import Path

from mdmem.files.paths import path_of
from tests.support import MDMEM

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class RefusedError(Exception):
    pass


class Editor:
    def __init__(self, root, *flags, encoding="utf-16", env=None, is_basic=False):
        """A basic editor declares nothing, and so has only what the protocol requires."""
        self.process = subprocess.Popen(
            [*MDMEM, "lsp", *flags], cwd=root, env=env, stdin=-1, stdout=-1, stderr=-1
        )
        self.is_basic = is_basic
        self.codec, self.unit = _CODECS[encoding]
        self.texts, self.versions, self.published = {}, {}, {}
        self.received = []  # the server's own requests and notifications
        self.choice = 0  # which action it picks when it is asked
        self._messages, self._last_id = queue.Queue(), 0
        threading.Thread(target=self._read, daemon=True).start()
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "workspace": {
                "codeLens": {"refreshSupport": True},
                "workspaceEdit": {"resourceOperations": ["create", "rename"]},
            },
            "textDocument": {"rename": {"prepareSupport": True}},
        }
        capabilities = {} if is_basic else capabilities
        self.request("initialize", processId=None, rootUri=root.as_uri(), capabilities=capabilities)
        self.notify("initialized")

    def stop(self):
        """Returns what the server logged."""
        try:
            self.request("shutdown")
            self.notify("exit")
            assert self.process.wait(30) == 0
            return self.process.stderr.read().decode()
        finally:
            self.process.kill()

    def _read(self):
        stream, length = self.process.stdout, 0
        while line := stream.readline():
            if line.startswith(b"Content-Length"):
                length = int(line.split()[1])
            elif not line.strip():
                self._messages.put(json.loads(stream.read(length)))

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _next(self):
        message = self._messages.get(timeout=90)
        if method := message.get("method"):
            self.received.append((method, params := message.get("params")))
            assert (method, params and params.get("type")) != ("window/showMessage", 1), params
            if method == "textDocument/publishDiagnostics":
                self.published[Path(path_of(params["uri"]))] = params
            elif method == "window/showMessageRequest":
                self._send(id=message["id"], result=params["actions"][self.choice])
            elif "id" in message and self.is_basic:
                self._send(id=message["id"], error={"code": -32601, "message": "Unknown method"})
            elif "id" in message:
                result = {"success": True} if method == "window/showDocument" else None
                self._send(id=message["id"], result=result)
        return message

    def notify(self, method, **params):
        self._send(method=method, params=params if method != "exit" else None)

    def request(self, method, **params):
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params or None)
        while (message := self._next()).get("id") != self._last_id or "method" in message:
            pass
        if "error" in message:
            raise RefusedError(message["error"]["message"])
        return message["result"]

    def wait_for(self, condition):
        while not condition():
            self._next()

    def type(self, path, text=None):
        """Opens the file if need be, and gives it this unsaved text."""
        self.versions[path] = version = self.versions.get(path, 0) + 1
        text = self.text(path) if text is None else text
        document = {"uri": path.as_uri(), "version": version}
        if path in self.texts:
            self.notify(
                "textDocument/didChange", textDocument=document, contentChanges=[{"text": text}]
            )
        else:
            document |= {"languageId": "markdown", "text": text}
            self.notify("textDocument/didOpen", textDocument=document)
        self.texts[path] = text
        return path

    def close(self, path):
        del self.texts[path]
        self.notify("textDocument/didClose", textDocument={"uri": path.as_uri()})

    def text(self, path):
        return self.texts[path] if path in self.texts else path.read_bytes().decode("utf-8-sig")

    def diagnostics(self, path):
        self.wait_for(lambda: self.published.get(path, {}).get("version") == self.versions[path])
        return self.published[path]["diagnostics"]

    def underlined(self, path):
        return [(each["code"], self.cut(path, each["range"])) for each in self.diagnostics(path)]

    def position(self, path, offset):
        *above, own = re.split(r"\r\n?|\n", self.text(path)[:offset])
        return {"line": len(above), "character": len(own.encode(self.codec)) // self.unit}

    def offset(self, path, position):
        text = self.text(path)
        start = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))][position["line"]]
        units = text[start:].encode(self.codec)[: position["character"] * self.unit]
        return start + len(units.decode(self.codec))

    def cut(self, path, place):
        return self.text(path)[self.offset(path, place["start"]) : self.offset(path, place["end"])]

    def ask(self, feature, path, on="", **params):
        """With the cursor inside the first `on`."""
        position = self.position(path, self.text(path).index(on) + len(on) // 2)
        document = {"uri": path.as_uri()}
        return self.request(
            f"textDocument/{feature}", textDocument=document, position=position, **params
        )

    def complete(self, path, marked):
        """By label, at the ‸ in this text."""
        self.type(path, marked.replace("‸", ""))
        position = self.position(path, marked.index("‸"))
        found = self.request(
            "textDocument/completion", textDocument={"uri": path.as_uri()}, position=position
        )
        return {item["label"]: item for item in found["items"]} if found else {}

    def actions(self, path, selected="", automatic=False):
        start = self.text(path).index(selected)
        ends = (self.position(path, at) for at in (start, start + len(selected)))
        found = self.request(
            "textDocument/codeAction",
            textDocument={"uri": path.as_uri()},
            range=dict(zip(("start", "end"), ends, strict=True)),
            context={"diagnostics": [], "triggerKind": 2 if automatic else 1},
        )
        return {action["title"]: action for action in found or ()}

    def run(self, action):
        """A code action or a lens."""
        if "edit" in action:
            self.apply(action["edit"])
        if command := action.get("command"):
            self.request(
                "workspace/executeCommand",
                command=command["command"],
                arguments=command["arguments"],
            )

    def edit(self, path, edits):
        text = self.text(path)
        for each in reversed(edits):
            start, end = (self.offset(path, each["range"][edge]) for edge in ("start", "end"))
            text = text[:start] + each["newText"] + text[end:]
        self.type(path, text)

    def apply(self, edit):
        """Texts change in the editor only. Files are made and renamed on disk."""
        if self.is_basic:
            for uri, edits in edit["changes"].items():
                self.edit(Path(path_of(uri)), edits)
            return
        for change in edit["documentChanges"]:
            if change.get("kind") == "create":
                Path(path_of(change["uri"])).touch(exist_ok=False)
            elif change.get("kind") == "rename":
                old, new = (Path(path_of(change[key])) for key in ("oldUri", "newUri"))
                old.rename(new)
                if old in self.texts:
                    self.type(new, self.texts[old])
                    self.close(old)
            else:
                path = Path(path_of(change["textDocument"]["uri"]))
                expected = self.versions[path] if path in self.texts else None
                assert change["textDocument"]["version"] == expected
                self.edit(path, change["edits"])

    def shown(self):
        """The files that the server asked to have opened."""
        asked = (params for method, params in self.received if method == "window/showDocument")
        return [Path(path_of(each["uri"])) for each in asked]
