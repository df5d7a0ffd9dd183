//! Rows as the bytes of a Parquet file.

use std::mem;
use std::sync::Mutex;

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use super::arrow::{Batch, schema};
use super::table_named;

/// Rows are held until their group is this large, compressed.
const GROUP_BYTES: usize = 4 << 20;

/// Prose never repeats, so a dictionary that grows past this is given up.
const DICTIONARY_BYTES: usize = 32 << 10;

/// A file that is being made. Each method gives the bytes that come next in it.
#[pyclass(module = "onrecord._core.table")]
pub struct ParquetFile(Mutex<ArrowWriter<Vec<u8>>>);

#[pymethods]
impl ParquetFile {
    #[new]
    fn new(name: &str) -> PyResult<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_page_size_limit(DICTIONARY_BYTES)
            .set_max_row_group_bytes(Some(GROUP_BYTES));
        let writer = ArrowWriter::try_new(
            Vec::new(),
            schema(table_named(name)?),
            Some(properties.build()),
        );
        Ok(Self(writer.map_err(failed)?.into()))
    }

    fn add(&mut self, py: Python, batch: &Batch) -> PyResult<Vec<u8>> {
        self.bytes_after(py, |writer| writer.write(&batch.0))
    }

    fn finish(&mut self, py: Python) -> PyResult<Vec<u8>> {
        self.bytes_after(py, |writer| writer.finish().map(drop))
    }
}

impl ParquetFile {
    fn bytes_after(
        &mut self,
        py: Python,
        step: impl FnOnce(&mut ArrowWriter<Vec<u8>>) -> Result<(), ParquetError> + Send,
    ) -> PyResult<Vec<u8>> {
        let writer = self.0.get_mut().expect("it is never locked");
        py.detach(|| step(writer)).map_err(failed)?;
        Ok(mem::take(writer.inner_mut()))
    }
}

fn failed(error: ParquetError) -> PyErr {
    PyOSError::new_err(error.to_string())
}
