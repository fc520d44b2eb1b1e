//! Several files as one table, which has the columns of them all.
//!
//! Each file is opened twice: once for its columns, and once when its turn comes. Only one is open at a time.

use std::path::PathBuf;
use std::sync::Arc;

use arrow_schema::Schema;

use super::bytes::changed_file;
use super::file_mapping::FileMapping;
use super::json::{Columns, Survey, layout_of};
use super::layout::{Place, SAMPLE_ROWS, Semicolons, Unit, file_offset};
use super::opened::Opened;
use super::reader::{FileList, ReadFile};
use super::union::Union;
use super::{Layout, Reader, Request, Role, TextOptions, open};
use crate::error::Fault;
use crate::{ColumnFault, Error, InputFault, Job, Result};

struct Files {
    parts: Vec<Part>,
    /// The columns of all the JSON files together.
    json: Arc<Columns>,
    options: TextOptions,
    request: OwnedRequest,
    /// The columns that have a role.
    needed: Vec<usize>,
}

struct Part {
    path: PathBuf,
    /// Where each of the file's columns is in the whole table.
    positions: Arc<[usize]>,
}

/// A copy of the columns that a [`Request`] names, for opening each file in the same way again.
struct OwnedRequest {
    /// Each role, and its given name.
    roles: Vec<(Role<'static>, Option<String>)>,
    others: Vec<String>,
}

/// What the first opening of a file shows.
struct Inspected {
    path: PathBuf,
    unit: Unit,
    /// `None` for JSON. The columns of all the JSON files are found together.
    layout: Option<Layout>,
}

/// Finds the columns of all the files.
pub(super) fn open(
    name: String,
    paths: Vec<PathBuf>,
    options: TextOptions,
    request: &Request<'_>,
    job: &Job,
) -> Result<Reader> {
    let mut survey = Survey::new(request);
    let files = inspect(paths, &options, request, &mut survey, job)?;
    let json = Arc::new(survey.columns(&name)?);
    let json_layout = layout_of(name.clone(), Unit::Line, &json, survey.first_block.as_ref())?;

    let mut union = Union::default();
    let mut json_positions = None;
    let mut parts = Vec::new();
    for file in &files {
        let positions = match &file.layout {
            Some(layout) => union.add(layout),
            None => json_positions.get_or_insert_with(|| union.add(&json_layout)).clone(),
        };
        parts.push(Part {
            path: file.path.clone(),
            positions,
        });
    }
    if union.fields.is_empty() {
        return Err(Fault::new(InputFault::Empty, "no file has a row").in_table(name));
    }

    let layout = whole_layout(name, union, &files, json_layout);
    let needed: Vec<_> = request
        .roles
        .iter()
        .filter_map(|&role| layout.find(role).ok())
        .collect();
    for (part, file) in parts.iter().zip(&files) {
        if let Some(own) = &file.layout {
            check_needed_columns(&layout, own, part, &needed)?;
        }
    }
    let request = OwnedRequest::new(request);
    Ok(Reader::of_files(
        layout,
        Files {
            parts,
            json,
            options,
            request,
            needed,
        },
    ))
}

/// Opens each file for its columns, and leaves out those that are empty. The records of JSON files go to `survey`.
fn inspect(
    paths: Vec<PathBuf>,
    options: &TextOptions,
    request: &Request<'_>,
    survey: &mut Survey,
    job: &Job,
) -> Result<Vec<Inspected>> {
    let request = Request {
        all_sheets: false,
        ..*request
    };
    let mut files = Vec::new();
    for path in paths {
        if path.exists() && !path.is_file() {
            let cause = "a pipe cannot be one of several files: give it alone";
            return Err(Error::input(path.display(), cause));
        }
        match open::path(&path, options, &request, job)? {
            Opened::Json(blocks) => {
                let unit = blocks.unit;
                survey.read(*blocks, job)?;
                files.push(Inspected {
                    path,
                    unit,
                    layout: None,
                });
            }
            Opened::Tables(mut sheets) => {
                let Some((_, Reader { mut layout, .. })) = sheets.pop() else {
                    continue;
                };
                // The first files fill the sample, and the rows of thousands of others would only take memory.
                if files.len() >= SAMPLE_ROWS {
                    layout.sample.clear();
                }
                let unit = layout.places[0].unit;
                files.push(Inspected {
                    path,
                    unit,
                    layout: Some(layout),
                });
            }
        }
    }
    Ok(files)
}

fn whole_layout(name: String, union: Union, files: &[Inspected], json_layout: Layout) -> Layout {
    let mut layout = Layout::new(name, Unit::Line, Arc::new(Schema::new(union.fields)));
    layout.sample = union.sample;
    layout.nesting = union.nesting;
    let place = |file: &Inspected| Place {
        name: file.path.display().to_string(),
        unit: file.unit,
    };
    layout.places = files.iter().map(place).collect();

    let not_json: Vec<_> = files.iter().filter_map(|file| file.layout.as_ref()).collect();
    layout.has_header = not_json.iter().all(|own| own.has_header);
    layout.is_delimited = not_json.len() == files.len() && not_json.iter().all(|own| own.is_delimited);
    layout.semicolons = match not_json
        .iter()
        .filter(|own| own.semicolons == Semicolons::Everywhere)
        .count()
    {
        0 => Semicolons::Nowhere,
        count if count == files.len() => Semicolons::Everywhere,
        _ => Semicolons::InSomeFiles,
    };

    layout.long_lists = json_layout.long_lists;
    if not_json.is_empty() {
        layout.record_keys = json_layout.record_keys;
    }
    layout
}

/// Fails if a file lacks a column that the job is about. Its rows would give nothing, and nobody would know.
fn check_needed_columns(whole: &Layout, own: &Layout, part: &Part, needed: &[usize]) -> Result<()> {
    for column in needed {
        if !part.positions.contains(column) {
            let name = whole.columns[*column].clone();
            return Err(ColumnFault::MissingFromFile { name }.in_table(&own.name, &own.columns));
        }
    }
    Ok(())
}

impl OwnedRequest {
    fn new(request: &Request<'_>) -> Self {
        let own = |role: &Role<'_>| (role.renamed(None), role.named.map(String::from));
        Self {
            roles: request.roles.iter().map(own).collect(),
            others: request.others.iter().map(|&name| name.to_owned()).collect(),
        }
    }
}

impl FileList for Files {
    fn for_each_file(&self, job: &Job, read: ReadFile<'_>) -> Result<()> {
        let OwnedRequest { roles, others } = &self.request;
        let roles: Vec<_> = roles.iter().map(|(role, name)| role.renamed(name.as_deref())).collect();
        let others: Vec<_> = others.iter().map(String::as_str).collect();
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
            let Some(reader) = reader.filter(|reader| reader.layout.columns.len() == part.positions.len()) else {
                return Err(changed_file(&part.path));
            };
            let mapping = FileMapping {
                positions: &part.positions,
                needed: &self.needed,
                offset: file_offset(index),
            };
            read(reader, mapping)?;
        }
        Ok(())
    }
}
