//! Dropping the links that an earlier table gave, in little memory and whatever the order of rows.
//!
//! Links are dealt into buckets by their hash, so that equal ones meet, and are compared whole, one bucket at a time.
//! Memory holds a block for each bucket, the distinct links of one bucket, and a bit for each link that is held back.

use std::hash::BuildHasher;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use fixedbitset::FixedBitSet;
use hashbrown::{DefaultHashBuilder, HashMap};
use tempfile::SpooledTempFile;

use super::IdLink;
use crate::{Error, Progress};

const BUCKETS: usize = 1024;
const BLOCK_BYTES: usize = 8 << 10;
const BUFFER_BYTES: usize = 1 << 16;
/// Up to this size a temporary file stays in memory, so that a small archive needs no disk.
const SPOOL_BYTES: usize = 1 << 20;
/// A link that is only remembered has this in place of its number among the held links.
const NOT_HELD: u64 = u64::MAX;
/// A link is kept as the lengths of its three texts, each in this many bytes, and then the texts.
const LENGTH_BYTES: usize = size_of::<u32>();

/// Takes the links of an archive's tables, in the tables' order.
pub(super) struct Repeats {
    hasher: DefaultHashBuilder,
    buckets: Vec<Bucket>,
    /// The full blocks of all buckets.
    blocks: SpooledTempFile,
    blocks_length: u64,
    /// The links held back, in their order.
    held: BufWriter<SpooledTempFile>,
    held_count: u64,
    /// The link last added, as bytes.
    encoded: Vec<u8>,
}

/// The links that have one hash. An entry is a table's position, the link's number among the held ones, and the link.
#[derive(Default, Clone)]
struct Bucket {
    /// The start and length of each block in the file.
    blocks: Vec<(u64, usize)>,
    last_block: Vec<u8>,
}

impl Repeats {
    pub fn new() -> Self {
        Self {
            hasher: DefaultHashBuilder::default(),
            buckets: vec![Bucket::default(); BUCKETS],
            blocks: SpooledTempFile::new(SPOOL_BYTES),
            blocks_length: 0,
            held: BufWriter::with_capacity(BUFFER_BYTES, SpooledTempFile::new(SPOOL_BYTES)),
            held_count: 0,
            encoded: Vec::new(),
        }
    }

    /// Remembers a link that the caller has already passed on, or does not want.
    pub fn remember(&mut self, table: usize, link: IdLink<'_>) -> Result<(), Error> {
        self.add(table, NOT_HELD, link).map_err(spool_error)
    }

    /// Remembers a link, and keeps it for [`release`](Self::release).
    pub fn hold(&mut self, table: usize, link: IdLink<'_>) -> Result<(), Error> {
        self.add(table, self.held_count, link).map_err(spool_error)?;
        self.held_count += 1;
        self.held.write_all(&self.encoded).map_err(spool_error)
    }

    /// Calls `emit` with each held link that no earlier table gave.
    pub fn release<E: From<Error>>(
        mut self,
        progress: &Progress,
        mut emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.held_count == 0 {
            return Ok(());
        }
        let mut repeated = FixedBitSet::with_capacity(self.held_count as usize);
        for bucket in std::mem::take(&mut self.buckets) {
            progress.check()?;
            self.mark_repeats(bucket, &mut repeated).map_err(spool_error)?;
        }

        let mut held = self
            .held
            .into_inner()
            .map_err(|error| spool_error(error.into_error()))?;
        held.rewind().map_err(spool_error)?;
        let mut held = BufReader::with_capacity(BUFFER_BYTES, held);
        let mut encoded = Vec::new();
        for number in 0..self.held_count {
            progress.check()?;
            read_link(&mut held, &mut encoded).map_err(spool_error)?;
            if !repeated.contains(number as usize) {
                emit(decode(&encoded).map_err(spool_error)?)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, table: usize, number: u64, link: IdLink<'_>) -> io::Result<()> {
        self.encoded.clear();
        let texts = [link.start, link.relation, link.end];
        for text in texts {
            self.encoded.extend((text.len() as u32).to_le_bytes());
        }
        for text in texts {
            self.encoded.extend(text.as_bytes());
        }

        let bucket = &mut self.buckets[self.hasher.hash_one(&self.encoded) as usize % BUCKETS];
        let block = &mut bucket.last_block;
        let entry_length = 2 * size_of::<u64>() + self.encoded.len();
        if !block.is_empty() && block.len() + entry_length > BLOCK_BYTES {
            self.blocks.write_all(block)?;
            bucket.blocks.push((self.blocks_length, block.len()));
            self.blocks_length += block.len() as u64;
            *block = Vec::with_capacity(BLOCK_BYTES);
        }
        block.extend((table as u64).to_le_bytes());
        block.extend(number.to_le_bytes());
        block.extend(&self.encoded);
        Ok(())
    }

    /// Sets the bit of each held link in a bucket that an earlier table gave.
    fn mark_repeats(&mut self, bucket: Bucket, repeated: &mut FixedBitSet) -> io::Result<()> {
        let mut first_tables = HashMap::new();
        let mut block = Vec::new();
        for (start, length) in bucket.blocks {
            block.resize(length, 0);
            self.blocks.seek(SeekFrom::Start(start))?;
            self.blocks.read_exact(&mut block)?;
            mark_block(&block, &mut first_tables, repeated)?;
        }
        mark_block(&bucket.last_block, &mut first_tables, repeated)
    }
}

/// Marks the repeats in one block. `first_tables` has the first table that gave each link of the bucket so far.
fn mark_block(
    mut entries: &[u8],
    first_tables: &mut HashMap<Vec<u8>, u64>,
    repeated: &mut FixedBitSet,
) -> io::Result<()> {
    let mut link = Vec::new();
    while !entries.is_empty() {
        let table = read_number(&mut entries)?;
        let number = read_number(&mut entries)?;
        read_link(&mut entries, &mut link)?;
        let first_table = *first_tables.entry_ref(link.as_slice()).or_insert(table);
        if first_table != table && number != NOT_HELD {
            repeated.insert(number as usize);
        }
    }
    Ok(())
}

fn read_number(bytes: &mut impl Read) -> io::Result<u64> {
    let mut number = [0; 8];
    bytes.read_exact(&mut number)?;
    Ok(u64::from_le_bytes(number))
}

fn read_link(bytes: &mut impl Read, encoded: &mut Vec<u8>) -> io::Result<()> {
    let mut header = [0; 3 * LENGTH_BYTES];
    bytes.read_exact(&mut header)?;
    encoded.clear();
    encoded.extend(header);
    encoded.resize(header.len() + lengths(&header).iter().sum::<usize>(), 0);
    bytes.read_exact(&mut encoded[header.len()..])
}

fn lengths(encoded: &[u8]) -> [usize; 3] {
    let (lengths, _) = encoded.as_chunks::<LENGTH_BYTES>();
    std::array::from_fn(|at| u32::from_le_bytes(lengths[at]) as usize)
}

fn decode(encoded: &[u8]) -> io::Result<IdLink<'_>> {
    let [start_length, relation_length, _] = lengths(encoded);
    let (start, rest) = encoded[3 * LENGTH_BYTES..].split_at(start_length);
    let (relation, end) = rest.split_at(relation_length);
    let text = |bytes| str::from_utf8(bytes).map_err(io::Error::other);
    Ok(IdLink {
        start: text(start)?,
        relation: text(relation)?,
        end: text(end)?,
    })
}

fn spool_error(error: io::Error) -> Error {
    let folder = tempfile::env::temp_dir();
    let cause = format!(
        "cannot keep the archive's links in the temporary folder {}: {error}",
        folder.display()
    );
    io::Error::other(cause).into()
}
