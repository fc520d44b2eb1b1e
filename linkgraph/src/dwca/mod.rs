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
mod line_ends;
mod links;
mod lists;
mod naming;
mod parts;
mod records;
mod repeats;
mod rows;
mod split;
mod terms;

use std::path::Path;

use crate::Error;
use container::Container;
use descriptor::Table;
pub use links::{IdLink, LinkOptions, Report};
pub use parts::Part;
pub use terms::DEFAULT_TERMS;

/// A Darwin Core archive whose description has been read.
#[derive(Debug)]
pub struct Archive {
    name: String,
    container: Container,
    /// The core, then the extensions.
    tables: Vec<Table>,
    skipped: Vec<String>,
}

impl Archive {
    /// Opens an archive and reads its `meta.xml` or, if it has none, the header of its one data file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let container = Container::open(path.as_ref())?;
        let mut skipped = Vec::new();
        let tables = descriptor::tables(&container, &mut skipped)?;
        Ok(Self {
            name: container.name(),
            tables,
            container,
            skipped,
        })
    }

    /// What `meta.xml` describes that cannot be read, and is left out as GBIF's own reader leaves it out.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// Whether a path is that of an archive rather than a table, going by its name.
    pub fn is_archive(path: &Path) -> bool {
        let name = path.to_string_lossy().to_lowercase();
        path.is_dir()
            || [".zip", ".dwca", ".tar", ".tar.gz", ".tgz", "meta.xml"]
                .iter()
                .any(|ending| name.ends_with(ending))
    }

    /// The name that qualifies its records' identifiers: that of its file or folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes the name, to tell it from another archive's.
    pub fn rename(&mut self, name: impl Into<String>) {
        self.name = name.into();
    }
}
