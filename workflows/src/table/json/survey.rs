//! The first pass over JSON records, which finds their columns.

use std::io::{Read, Seek, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiter::{Jiter, JiterError};

use super::shape::{Columns, Shape};
use super::visit::{Visitor, visit};
use crate::job::{grouped, quoted};
use crate::table::Request;
use crate::table::blocks::{Block, Blocks};
use crate::{Error, Job, Result, pipeline};

const MAX_COLUMNS: usize = 5000;
/// Maps are known only once they have had many keys, and until then each key is a path.
const MAX_PATHS: usize = 20 * MAX_COLUMNS;
/// A file's only record is a wrapper if it has a list of more objects.
const MAX_OBJECTS_OF_ONLY_RECORD: u64 = 1000;
/// Posts seldom have this many links on average, and pages of posts seldom fewer.
const MIN_OBJECTS_OF_LONG_LIST: u64 = 8;
const MAX_PATH_BYTES: usize = 2048;
const SPOOL_BYTES_IN_MEMORY: usize = 8 << 20;

pub(super) const RECORDS_ADVICE: &str =
    "if the rows are the items of a list in it, name that list with records= or --records";

/// What the records of one or several files have been found to hold.
pub(in crate::table) struct Survey {
    shape: Shape,
    /// If a job needs no other columns than these, the survey ends when it has met them.
    enough: Option<Vec<String>>,
    has_enough: bool,
    unless_present: Vec<String>,
    long_lists: Vec<String>,
    /// The first records, from which to tell what the columns hold.
    pub first_block: Option<Block>,
}

#[derive(Default)]
struct Piece {
    shape: Shape,
    records: u64,
}

impl Visitor for Piece {
    fn record(&mut self, parser: &mut Jiter<'_>, _: &[u8], _: u64) -> Result<(), JiterError> {
        self.records += 1;
        let peek = parser.peek()?;
        self.shape.read(parser, peek, 0)
    }

    fn restart(&mut self) {
        self.records = 0;
    }
}

impl Survey {
    pub fn new(request: &Request<'_>) -> Self {
        let are_all_named = request.roles.iter().all(|role| role.named.is_some());
        let enough =
            (request.needs_no_others && are_all_named).then(|| request.names().map(without_brackets).collect());
        let unless_present = request.unless_present.iter().map(|&name| name.to_owned()).collect();
        Self {
            shape: Shape::default(),
            enough,
            unless_present,
            long_lists: Vec::new(),
            has_enough: false,
            first_block: None,
        }
    }

    /// Reads records that can be opened again.
    pub fn read(&mut self, mut blocks: Blocks, job: &Job) -> Result<()> {
        self.read_blocks(&mut blocks, |_| Ok(()), job)
    }

    /// Reads records that come only once, and gives them back. What has been read waits in a temporary file.
    pub fn read_stream(&mut self, mut blocks: Blocks, job: &Job) -> Result<Blocks> {
        let mut spool = tempfile::spooled_tempfile(SPOOL_BYTES_IN_MEMORY);
        let failed = |error| Error::io(format!("a temporary file in {}", std::env::temp_dir().display()), error);
        self.read_blocks(&mut blocks, |block| spool.write_all(block.bytes()).map_err(failed), job)?;
        spool.rewind().map_err(failed)?;
        let (name, unit) = (blocks.name.clone(), blocks.unit);
        Ok(super::of_lines(name, Box::new(spool.chain(blocks.into_rest())), unit))
    }

    fn read_blocks(
        &mut self,
        blocks: &mut Blocks,
        mut keep: impl FnMut(&Block) -> Result<()> + Send,
        job: &Job,
    ) -> Result<()> {
        let (name, unit) = (blocks.name.clone(), blocks.unit);
        let is_over = AtomicBool::new(self.has_enough);
        let mut records = 0;
        let mut lists = Vec::new();
        pipeline::in_order(
            |(block, _): &mut (Block, Piece)| {
                let is_filled = !is_over.load(Relaxed) && blocks.next(block, job)?;
                if is_filled {
                    keep(block)?;
                }
                Ok(is_filled)
            },
            |(block, piece)| {
                visit(block, piece, |line, cause| {
                    Error::input(format!("{name}, {unit} {line}"), cause)
                })
            },
            |(block, piece)| {
                job.progress().check()?;
                if records == 0 {
                    lists = piece.shape.lists();
                    lists.sort_by_key(|(objects, _)| std::cmp::Reverse(*objects));
                    if self.first_block.is_none() {
                        let long = lists
                            .iter()
                            .filter(|(objects, _)| *objects >= MIN_OBJECTS_OF_LONG_LIST * piece.records);
                        self.long_lists = long.map(|(_, path)| path.clone()).collect();
                    }
                }
                records += std::mem::take(&mut piece.records);
                // Other threads may have read on, and the columns must not depend on how far.
                if !self.has_enough {
                    self.first_block.get_or_insert_with(|| block.clone());
                    self.absorb(&piece.shape, &name)?;
                }
                is_over.store(self.has_enough && records > 1, Relaxed);
                Ok(())
            },
        )?;
        if let Some((objects, path)) = lists.first()
            && records == 1
            && *objects > MAX_OBJECTS_OF_ONLY_RECORD
        {
            let (length, path) = (grouped(*objects), quoted(path));
            return Err(Error::input(
                name,
                format!("it is one record, whose list {path} has {length} items: {RECORDS_ADVICE}"),
            ));
        }
        Ok(())
    }

    fn absorb(&mut self, shape: &Shape, name: &str) -> Result<()> {
        self.shape.absorb(shape, true);
        if self.shape.size() > MAX_PATHS {
            return Err(too_many_columns(name));
        }
        if self.shape.longest_path() > MAX_PATH_BYTES {
            return Err(Error::input(
                name,
                format!("a field's path is past the limit of {MAX_PATH_BYTES} bytes"),
            ));
        }
        if let Some(enough) = &self.enough {
            let schema = Columns::of(&self.shape, false).schema;
            let names: Vec<_> = schema
                .fields()
                .iter()
                .map(|field| without_brackets(field.name()))
                .collect();
            self.has_enough = enough.iter().all(|name| names.contains(name));
        }
        Ok(())
    }

    /// The columns of all that was read, which messages call `name`.
    pub fn columns(&self, name: &str) -> Result<Columns> {
        let mut columns = Columns::of(&self.shape, !self.has_enough);
        columns.long_lists = self.long_lists.clone();
        if self.has_enough {
            let is_absent = |name: &&String| columns.schema.column_with_name(name).is_none();
            columns.taken_elsewhere = self.unless_present.iter().filter(is_absent).cloned().collect();
        }
        if let Some(block) = &self.first_block {
            columns.record_bytes = block.len() / memchr::memchr_iter(b'\n', block.bytes()).count().max(1);
        }
        if columns.paths.len() > MAX_COLUMNS {
            Err(too_many_columns(name))
        } else {
            Ok(columns)
        }
    }
}

/// A name that fits only loosely could give way to a later field that fits exactly.
fn without_brackets(name: &str) -> String {
    name.replace("[]", "")
}

fn too_many_columns(name: &str) -> Error {
    Error::input(
        name,
        format!(
            "the records are past the limit of {} different fields",
            grouped(MAX_COLUMNS as u64)
        ),
    )
}
