//! Links between identifiers, drawn from Darwin Core archives.
//!
//! An archive is a zip, a tar (gzipped or not), a folder, its `meta.xml` or one data file. It is read as the
//! [Darwin Core text guide](https://dwc.tdwg.org/text/) says, without unpacking, and nothing outside
//! it is opened.
//!
//! ```no_run
//! use linkweave_linkgraph::dwca::{Archive, LinkOptions};
//! use linkweave_linkgraph::{GraphBuilder, Progress};
//!
//! let mut builder = GraphBuilder::new();
//! let archive = Archive::open("specimens.zip")?;
//! archive.links(&LinkOptions::new(), &Progress::new(), |link| builder.add_link(link.start, link.end, 1.0))?;
//! # Ok::<(), linkweave_linkgraph::Error>(())
//! ```

mod blocks;
mod container;
mod descriptor;
mod header;
mod line_ends;
mod links;
mod lists;
mod naming;
mod packing;
mod parts;
mod records;
mod repeats;
mod report;
mod rows;
mod scan;
mod split;
mod table;
mod terms;

use std::path::Path;

use crate::{Cause, Error};
use container::Container;
pub use links::{IdLink, LinkOptions};
pub use parts::Part;
pub use report::{Report, Skipped, UnevenRow};
use table::Table;
pub use terms::DEFAULT_TERMS;

const ARCHIVE_ENDINGS: [&str; 6] = [".zip", ".dwca", ".tar", ".tar.gz", ".tgz", "meta.xml"];
/// An error names at most this many of an archive's files.
const MAX_NAMED_FILES: usize = 5;
/// The position of the core among an archive's tables.
const CORE: usize = 0;

/// A Darwin Core archive whose description has been read.
#[derive(Debug)]
pub struct Archive {
    name: String,
    container: Container,
    /// The core, then the extensions.
    tables: Vec<Table>,
    skipped: Vec<Skipped>,
}

impl Archive {
    /// Opens an archive and reads its `meta.xml` or, if it has none, the header of its one data file.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the path cannot be opened. [`Error::Malformed`] if it is no archive, is damaged, expands to
    /// over 250 times its size, or has a `meta.xml` that cannot be used.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let container = Container::open(path.as_ref())?;
        let mut skipped = Vec::new();
        let tables = find_tables(&container, &mut skipped)?;
        Ok(Self {
            name: container.name(),
            tables,
            container,
            skipped,
        })
    }

    /// The parts of `meta.xml` that cannot be used. They are left out, as GBIF's own reader leaves them out.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// Whether a path seems to be an archive and not a table: a folder, or a file with a name such as `.zip`.
    pub fn is_archive(path: &Path) -> bool {
        let name = path.to_string_lossy().to_lowercase();
        path.is_dir() || ARCHIVE_ENDINGS.iter().any(|ending| name.ends_with(ending))
    }

    /// The name that [qualifies](LinkOptions::qualify_ids) the records' identifiers. At first it is the name of the
    /// archive's file or folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes the name, to tell it from another archive's.
    pub fn rename(&mut self, name: impl Into<String>) {
        self.name = name.into();
    }
}

/// The core, then the extensions. What is left out is added to `skipped`.
fn find_tables(container: &Container, skipped: &mut Vec<Skipped>) -> Result<Vec<Table>, Error> {
    if let Some(name) = &container.descriptor {
        return descriptor::read(container, name, skipped);
    }
    match &container.data_files[..] {
        [name] => Ok(vec![header::read(container, name)?]),
        [] => Err(Error::in_archive(Cause::NoData)),
        several => {
            let files = several.iter().take(MAX_NAMED_FILES).cloned().collect();
            Err(Error::in_archive(Cause::UnknownCore { files }))
        }
    }
}
