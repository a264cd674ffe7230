"""Sizes past which input is refused. Each is far above real use."""

TEXT_BYTES = 16 * 2**20
CLASSES = 1_000
JSON_DEPTH = 100
WORKBOOK_BYTES = 4 * 2**30
MODEL_BYTES = 4 * 2**30
