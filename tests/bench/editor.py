"""Plays an editor's part against `stagecue lsp`, for interfaces.py. It reads the server's costs from Linux's /proc."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


class Server:
    def __init__(self, binary: Path) -> None:
        self.process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, method: str, params: object, **more: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, key: str) -> object:
        """What the next message that has this key holds under it."""
        assert self.process.stdout
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(int(header.split(b":")[1])))
            if "error" in message:
                sys.exit(f"the server refused: {message['error']}")
            if key in message:
                return message[key]
        sys.exit("the server ended")

    def ask(self, method: str, params: object) -> object:
        self.send(method, params, id=1)
        return self.receive("result")

    def seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def megabytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def edit(binary: Path, file: Path) -> Iterator[tuple[str, float, float]]:
    """Opens a file and works on it. Gives each step's name and CPU seconds, and the peak memory so far."""
    text, document = file.read_text(encoding="utf-8"), {"uri": file.as_uri()}

    def at(words: str) -> dict[str, object]:
        """The last word of the last place with these words. Nothing before them on their line is beyond ASCII."""
        lines = text[: text.rindex(words) + words.rindex(" ") + 1].split("\n")
        return {"position": {"line": len(lines) - 1, "character": len(lines[-1])}}

    steps: dict[str, tuple[str, dict[str, object]]] = {
        "open": ("didOpen", {"textDocument": document | {"languageId": "ksl", "version": 1, "text": text}}),
        "change": ("didChange", {"contentChanges": [{"text": text + "\n"}]}),
        "hover": ("hover", at("is a loan")),
        "definition": ("definition", at("is barred")),
        "references": ("references", at("whose branch") | {"context": {"includeDeclaration": True}}),
        "completion": ("completion", at("then remember")),
        "outline": ("documentSymbol", {}),
        "semantic tokens": ("semanticTokens/full", {}),
        "formatting": ("formatting", {"options": {"tabSize": 2, "insertSpaces": True}}),
    }
    server = Server(binary)
    outline = {"hierarchicalDocumentSymbolSupport": True}
    server.ask("initialize", {"capabilities": {"textDocument": {"documentSymbol": outline}}})
    server.send("initialized", {})
    for name, (method, own) in steps.items():
        started, params = server.seconds(), {"textDocument": document} | own
        if method.startswith("did"):
            server.send(f"textDocument/{method}", params)
            server.receive("params")
        elif not server.ask(f"textDocument/{method}", params):
            sys.exit(f"the server had no answer to {method}")
        yield name, server.seconds() - started, server.megabytes()
    server.ask("shutdown", None)
    server.send("exit", None)
    server.process.communicate()
