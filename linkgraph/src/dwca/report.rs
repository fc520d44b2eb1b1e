//! What was read from an archive, and what was left out.

use std::fmt;

use crate::Place;

/// The counts from reading an archive's links.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The number of rows of the core.
    pub records: u64,
    /// The number of links.
    pub links: u64,
    /// The number of rows of extensions that name no core record, and so gave no link.
    pub orphans: u64,
    /// The number of rows that leave out their last fields. Those fields were read as empty.
    pub short_rows: u64,
    /// The first of the short rows.
    pub first_short_row: Option<UnevenRow>,
    /// The number of rows with more values than their file's header has names. Those rows were skipped.
    pub wide_rows: u64,
    /// The first of the wide rows.
    pub first_wide_row: Option<UnevenRow>,
}

impl Report {
    /// Adds the counts of rows that come later in the archive.
    pub(super) fn add(&mut self, later: &Self) {
        self.records += later.records;
        self.links += later.links;
        self.orphans += later.orphans;
        self.short_rows += later.short_rows;
        self.wide_rows += later.wide_rows;
        if self.first_short_row.is_none() {
            self.first_short_row.clone_from(&later.first_short_row);
        }
        if self.first_wide_row.is_none() {
            self.first_wide_row.clone_from(&later.first_wide_row);
        }
    }
}

/// A row with fewer or more fields than its table has. It is displayed as `a.txt, line 7, with 2 of 3 fields`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct UnevenRow {
    /// The row's file and its last line.
    pub place: Place,
    /// How many fields the row has.
    pub fields: usize,
    /// How many fields the table has.
    pub expected: usize,
}

impl fmt::Display for UnevenRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, with {} of {} fields", self.place, self.fields, self.expected)
    }
}

/// A part of `meta.xml` that cannot be used, and is left out. It is displayed as a noun phrase.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Skipped {
    /// A `<field>` has no term.
    FieldWithoutTerm {
        /// The field's index as it is written, or an empty text.
        index: String,
    },
    /// An extension does not say which column has the identifier of the core record.
    ExtensionWithoutCoreId {
        /// The extension's first file, or an empty text.
        file: String,
    },
    /// An extension names a file that the archive does not have.
    MissingExtensionFile {
        /// The file.
        file: String,
    },
    /// `ignoreHeaderLines` is not a number, so the table is read as having no header.
    HeaderLines {
        /// The value as it is written.
        text: String,
    },
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FieldWithoutTerm { index } => write!(f, "the field with the index {index:?}, which has no term"),
            Self::ExtensionWithoutCoreId { file } => write!(f, "the extension {file:?}, which has no <coreid> index"),
            Self::MissingExtensionFile { file } => {
                write!(f, "the extension's file {file:?}, which is not in the archive")
            }
            Self::HeaderLines { text } => write!(
                f,
                "the number of header lines, so the first line is read as a row: \
                 ignoreHeaderLines={text:?} is not a whole number"
            ),
        }
    }
}
