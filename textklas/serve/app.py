"""The server's routes."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer

from textklas.compiled.threads import thread_count
from textklas.model.model import AnyModel, Model, as_model
from textklas.serve import results
from textklas.serve.answers import MonitorUpload, TagUpload
from textklas.serve.bodies import Batch, Single, check_size, described, json_response, read_json
from textklas.serve.limits import Limits
from textklas.serve.site import guarded_site
from textklas.serve.uploads import Uploads

_QUICK_CHARACTERS = 50_000


def create_app(model: AnyModel, token: str | None = None, limits: Limits | None = None) -> FastAPI:
    """Return the ASGI application. Without a token it answers only under loopback names."""
    most, config = limits or Limits(), model.config
    api, uploads = APIRouter(), Uploads(model, most)
    is_quick = (not isinstance(model, Model) or model.scorer.folded is not None) and not (
        config.patterns or config.sentences or config.stemmer == "sastrawi"
    )
    # Each thread at work holds a lexicon, so more threads than cores would only cost memory.
    cores = asyncio.Semaphore(thread_count())

    async def in_thread(work: Callable[[], Any]) -> Response:
        async with cores:
            return await run_in_threadpool(lambda: json_response(work()))

    @api.post("/predict", response_model=results.Results, openapi_extra=described(Batch))
    async def predict(request: Request) -> Response:
        """Tag each text."""
        texts = (await read_json(request, Batch, most)).texts
        check_size(len(texts), most.batch_texts, "texts")
        if is_quick and sum(map(len, texts)) <= _QUICK_CHARACTERS:
            return json_response(results.tagged(model, texts))  # A thread would cost more.
        return await in_thread(lambda: results.tagged(model, texts))

    @api.post("/explain", openapi_extra=described(Single))
    async def explain(request: Request, entities: bool = False) -> Response:
        """Say why one text gets its label. `entities` adds the label towards each name in it."""
        text = (await read_json(request, Single, most)).text
        check_size(len(text), most.explain_characters, "characters")
        return await in_thread(lambda: results.explained(as_model(model), text, entities))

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
        return results.details(model) | {"limits": asdict(most)}

    app = guarded_site("index", token, ["/health", "/openapi.json"], {"/predict": predict})
    bearer = [Depends(HTTPBearer(auto_error=False))] if token else []  # Only tells OpenAPI.
    app.include_router(api, dependencies=bearer)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer as soon as the model is ready."""
        return {"status": "ok"}

    return app
