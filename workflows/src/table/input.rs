//! Where a table comes from, and what the caller knows of it.

use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use arrow_array::{RecordBatchIterator, RecordBatchReader};

use super::bytes::{Batches, Bytes, empty_file};
use super::opened::Sheets;
use super::pipe::Interruptible;
use super::{Reader, Request, Role, Table, TextOptions, files, folder, open};
use crate::{Error, Job, Result};

/// A table that has yet to be opened.
///
/// Making an input reads nothing, so any error comes from the call that is given the input.
pub struct Input {
    name: String,
    origin: Origin,
    options: TextOptions,
}

enum Origin {
    Paths(Vec<PathBuf>),
    Stdin,
    Bytes(Bytes),
    Batches(Batches),
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input")
            .field("name", &self.name)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

impl Input {
    /// A file, whose content tells its format. A folder, or a pattern such as `posts/*.jsonl`, stands for its files.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self::paths([path])
    }

    /// Several files, folders or patterns as one table, which has the columns of them all.
    pub fn paths(paths: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        let paths: Vec<PathBuf> = paths.into_iter().map(Into::into).collect();
        let name = match &paths[..] {
            [] => "the list of files".to_owned(),
            [only] => only.display().to_string(),
            [first, ..] => format!("{} and the files after it", first.display()),
        };
        Self::new(name, Origin::Paths(paths))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self::new("standard input", Origin::Stdin)
    }

    /// A file's bytes, and what to call it in messages.
    pub fn reader(name: impl Into<String>, bytes: impl Read + Send + 'static) -> Self {
        Self::new(name, Origin::Bytes(Box::new(bytes)))
    }

    /// A stream of Arrow batches, and what to call it in messages.
    pub fn batches(name: impl Into<String>, batches: Box<dyn RecordBatchReader + Send>) -> Self {
        Self::new(name, Origin::Batches(batches))
    }

    /// A table in memory, and what to call it in messages.
    pub fn table(name: impl Into<String>, table: Table) -> Self {
        let batches = RecordBatchIterator::new(table.batches.into_iter().map(Ok), table.schema);
        Self::batches(name, Box::new(batches))
    }

    /// Sets options, in place of what would be detected.
    #[must_use]
    pub fn with_options(self, options: TextOptions) -> Self {
        Self { options, ..self }
    }

    /// The path, if the input is a single file, folder or pattern.
    pub fn as_path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Paths(paths) if paths.len() == 1 => Some(&paths[0]),
            _ => None,
        }
    }

    /// The name by which messages call the table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Checks that an output file is not among several files to read. A second run would read the result of the first.
    ///
    /// A single file that is named by its own path may be replaced.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the output is one of those files, and [`Error::Io`] if they cannot be listed.
    pub fn check_output(&self, output: impl AsRef<Path>) -> Result<()> {
        let (Origin::Paths(paths), Ok(output)) = (&self.origin, output.as_ref().canonicalize()) else {
            return Ok(());
        };
        let files = folder::files_of(paths, folder::TABLES, &Job::new())?;
        if files.len() == 1 && files == *paths {
            return Ok(());
        }
        for file in files {
            if file.canonicalize().is_ok_and(|file| file == output) {
                let cause = "the output is among the files to read: write it elsewhere";
                return Err(Error::input(file.display(), cause));
            }
        }
        Ok(())
    }

    /// Reads the whole table.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if a file cannot be opened or read, and [`Error::Input`] if its content is not a sound table.
    /// [`Error::Interrupted`] if the job is cancelled. The [options](TextOptions) can also give [`Error::Argument`] for
    /// an unknown encoding, and [`Error::ColumnNotFound`] for a type that is given to a missing column.
    pub fn load(self, job: &Job) -> Result<Table> {
        Ok(self.open(&[], job)?.load(job)?.table)
    }

    fn new(name: impl Into<String>, origin: Origin) -> Self {
        Self {
            name: name.into(),
            origin,
            options: TextOptions::default(),
        }
    }

    /// Reads as far as the header. The `roles` help to find it.
    pub(crate) fn open(self, roles: &[Role<'_>], job: &Job) -> Result<Reader> {
        self.open_for(Request::of(roles), job)
    }

    /// Like [`open`](Self::open), for a job that has more to ask.
    pub(crate) fn open_for(mut self, mut request: Request<'_>, job: &Job) -> Result<Reader> {
        let empty = empty_file(&self.name);
        let types = self.options.types.take();
        // Types are given to the whole table, so all its columns must be found.
        request.needs_no_others &= types.is_none();
        let (_, reader) = self.open_sheets(&request, job)?.pop().ok_or(empty)?;
        match types {
            Some(types) => reader.with_types(&types, job),
            None => Ok(reader),
        }
    }

    /// The list is empty for an empty file.
    pub(super) fn open_sheets(self, request: &Request<'_>, job: &Job) -> Result<Sheets> {
        let Self { name, origin, options } = self;
        let bytes: Bytes = match origin {
            Origin::Batches(batches) => return Ok(vec![(None, Reader::of_batches(name, batches, request, job)?)]),
            Origin::Bytes(bytes) => bytes,
            Origin::Stdin => Box::new(Interruptible::new(io::stdin(), job.progress().clone())),
            Origin::Paths(paths) => {
                let mut files = folder::files_of(&paths, folder::TABLES, job)?;
                if files.len() != 1 {
                    return Ok(vec![(None, files::open(name, files, options, request, job)?)]);
                }
                let path = files.remove(0);
                let opened = open::path(&path, &options, request, job)?;
                return open::sheets_of(opened, path.is_file().then_some(&path), &options, request, job);
            }
        };
        let opened = open::stream(name, bytes, &options, request, job)?;
        open::sheets_of(opened, None, &options, request, job)
    }
}
