//! Links from Darwin Core archives: as a table, as text, or straight into a network.

use std::collections::HashMap;
use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema};
use linkweave_linkgraph::LinkBatch;

use linkweave_linkgraph::dwca::{Archive, IdLink, LinkOptions, Part};

use super::NetworkBuilder;
use super::archive_checks::{open_archive, warn_of_absent_terms, warn_of_bad_rows};
use super::archive_rows::{COLUMNS, LinkRows};
use super::link_reader::warn_if_none_kept;
use crate::job::counted;
use crate::table::{Output, Table, TableWriter, push_row, send};
use crate::warning::Message;
use crate::{Error, Job, Result, WarningKind};

/// Text is written to the output once there is this much.
const BUFFER_BYTES: usize = 1 << 18;
/// Links are added to a graph this many at a time.
const BATCH_LINKS: usize = 1 << 13;

/// One or more Darwin Core archives, opened and checked, whose links go into one result.
#[derive(Debug)]
pub struct Archives {
    archives: Vec<(PathBuf, Archive)>,
    options: LinkOptions,
    /// The part to read, if there is one archive and only a share of it is wanted.
    part: Option<Part>,
}

/// What one worker reads of some archives.
#[derive(Debug, Clone)]
#[expect(
    clippy::exhaustive_structs,
    reason = "a share is sent to a worker field by field, and needs them all"
)]
pub struct ArchiveShare {
    /// The archive's file or folder.
    pub path: PathBuf,
    /// The archive's name among the others.
    pub name: String,
    /// Whether there are others, so that local identifiers are qualified.
    pub has_others: bool,
    /// The part to read. `None` is the whole archive.
    pub part: Option<Part>,
    /// Whether the part's links may repeat those of an earlier [table](Part::table) of the archive. One worker cannot
    /// tell which do, so it is for the caller to drop them.
    pub may_repeat: bool,
}

/// What some archives gave.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchiveCounts {
    /// The core records that were read.
    pub records: u64,
    /// The links that they gave.
    pub links: u64,
}

impl fmt::Display for ArchiveCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} from {}",
            counted(self.links, "link"),
            counted(self.records, "record")
        )
    }
}

impl Archives {
    /// Opens archives. With several, local identifiers are qualified by the archive's name, or by its path
    /// where two have the same name.
    ///
    /// # Errors
    ///
    /// Fails if a path cannot be read or is no archive, or if the job is cancelled.
    pub fn open(paths: &[PathBuf], mut options: LinkOptions, job: &Job) -> Result<Self> {
        let mut archives = Vec::new();
        let mut name_counts = HashMap::<String, usize>::new();
        for path in paths {
            let archive = open_archive(path, job)?;
            *name_counts.entry(archive.name().to_owned()).or_default() += 1;
            archives.push((path.clone(), archive));
        }
        for (path, archive) in &mut archives {
            if name_counts[archive.name()] > 1 {
                archive.rename(path.display().to_string());
            }
        }

        warn_of_absent_terms(&archives, &options, job);
        if paths.len() > 1 {
            options = options.qualify_ids(true);
        }
        Ok(Self {
            archives,
            options,
            part: None,
        })
    }

    /// Divides the work into shares, of about `bytes` each where an archive can be cut.
    ///
    /// Read in order, the shares give the links of the archives. The exception is those that
    /// [may repeat](ArchiveShare::may_repeat) links.
    ///
    /// # Errors
    ///
    /// Fails if an archive's files cannot be read.
    pub fn shares(&self, bytes: u64) -> Result<Vec<ArchiveShare>> {
        let mut shares = Vec::new();
        for (path, archive) in &self.archives {
            let whole = ArchiveShare {
                path: path.clone(),
                name: archive.name().into(),
                has_others: self.archives.len() > 1,
                part: None,
                may_repeat: false,
            };
            let parts = archive
                .parts(bytes)
                .map_err(|error| Error::from(error).in_file(path))?
                .unwrap_or_default();
            let is_cut = parts.iter().any(|part| part.start > 0);
            if !is_cut {
                shares.push(whole);
                continue;
            }
            let may_repeat = archive.may_repeat_links(&self.options);
            for part in parts {
                shares.push(ArchiveShare {
                    part: Some(part),
                    may_repeat,
                    ..whole.clone()
                });
            }
        }
        Ok(shares)
    }

    /// Opens one share.
    ///
    /// # Errors
    ///
    /// Fails if the share's archive cannot be opened.
    pub fn of_share(share: ArchiveShare, options: LinkOptions) -> Result<Self> {
        let ArchiveShare {
            path,
            name,
            has_others,
            part,
            may_repeat,
        } = share;
        let options = options.qualify_ids(has_others).keep_repeats(may_repeat);
        let mut archive = Archive::open(&path).map_err(|error| Error::from(error).in_file(&path))?;
        archive.rename(name);
        Ok(Self {
            archives: vec![(path, archive)],
            options,
            part,
        })
    }

    /// Gives `emit` the same rows as [`table`](Self::table), a batch at a time.
    ///
    /// Their columns are plain `Utf8`, which programs that know no views of text can read.
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table), or with the first error of `emit`.
    pub fn batches(&self, job: &Job, mut emit: impl FnMut(RecordBatch) -> Result<()>) -> Result<ArchiveCounts> {
        self.view_batches(job, |batch| {
            let mut columns = Vec::new();
            for (name, views) in COLUMNS.into_iter().zip(batch.columns()) {
                columns.push((name, cast(views, &DataType::Utf8)?));
            }
            emit(RecordBatch::try_from_iter(columns)?)
        })
    }

    /// Gives `emit` the rows in batches whose columns are views of text.
    fn view_batches(&self, job: &Job, mut emit: impl FnMut(RecordBatch) -> Result<()>) -> Result<ArchiveCounts> {
        let mut rows = LinkRows::default();
        let counts = self.for_each_link(job, |link| {
            rows.push(link);
            if rows.is_full() {
                emit(rows.take_batch()?)?;
            }
            Ok(())
        })?;
        emit(rows.take_batch()?)?;
        Ok(counts)
    }

    /// A row for each link: `start_id`, `link_rel` and `end_id`.
    ///
    /// # Errors
    ///
    /// Fails if an archive cannot be read or is damaged, or if the job is cancelled.
    pub fn table(&self, job: &Job) -> Result<(Table, ArchiveCounts)> {
        let mut batches = Vec::new();
        let counts = self.view_batches(job, |batch| {
            batches.push(batch);
            Ok(())
        })?;
        Ok((
            Table {
                schema: LinkRows::schema(),
                batches,
            },
            counts,
        ))
    }

    /// Writes the rows of [`table`](Self::table), in constant memory.
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table), or if the output cannot be written.
    pub fn write(&self, output: Output, job: &Job) -> Result<ArchiveCounts> {
        output.fill(|out, format| {
            if let Some(delimiter) = format.plain_delimiter() {
                return self.write_delimited(out, delimiter, job);
            }
            let fields = COLUMNS.map(|name| Field::new(name, DataType::Utf8, false));
            let mut writer = TableWriter::new(out, format, &Arc::new(Schema::new(fields.to_vec())))?;
            let counts = self.batches(job, |batch| writer.write(format.encode(&batch)?))?;
            writer.finish()?;
            Ok(counts)
        })
    }

    fn write_delimited(&self, writer: &mut impl Write, delimiter: u8, job: &Job) -> Result<ArchiveCounts> {
        let mut out = Vec::new();
        push_row(&mut out, COLUMNS, delimiter);
        out.push(b'\n');
        let counts = self.for_each_link(job, |link| {
            push_row(&mut out, [link.start, link.relation, link.end], delimiter);
            out.push(b'\n');
            if out.len() > BUFFER_BYTES {
                send(writer, &mut out)?;
            }
            Ok(())
        })?;
        send(writer, &mut out)?;
        Ok(counts)
    }

    fn for_each_link(&self, job: &Job, mut emit: impl FnMut(IdLink<'_>) -> Result<()>) -> Result<ArchiveCounts> {
        let mut counts = ArchiveCounts::default();
        for (path, archive) in &self.archives {
            let report = archive
                .links_of(self.part, &self.options, job.progress(), &mut emit)
                .map_err(|error| error.in_file(path))?;
            counts.records += report.records;
            counts.links += report.links;

            if report.links == 0 && self.part.is_none() && self.options.has_default_terms() {
                let cause = "no record has a value for any of the usual terms. Name the terms that hold its links";
                job.warn(WarningKind::Empty, Message::about(path.display(), cause));
            }
            warn_of_bad_rows(path, &report, job);
        }
        Ok(counts)
    }
}

impl NetworkBuilder {
    /// Adds the links of archives, or only those that have one of these relations.
    ///
    /// # Errors
    ///
    /// As [`Archives::table`], or if the graph would have too many nodes or links. The builder then refuses to build.
    pub fn add_archives(
        &mut self,
        archives: &Archives,
        relations: Option<&[String]>,
        job: &Job,
    ) -> Result<ArchiveCounts> {
        if archives.archives.is_empty() {
            return Ok(ArchiveCounts::default());
        }
        let outcome = self.add_links_of_archives(archives, relations, job);
        self.is_incomplete |= outcome.is_err();
        outcome
    }

    fn add_links_of_archives(
        &mut self,
        archives: &Archives,
        relations: Option<&[String]>,
        job: &Job,
    ) -> Result<ArchiveCounts> {
        self.widen_id_type(&DataType::LargeUtf8);
        let mut batch = LinkBatch::new();
        let mut kept = 0;
        let counts = archives.for_each_link(job, |link| {
            if relations.is_none_or(|wanted| wanted.iter().any(|relation| relation == link.relation)) {
                batch.push(link.start, link.end, 1.0)?;
                kept += 1;
            }
            if batch.len() >= BATCH_LINKS {
                self.graph.append(&mut batch)?;
            }
            Ok(())
        })?;
        self.graph.append(&mut batch)?;
        warn_if_none_kept(
            "the archives (their links all have the relation `refers`, unless relations are named by term)",
            kept,
            relations,
            job,
        );
        Ok(counts)
    }
}
