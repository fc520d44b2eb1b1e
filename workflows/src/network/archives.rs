//! Links from Darwin Core archives: as a table, as text, or straight into a network.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_schema::DataType;
use linkweave_linkgraph::LinkBatch;
use linkweave_linkgraph::dwca::{Archive, DEFAULT_TERMS, IdLink, LinkOptions};

use super::NetworkBuilder;
use super::links::warn_if_none_kept;
use crate::job::counted;
use crate::table::{Output, Table, push_row};
use crate::{Error, Job, Result};

const COLUMNS: [&str; 3] = ["start_id", "link_rel", "end_id"];

/// One or more archives, opened and checked, whose links are to go together.
pub struct Archives {
    archives: Vec<(PathBuf, Archive)>,
    options: LinkOptions,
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
        write!(f, "{} from {}", counted(self.links, "link"), counted(self.records, "record"))
    }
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
            *uses.entry_ref(archive.name()).or_default() += 1;
            archives.push((path.clone(), archive));
        }
        for (path, archive) in archives.iter_mut().filter(|(_, archive)| uses[archive.name()] > 1) {
            archive.rename(path.display().to_string());
        }
        Ok(Self { archives, options: if paths.len() > 1 { options.qualify_ids(true) } else { options } })
    }

    /// `start_id`, `link_rel`, `end_id`.
    pub fn table(&self, job: &Job) -> Result<(Table, ArchiveCounts)> {
        let mut columns = COLUMNS.map(|name| (name, LargeStringBuilder::new()));
        let counts = self.for_each_link(job, |link| {
            columns
                .iter_mut()
                .zip([link.start, link.relation, link.end])
                .for_each(|((_, column), cell)| column.append_value(cell));
            Ok(())
        })?;
        Ok((Table::from_columns(columns.map(|(name, mut column)| (name, Arc::new(column.finish()) as _)))?, counts))
    }

    /// Writes the same table as delimited text, in constant memory.
    pub fn write(&self, writer: &mut impl Write, delimiter: u8, job: &Job) -> Result<ArchiveCounts> {
        let mut out = Vec::new();
        push_row(&mut out, COLUMNS, delimiter);
        out.push(b'\n');
        let counts = self.for_each_link(job, |link| {
            push_row(&mut out, [link.start, link.relation, link.end], delimiter);
            out.push(b'\n');
            if out.len() > 1 << 18 { Output::send(writer, &mut out) } else { Ok(()) }
        })?;
        Output::send(writer, &mut out).map(|()| counts)
    }

    fn for_each_link(&self, job: &Job, mut emit: impl FnMut(IdLink<'_>) -> Result<()>) -> Result<ArchiveCounts> {
        let (mut counts, mut absent) = (ArchiveCounts::default(), None::<Vec<String>>);
        for (path, archive) in &self.archives {
            let report =
                archive.links(&self.options, job.progress(), &mut emit).map_err(|error| error.in_file(path))?;
            (counts.records, counts.links) = (counts.records + report.records, counts.links + report.links);
            if report.links == 0 && self.options.has_default_terms() {
                job.warn(format!("{}: no record has a value for any of the usual terms; name others", path.display()));
            }
            if report.orphans > 0 {
                job.warn(format!(
                    "{}: {} of extensions skipped for lack of a core id",
                    path.display(),
                    counted(report.orphans, "row")
                ));
            }
            absent.get_or_insert_with(|| report.absent_terms.clone()).retain(|term| report.absent_terms.contains(term));
        }
        // Few archives have all the default terms, but one that the user asked for may be misspelt.
        let absent: Vec<_> =
            absent.into_iter().flatten().filter(|term| !DEFAULT_TERMS.contains(&term.as_str())).collect();
        if !absent.is_empty() {
            job.warn(format!("no archive has the term {}", absent.join(" or ")));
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
        warn_if_none_kept("the archives, whose links are all `refers` unless named by term", kept, relations, job);
        Ok(counts)
    }
}
