//! Rows as delimited text.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch};
use arrow_cast::cast;
use arrow_schema::{DataType, Schema};
use arrow_select::take::take;
use wide::u8x16;

use super::formula::{guarded, is_formula};
use super::value_text::{Times, push_float};
use super::{Texts, as_text, is_text, item_type};
use crate::Result;

/// How delimited text is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Csv {
    pub delimiter: u8,
    /// Text that a spreadsheet would run gets an apostrophe before it.
    pub guards_formulas: bool,
    /// The file begins with a byte order mark, without which Excel does not take it for UTF-8.
    pub has_byte_order_mark: bool,
}

/// A column that is ready to be written. Each kind gives the bytes that [`as_text`] would.
enum Column {
    Text { texts: Texts, is_guarded: bool },
    Integer(Int64Array),
    Float(Float64Array),
    Boolean(BooleanArray),
    Time(Times),
}

impl Csv {
    pub(super) fn header(self, schema: &Schema) -> Vec<u8> {
        let mut out = Vec::new();
        if self.has_byte_order_mark {
            out.extend_from_slice("\u{feff}".as_bytes());
        }
        self.push_line(&mut out, schema.fields(), |out, field| {
            self.push_text(out, field.name(), self.guards_formulas);
        });
        out
    }

    /// Appends a line for each row.
    pub(super) fn push_lines(self, out: &mut Vec<u8>, batch: &RecordBatch) -> Result<()> {
        let columns = batch
            .columns()
            .iter()
            .map(|array| self.column(array))
            .collect::<Result<Vec<_>>>()?;
        for row in 0..batch.num_rows() {
            self.push_line(out, &columns, |out, column| self.push_value(out, column, row));
        }
        Ok(())
    }

    fn column(self, array: &ArrayRef) -> Result<Column> {
        let data_type = array.data_type();
        if is_text(data_type)
            && let Some(dictionary) = array.as_any_dictionary_opt()
        {
            // A cast would go through the whole dictionary for each slice of rows.
            return self.column(&take(dictionary.values(), dictionary.keys(), None)?);
        }
        // With any other delimiter, a number or a date might need quotes.
        if b",\t;|".contains(&self.delimiter) {
            if data_type.is_integer() && *data_type != DataType::UInt64 {
                return Ok(Column::Integer(cast(array, &DataType::Int64)?.as_primitive().clone()));
            }
            if data_type.is_floating() {
                return Ok(Column::Float(cast(array, &DataType::Float64)?.as_primitive().clone()));
            }
            if let Some(flags) = array.as_boolean_opt() {
                return Ok(Column::Boolean(flags.clone()));
            }
            if let Some(times) = Times::of(array) {
                return Ok(Column::Time(times));
            }
        }
        Ok(Column::Text {
            texts: as_text(array)?,
            is_guarded: self.guards_formulas && is_text(item_type(data_type)),
        })
    }

    #[inline(always)]
    fn push_line<T>(self, out: &mut Vec<u8>, cells: &[T], push: impl Fn(&mut Vec<u8>, &T)) {
        let start = out.len();
        for (index, cell) in cells.iter().enumerate() {
            if index > 0 {
                out.push(self.delimiter);
            }
            push(out, cell);
        }
        // Readers skip an empty line, which would move the rows after it.
        if out.len() == start {
            out.extend_from_slice(b"\"\"");
        }
        out.push(b'\n');
    }

    #[inline(always)]
    fn push_value(self, out: &mut Vec<u8>, column: &Column, row: usize) {
        match column {
            Column::Text { texts, is_guarded } => self.push_text(out, texts.get(row), *is_guarded),
            Column::Integer(numbers) if numbers.is_valid(row) => {
                out.extend_from_slice(itoa::Buffer::new().format(numbers.value(row)).as_bytes());
            }
            Column::Float(numbers) if numbers.is_valid(row) => push_float(out, numbers.value(row)),
            Column::Boolean(flags) if flags.is_valid(row) => {
                out.extend_from_slice(if flags.value(row) { b"true" } else { b"false" });
            }
            Column::Time(times) => times.push(out, row),
            _ => {}
        }
    }

    #[inline(always)]
    fn push_text(self, out: &mut Vec<u8>, text: &str, is_guarded: bool) {
        if is_guarded && is_formula(text) {
            push_cell(out, &guarded(text), self.delimiter);
        } else {
            push_cell(out, text, self.delimiter);
        }
    }
}

/// Appends a cell, in quotes if it needs them.
#[inline(always)]
pub(crate) fn push_cell(out: &mut Vec<u8>, cell: &str, delimiter: u8) {
    if needs_quotes(cell.as_bytes(), delimiter) {
        push_quoted(out, cell.as_bytes());
    } else {
        out.extend_from_slice(cell.as_bytes());
    }
}

/// Appends cells, with no line end.
pub(crate) fn push_row(out: &mut Vec<u8>, cells: impl IntoIterator<Item: AsRef<str>>, delimiter: u8) {
    for (index, cell) in cells.into_iter().enumerate() {
        if index > 0 {
            out.push(delimiter);
        }
        push_cell(out, cell.as_ref(), delimiter);
    }
}

fn push_quoted(out: &mut Vec<u8>, cell: &[u8]) {
    out.push(b'"');
    let mut start = 0;
    for quote in memchr::memchr_iter(b'"', cell) {
        // The next part begins with the same quote, which is thus written twice.
        out.extend_from_slice(&cell[start..=quote]);
        start = quote;
    }
    out.extend_from_slice(&cell[start..]);
    out.push(b'"');
}

/// Whether a cell has the delimiter, a quote or a line end.
///
/// This tests 16 bytes at once. The last test overlaps the one before it, so that no byte is left to test alone.
#[inline(always)]
fn needs_quotes(cell: &[u8], delimiter: u8) -> bool {
    let signs = [delimiter, b'"', b'\n', b'\r'];
    let signs_in = |bytes: [u8; 16]| {
        let [delimiters, quotes, line_feeds, returns] =
            signs.map(|sign| u8x16::from(bytes).simd_eq(u8x16::splat(sign)));
        delimiters | quotes | line_feeds | returns
    };
    let found = if let Some(&last) = cell.last_chunk::<16>() {
        cell.as_chunks()
            .0
            .iter()
            .fold(signs_in(last), |found, &chunk| found | signs_in(chunk))
    } else if let (Some(&first), Some(&last)) = (cell.first_chunk::<8>(), cell.last_chunk::<8>()) {
        signs_in(wide::bytemuck::cast([first, last]))
    } else if let (Some(&first), Some(&last)) = (cell.first_chunk::<4>(), cell.last_chunk::<4>()) {
        signs_in(wide::bytemuck::cast([first, last, first, last]))
    } else {
        return cell.iter().any(|byte| signs.contains(byte));
    };
    found.to_bitmask() != 0
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::types::Int8Type;
    use arrow_array::{Date32Array, DictionaryArray, Float32Array, Int16Array, StringViewArray, UInt64Array};

    use super::*;

    #[test]
    fn a_sign_is_found_at_any_place_of_any_cell() {
        for length in 0..70 {
            assert!(!needs_quotes(&vec![b'a'; length], b';'));
            for place in 0..length {
                for sign in *b";\"\n\r," {
                    let mut cell = vec![b'a'; length];
                    cell[place] = sign;
                    assert_eq!(needs_quotes(&cell, b';'), sign != b',');
                }
            }
        }
    }

    #[test]
    fn each_type_is_spelt_guarded_and_quoted() {
        let columns: [ArrayRef; 7] = [
            Arc::new(StringViewArray::from(vec![Some("=a,b"), Some("-1,5"), None])),
            Arc::new(DictionaryArray::<Int8Type>::from_iter([
                Some("@ada"),
                None,
                Some("say \"hi\""),
            ])),
            Arc::new(Int16Array::from(vec![Some(-7), None, Some(0)])),
            Arc::new(UInt64Array::from(vec![Some(u64::MAX), None, Some(1)])),
            Arc::new(Float32Array::from(vec![Some(-2.0), Some(f32::NAN), None])),
            Arc::new(BooleanArray::from(vec![Some(true), Some(false), None])),
            Arc::new(Date32Array::from(vec![Some(0), None, Some(19_782)])),
        ];
        let batch = RecordBatch::try_from_iter(columns.map(|column| ("", column))).unwrap();
        let lines = |delimiter, batch: &RecordBatch| {
            let mut out = Vec::new();
            Csv {
                delimiter,
                guards_formulas: true,
                has_byte_order_mark: false,
            }
            .push_lines(&mut out, batch)
            .unwrap();
            String::from_utf8(out).unwrap()
        };
        let expected = "\"'=a,b\",'@ada,-7,18446744073709551615,-2,true,1970-01-01\n\
                        \"-1,5\",,,,,false,\n\
                        ,\"say \"\"hi\"\"\",0,1,,,2024-02-29\n";
        assert_eq!(lines(b',', &batch), expected);
        assert_eq!(lines(b'-', &batch.project(&[2]).unwrap()), "\"-7\"\n\"\"\n0\n");
    }
}
