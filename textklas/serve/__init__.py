"""A model behind HTTP: a JSON API and one page. Importing this needs the `serve` extra."""

from textklas.errors import require_extra

require_extra("serve", "fastapi", "uvicorn")
