"""Parquet, a slice of a row group at a time."""

import pyarrow as pa
from pyarrow import parquet

from textklas.tables.source import CHUNK_BYTES, ByteStream, RowStream

MOST_ROWS = 16_384  # Repeated texts are stored once, so the stated size can be far too low.


def read_parquet(stream: ByteStream) -> RowStream:
    """Read every column with its type."""
    source = stream.seekable()
    if any("pandas." in str(f.metadata) for f in parquet.read_schema(source)):
        import pandas as pd

        pa.array(pd.array([], "period[D]"))  # This teaches Arrow pandas' periods and intervals.
    file = parquet.ParquetFile(source, buffer_size=CHUNK_BYTES, pre_buffer=False)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    size = sum(group.total_byte_size for group in groups)
    rows = min(MOST_ROWS, 1 + file.metadata.num_rows * CHUNK_BYTES // (size + 1))
    # pandas' notes on the columns would be wrong once more are added.
    batches = (b.replace_schema_metadata() for b in file.iter_batches(rows, use_threads=False))
    return RowStream("Parquet", file.schema_arrow.remove_metadata(), batches)
