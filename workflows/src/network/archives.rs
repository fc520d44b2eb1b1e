//! Links from Darwin Core archives: as a table, as text, or straight into a network.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema};
use linkweave_linkgraph::LinkBatch;
use linkweave_linkgraph::dwca::{Archive, DEFAULT_TERMS, IdLink, LinkOptions, Part};

use super::NetworkBuilder;
use super::link_rows::{COLUMNS, LinkRows};
use super::links::warn_if_none_kept;
use crate::WarningKind;
use crate::job::{Cases, counted};
use crate::table::{Input, Output, Table, TableWriter, push_row, send};
use crate::{Error, Job, Result};

/// One or more archives, opened and checked, whose links are to go together.
pub struct Archives {
    archives: Vec<(PathBuf, Archive)>,
    options: LinkOptions,
    /// Of the one archive, if not all of it is to be read.
    part: Option<Part>,
}

/// What one worker reads of some archives.
#[derive(Debug, Clone)]
pub struct ArchiveShare {
    /// An archive.
    pub path: PathBuf,
    /// Its name among the others.
    pub name: String,
    /// Whether there are others, so that local identifiers are qualified.
    pub has_others: bool,
    /// A part of it, or else all.
    pub part: Option<Part>,
    /// Whether the part's links may repeat those of an earlier [table](Part::table) of the archive. One worker cannot
    /// tell which do, so it is for the caller to drop them.
    pub may_repeat: bool,
}

/// What some archives gave.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ArchiveCounts {
    /// Core records.
    pub records: u64,
    /// Links.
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

/// Whether a path is a Darwin Core archive, and not a table of links. A folder, a zip or one file can be either.
pub fn is_archive(path: &Path, links: &super::LinkOptions, job: &Job) -> bool {
    let is_zip = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    if !path.is_dir() && !is_zip {
        // One data file is an archive only if its header names Darwin Core's terms. A pipe can be read only once.
        let may_be_data_file = links.source.is_none() && links.target.is_none() && path.is_file();
        return Archive::is_archive(path)
            || may_be_data_file && !is_table(path, links, job) && Archive::open(path).is_ok();
    }
    let mut entries = walkdir::WalkDir::new(path).max_depth(3).into_iter().flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case("meta.xml")) || !is_table(path, links, job)
}

fn is_table(path: &Path, links: &super::LinkOptions, job: &Job) -> bool {
    let opens = super::links::LinkTable::open(Input::path(path), links, job).is_ok();
    // Whoever goes on to read it will give the warnings.
    job.take_warnings();
    opens
}

impl Archives {
    /// Opens archives. With several, local identifiers are qualified by the archive's name, or by its path
    /// where two have the same name.
    pub fn open(paths: &[PathBuf], options: LinkOptions, job: &Job) -> Result<Self> {
        let mut archives = Vec::new();
        let mut uses = hashbrown::HashMap::<String, usize>::new();
        for path in paths {
            job.progress().begin(format!("opening {}", path.display()), "", None)?;
            let archive = Archive::open(path).map_err(|error| Error::from(error).in_file(path))?;
            let mut skipped = Cases::default();
            for part in archive.skipped() {
                skipped.add(|| part.clone());
            }
            skipped.report(
                job,
                WarningKind::Skipped,
                &path.display().to_string(),
                "part",
                "of meta.xml skipped",
            );
            *uses.entry_ref(archive.name()).or_default() += 1;
            archives.push((path.clone(), archive));
        }
        for (path, archive) in archives.iter_mut().filter(|(_, archive)| uses[archive.name()] > 1) {
            archive.rename(path.display().to_string());
        }
        // Few archives have all the default terms, but one that the user asked for may be misspelt.
        let mut lists = archives.iter().map(|(_, archive)| archive.absent_terms(&options));
        let mut absent = lists.next().unwrap_or_default();
        absent.retain(|term| !DEFAULT_TERMS.contains(term));
        lists.for_each(|list| absent.retain(|term| list.contains(term)));
        if !absent.is_empty() {
            job.warn(
                WarningKind::Skipped,
                format!("no archive has the term {}", absent.join(" or ")),
            );
        }
        Ok(Self {
            archives,
            options: if paths.len() > 1 {
                options.qualify_ids(true)
            } else {
                options
            },
            part: None,
        })
    }

    /// Shares whose links in turn are those of the archives: of about `bytes` each where an archive can be cut.
    /// Those that [may repeat](ArchiveShare::may_repeat) links are the exception.
    pub fn shares(&self, bytes: u64) -> Result<Vec<ArchiveShare>> {
        let mut shares = Vec::new();
        for (path, archive) in &self.archives {
            let parts = archive.parts(bytes).map_err(|error| Error::from(error).in_file(path))?;
            let parts = parts.filter(|parts| parts.iter().any(|part| part.start > 0));
            let may_repeat = parts.is_some() && archive.may_repeat_links(&self.options);
            let share = |part| ArchiveShare {
                path: path.clone(),
                name: archive.name().into(),
                has_others: self.archives.len() > 1,
                part,
                may_repeat,
            };
            shares.extend(
                parts
                    .map_or(vec![None], |parts| parts.into_iter().map(Some).collect())
                    .into_iter()
                    .map(share),
            );
        }
        Ok(shares)
    }

    /// Opens one share.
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
    pub fn batches(&self, job: &Job, mut emit: impl FnMut(RecordBatch) -> Result<()>) -> Result<ArchiveCounts> {
        self.views(job, |batch| {
            let plain = batch.columns().iter().map(|column| cast(column, &DataType::Utf8));
            emit(RecordBatch::try_from_iter(
                COLUMNS.into_iter().zip(plain.collect::<Result<Vec<_>, _>>()?),
            )?)
        })
    }

    fn views(&self, job: &Job, mut emit: impl FnMut(RecordBatch) -> Result<()>) -> Result<ArchiveCounts> {
        let mut rows = LinkRows::default();
        let counts = self.for_each_link(job, |link| {
            rows.push(link);
            if rows.is_full() {
                emit(rows.take_batch()?)
            } else {
                Ok(())
            }
        })?;
        emit(rows.take_batch()?).map(|()| counts)
    }

    /// `start_id`, `link_rel`, `end_id`.
    pub fn table(&self, job: &Job) -> Result<(Table, ArchiveCounts)> {
        let mut batches = Vec::new();
        let counts = self.views(job, |batch| {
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

    /// Writes the same table, in constant memory.
    pub fn write(&self, output: Output, job: &Job) -> Result<ArchiveCounts> {
        output.fill(|out, format| {
            if let Some(delimiter) = format.plain_delimiter() {
                return self.write_delimited(out, delimiter, job);
            }
            let fields = COLUMNS.map(|name| Field::new(name, DataType::Utf8, false));
            let mut writer = TableWriter::new(out, format, &Arc::new(Schema::new(fields.to_vec())))?;
            let counts = self.batches(job, |batch| writer.write(format.encode(&batch)?))?;
            writer.finish().map(|()| counts)
        })
    }

    fn write_delimited(&self, writer: &mut impl Write, delimiter: u8, job: &Job) -> Result<ArchiveCounts> {
        let mut out = Vec::new();
        push_row(&mut out, COLUMNS, delimiter);
        out.push(b'\n');
        let counts = self.for_each_link(job, |link| {
            push_row(&mut out, [link.start, link.relation, link.end], delimiter);
            out.push(b'\n');
            if out.len() > 1 << 18 {
                send(writer, &mut out)
            } else {
                Ok(())
            }
        })?;
        send(writer, &mut out).map(|()| counts)
    }

    fn for_each_link(&self, job: &Job, mut emit: impl FnMut(IdLink<'_>) -> Result<()>) -> Result<ArchiveCounts> {
        let mut counts = ArchiveCounts::default();
        for (path, archive) in &self.archives {
            let report = archive
                .links_of(self.part, &self.options, job.progress(), &mut emit)
                .map_err(|error| error.in_file(path))?;
            (counts.records, counts.links) = (counts.records + report.records, counts.links + report.links);
            if report.links == 0 && self.part.is_none() && self.options.has_default_terms() {
                job.warn(
                    WarningKind::Skipped,
                    format!(
                        "{}: no record has a value for any of the usual terms; name others",
                        path.display()
                    ),
                );
            }
            if let Some(first) = &report.first_short_row {
                job.warn(
                    WarningKind::Skipped,
                    format!(
                        "{}: {} with fewer fields than described, read as ending in empty ones; the first is {first}",
                        path.display(),
                        counted(report.short_rows, "row")
                    ),
                );
            }
            if let Some(first) = &report.first_wide_row {
                job.warn(
                    WarningKind::Skipped,
                    format!(
                        "{}: {} skipped, with more fields than the header; the first is {first}",
                        path.display(),
                        counted(report.wide_rows, "row")
                    ),
                );
            }
            if report.orphans > 0 {
                job.warn(
                    WarningKind::Skipped,
                    format!(
                        "{}: {} of extensions skipped for lack of a core id",
                        path.display(),
                        counted(report.orphans, "row")
                    ),
                );
            }
        }
        Ok(counts)
    }
}

impl NetworkBuilder {
    /// Adds the links of archives, or only those that have one of these relations.
    pub fn add_archives(
        &mut self,
        archives: &Archives,
        relations: Option<&[String]>,
        job: &Job,
    ) -> Result<ArchiveCounts> {
        if archives.archives.is_empty() {
            return Ok(ArchiveCounts::default());
        }
        self.meet_ids(&DataType::LargeUtf8);
        let (mut batch, mut kept) = (LinkBatch::new(), 0);
        let counts = archives.for_each_link(job, |link| {
            if relations.is_none_or(|kept| kept.iter().any(|relation| relation == link.relation)) {
                batch.push(link.start, link.end, 1.0)?;
                kept += 1;
            }
            if batch.len() >= 1 << 13 {
                self.graph.append(&mut batch)?;
            }
            Ok(())
        })?;
        self.graph.append(&mut batch)?;
        warn_if_none_kept(
            "the archives, whose links are all `refers` unless named by term",
            kept,
            relations,
            job,
        );
        Ok(counts)
    }
}
