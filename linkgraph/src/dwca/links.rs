//! The links of a whole archive, and the options for drawing them.

use super::naming::LinkReader;
use super::repeats::Repeats;
use super::{Archive, DEFAULT_TERMS, Part};
use crate::{Error, Progress};

/// Which links to draw from an archive, and how to name their ends.
#[derive(Debug, Clone)]
pub struct LinkOptions {
    pub(super) terms: Vec<String>,
    pub(super) term_as_relation: bool,
    pub(super) qualify_codes: bool,
    pub(super) qualify_ids: bool,
    keep_repeats: bool,
}

impl Default for LinkOptions {
    fn default() -> Self {
        let terms = DEFAULT_TERMS.map(String::from).into();
        Self {
            terms,
            term_as_relation: false,
            qualify_codes: false,
            qualify_ids: false,
            keep_repeats: false,
        }
    }
}

impl LinkOptions {
    /// The [`DEFAULT_TERMS`], with nothing qualified.
    pub fn new() -> Self {
        Self::default()
    }

    /// The terms whose values are linked to, as URIs or short names.
    pub fn terms(self, terms: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            terms: terms.into_iter().map(Into::into).collect(),
            ..self
        }
    }

    /// Whether the terms are the [`DEFAULT_TERMS`].
    pub fn has_default_terms(&self) -> bool {
        self.terms == DEFAULT_TERMS
    }

    /// Whether a link's relation is its term's short name, rather than `refers`.
    pub fn term_as_relation(self, term_as_relation: bool) -> Self {
        Self {
            term_as_relation,
            ..self
        }
    }

    /// Whether a collection code becomes `institution:collection`, and a catalogue number
    /// `institution:collection:number`, so that two museums' `Herps` stay apart.
    pub fn qualify_codes(self, qualify_codes: bool) -> Self {
        Self { qualify_codes, ..self }
    }

    /// Whether a record's identifier becomes `archive#id` unless it is a URI or a UUID, and references to
    /// it likewise. Set it when links of several archives go into one graph.
    pub fn qualify_ids(self, qualify_ids: bool) -> Self {
        Self { qualify_ids, ..self }
    }

    /// Whether an extension also gives the links that an earlier table gave. Set it to read [`Part`]s apart and drop
    /// those links yourself: otherwise each part of an extension has to read the earlier tables too.
    pub fn keep_repeats(self, keep_repeats: bool) -> Self {
        Self { keep_repeats, ..self }
    }
}

/// A record's reference to an identifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IdLink<'a> {
    /// The record's identifier.
    pub start: &'a str,
    /// `refers`, or the term.
    pub relation: &'a str,
    /// The identifier that it holds.
    pub end: &'a str,
}

/// What an archive gave.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// Rows of the core.
    pub records: u64,
    /// Links drawn.
    pub links: u64,
    /// Rows of extensions that name no core record, and so gave no link.
    pub orphans: u64,
    /// Rows that leave out their last fields, which were read as empty.
    pub short_rows: u64,
    /// Where the first of those is, in words.
    pub first_short_row: Option<String>,
    /// Rows with more values than their file's header has names, which were skipped.
    pub wide_rows: u64,
    /// Where the first of those is, in words.
    pub first_wide_row: Option<String>,
}

impl Archive {
    /// The wanted terms that no table has.
    pub fn absent_terms<'a>(&self, options: &'a LinkOptions) -> Vec<&'a str> {
        let is_absent = |term: &&str| self.tables.iter().all(|table| table.field(term).is_none());
        options.terms.iter().map(String::as_str).filter(is_absent).collect()
    }

    /// Whether several tables have a wanted term, so that one could repeat another's links.
    pub fn may_repeat_links(&self, options: &LinkOptions) -> bool {
        self.tables
            .iter()
            .filter(|table| !table.wanted(options).is_empty())
            .count()
            > 1
    }

    /// Calls `emit` with a link for each value of a wanted term, in the core and then in each extension.
    ///
    /// Rows are read on the threads of the current rayon pool. `emit` runs on the calling thread, in the rows' order.
    ///
    /// A record with no identifier takes its `occurrenceID`, unless that is local and taken, or else `archive#row=N`. A link from a
    /// record to its own identifier is dropped.
    ///
    /// So is a link that an earlier table gave, as most of those in GBIF's `verbatim.txt` are. To find them in little
    /// memory, the links of a large archive that [may repeat some](Self::may_repeat_links) go through temporary files.
    pub fn links<E: From<Error>>(
        &self,
        options: &LinkOptions,
        progress: &Progress,
        emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<Report, E> {
        self.links_of(None, options, progress, emit)
    }

    /// As [`links`](Self::links), for one of the archive's [`parts`](Self::parts), or with none for all of it.
    pub fn links_of<E: From<Error>>(
        &self,
        part: Option<Part>,
        options: &LinkOptions,
        progress: &Progress,
        mut emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<Report, E> {
        progress.begin(format!("reading {}", self.name), "B", None)?;
        let drops_repeats = !options.keep_repeats && self.may_repeat_links(options);
        let mut repeats = drops_repeats.then(Repeats::new);
        let mut report = Report::default();
        let mut links = 0;
        let mut reader = LinkReader::new(self, options, progress);
        for table in 0..self.tables.len() {
            if let Some(part) = part
                && part.table != table
            {
                if let Some(repeats) = repeats.as_mut().filter(|_| table < part.table) {
                    reader.read(table, None, &mut Report::default(), |link| repeats.note(table, link))?;
                }
                continue;
            }
            reader.read(table, part, &mut report, |link| -> Result<(), E> {
                match &mut repeats {
                    Some(repeats) if table > 0 => return Ok(repeats.hold(table, link)?),
                    Some(repeats) if part.is_none() => repeats.note(table, link)?,
                    _ => {}
                }
                links += 1;
                emit(link)
            })?;
        }
        if let Some(repeats) = repeats {
            repeats.release(progress, |link| {
                links += 1;
                emit(link)
            })?;
        }
        Ok(Report { links, ..report })
    }
}
