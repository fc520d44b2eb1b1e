//! Several files as one table, which has the columns of them all.
//!
//! Each file is opened twice: once for its columns, and once when its turn comes. Only one is open at a time.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, new_null_array};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema};
use hashbrown::HashMap;

use super::header::loosely;
use super::json::{Columns, Survey};
use super::layout::{Place, SAMPLE_ROWS, file_offset};
use super::lists::list_array;
use super::open::{self, Opened, Request};
use super::{
    Batch, Items, Layout, Reader, Role, Selection, TextOptions, as_text, is_list, is_text, item_type, list_of,
};
use crate::job::quoted;
use crate::{Error, Job, Result};

pub(super) struct Files {
    parts: Vec<Part>,
    /// The columns of all the JSON files together.
    json: Arc<Columns>,
    options: TextOptions,
    /// The request, for opening each file in the same way again.
    roles: Vec<(Role<'static>, Option<String>)>,
    others: Vec<String>,
    /// The columns that have a role.
    needed: Vec<usize>,
}

struct Part {
    path: PathBuf,
    /// Where each of the file's columns is in the whole table.
    positions: Arc<[usize]>,
}

pub(super) fn open(
    name: String,
    paths: Vec<PathBuf>,
    options: TextOptions,
    request: &Request<'_>,
    job: &Job,
) -> Result<Reader> {
    let mut survey = Survey::new(request);
    let mut places = Vec::new();
    // Each file that has anything, with its layout unless it is JSON.
    let mut found: Vec<(PathBuf, Option<Layout>)> = Vec::new();
    for path in paths {
        if path.exists() && !path.is_file() {
            return Err(Error::input(path.display(), "a pipe cannot be one of several files: give it alone"));
        }
        let (unit, layout) = match open::path(&path, &options, &Request { all_sheets: false, ..*request }, job)? {
            Opened::Json(blocks) => {
                let unit = blocks.unit;
                survey.read(*blocks, job)?;
                (unit, None)
            }
            Opened::Tables(mut sheets) => {
                let Some((_, Reader { mut layout, .. })) = sheets.pop() else { continue };
                layout.sample.truncate(if found.len() < SAMPLE_ROWS { SAMPLE_ROWS } else { 0 });
                (layout.places[0].unit, Some(layout))
            }
        };
        places.push(Place { name: path.display().to_string(), unit });
        found.push((path, layout));
    }
    let json = Arc::new(survey.columns(&name)?);
    let json_layout = Layout::of_json(name.clone(), "line", &json, survey.first_block.as_ref())?;

    let mut union = Union::default();
    let mut json_positions = None;
    let mut parts = Vec::new();
    for (path, layout) in &found {
        let positions = match layout {
            Some(layout) => union.add(layout),
            None => json_positions.get_or_insert_with(|| union.add(&json_layout)).clone(),
        };
        parts.push(Part { path: path.clone(), positions });
    }
    if union.fields.is_empty() {
        return Err(Error::input(name, "no file has a row"));
    }
    let others: Vec<_> = found.iter().filter_map(|(_, layout)| layout.as_ref()).collect();
    let mut layout = Layout::new(name, "line", Arc::new(Schema::new(union.fields)), union.sample);
    layout.places = places;
    layout.nesting = union.nesting;
    layout.has_header = others.iter().all(|layout| layout.has_header);
    let with_semicolons = others.iter().filter(|layout| layout.has_semicolons == Some(true)).count();
    layout.has_semicolons = (with_semicolons == 0 || with_semicolons == found.len()).then_some(with_semicolons > 0);
    layout.is_delimited = others.len() == found.len() && others.iter().all(|layout| layout.is_delimited);
    layout.long_lists = json_layout.long_lists;
    layout.record_keys = json_layout.record_keys.filter(|_| others.is_empty());
    for (part, (_, own)) in parts.iter().zip(&found) {
        if let Some(own) = own {
            check_roles(&layout, own, part, request)?;
        }
    }
    let roles = request.roles.iter().map(|role| (role.renamed(None), role.named.map(String::from))).collect();
    let others = request.others.iter().map(|&name| name.to_owned()).collect();
    let needed = request.roles.iter().filter_map(|&role| layout.find(role).ok()).collect();
    Ok(Reader::of_files(layout, Files { parts, json, options, roles, others, needed }))
}

/// A file that lacks a column that the job is about would give nothing, and nobody would know.
fn check_roles(whole: &Layout, own: &Layout, part: &Part, request: &Request<'_>) -> Result<()> {
    for &role in request.roles {
        if let Ok(column) = whole.find(role)
            && !part.positions.contains(&column)
        {
            let name = quoted(&whole.columns[column]);
            return Err(Error::Column(format!("{}: there is no column {name}, which other files have", own.name)));
        }
    }
    Ok(())
}

impl Files {
    /// Opens each file in turn. `read` gets it with the way to make its batches those of the whole table.
    pub fn for_each(self, job: &Job, mut read: impl FnMut(Reader, Fitting<'_>) -> Result<()>) -> Result<()> {
        let roles: Vec<_> = self.roles.iter().map(|(role, name)| role.renamed(name.as_deref())).collect();
        let others: Vec<_> = self.others.iter().map(String::as_str).collect();
        let request = Request { others: &others, ..Request::of(&roles) };
        for (index, part) in self.parts.iter().enumerate() {
            let reader = match open::path(&part.path, &self.options, &request, job)? {
                Opened::Json(_) if self.json.schema.fields().is_empty() => continue,
                Opened::Json(blocks) => Some(Reader::of_json(*blocks, self.json.clone(), None)?),
                Opened::Tables(mut sheets) => sheets.pop().map(|(_, reader)| reader),
            };
            let reader = reader.filter(|reader| reader.layout.columns.len() == part.positions.len());
            let reader = reader.ok_or_else(|| open::changed_file(&part.path))?;
            read(reader, Fitting { positions: &part.positions, needed: &self.needed, offset: file_offset(index) })?;
        }
        Ok(())
    }
}

/// How one file fits in the whole table.
pub(super) struct Fitting<'a> {
    positions: &'a [usize],
    needed: &'a [usize],
    /// What is added to its rows' numbers.
    pub offset: u64,
}

impl Fitting<'_> {
    /// Whether it has the whole table's `width` columns, in their order.
    pub fn is_exact(&self, width: usize) -> bool {
        self.positions.iter().copied().eq(0..width)
    }

    /// Reads the file in batches that have the selected columns of the `whole` table.
    pub fn read<S: Default>(
        &self,
        reader: Reader,
        whole: &Layout,
        selection: Selection<'_>,
        job: &Job,
        work: &(dyn Fn(&mut S, Batch) -> Result<()> + Sync),
        finish: &mut (dyn FnMut(&mut S) -> Result<()> + Send),
    ) -> Result<()> {
        let wanted = selection.only.map_or_else(|| (0..whole.columns.len()).collect(), <[usize]>::to_vec);
        let schema = Arc::new(whole.schema.project(&wanted)?);
        let own_positions: HashMap<_, _> = self.positions.iter().copied().zip(0..).collect();
        let mut own = Vec::new();
        let mut sources = Vec::new();
        for column in &wanted {
            sources.push(own_positions.contains_key(column).then_some(own.len()));
            own.extend(own_positions.get(column));
        }
        // A batch needs a column to have a length.
        if own.is_empty() {
            own.push(0);
        }
        let has_value: Vec<_> = wanted.iter().map(|column| AtomicBool::new(!self.needed.contains(column))).collect();
        let fit = |state: &mut S, batch: Batch| {
            let mut arrays = Vec::new();
            for (source, field) in sources.iter().zip(schema.fields()) {
                arrays.push(match source {
                    Some(column) => converted(batch.cells.column(*column), field.data_type())?,
                    None => new_null_array(field.data_type(), batch.cells.num_rows()),
                });
            }
            for (array, has_value) in arrays.iter().zip(&has_value) {
                let values = array.as_list_opt::<i64>().map_or(array, |lists| lists.values());
                has_value.fetch_or(values.null_count() < values.len(), Relaxed);
            }
            let cells = RecordBatch::try_new(schema.clone(), arrays)?;
            let ancestors = sources
                .iter()
                .map(|source| source.map(|column| batch.ancestors_of(column)).unwrap_or_default())
                .collect();
            work(state, Batch { cells, ancestors, first: batch.first + self.offset, ..batch })
        };
        let (name, is_json) = (reader.layout.name.clone(), reader.layout.record_keys.is_some());
        reader.for_each_batch(Selection { only: Some(&own), ..selection }, job, &fit, finish)?;
        // JSON has no header to check, and the field may have another name in this file.
        if is_json && let Some(column) = has_value.iter().position(|has_value| !has_value.load(Relaxed)) {
            job.warn(format!("{name}: no record has a value in {}", quoted(&whole.columns[wanted[column]])));
        }
        Ok(())
    }
}

/// The columns of the files so far. Names that differ only in case or spaces are one column.
#[derive(Default)]
struct Union {
    fields: Vec<Field>,
    nesting: Vec<super::layout::Nesting>,
    by_name: HashMap<String, usize>,
    by_loose_name: HashMap<String, usize>,
    sample: Vec<Vec<String>>,
}

impl Union {
    fn add(&mut self, layout: &Layout) -> Arc<[usize]> {
        let own_fields = layout.schema.fields();
        let exact: Vec<_> = own_fields.iter().map(|field| self.by_name.get(field.name()).copied()).collect();
        let mut is_taken = vec![false; self.fields.len() + own_fields.len()];
        for &position in exact.iter().flatten() {
            is_taken[position] = true;
        }
        let mut positions = Vec::new();
        for (column, field) in own_fields.iter().enumerate() {
            let alike = self.by_loose_name.get(&loosely(field.name())).copied().filter(|&known| !is_taken[known]);
            let position = exact[column].or(alike).unwrap_or(self.fields.len());
            if let Some(known) = self.fields.get_mut(position) {
                known.set_data_type(common_type(known.data_type(), field.data_type()));
            } else {
                self.by_name.insert(field.name().clone(), position);
                self.by_loose_name.entry(loosely(field.name())).or_insert(position);
                self.fields.push(field.as_ref().clone().with_nullable(true));
                self.nesting.push(layout.nesting[column].clone());
            }
            is_taken[position] = true;
            positions.push(position);
        }
        for row in layout.sample.iter().take(SAMPLE_ROWS - self.sample.len()) {
            let mut cells = vec![String::new(); self.fields.len()];
            for (cell, &position) in row.iter().zip(&positions) {
                cells[position].clone_from(cell);
            }
            self.sample.push(cells);
        }
        positions.into()
    }
}

/// A type that loses nothing of either.
fn common_type(a: &DataType, b: &DataType) -> DataType {
    let fits_i64 = |data_type: &DataType| data_type.is_integer() && *data_type != DataType::UInt64;
    match (a, b) {
        _ if a == b => a.clone(),
        (DataType::Null, other) | (other, DataType::Null) => other.clone(),
        _ if fits_i64(a) && fits_i64(b) => DataType::Int64,
        _ if a.is_floating() && b.is_floating() => DataType::Float64,
        _ if is_list(a) && is_list(b) && item_type(a) == item_type(b) && !is_text(item_type(a)) => {
            list_of(item_type(a).clone())
        }
        _ if is_list(a) || is_list(b) => list_of(DataType::LargeUtf8),
        _ => DataType::LargeUtf8,
    }
}

fn converted(array: &ArrayRef, data_type: &DataType) -> Result<ArrayRef> {
    if array.data_type() == data_type {
        Ok(array.clone())
    } else if *data_type == DataType::LargeUtf8 {
        Ok(as_text(array)?.filled())
    } else if *data_type == list_of(DataType::LargeUtf8) {
        let items = Items::of(array)?;
        let of_row = |row| items.of_row(row).filter(move |_| array.is_valid(row));
        let texts = as_text(&super::text_array((0..array.len()).flat_map(of_row).collect::<Vec<_>>()))?.filled();
        Ok(list_array(texts, (0..array.len()).map(|row| of_row(row).count()).collect(), None))
    } else {
        Ok(cast(array, data_type)?)
    }
}
