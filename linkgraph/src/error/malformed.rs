//! Where a file cannot be read, and why.

use std::{fmt, io};

use super::Error;

/// A place in a file or in an archive. It is displayed as `occurrence.txt, line 7`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Place {
    /// The file inside an archive. It is `None` if the place is in the very file or archive that the caller gave.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<u64>,
    /// The byte at which line 1 starts. It is 0 unless only a later part of the file was read.
    pub first_byte: u64,
}

impl Place {
    pub(super) fn is_unknown(&self) -> bool {
        self.file.is_none() && self.line.is_none()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            f.write_str(file)?;
        }
        if self.first_byte > 0 {
            write!(f, " from byte {}", self.first_byte)?;
        }
        if let Some(line) = self.line {
            let separator = if self.file.is_some() { ", " } else { "" };
            write!(f, "{separator}line {line}")?;
        }
        Ok(())
    }
}

/// Why a GEXF file, a GraphML file or a Darwin Core archive cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The bytes cannot be read or unpacked.
    #[error("{0}")]
    Unreadable(io::Error),
    /// The XML parser failed.
    #[error("{0}")]
    InvalidXml(Box<dyn std::error::Error + Send + Sync>),
    /// The file is empty, or holds no XML.
    #[error("there is no XML element")]
    NoElement,
    /// The file ends before an element is closed.
    #[error("the file ends inside <{element}>: it is truncated")]
    UnclosedElement {
        /// The element's name.
        element: String,
    },
    /// Too many elements are inside one another.
    #[error("elements nest past the limit of {limit}")]
    TooDeep {
        /// The greatest depth allowed.
        limit: usize,
    },
    /// An element lacks an XML attribute that it must have.
    #[error("<{element}> has no `{attribute}`")]
    MissingAttribute {
        /// The element's name.
        element: String,
        /// The attribute's name.
        attribute: &'static str,
    },
    /// The XML is neither GEXF nor GraphML.
    #[error("this is neither GEXF nor GraphML: it begins with <{root}>")]
    NotAGraph {
        /// The name of the outermost element.
        root: String,
    },
    /// A GraphML file has an edge with more than two ends.
    #[error("hyperedges cannot be read")]
    Hyperedge,
    /// The weight of an edge is not a number.
    #[error("the weight {text:?} is not a number")]
    WeightNotANumber {
        /// The weight as it is written.
        text: String,
    },
    /// The nodes or the edges have too many different attributes.
    #[error("the file is past the limit of {limit} attributes")]
    TooManyAttributes {
        /// The most that are allowed.
        limit: usize,
    },
    /// A node or a link cannot be added to the graph.
    #[error("{0}")]
    Graph(Box<Error>),
    /// The path is no kind of archive.
    #[error("not an archive: expected a zip, a tar.gz, a folder, a meta.xml or a data file")]
    NotAnArchive,
    /// The archive has no `meta.xml`, and its data file has no header of Darwin Core terms.
    #[error(
        "not an archive: there is no meta.xml, and no header names a Darwin Core term; \
         the file begins with {first_line:?}"
    )]
    NoHeader {
        /// The start of the file's first line that is not blank.
        first_line: String,
    },
    /// The zip or the tar cannot be unpacked.
    #[error("the archive is damaged or truncated: {0}")]
    Damaged(io::Error),
    /// The archive unpacks to far more bytes than real archives do.
    #[error(
        "too large: it expands past the limit of {limit} times the archive's size; \
         if you trust it, unpack it and give the folder"
    )]
    ExpandsTooMuch {
        /// How many times its own size an archive may become.
        limit: u64,
    },
    /// The folder, zip or tar holds more than one archive.
    #[error("there is also {other}: give one archive at a time")]
    SeveralArchives {
        /// The path of the second `meta.xml`.
        other: String,
    },
    /// The archive has neither a `meta.xml` nor a data file.
    #[error("no meta.xml and no data file were found")]
    NoData,
    /// The archive has several data files, and no `meta.xml` to describe them.
    #[error("no meta.xml: nothing says which file is the core ({})", files.join(", "))]
    UnknownCore {
        /// The first few data files.
        files: Vec<String>,
    },
    /// `meta.xml` names a file that the archive does not have.
    #[error("the archive has no such file")]
    MissingFile,
    /// `meta.xml` names a file outside the archive.
    #[error("this file is outside the archive, and is not opened")]
    OutsideArchive,
    /// `meta.xml` is too large.
    #[error("the file is too large: the limit is {} MiB", limit >> 20)]
    DescriptorTooLarge {
        /// The most bytes allowed.
        limit: u64,
    },
    /// `meta.xml` describes no core, or several.
    #[error("there must be one <core>, not {count}")]
    CoreCount {
        /// How many it describes.
        count: usize,
    },
    /// A table in `meta.xml` has no `<location>`.
    #[error("<{element}> names no file")]
    NoLocation {
        /// `core` or `extension`.
        element: &'static str,
    },
    /// `meta.xml` names too many files, or one file too often.
    #[error("too many <location> elements: the limit is {limit} files, and {limit_for_a_name} of one name")]
    TooManyLocations {
        /// The most files allowed.
        limit: usize,
        /// The most files of one name.
        limit_for_a_name: usize,
    },
    /// A delimiter, a line end or a quote in `meta.xml` is not one ASCII character.
    #[error("{attribute}={text:?} cannot be read: it must be one ASCII character")]
    NotOneCharacter {
        /// The XML attribute.
        attribute: &'static str,
        /// Its value.
        text: String,
    },
    /// A column's index in `meta.xml` is not a whole number.
    #[error("index={text:?} is not a whole number")]
    BadIndex {
        /// The index as it is written.
        text: String,
    },
    /// `meta.xml` names an encoding that is not known.
    #[error("the encoding {label:?} is unknown")]
    UnknownEncoding {
        /// The encoding's name.
        label: String,
    },
    /// A cell is not UTF-8, and no other encoding is declared.
    #[error("the text is not UTF-8: meta.xml must give its encoding")]
    NotUtf8,
    /// A quoted cell goes on to the end of the file.
    #[error("a quote opens here and never closes")]
    UnclosedQuote,
    /// A quoted cell holds what seem to be whole rows.
    #[error(r#"a stray quote here runs on over the next rows: remove it, or set fieldsEnclosedBy="" in meta.xml"#)]
    StrayQuote,
    /// Some rows end with a line feed, and others with a carriage return.
    #[error("the line ends change here, from one kind to another: save the file with one kind")]
    MixedLineEnds,
    /// The file ends in the middle of a row.
    #[error("the file stops after {fields} of the row's {expected} fields: it is truncated")]
    TruncatedRow {
        /// How many fields the row has.
        fields: usize,
        /// How many it should have.
        expected: usize,
    },
    /// A row is too long.
    #[error("the row is past the limit of {} MiB: is a quote left open?", limit >> 20)]
    RowTooLong {
        /// The most bytes allowed.
        limit: usize,
    },
    /// A few rows give identifiers that would fill the memory, as a very long default value does.
    #[error("the identifiers in this row and the rows just above are past the limit of {} MiB", limit >> 20)]
    IdsTooLong {
        /// The most bytes allowed.
        limit: usize,
    },
}

impl From<Error> for Cause {
    fn from(error: Error) -> Self {
        Self::Graph(Box::new(error))
    }
}
