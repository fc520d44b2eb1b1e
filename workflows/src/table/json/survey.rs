//! The first pass over JSON records, which finds their columns.

use std::io::{Read, Seek, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jiter::{Jiter, JiterError};

use super::columns::{Columns, Coverage};
use super::shape::{ObjectList, Shape};
use super::visit::{Visitor, visit};
use crate::error::Fault;
use crate::job::{grouped, quoted};
use crate::table::Request;
use crate::table::blocks::{Block, Blocks};
use crate::{Advice, Error, InputFault, Job, Result, pipeline};

const MAX_COLUMNS: usize = 5000;
/// Maps are known only once they have had many keys, and until then each key is a path.
const MAX_PATHS: usize = 20 * MAX_COLUMNS;
/// If a file's only record has a list of more objects than this, those objects are probably the rows.
const MAX_OBJECTS_OF_ONLY_RECORD: u64 = 1000;
/// Posts seldom have this many links on average, and pages of posts seldom fewer.
const MIN_OBJECTS_OF_LONG_LIST: u64 = 8;
const MAX_PATH_BYTES: usize = 2048;
const SPOOL_BYTES_IN_MEMORY: usize = 8 << 20;

/// What the records of one or several files have been found to hold.
pub(in crate::table) struct Survey {
    shape: Shape,
    /// If a job needs no other columns than these, the survey ends when it has met them.
    enough: Option<Vec<String>>,
    has_enough: bool,
    /// See [`Request::unless_present`].
    unless_present: Vec<String>,
    /// The paths of the lists that hold many objects in each of the first records.
    long_lists: Vec<String>,
    /// The first records, from which to tell what the columns hold.
    pub first_block: Option<Block>,
}

/// What one thread has seen.
#[derive(Default)]
struct Piece {
    /// The shape of all the blocks that the thread has read.
    shape: Shape,
    /// The number of records in its last block.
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
        let name = blocks.name.clone();
        let unit = blocks.unit;
        Ok(super::of_lines(name, Box::new(spool.chain(blocks.into_rest())), unit))
    }

    /// Reads until the records end or the survey has enough. `keep` is shown each block that is read.
    fn read_blocks(
        &mut self,
        blocks: &mut Blocks,
        mut keep: impl FnMut(&Block) -> Result<()> + Send,
        job: &Job,
    ) -> Result<()> {
        let name = blocks.name.clone();
        let unit = blocks.unit;
        let is_over = AtomicBool::new(self.has_enough);
        let mut records = 0;
        let mut first_lists = Vec::new();

        let next = |(block, _): &mut (Block, Piece)| {
            let is_filled = !is_over.load(Relaxed) && blocks.next(block, job)?;
            if is_filled {
                keep(block)?;
            }
            Ok(is_filled)
        };
        let work = |(block, piece): &mut (Block, Piece)| {
            visit(block, piece, |line, fault| fault.at(&name, unit.position(line)))
        };
        pipeline::in_order(next, work, |(block, piece)| {
            job.progress().check()?;
            if records == 0 {
                first_lists = piece.shape.lists();
                first_lists.sort_by_key(|list| std::cmp::Reverse(list.objects));
                if self.first_block.is_none() {
                    self.long_lists = long_lists(&first_lists, piece.records);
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
        })?;

        match first_lists.first() {
            Some(list) if records == 1 && list.objects > MAX_OBJECTS_OF_ONLY_RECORD => Err(wrapped_rows(&name, list)),
            _ => Ok(()),
        }
    }

    fn absorb(&mut self, shape: &Shape, name: &str) -> Result<()> {
        self.shape.absorb(shape);
        if self.shape.size() > MAX_PATHS {
            return Err(too_many_columns(name));
        }
        if self.shape.longest_path() > MAX_PATH_BYTES {
            let cause = format!("a field's path is past the limit of {MAX_PATH_BYTES} bytes");
            return Err(Fault::new(InputFault::LimitExceeded, cause).in_table(name));
        }
        if let Some(enough) = &self.enough {
            let schema = Columns::of(&self.shape, Coverage::FirstRecords).schema;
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
        let coverage = if self.has_enough {
            Coverage::FirstRecords
        } else {
            Coverage::AllRecords
        };
        let mut columns = Columns::of(&self.shape, coverage);
        if columns.paths.len() > MAX_COLUMNS {
            return Err(too_many_columns(name));
        }

        columns.long_lists = self.long_lists.clone();
        if self.has_enough {
            let is_absent = |name: &&String| columns.schema.column_with_name(name).is_none();
            columns.taken_elsewhere = self.unless_present.iter().filter(is_absent).cloned().collect();
        }
        if let Some(block) = &self.first_block {
            columns.record_bytes = block.len() / memchr::memchr_iter(b'\n', block.bytes()).count().max(1);
        }
        Ok(columns)
    }
}

/// The paths of the lists that hold many objects for each of so many records.
fn long_lists(lists: &[ObjectList], records: u64) -> Vec<String> {
    let long = lists
        .iter()
        .filter(|list| list.objects >= MIN_OBJECTS_OF_LONG_LIST * records);
    long.map(|list| list.path.clone()).collect()
}

/// The survey compares names exactly, apart from `[]`. A name that fits only loosely could give way to a later field.
fn without_brackets(name: &str) -> String {
    name.replace("[]", "")
}

fn too_many_columns(name: &str) -> Error {
    let limit = grouped(MAX_COLUMNS as u64);
    let cause = format!("the records are past the limit of {limit} different fields");
    Fault::new(InputFault::LimitExceeded, cause).in_table(name)
}

/// The error for a file that is one record, which only wraps a list of the rows.
fn wrapped_rows(name: &str, list: &ObjectList) -> Error {
    let cause = format!(
        "the file is one record, whose list {} has {} items",
        quoted(&list.path),
        grouped(list.objects)
    );
    Fault::new(InputFault::Ambiguous, cause)
        .with_advice(Advice::NameRecords)
        .in_table(name)
}
