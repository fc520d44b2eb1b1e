//! Several files as one table, which has the columns of them all.
//!
//! Each file is opened twice: once for its columns, and once when its turn comes. Only one is open at a time.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema};
use hashbrown::HashMap;

use super::bytes::changed_file;
use super::fitting::Fitting;
use super::header::loosely;
use super::json::{Columns, Survey, layout_of};
use super::layout::{Place, SAMPLE_ROWS, file_offset};
use super::opened::Opened;
use super::reader::{EachFile, Parts};
use super::{Layout, Reader, Request, Role, TextOptions, is_list, is_text, item_type, list_of, open};
use crate::job::quoted;
use crate::{Error, Job, Result};

struct Files {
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
            return Err(Error::input(
                path.display(),
                "a pipe cannot be one of several files: give it alone",
            ));
        }
        let (unit, layout) = match open::path(
            &path,
            &options,
            &Request {
                all_sheets: false,
                ..*request
            },
            job,
        )? {
            Opened::Json(blocks) => {
                let unit = blocks.unit;
                survey.read(*blocks, job)?;
                (unit, None)
            }
            Opened::Tables(mut sheets) => {
                let Some((_, Reader { mut layout, .. })) = sheets.pop() else {
                    continue;
                };
                layout
                    .sample
                    .truncate(if found.len() < SAMPLE_ROWS { SAMPLE_ROWS } else { 0 });
                (layout.places[0].unit, Some(layout))
            }
        };
        places.push(Place {
            name: path.display().to_string(),
            unit,
        });
        found.push((path, layout));
    }
    let json = Arc::new(survey.columns(&name)?);
    let json_layout = layout_of(name.clone(), "line", &json, survey.first_block.as_ref())?;

    let mut union = Union::default();
    let mut json_positions = None;
    let mut parts = Vec::new();
    for (path, layout) in &found {
        let positions = match layout {
            Some(layout) => union.add(layout),
            None => json_positions.get_or_insert_with(|| union.add(&json_layout)).clone(),
        };
        parts.push(Part {
            path: path.clone(),
            positions,
        });
    }
    if union.fields.is_empty() {
        return Err(Error::input(name, "no file has a row"));
    }
    let others: Vec<_> = found.iter().filter_map(|(_, layout)| layout.as_ref()).collect();
    let mut layout = Layout::new(name, "line", Arc::new(Schema::new(union.fields)), union.sample);
    layout.places = places;
    layout.nesting = union.nesting;
    layout.has_header = others.iter().all(|layout| layout.has_header);
    let with_semicolons = others
        .iter()
        .filter(|layout| layout.has_semicolons == Some(true))
        .count();
    layout.has_semicolons = (with_semicolons == 0 || with_semicolons == found.len()).then_some(with_semicolons > 0);
    layout.is_delimited = others.len() == found.len() && others.iter().all(|layout| layout.is_delimited);
    layout.long_lists = json_layout.long_lists;
    layout.record_keys = json_layout.record_keys.filter(|_| others.is_empty());
    for (part, (_, own)) in parts.iter().zip(&found) {
        if let Some(own) = own {
            check_roles(&layout, own, part, request)?;
        }
    }
    let roles = request
        .roles
        .iter()
        .map(|role| (role.renamed(None), role.named.map(String::from)))
        .collect();
    let others = request.others.iter().map(|&name| name.to_owned()).collect();
    let needed = request
        .roles
        .iter()
        .filter_map(|&role| layout.find(role).ok())
        .collect();
    Ok(Reader::of_files(
        layout,
        Files {
            parts,
            json,
            options,
            roles,
            others,
            needed,
        },
    ))
}

/// A file that lacks a column that the job is about would give nothing, and nobody would know.
fn check_roles(whole: &Layout, own: &Layout, part: &Part, request: &Request<'_>) -> Result<()> {
    for &role in request.roles {
        if let Ok(column) = whole.find(role)
            && !part.positions.contains(&column)
        {
            let name = quoted(&whole.columns[column]);
            return Err(Error::Column(format!(
                "{}: there is no column {name}, which other files have",
                own.name
            )));
        }
    }
    Ok(())
}

impl Parts for Files {
    fn for_each(&self, job: &Job, read: EachFile<'_>) -> Result<()> {
        let roles: Vec<_> = self
            .roles
            .iter()
            .map(|(role, name)| role.renamed(name.as_deref()))
            .collect();
        let others: Vec<_> = self.others.iter().map(String::as_str).collect();
        let request = Request {
            others: &others,
            ..Request::of(&roles)
        };
        for (index, part) in self.parts.iter().enumerate() {
            let reader = match open::path(&part.path, &self.options, &request, job)? {
                Opened::Json(_) if self.json.schema.fields().is_empty() => continue,
                Opened::Json(blocks) => Some(Reader::of_json(*blocks, self.json.clone(), None)?),
                Opened::Tables(mut sheets) => sheets.pop().map(|(_, reader)| reader),
            };
            let reader = reader.filter(|reader| reader.layout.columns.len() == part.positions.len());
            let reader = reader.ok_or_else(|| changed_file(&part.path))?;
            read(
                reader,
                Fitting {
                    positions: &part.positions,
                    needed: &self.needed,
                    offset: file_offset(index),
                },
            )?;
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
        let exact: Vec<_> = own_fields
            .iter()
            .map(|field| self.by_name.get(field.name()).copied())
            .collect();
        let mut is_taken = vec![false; self.fields.len() + own_fields.len()];
        for &position in exact.iter().flatten() {
            is_taken[position] = true;
        }
        let mut positions = Vec::new();
        for (column, field) in own_fields.iter().enumerate() {
            let alike = self
                .by_loose_name
                .get(&loosely(field.name()))
                .copied()
                .filter(|&known| !is_taken[known]);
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
