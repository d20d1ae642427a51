"""One open page: what it is to show, and its files. They lie under names that the server chooses."""

import asyncio
import secrets
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from htmltools import TagChild, TagList
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from roc_workbook import limits
from roc_workbook.common.text import shortened
from roc_workbook.jobs import Upload

TOO_LARGE = f"The page takes up to {limits.UPLOAD_BYTES >> 20} MB at a time. For more, use the command."
_LONGEST_NAME = 200

# By the secret in each one's addresses.
_VISITORS: dict[str, "Visitor"] = {}


class Visitor:
    def __init__(self) -> None:
        self._secret = secrets.token_urlsafe()
        self.address = f"visit/{self._secret}"
        self.outbox: asyncio.Queue[dict[str, Any]] = asyncio.Queue()
        # The number of the browser's last event that has been dealt with.
        self.handled = 0
        # By each job, what is to be said of it in view.
        self.progress: dict[object, TagChild] = {}
        # What is under way, and ends when the visitor leaves.
        self.tasks: set[asyncio.Task[None]] = set()
        # By their tokens.
        self.received: dict[str, Upload] = {}
        self.downloads: dict[str, tuple[str, Path]] = {}
        # By each of the page's places for files, those that it shows.
        self.uploads: dict[str, list[Upload]] = {}
        self._folder: Path | None = None
        _VISITORS[self._secret] = self

    def show(self, parts: Mapping[str, TagChild] | None = None, **more: Any) -> None:
        """Sends the content of some elements, by their ids. page.js says what `more` may hold."""
        parts = {**(parts or {}), "progress": list(self.progress.values())}
        html = {name: str(TagList(part)) for name, part in parts.items()}
        self.outbox.put_nowait({"html": html, "handled": self.handled, **more})

    @property
    def folder(self) -> Path:
        """It is made anew if it has gone, as a system's cleaning of temporary files may have it."""
        if self._folder is None or not self._folder.is_dir():
            Path(tempfile.gettempdir()).mkdir(parents=True, exist_ok=True)
            self._folder = Path(tempfile.mkdtemp(prefix="roc-workbook-"))
        return self._folder

    def choose(self, place: str, tokens: Sequence[str]) -> list[Upload]:
        """Gives the files that a place now shows, and deletes those that it showed before."""
        chosen = [self.received[token] for token in tokens if token in self.received]
        for upload in set(self.uploads.get(place, ())).difference(chosen):
            upload.path.unlink(missing_ok=True)
            self.received.pop(upload.path.name, None)
        self.uploads[place] = chosen
        return chosen

    def offer(self, name: str, path: Path) -> str:
        """The address at which this visitor, and nobody else, gets the file under that name."""
        token = secrets.token_urlsafe(8)
        self.downloads[token] = name, path
        return f"{self.address}/{token}"

    async def leave(self) -> None:
        for task in self.tasks:
            task.cancel()
        # Windows lets no file be deleted while a process has it open.
        await asyncio.gather(*self.tasks, return_exceptions=True)
        self.delete_files()

    def delete_files(self) -> None:
        _VISITORS.pop(self._secret, None)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def delete_all_files() -> None:
    for visitor in list(_VISITORS.values()):
        visitor.delete_files()


async def receive(request: Request) -> Response:
    """Stores a file, and answers with its token."""
    visitor = _VISITORS.get(request.path_params["secret"])
    if visitor is None:
        return PlainTextResponse("This page has expired. Reload it.", 404)
    stored = [upload.path.stat().st_size for upload in visitor.received.values() if upload.path.exists()]
    room = min(limits.UPLOAD_BYTES, limits.VISITOR_BYTES - sum(stored))
    if int(request.headers.get("content-length", 0)) > room or len(stored) > limits.RETURNED_FILES:
        return PlainTextResponse(TOO_LARGE, 413)
    data = bytearray()
    try:
        async for chunk in request.stream():
            data += chunk
            if len(data) > room:
                return PlainTextResponse(TOO_LARGE, 413)
    except ClientDisconnect:
        return Response(status_code=400)
    if request.path_params["secret"] not in _VISITORS:
        return Response(status_code=404)
    token = secrets.token_hex(8)
    try:
        (visitor.folder / token).write_bytes(data)
    except OSError as error:
        return PlainTextResponse(f"The file could not be stored: {error.strerror}.", 507)
    name = shortened(request.query_params.get("name", ""), _LONGEST_NAME) or "upload"
    visitor.received[token] = Upload(name, visitor.folder / token)
    return PlainTextResponse(token)


async def send(request: Request) -> Response:
    visitor = _VISITORS.get(request.path_params["secret"])
    name, path = visitor.downloads.get(request.path_params["item"], ("", None)) if visitor else ("", None)
    if path is None or not path.is_file():
        return PlainTextResponse("This file is gone. Make it again on the page.", 404)
    return FileResponse(path, filename=name, headers={"Cache-Control": "no-store"})
