//! Loading a user's table of codes as the tags of entities.

use arrow_array::RecordBatch;
use linkweave_corpus::{Change, Coding, Corpus, Lookup};

use super::directory::{Directory, RowKeys};
use super::tag_columns::{RowTags, default_tag_columns, find_columns, is_among, unguarded};
use super::watch::{at_row, watch};
use crate::table::{Input, Layout, Role, Texts, as_text};
use crate::warning::{Cases, Message};
use crate::{Case, ColumnFault, ColumnRole, Job, Result, WarningKind};

/// The usual names of a column of URLs.
const URL_COLUMNS: &[&str] = &["url", "link", "prefix", "homepage", "website"];
/// The usual names of a column that tells the entities, in order of preference.
const KEY_COLUMNS: &[&[&str]] = &[&["id", "entity", "entityid"], URL_COLUMNS, &["name"]];

/// How to read a table of codes.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct CodeOptions {
    id_column: Option<String>,
    columns: Option<Vec<String>>,
    skips_unknown: bool,
}

impl CodeOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The column that tells the entities. By default it is found by its usual names.
    pub fn id_column(self, name: &str) -> Self {
        Self {
            id_column: Some(name.to_owned()),
            ..self
        }
    }

    /// The columns of codes. By default they are all but those that the corpus itself writes.
    pub fn columns(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            columns: Some(names.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// Whether a row for an entity that the corpus lacks is left out, with a warning. By default it is an error.
    pub fn skip_unknown(self, skips_unknown: bool) -> Self {
        Self { skips_unknown, ..self }
    }
}

/// Loads a table of codes: a column that tells the entity (its id, a URL in it, or its name), and one for each
/// category. An empty cell changes nothing.
///
/// If the ids disagree with the rows' URLs or names, it is an error, or a warning if their column was named.
///
/// # Errors
///
/// [`Error::ColumnNotFound`](crate::Error::ColumnNotFound) if a column is missing, and
/// [`Error::Input`](crate::Error::Input) for a row whose entity is unknown or in doubt. It also fails if the table
/// cannot be read or the corpus cannot be written. Nothing is changed then.
pub fn set_tags(corpus: &Corpus, input: Input, options: &CodeOptions, job: &Job) -> Result<Change> {
    let role = Role::new(ColumnRole::EntityIds, options.id_column.as_deref(), KEY_COLUMNS).of_urls();
    let reader = input.open(&[role], job)?;
    let key_column = reader.layout.find(role)?;
    let loaded = reader.load(job)?;
    let layout = &loaded.layout;
    let batch = loaded.table.to_batch()?;
    let row_tags = RowTags::read(layout, &batch, &code_columns(layout, key_column, options)?)?;
    let key_cells = KeyCells::read(layout, &batch, key_column)?;
    let keys = key_cells.rows();

    let directory = Directory::new(corpus, &keys)?;
    let is_by_name = is_among(&["name"], &layout.columns[key_column]);
    if !is_by_name && let Some((row, cause)) = directory.first_doubt(&keys) {
        let number = loaded.row_number(row);
        if options.id_column.is_none() {
            return Err(layout.fault(number, format!("{cause}; say which column tells the entities")));
        }
        let text = format!("{cause}; the ids were followed, as you asked");
        job.warn(
            WarningKind::Assumed,
            Message::about_row(&layout.name, layout.case(number), text),
        );
    }

    let mut codings = Vec::new();
    let mut coded_rows = Vec::new();
    let mut unknown = Cases::default();
    for (row, RowKeys { key, .. }) in keys.into_iter().enumerate() {
        let tags = row_tags.of_row(row);
        if tags.is_empty() {
            continue;
        }
        let entity = if is_by_name {
            Lookup::Name(key.to_owned())
        } else {
            directory.lookup(key)
        };
        if options.skips_unknown && directory.find(&entity).is_none() {
            unknown.add(|| Case::quoted(key));
        } else {
            codings.push(Coding::new(entity, tags));
            coded_rows.push(row);
        }
    }
    let left_out = "left out, because the corpus has no such entity";
    unknown.report(job, WarningKind::Skipped, &layout.name, "row", left_out);

    let fault = |position: usize, cause| layout.fault(loaded.row_number(coded_rows[position]), cause);
    watch(corpus, job, |corpus| {
        corpus.set_tags(&codings).map_err(|error| at_row(error, fault))
    })
}

/// The positions of the columns of codes, of which there must be one.
fn code_columns(layout: &Layout, key_column: usize, options: &CodeOptions) -> Result<Vec<usize>> {
    let columns = match &options.columns {
        Some(names) => find_columns(layout, names)?,
        None => default_tag_columns(&layout.columns, &[key_column]),
    };
    if columns.is_empty() {
        let key = layout.columns[key_column].clone();
        return Err(ColumnFault::NoTags { key }.in_table(&layout.name, &layout.columns));
    }
    Ok(columns)
}

/// The columns that can tell a row's entity.
struct KeyCells {
    keys: Texts,
    urls: Option<Texts>,
    names: Option<Texts>,
}

impl KeyCells {
    fn read(layout: &Layout, batch: &RecordBatch, key_column: usize) -> Result<Self> {
        let cells = |position: usize| as_text(&unguarded(batch.column(position))?);
        let first_among = |names: &[&str]| {
            let position = layout.columns.iter().position(|name| is_among(names, name));
            position.map(cells).transpose()
        };
        Ok(Self {
            keys: cells(key_column)?,
            urls: first_among(&[URL_COLUMNS, &["site"]].concat())?,
            names: first_among(&["name"])?,
        })
    }

    fn rows(&self) -> Vec<RowKeys<'_>> {
        let of_row = |row| RowKeys {
            key: self.keys.get(row).trim(),
            url: self.urls.as_ref().map_or("", |urls| urls.get(row).trim()),
            name: self.names.as_ref().map_or("", |names| names.get(row).trim()),
        };
        (0..self.keys.len()).map(of_row).collect()
    }
}
