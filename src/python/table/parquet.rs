//! A table as the bytes of a Parquet file.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use super::arrow::{batch, schema};
use super::pieces;
use crate::jobs::export::{Export, Exported, Part};
use crate::python::scan::Deliver;
use crate::scan::{Job, Problem, Sink};

/// Rows are held until their group is this large, compressed.
const GROUP_BYTES: usize = 4 << 20;

/// Each batch costs the writer as much as some hundred rows, so parts wait until they weigh this
/// much. The batches decide where pages and groups end, and so must depend on the input alone.
const BATCH_BYTES: usize = 192 << 10;

/// What a part weighs even without rows, so that empty ones do not pile up.
const PART_BYTES: usize = 256;

/// A page of this size is still in the processor's cache when it is compressed.
const PAGE_BYTES: usize = 64 << 10;

/// Prose never repeats, so a dictionary that grows past this is given up.
const DICTIONARY_BYTES: usize = 32 << 10;

/// Pieces of this size take few system calls, and still take over the memory of the pages that they
/// are copied from.
const PIECE_BYTES: usize = 256 << 10;

/// The bytes that have been written.
#[derive(Default)]
struct Pieces(Vec<Vec<u8>>);

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.last_mut() {
            Some(last) if last.len() + bytes.len() <= PIECE_BYTES => last.extend(bytes),
            _ => {
                let mut piece = Vec::with_capacity(PIECE_BYTES.max(bytes.len()));
                piece.extend(bytes);
                self.0.push(piece);
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A file that is being made.
pub struct ParquetFile {
    exported: Exported,
    waiting_bytes: usize,
    /// Never locked: the mutex only lets Python hold the writer.
    writer: Mutex<ArrowWriter<Pieces>>,
    failure: Option<ParquetError>,
}

impl ParquetFile {
    pub fn new(exported: Exported) -> PyResult<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            // An index of the pages would be held until the end of the file.
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true)
            .set_data_page_size_limit(PAGE_BYTES)
            .set_dictionary_page_size_limit(DICTIONARY_BYTES)
            .set_max_row_group_bytes(Some(GROUP_BYTES));
        let writer = ArrowWriter::try_new(
            Pieces::default(),
            schema(exported.job.table),
            Some(properties.build()),
        );
        Ok(Self {
            exported,
            waiting_bytes: 0,
            writer: writer.map_err(failed)?.into(),
            failure: None,
        })
    }

    fn writer(&mut self) -> &mut ArrowWriter<Pieces> {
        self.writer.get_mut().expect("it is never locked")
    }

    fn write_waiting_rows(&mut self) {
        let rows = batch(self.exported.job.table, self.exported.take_columns());
        self.waiting_bytes = 0;
        if let Err(error) = self.writer().write(&rows) {
            self.failure.get_or_insert(error);
        }
    }
}

impl Sink<Part> for ParquetFile {
    const LEAD_BYTES: usize = 256 << 10;

    fn take(&mut self, file: &Arc<Path>, part: Part) {
        self.waiting_bytes += PART_BYTES + Export::weight(&part);
        self.exported.take(file, part);
        if self.waiting_bytes >= BATCH_BYTES {
            self.write_waiting_rows();
        }
    }

    fn fail(&mut self, problem: Problem) {
        self.exported.fail(problem);
    }
}

impl Deliver for ParquetFile {
    fn end(&mut self) {
        self.write_waiting_rows();
        if let Err(error) = self.writer().finish() {
            self.failure.get_or_insert(error);
        }
    }

    /// The bytes that come next in the file.
    fn drain(&mut self, py: Python) -> PyResult<Py<PyAny>> {
        if let Some(error) = self.failure.take() {
            return Err(failed(error));
        }
        pieces(py, self.writer().inner_mut().0.drain(..))
    }

    fn finish(self, py: Python) -> PyResult<Py<PyAny>> {
        self.exported.finish(py)
    }
}

fn failed(error: ParquetError) -> PyErr {
    PyOSError::new_err(error.to_string())
}
