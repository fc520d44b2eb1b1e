//! What reading the files came upon.

use std::fmt;

use linkweave_lru::words::{counted, grouped};

use super::stream::Location;

/// No more cases of one kind are kept than this.
pub(super) const SHOWN: usize = 10;

/// A place in a file that could not be read as it should.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The file; and after a comma, the member, if the file is a WACZ.
    pub file: String,
    /// Where it begins, in bytes of the file. If the file is compressed, it is where the gzip member or the frame does.
    pub offset: u64,
    /// How many unpacked bytes come between that offset and it, where records share a member.
    pub unpacked_offset: u64,
    /// What is wrong.
    pub cause: String,
}

impl Damage {
    pub(super) fn new(file: &str, location: Location, cause: String) -> Self {
        Self {
            file: file.to_owned(),
            offset: location.offset,
            unpacked_offset: location.within,
            cause,
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at offset {}", self.file, self.offset)?;
        if self.unpacked_offset > 0 {
            write!(f, " and then {} bytes unpacked", self.unpacked_offset)?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// How many there were of one kind of fault, and the first ten.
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
        if self.first.len() < SHOWN {
            self.first.push(damage);
        }
    }

    fn warning(&self, thing: &str, fault: &str) -> Option<String> {
        let mut cases: Vec<_> = self.first.iter().map(Damage::to_string).collect();
        if self.count > cases.len() as u64 {
            cases.push(format!("and {} more", grouped(self.count - cases.len() as u64)));
        }
        (self.count > 0).then(|| format!("{} {fault}: {}", counted(self.count, thing), cases.join("; ")))
    }
}

/// What reading the files came upon.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The records of every kind, requests and `dns:` included.
    pub records: u64,
    /// Those that are answers from the web.
    pub answers: u64,
    /// The records that were lost, or read only in part.
    pub damaged: Faults,
    /// The pages that were past the size limit.
    pub too_large: Faults,
    /// The revisits whose originals are in none of the files.
    pub unresolved: Faults,
}

impl Report {
    /// A sentence for each kind of fault that there was.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        warnings.extend(self.damaged.warning("record", "damaged, and the rest was read"));
        warnings.extend(
            self.too_large
                .warning("page", "skipped as too large, which a higher max_bytes would read"),
        );
        let advice = "with no text or link, as the original is in none of the files; give that file too";
        warnings.extend(self.unresolved.warning("revisit", advice));
        if self.answers == 0 {
            let found = counted(self.records, "record");
            warnings.push(format!(
                "the files have {found}, but none is a response for a URL of the web"
            ));
        }
        warnings
    }
}
