"""Reading a request's body within limits, and writing an answer's."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from fastapi import HTTPException, Request, Response
from starlette.types import Message

from textklas.serve.limits import Limits

Shape = TypeVar("Shape", bound=msgspec.Struct)


# With unknown fields forbidden, the decoder never descends into deeply nested JSON.
class Batch(msgspec.Struct, forbid_unknown_fields=True):
    """{"texts": ["...", "..."]}"""

    texts: list[str]


class Single(msgspec.Struct, forbid_unknown_fields=True):
    """{"text": "..."}"""

    text: str


async def chunks(request: Request, most_bytes: int, patience: float) -> AsyncIterator[bytes]:
    """Yield the body as it comes. It is counted, since a chunked one states no length."""
    check_size(int(request.headers.get("content-length", 0)), most_bytes, "bytes")
    size, is_more = 0, True
    while is_more:
        message: Message = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                message = await request.receive()
        if message.get("type") != "http.request":
            raise HTTPException(408, "The body stopped coming. Send it again.")
        chunk, is_more = message.get("body", b""), message.get("more_body", False)
        check_size(size := size + len(chunk), most_bytes, "bytes")
        yield chunk


async def read_json(request: Request, shape: type[Shape], limits: Limits) -> Shape:
    parts = [chunk async for chunk in chunks(request, limits.body_bytes, limits.silence_seconds)]
    try:
        return msgspec.json.decode(b"".join(parts), type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        status = 422 if isinstance(error, msgspec.ValidationError) else 400
        advice = f"Send UTF-8 JSON like {shape.__doc__}, with no half of a surrogate pair."
        raise HTTPException(status, f"{error!s:.200}. {advice}") from None


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise HTTPException(413, f"The limit is {limit:,} {unit}. Send it in smaller parts.")


def json_response(content: Any) -> Response:
    """FastAPI's own encoding takes longer than tagging does. NaN becomes null."""
    return Response(msgspec.json.encode(content), media_type="application/json")


def described(shape: type[msgspec.Struct] | None) -> dict[str, Any]:
    """Tell OpenAPI of a body that we read ourselves: JSON of this shape, or else a file."""
    if shape:
        kind, schema = "application/json", msgspec.json.schema(shape)["$defs"][shape.__name__]
    else:
        kind, schema = "application/octet-stream", {"type": "string", "format": "binary"}
    return {"requestBody": {"required": True, "content": {kind: {"schema": schema}}}}
