"""What one request may ask of the server."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """docs/server.md describes these, and `GET /model` states them."""

    body_bytes: int = 8 * 2**20
    batch_texts: int = 10_000
    explain_characters: int = 20_000
    upload_bytes: int = 256 * 2**20
    unpacked_bytes: int = 2 * 2**30
    uploads_at_once: int = 4
    downloads_at_once: int = 28
    silence_seconds: float = 30
