//! Giving types to columns of text.

use std::sync::Arc;

use arrow_array::types::Date32Type;
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, RecordBatch, TimestampMicrosecondArray,
};
use arrow_schema::{DataType, Schema};
use chrono::NaiveDateTime;
use rayon::prelude::*;

use super::{
    Ancestors, Batch, ColumnType, Date, DayOrder, Decimals, Doubt, Layout, Reader, Selection, Signs, Types, as_text,
    find_column, is_list, parse_number,
};
use crate::error::Fault;
use crate::job::quoted;
use crate::warning::Message;
use crate::{Error, InputFault, Job, Result, WarningKind};

/// What R, pandas, databases and spreadsheets write for no value. In a column of text, these stay as they are.
const MISSING: [&str; 8] = ["", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"];

impl Reader {
    /// Reads the whole table, and converts its columns.
    pub(super) fn with_types(self, types: &Types, job: &Job) -> Result<Self> {
        let mut layout = self.layout.clone();
        let mut wanted = vec![None; layout.columns.len()];
        match types {
            Types::Infer if !layout.is_delimited => return Ok(self),
            Types::Infer => {}
            Types::Given(given) => {
                for (name, column_type) in given {
                    wanted[find_column(&layout.name, &layout.columns, name)?] = Some(*column_type);
                }
            }
        }

        let selection = Selection {
            with_ancestors: true,
            ..Selection::default()
        };
        let mut batches = self.into_batches(selection, job)?;
        if batches.is_empty() {
            let cells = RecordBatch::new_empty(layout.schema.clone());
            batches.push(Batch::new(cells, Vec::new()));
        }

        let convert = |(position, wanted): (usize, Option<ColumnType>)| {
            job.progress().check()?;
            let column = Column {
                layout: &layout,
                batches: &batches,
                position,
                is_inferring: wanted.is_none(),
                job,
            };
            match wanted {
                Some(column_type) => column.convert(column_type).map(Some),
                None if *types == Types::Infer => Ok(column.infer()),
                None => Ok(None),
            }
        };
        // The errors are gathered first, so that the one reported does not depend on the threads.
        let converted: Vec<_> = wanted.into_par_iter().enumerate().map(convert).collect();
        let converted = converted.into_iter().collect::<Result<Vec<_>>>()?;

        replace_columns(&mut layout, &mut batches, &converted)?;
        Ok(Self::of_loaded(layout, batches))
    }
}

/// Puts the converted columns in the batches. `converted` has, for each such column, one array for each batch.
fn replace_columns(layout: &mut Layout, batches: &mut [Batch], converted: &[Option<Vec<ArrayRef>>]) -> Result<()> {
    let mut fields = Vec::new();
    for (field, chunks) in layout.schema.fields().iter().zip(converted) {
        let mut field = field.as_ref().clone().with_nullable(true);
        if let Some(chunks) = chunks {
            field.set_data_type(chunks[0].data_type().clone());
        }
        fields.push(field);
    }
    layout.schema = Arc::new(Schema::new(fields));
    layout.is_delimited = false;
    layout.record_keys = None;

    for (index, batch) in batches.iter_mut().enumerate() {
        let mut arrays = batch.cells.columns().to_vec();
        batch.ancestors.resize(arrays.len(), Ancestors::default());
        for (column, chunks) in converted.iter().enumerate() {
            if let Some(chunks) = chunks {
                arrays[column] = chunks[index].clone();
                batch.ancestors[column] = Ancestors::default();
            }
        }
        batch.cells = RecordBatch::try_new(layout.schema.clone(), arrays)?;
    }
    Ok(())
}

/// One column of a table in memory, to be given a type.
struct Column<'a> {
    layout: &'a Layout,
    batches: &'a [Batch],
    position: usize,
    /// Whether the type is a guess. Only the spellings that can mean nothing else are then accepted.
    is_inferring: bool,
    job: &'a Job,
}

impl Column<'_> {
    /// The column in the first type that all its cells fit. A column with no value stays text.
    fn infer(&self) -> Option<Vec<ArrayRef>> {
        if self.layout.data_type(self.position) != &DataType::LargeUtf8 {
            return None;
        }
        let types = [
            ColumnType::Integer,
            ColumnType::Float,
            ColumnType::Boolean,
            ColumnType::DateTime,
        ];
        let chunks = types
            .into_iter()
            .find_map(|column_type| self.convert(column_type).ok())?;
        chunks
            .iter()
            .any(|chunk| chunk.null_count() < chunk.len())
            .then_some(chunks)
    }

    fn convert(&self, column_type: ColumnType) -> Result<Vec<ArrayRef>> {
        if is_list(self.layout.data_type(self.position)) && column_type != ColumnType::Text {
            let cause = "the cells are lists, which can only become text";
            return Err(self.error(Fault::new(InputFault::BadValue, cause)));
        }
        match column_type {
            ColumnType::Text => self
                .batches
                .iter()
                .map(|batch| as_text(batch.cells.column(self.position)).map(|texts| texts.filled()))
                .collect(),
            ColumnType::Integer => Ok(arrays::<_, Int64Array>(self.parse(|_, text| self.integer(text))?)),
            ColumnType::Float => self.floats(),
            ColumnType::Boolean => Ok(arrays::<_, BooleanArray>(self.parse(|_, text| self.boolean(text))?)),
            ColumnType::Date | ColumnType::DateTime => self.dates(column_type),
        }
    }

    /// Parses the values of each batch. `parse` gets a row's number and its text, and gives the cause if it fails.
    fn parse<T>(&self, mut parse: impl FnMut(u64, &str) -> Result<T, String>) -> Result<Vec<Vec<Option<T>>>> {
        let mut chunks = Vec::new();
        for batch in self.batches {
            let mut values = Vec::with_capacity(batch.cells.num_rows());
            for (row, text) in as_text(batch.cells.column(self.position))?.iter().enumerate() {
                let text = text.trim();
                if MISSING.iter().any(|missing| text.eq_ignore_ascii_case(missing)) {
                    values.push(None);
                    continue;
                }
                let number = batch.number(row);
                match parse(number, text) {
                    Ok(value) => values.push(Some(value)),
                    Err(cause) => return Err(self.error_at(number, Fault::new(InputFault::BadValue, cause))),
                }
            }
            chunks.push(values);
        }
        Ok(chunks)
    }

    fn integer(&self, text: &str) -> Result<i64, String> {
        let integer = match text.parse() {
            Ok(_) if self.is_inferring && is_code(text) => None,
            Ok(integer) => Some(integer),
            Err(_) if self.is_inferring => None,
            Err(_) => self.spelt_integer(text),
        };
        integer.ok_or_else(|| format!("{} is not a whole number of 64 bits", quoted(text)))
    }

    /// Reads `3.0`, as pandas writes it in a column that lacks a value.
    ///
    /// Also reads `1,628`, unless commas may mark decimals.
    fn spelt_integer(&self, text: &str) -> Option<i64> {
        let may_have_commas = self.layout.decimals(self.position) == Decimals::Unknown;
        let is_separator = |sign: char| sign.is_whitespace() || sign == '\'' || (sign == ',' && may_have_commas);
        let groups: Vec<_> = text.strip_suffix(".0").unwrap_or(text).split(is_separator).collect();
        if groups[1..].iter().any(|group| group.len() != 3) {
            return None;
        }
        groups.concat().parse().ok()
    }

    fn boolean(&self, text: &str) -> Result<bool, String> {
        match text.to_ascii_lowercase().as_str() {
            "true" => Ok(true),
            "false" => Ok(false),
            "yes" | "y" | "t" | "1" if !self.is_inferring => Ok(true),
            "no" | "n" | "f" | "0" if !self.is_inferring => Ok(false),
            _ => Err(format!("{} is neither true nor false", quoted(text))),
        }
    }

    /// What marks decimals. In any kind of table, one number like `82,5` shows that the comma does so in `88,125` too.
    fn decimals(&self) -> Result<Decimals> {
        let decimals = self.layout.decimals(self.position);
        if decimals != Decimals::Unknown {
            return Ok(decimals);
        }
        let has_decimal_comma = |text: &str| {
            text.trim()
                .split_once(',')
                .is_some_and(|(_, rest)| rest.len() != 3 && rest.bytes().all(|byte| byte.is_ascii_digit()))
        };
        for batch in self.batches {
            if as_text(batch.cells.column(self.position))?
                .iter()
                .any(has_decimal_comma)
            {
                return Ok(Decimals::EitherSign);
            }
        }
        Ok(decimals)
    }

    fn floats(&self) -> Result<Vec<ArrayRef>> {
        let decimals = self.decimals()?;
        let mut signs = Signs::default();
        let chunks = self.parse(|number, text| {
            if self.is_inferring && !is_plainly_number(text) {
                return Err(format!("{} may not be a number", quoted(text)));
            }
            let text = if text.starts_with('−') {
                &text.replacen('−', "-", 1)
            } else {
                text
            };
            signs.note(number, text);
            parse_number(text, decimals)
        })?;
        match signs.doubt(decimals) {
            Some(Doubt::Contradicted(number, cause)) => {
                return Err(self.error_at(number, Fault::new(InputFault::Ambiguous, cause)));
            }
            Some(Doubt::Unsettled(number, cause)) => {
                let cause = self.in_column(Fault::new(InputFault::Ambiguous, cause)).cause;
                let text = format!("{cause}, and was read as decimals");
                let message = Message::about_row(&self.layout.name, self.layout.case(number), text);
                self.job.warn(WarningKind::AmbiguousDecimals, message);
            }
            None => {}
        }
        Ok(arrays::<_, Float64Array>(chunks))
    }

    fn dates(&self, column_type: ColumnType) -> Result<Vec<ArrayRef>> {
        let mut order = DayOrder::default();
        let mut has_time = false;
        let dates = self.parse(|_, text| {
            let date = match Date::parse(text) {
                None if !self.is_inferring => Date::parse_number(text),
                date => date,
            };
            let date = date.ok_or_else(|| format!("{} is not a date", quoted(text)))?;
            order.note(text, &date.readings);
            has_time |= date.has_time;
            Ok(date.readings)
        })?;

        let reading = match order.reading() {
            Ok(reading) => reading,
            Err(fault) => {
                let fault = self.in_column(fault);
                if self.is_inferring {
                    let text = format!("{}. The column stays text", fault.cause);
                    self.job
                        .warn(WarningKind::AmbiguousDates, Message::about(&self.layout.name, text));
                }
                return Err(fault.in_table(&self.layout.name));
            }
        };

        let gives_days = column_type == ColumnType::Date || (self.is_inferring && !has_time);
        let mut chunks = Vec::new();
        for chunk in dates {
            let moments = chunk.into_iter().map(|readings| readings?[reading]);
            chunks.push(if gives_days { days(moments) } else { timestamps(moments) });
        }
        Ok(chunks)
    }

    fn in_column(&self, fault: Fault) -> Fault {
        fault.in_column(&self.layout.columns[self.position])
    }

    fn error(&self, fault: Fault) -> Error {
        self.in_column(fault).in_table(&self.layout.name)
    }

    fn error_at(&self, number: u64, fault: Fault) -> Error {
        self.layout.error_at(number, self.in_column(fault))
    }
}

fn days(moments: impl Iterator<Item = Option<NaiveDateTime>>) -> ArrayRef {
    let days = moments.map(|moment| Some(Date32Type::from_naive_date(moment?.date())));
    Arc::new(days.collect::<Date32Array>())
}

fn timestamps(moments: impl Iterator<Item = Option<NaiveDateTime>>) -> ArrayRef {
    let micros = moments.map(|moment| Some(moment?.and_utc().timestamp_micros()));
    Arc::new(micros.collect::<TimestampMicrosecondArray>().with_timezone("UTC"))
}

fn arrays<T, A: From<Vec<Option<T>>> + arrow_array::Array + 'static>(chunks: Vec<Vec<Option<T>>>) -> Vec<ArrayRef> {
    chunks
        .into_iter()
        .map(|values| Arc::new(A::from(values)) as ArrayRef)
        .collect()
}

/// Whether a number begins as postcodes and telephone numbers do, with something that a number would lose.
fn is_code(text: &str) -> bool {
    /// A text that begins with `+` and is longer than this is taken for a telephone number.
    const MAX_SIGNED_LENGTH: usize = 7;
    let has_leading_zero = matches!(text.trim_start_matches('-').as_bytes(), [b'0', b'0'..=b'9', ..]);
    has_leading_zero || (text.starts_with('+') && text.len() > MAX_SIGNED_LENGTH)
}

/// Whether a text can only be a number, and a float would keep its whole part.
fn is_plainly_number(text: &str) -> bool {
    const FLOAT_DIGITS: usize = 15;
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent)),
        None => (unsigned, None),
    };
    let (whole, decimals) = match mantissa.rfind(['.', ',']) {
        // A sign that comes twice marks thousands.
        Some(at) if !mantissa[..at].contains(&mantissa[at..=at]) => (&mantissa[..at], Some(&mantissa[at + 1..])),
        _ => (mantissa, None),
    };
    let groups: Vec<_> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    let has_only_digits = groups
        .iter()
        .chain(&decimals)
        .all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    let is_grouped_by_three = groups[1..].iter().all(|group| group.len() == 3);
    // `12e345` is more likely a hexadecimal id.
    let may_be_hash = decimals.is_none() && exponent.is_some_and(|exponent| !exponent.starts_with(['+', '-']));
    has_only_digits && is_grouped_by_three && groups.concat().len() <= FLOAT_DIGITS && !may_be_hash && !is_code(text)
}
