"""Sizes past which input is refused. Each is far above real use."""

TEXT_BYTES = 16 * 2**20
CLASSES = 1_000
COLUMNS = 16_384  # As in Excel.
JSON_BYTES = 2**30  # One document. JSON Lines has no limit.
WORKBOOK_BYTES = 4 * 2**30
MODEL_BYTES = 4 * 2**30
KERNEL_ROWS = 15_000  # An SVM's kernel has a number for each pair of them: 1.8 GB.
FOREST_CELLS = 200_000_000  # Trees × rows × classes.
RESAMPLED_ROWS = 500_000
