//! Columns as Arrow's arrays.

use std::sync::Arc;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeListArray, LargeStringArray,
    RecordBatch, RecordBatchIterator, TimestampMicrosecondArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema, SchemaRef, TimeUnit};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::table::{Column, Strings, Table, Type, Values};

const UTC: &str = "UTC";

pub fn schema(table: Table) -> SchemaRef {
    let fields = table.headings().map(|(name, holds)| {
        let data_type = match holds {
            Type::Text => DataType::LargeUtf8,
            Type::Texts => DataType::LargeList(list_item()),
            Type::Integer => DataType::Int64,
            Type::Float => DataType::Float64,
            Type::Boolean => DataType::Boolean,
            // Nanoseconds would not reach past the year 2262.
            Type::Time => DataType::Timestamp(TimeUnit::Microsecond, Some(UTC.into())),
        };
        Field::new(name, data_type, true)
    });
    Schema::new(Vec::from_iter(fields)).into()
}

/// The rows that `columns` hold.
pub fn batch(table: Table, columns: Vec<Column>) -> RecordBatch {
    let schema = schema(table);
    let arrays = columns.into_iter().zip(schema.fields());
    let arrays = arrays.map(|(column, field)| array(column, field.data_type()));
    RecordBatch::try_new(Arc::clone(&schema), arrays.collect())
        .expect("each row fills every column")
}

/// The capsule in which other libraries take `batches` of `schema`.
pub fn stream_capsule(
    py: Python<'_>,
    schema: SchemaRef,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'static,
) -> PyResult<Bound<'_, PyCapsule>> {
    let stream = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, schema)));
    PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
}

fn list_item() -> FieldRef {
    Field::new_list_field(DataType::LargeUtf8, true).into()
}

fn array(column: Column, data_type: &DataType) -> ArrayRef {
    let nulls = Some(NullBuffer::from(column.is_known));
    match column.values {
        Values::Text(texts) => strings(texts, nulls),
        Values::Texts(texts, counts) => {
            let (offsets, items) = (OffsetBuffer::from_lengths(counts), strings(texts, None));
            Arc::new(LargeListArray::new(list_item(), offsets, items, nulls))
        }
        Values::Integer(times) if data_type.is_temporal() => {
            Arc::new(TimestampMicrosecondArray::new(times.into(), nulls).with_timezone(UTC))
        }
        Values::Integer(numbers) => Arc::new(Int64Array::new(numbers.into(), nulls)),
        Values::Float(numbers) => Arc::new(Float64Array::new(numbers.into(), nulls)),
        Values::Boolean(flags) => Arc::new(BooleanArray::new(flags.into(), nulls)),
    }
}

#[allow(unsafe_code)]
fn strings(texts: Strings, nulls: Option<NullBuffer>) -> ArrayRef {
    let (bytes, lengths) = texts.into_parts();
    let offsets = OffsetBuffer::from_lengths(lengths);
    // SAFETY: `Strings` is only ever given whole `str`s, each with its length, and a column has one
    // of them for each of its rows. Arrow's own check of the UTF-8 is slow on text beyond ASCII.
    Arc::new(unsafe { LargeStringArray::new_unchecked(offsets, bytes.into(), nulls) })
}
