//! What was found while reading archive files, and what to tell the user about it.

use std::fmt;

use linkweave_lru::words::{counted, grouped};

use super::damage::Damage;
use crate::error::FileFault;

/// No more cases of one kind are kept or shown than this.
const MAX_CASES: usize = 10;

/// What was found while reading archive files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many records there were of every kind, including requests and DNS lookups.
    pub records: u64,
    /// How many of them were answers from the web.
    pub answers: u64,
    /// The records that were lost, or read only in part.
    pub damaged: Faults,
    /// The pages that were over the size limit.
    pub too_large: Faults,
    /// The revisits whose originals are in none of the files.
    pub unresolved: Faults,
}

impl Report {
    /// One warning for each kind of fault that was found.
    pub fn warnings(&self) -> Vec<ArchiveWarning> {
        let mut warnings = Vec::new();
        if self.damaged.count > 0 {
            warnings.push(ArchiveWarning::Damaged(self.damaged.clone()));
        }
        if self.too_large.count > 0 {
            warnings.push(ArchiveWarning::TooLarge(self.too_large.clone()));
        }
        if self.unresolved.count > 0 {
            warnings.push(ArchiveWarning::Unresolved(self.unresolved.clone()));
        }
        if self.answers == 0 {
            warnings.push(ArchiveWarning::NoAnswers { records: self.records });
        }
        warnings
    }
}

/// How many faults of one kind there were, and the first ten.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Faults {
    /// How many there were.
    pub count: u64,
    /// The first ten.
    pub first: Vec<Damage>,
}

impl Faults {
    pub(super) fn add(&mut self, damage: Damage) {
        self.count += 1;
        if self.first.len() < MAX_CASES {
            self.first.push(damage);
        }
    }
}

impl fmt::Display for Faults {
    /// Lists the first ten, and says how many more there were.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_cases(f, &self.first)?;
        let more = self.count.saturating_sub(self.first.len() as u64);
        if more > 0 {
            write!(f, "; and {} more", grouped(more))?;
        }
        Ok(())
    }
}

/// A file, or a member of a WACZ, that is not read because it is no archive.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut {
    /// The file's path. For a member of a WACZ, a comma and the name of the member follow.
    pub file: String,
    /// What is wrong with it.
    pub cause: FileFault,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.cause)
    }
}

/// Something that the user should be told about archive files. It displays as one sentence, with up to ten cases.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArchiveWarning {
    /// These files are not archives.
    LeftOut(Vec<LeftOut>),
    /// Some records were lost, or read only in part.
    Damaged(Faults),
    /// Some pages were over the size limit.
    TooLarge(Faults),
    /// The originals of some revisits are in none of the files.
    Unresolved(Faults),
    /// No record is an answer from the web, as in a WET file.
    NoAnswers {
        /// How many records of other kinds there were.
        records: u64,
    },
}

impl fmt::Display for ArchiveWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut(files) => {
                write!(f, "{} left out: ", counted(files.len(), "file"))?;
                write_cases(f, files)
            }
            Self::Damaged(faults) => {
                let records = counted(faults.count, "record");
                write!(f, "{records} damaged, and the rest was read: {faults}")
            }
            Self::TooLarge(faults) => {
                let pages = counted(faults.count, "page");
                write!(
                    f,
                    "{pages} skipped as too large; raise the option `max_bytes` to read larger pages: {faults}"
                )
            }
            Self::Unresolved(faults) => {
                let revisits = counted(faults.count, "revisit");
                let advice = "the original is in none of the files; give that file too";
                write!(f, "{revisits} with no text or link, as {advice}: {faults}")
            }
            Self::NoAnswers { records } => {
                let records = counted(*records, "record");
                write!(
                    f,
                    "the files have {records}, but none is a response for a URL of the web"
                )
            }
        }
    }
}

fn write_cases(f: &mut fmt::Formatter<'_>, cases: &[impl fmt::Display]) -> fmt::Result {
    for (position, case) in cases.iter().take(MAX_CASES).enumerate() {
        if position > 0 {
            f.write_str("; ")?;
        }
        write!(f, "{case}")?;
    }
    Ok(())
}
