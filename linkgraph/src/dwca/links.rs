//! The links of a whole archive, and the options for drawing them.

use super::naming::LinkReader;
use super::repeats::Repeats;
use super::{Archive, CORE, DEFAULT_TERMS, Part, Report};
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
    #[must_use]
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
    #[must_use]
    pub fn term_as_relation(self, term_as_relation: bool) -> Self {
        Self {
            term_as_relation,
            ..self
        }
    }

    /// Whether a collection code becomes `institution:collection`, and a catalogue number
    /// `institution:collection:number`, so that two museums' `Herps` stay apart.
    #[must_use]
    pub fn qualify_codes(self, qualify_codes: bool) -> Self {
        Self { qualify_codes, ..self }
    }

    /// Whether a record's identifier becomes `archive#id` unless it is a URI or a UUID, and references to
    /// it likewise. Set it when links of several archives go into one graph.
    #[must_use]
    pub fn qualify_ids(self, qualify_ids: bool) -> Self {
        Self { qualify_ids, ..self }
    }

    /// Whether an extension also gives the links that an earlier table gave.
    ///
    /// Set it if you read [`Part`]s separately and drop those links yourself. Otherwise each part of an extension has
    /// to read the earlier tables too.
    #[must_use]
    pub fn keep_repeats(self, keep_repeats: bool) -> Self {
        Self { keep_repeats, ..self }
    }
}

/// A record's reference to an identifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(
    clippy::exhaustive_structs,
    reason = "a link is a triple of subject, relation and object"
)]
pub struct IdLink<'a> {
    /// The record's identifier.
    pub start: &'a str,
    /// `refers`, or the term's short name with [`LinkOptions::term_as_relation`].
    pub relation: &'a str,
    /// The identifier that the record refers to.
    pub end: &'a str,
}

impl Archive {
    /// The wanted terms that no table has.
    pub fn absent_terms<'a>(&self, options: &'a LinkOptions) -> Vec<&'a str> {
        let is_absent = |term: &&str| self.tables.iter().all(|table| table.field(term).is_none());
        options.terms.iter().map(String::as_str).filter(is_absent).collect()
    }

    /// Whether several tables have a wanted term, so that one could repeat another's links.
    pub fn may_repeat_links(&self, options: &LinkOptions) -> bool {
        let with_links = self.tables.iter().filter(|table| !table.wanted(options).is_empty());
        with_links.count() > 1
    }

    /// Calls `emit` with a link for each value of a wanted term, in the core and then in each extension.
    ///
    /// Rows are read on the threads of the current rayon pool. `emit` runs on the calling thread, in the order of the
    /// rows.
    ///
    /// A record with no identifier is named by its `occurrenceID`. If it has none, or only a local one that another
    /// record has taken, its name is `archive#row=N`.
    ///
    /// A link from a record to its own identifier is dropped. A link that an earlier table gave is dropped too, and
    /// most links in GBIF's `verbatim.txt` are such repeats. To find them in little memory, the links of a large
    /// archive that [may repeat some](Self::may_repeat_links) go through temporary files.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`], with the file and the line, if a file is missing or a row cannot be read. [`Error::Io`] if
    /// a temporary file fails. [`Error::Cancelled`] if `progress` is cancelled. An error of `emit` stops the reading,
    /// and is returned.
    pub fn links<E: From<Error>>(
        &self,
        options: &LinkOptions,
        progress: &Progress,
        emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<Report, E> {
        self.links_of(None, options, progress, emit)
    }

    /// As [`links`](Self::links), for one of the archive's [`parts`](Self::parts). With `None`, it reads the whole
    /// archive.
    ///
    /// # Errors
    ///
    /// Those of [`links`](Self::links), and [`BadOption::Part`](crate::BadOption::Part) if the archive is packed or the
    /// part's table has no such file.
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
        let mut reader = LinkReader::new(self, options, progress);
        let mut report = Report::default();
        let mut links = 0;
        let mut count_and_emit = |link: IdLink<'_>| {
            links += 1;
            emit(link)
        };

        // A part's links may repeat those of the tables before it, so those are read too.
        if let Some(part) = part
            && let Some(repeats) = &mut repeats
        {
            for table in 0..part.table.min(self.tables.len()) {
                reader.read(table, None, &mut Report::default(), |link| {
                    repeats.remember(table, link)
                })?;
            }
        }

        let is_wanted = |&table: &usize| part.is_none_or(|part| part.table == table);
        for table in (0..self.tables.len()).filter(is_wanted) {
            reader.read(table, part, &mut report, |link| -> Result<(), E> {
                if let Some(repeats) = &mut repeats {
                    if table != CORE {
                        return Ok(repeats.hold(table, link)?);
                    }
                    if part.is_none() {
                        repeats.remember(table, link)?;
                    }
                }
                count_and_emit(link)
            })?;
        }
        if let Some(repeats) = repeats {
            repeats.release(progress, count_and_emit)?;
        }
        Ok(Report { links, ..report })
    }
}
