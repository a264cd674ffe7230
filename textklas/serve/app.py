"""The server's routes."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

import textklas
from textklas.compiled.threads import thread_count
from textklas.errors import TextklasError
from textklas.model.model import AnyModel, Model, as_model
from textklas.serve import bodies
from textklas.serve.answers import MonitorUpload, TagUpload
from textklas.serve.bodies import Batch, Results, Single, check_size, described
from textklas.serve.guard import Guard
from textklas.serve.limits import Limits
from textklas.serve.named import named_in
from textklas.serve.uploads import Uploads
from textklas.tasks.spans import SPANS

# Types are stated because Windows' registry can make a guess wrong.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_QUICK_CHARACTERS = 50_000


def create_app(model: AnyModel, token: str | None = None, limits: Limits | None = None) -> FastAPI:
    """Return the ASGI application. Without a token it answers only under loopback names."""
    # FastAPI's documentation pages are off because they load their scripts from a CDN.
    app = FastAPI(title="textklas", version=textklas.__version__, docs_url=None, redoc_url=None)
    bearer = [Depends(HTTPBearer(auto_error=False))] if token else []  # Only tells OpenAPI.
    api = _api(model, limits or Limits())
    # FastAPI describes /predict, but its handling of parameters would only slow it down.
    predict = next(r for r in api.routes if isinstance(r, APIRoute) and r.path == "/predict")
    app.add_route(predict.path, predict.endpoint, ["POST"], include_in_schema=False)
    app.include_router(api, dependencies=bearer)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer as soon as the model is ready."""
        return {"status": "ok"}

    add_page(app, ["index.html", "page.js", "files.js"], token, "/health", "/openapi.json")
    return app


def add_page(app: FastAPI, files: list[str], token: str | None, *public: str) -> None:
    """Serve a page, whose HTML is the first of `files`, and put the guard before every route."""
    scripts = [*files[1:], "page.css", "common.js", "phrases.js"]
    page = {"/": files[0], **{f"/{name}": name for name in scripts}}
    for path, name in page.items():
        app.get(path, include_in_schema=False)(_page_file(name))

    @app.exception_handler(TextklasError)
    async def refuse(request: Request, error: TextklasError) -> Response:
        return JSONResponse({"detail": str(error)}, 422)

    app.add_middleware(Guard, token=token, public={*page, *public})


def _api(model: AnyModel, limits: Limits) -> APIRouter:
    api, uploads, config = APIRouter(), Uploads(model, limits), model.config
    is_quick = (not isinstance(model, Model) or model.scorer.folded is not None) and not (
        config.patterns or config.sentences or config.stemmer == "sastrawi"
    )

    # Each thread at work holds a lexicon, so more threads than cores would only cost memory.
    cores = asyncio.Semaphore(thread_count())

    def tag(texts: list[str]) -> Response:
        if not isinstance(model, Model):
            found = model.mentions(texts).records(len(texts))
            return bodies.json_response({"results": [{"entities": spans} for spans in found]})
        each = [(tags.labels(), tags.confidence.tolist()) for tags in model.tags_by_column(texts)]
        pairs: Any = zip(*each[0], strict=True)
        if names := list(model.task.columns):
            labels, sureness = (
                [dict(zip(names, row, strict=True)) for row in zip(*side, strict=True)]
                for side in zip(*each, strict=True)
            )
            pairs = zip(labels, sureness, strict=True)
        results = [{"predicted": label, "confidence": sure} for label, sure in pairs]
        return bodies.json_response({"results": results})

    def explained(text: str, entities: bool) -> Response:
        named = {"entities": named_in(as_model(model), text)} if entities else {}
        return bodies.json_response(as_model(model).explain(text).to_dict() | named)

    @api.post("/predict", response_model=Results, openapi_extra=described(Batch))
    async def predict(request: Request) -> Response:
        """Tag each text."""
        texts = (await bodies.read_json(request, Batch, limits)).texts
        check_size(len(texts), limits.batch_texts, "texts")
        if is_quick and sum(map(len, texts)) <= _QUICK_CHARACTERS:
            return tag(texts)  # Handing it to a thread would cost more than the work.
        async with cores:
            return await run_in_threadpool(tag, texts)

    @api.post("/explain", openapi_extra=described(Single))
    async def explain(request: Request, entities: bool = False) -> Response:
        """Say why one text gets its label. `entities` adds the label towards each name in it."""
        text = (await bodies.read_json(request, Single, limits)).text
        check_size(len(text), limits.explain_characters, "characters")
        async with cores:
            return await run_in_threadpool(explained, text, entities)

    @api.post("/tag", response_class=FileResponse, openapi_extra=described(None))
    async def tag_file(request: Request, upload: Annotated[TagUpload, Query()]) -> Response:
        """Return the file that is the request's body, with `predicted` and `confidence` added."""
        return await uploads.answer(request, upload)

    @api.post("/monitor", response_class=FileResponse, openapi_extra=described(None))
    async def monitor(request: Request, upload: Annotated[MonitorUpload, Query()]) -> Response:
        """Return the monitoring report, as HTML, of the file that is the request's body."""
        return await uploads.answer(request, upload)

    @api.get("/model")
    async def details() -> dict[str, Any]:
        """Describe the model and the server's limits."""
        return {
            **_described(model),
            "classes": model.classes_.tolist(),
            **{key: model.info.get(key) for key in ("fitted_rows", "class_sizes", "versions")},
            "limits": asdict(limits),
        }

    return api


def _described(model: AnyModel) -> dict[str, Any]:
    if not isinstance(model, Model):
        return {"classifier": "crf", "task": SPANS}
    columns = {"columns": list(model.task.columns)} if model.task.columns else {}
    return {"classifier": model.config.classifier, "multilabel": model.multilabel, **columns}


def _page_file(name: str) -> Callable[[], Awaitable[Response]]:
    content = (Path(__file__).parent / "page" / name).read_bytes()

    async def page_file() -> Response:
        return Response(content, media_type=_TYPES[Path(name).suffix])

    return page_file
