"""Writing a table as Parquet, which takes pyarrow."""

from typing import Any, BinaryIO

from onrecord._core.table import Batch
from onrecord._extras import extra

with extra("parquet", "--format parquet"):
    import pyarrow
    import pyarrow.parquet

_GROUP_BYTES = 16 << 20


class ParquetFile:
    """Writes rows as they come, in groups that are large enough to compress well."""

    def __init__(self, out: BinaryIO) -> None:
        self._out = out
        self._writer: Any = None
        self._group: list[Any] = []
        self._group_bytes = 0

    def write(self, batch: Batch) -> None:
        # `pyarrow.table` would import pandas, which takes longer than most exports.
        rows = pyarrow.RecordBatchReader.from_stream(batch).read_all()
        self._writer = self._writer or pyarrow.parquet.ParquetWriter(self._out, rows.schema)
        if rows.num_rows:
            self._group.append(rows)
            self._group_bytes += rows.nbytes
        if self._group_bytes >= _GROUP_BYTES:
            self._write_group()

    def close(self) -> None:
        if self._writer:
            with self._writer:
                self._write_group()

    def _write_group(self) -> None:
        group, self._group, self._group_bytes = self._group, [], 0
        if group:
            self._writer.write_table(pyarrow.concat_tables(group))
