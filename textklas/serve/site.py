"""An application that has a page, and the guard before every route."""

from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI, Request, Response

import textklas
from textklas.serve.guard import Guard, Shortcuts

# Types are stated because Windows' registry can make a guess wrong.
_TYPES = {"": "text/html", ".css": "text/css", ".js": "text/javascript"}


def guarded_site(
    name: str, token: str | None, public: Sequence[str] = (), shortcuts: Shortcuts | None = None
) -> FastAPI:
    """Serve `name`.html in the frame. The page and the `public` paths need no token."""
    folder = Path(__file__).parent / "page"
    files = {f"/{path.name}": path.read_text("utf-8") for path in folder.glob("*.*")}
    page = {path: content for path, content in files.items() if Path(path).suffix in _TYPES}
    page["/"] = files["/frame.html"].format(name=name, main=files[f"/{name}.html"])

    async def page_file(request: Request) -> Response:
        path = request.scope["route"].path
        return Response(page[path], media_type=_TYPES[Path(path).suffix])

    # FastAPI's documentation pages are off because they load their scripts from a CDN.
    app = FastAPI(title="textklas", version=textklas.__version__, docs_url=None, redoc_url=None)
    for path in page:
        app.get(path, include_in_schema=False)(page_file)
    app.add_middleware(Guard, token=token, public={*page, *public}, shortcuts=shortcuts or {})
    return app
