"""The language server: open documents, and their diagnostics while the user is typing."""

import asyncio
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.uris import to_fs_path

from ..errors import InputError, ReoverifyError, Source
from ..language.sources import DISK, Texts
from ..readers.options import ReadOptions
from .analysis import Analysis, analyse
from .positions import Positions
from .symbols import outline

_PAUSE_SECONDS = 0.02


class _Protocol(LanguageServerProtocol):
    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> object:  # type: ignore[override]
        """In pygls's own, cancelling the request leaves the command running."""
        if params.command not in self.fm.commands:
            raise JsonRpcInvalidParams(f"there is no command {params.command}")
        return await self.fm.commands[params.command](*params.arguments or ())


class Server(LanguageServer):
    def __init__(self, includes: tuple[Path, ...]) -> None:
        super().__init__("reoverify", version("reoverify"), types.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
        self.includes = includes
        self.analyses: dict[str, Analysis] = {}
        self._stale: dict[str, None] = {}
        self._diagnosing: asyncio.Task[None] | None = None

    def source(self, uri: str) -> Source:
        return Source(str(path_of(uri)), self.workspace.get_text_document(uri).source)

    def unsaved(self) -> dict[Path, str]:
        return {path_of(document.uri): document.source for document in self.workspace.text_documents.values()}

    def options(self) -> ReadOptions:
        return ReadOptions(includes=self.includes, sources=Texts(self.unsaved(), DISK))

    def positions(self, source: Source) -> Positions:
        return Positions(source.text, self.workspace.position_codec)

    def changed(self, uri: str) -> None:
        """Other open files may include this one, so they are read again after it."""
        others = (document.uri for document in self.workspace.text_documents.values())
        self._stale = dict.fromkeys([uri, *others])
        if self._diagnosing is None or self._diagnosing.done():
            self._diagnosing = asyncio.create_task(self._diagnose())

    async def _diagnose(self) -> None:
        """One file at a time, and off the event loop, so that typing piles up no work and requests are answered."""
        await asyncio.sleep(_PAUSE_SECONDS)
        while self._stale:
            del self._stale[uri := next(iter(self._stale))]
            if uri not in (document.uri for document in self.workspace.text_documents.values()):
                self.analyses.pop(uri, None)
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
                continue
            source, number = self.source(uri), self.workspace.get_text_document(uri).version
            self.analyses[uri] = found = await asyncio.to_thread(analyse, source, self.options())
            if uri not in self._stale:
                positions = self.positions(source)
                shown = [self._diagnostic(error, source, positions) for error in found.errors]
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, shown, number))

    def _diagnostic(self, error: ReoverifyError, source: Source, positions: Positions) -> types.Diagnostic:
        """An error in an included file is shown at its include, and points to its own place."""
        message = "\n".join(filter(None, [error.message, error.suggestion and f"hint: {error.suggestion}"]))
        severity = types.DiagnosticSeverity.Error if isinstance(error, InputError) else types.DiagnosticSeverity.Warning
        shown = types.Diagnostic(positions.range(0, 0), message, severity, error.code, source="reoverify")
        if error.where and error.where.source.name == source.name:
            shown.range = positions.range(error.where.offset, error.end)
        elif error.where:
            other = error.where.source
            files = sorted(outline(source).files, key=lambda one: not other.name.endswith(Path(one.name).name))
            shown.range = positions.range(*files[0].span) if files else shown.range
            shown.message = f"{Path(other.name).name}:{error.where.line}: {message}"
            place = self.location(other, error.where.offset, error.end)
            shown.related_information = [types.DiagnosticRelatedInformation(place, error.message)]
        return shown

    def location(self, source: Source, start: int, end: int) -> types.Location:
        uris = {str(path_of(one.uri)): one.uri for one in self.workspace.text_documents.values()}
        uri = uris.get(source.name) or Path(source.name).resolve().as_uri()
        return types.Location(uri, self.positions(source).range(start, end))


def path_of(uri: str) -> Path:
    """A document that was never saved has no path, and gets one that no file has."""
    return Path(to_fs_path(uri) or f"{uri}.rsl").absolute()
