//! Reading `meta.xml`, which describes an archive's tables.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};

use super::Skipped;
use super::container::Container;
use super::table::{Dialect, Field, Table};
use crate::xml::{Element, walk};
use crate::{Cause, Error};

const MAX_DESCRIPTOR_BYTES: u64 = 16 << 20;
const MAX_LOCATIONS: usize = 1000;
/// How many files may have one name.
const MAX_REPEATS: usize = 20;

/// The core, then the extensions, from the descriptor of this name. What is left out is added to `skipped`.
pub(super) fn read(container: &Container, name: &str, skipped: &mut Vec<Skipped>) -> Result<Vec<Table>, Error> {
    let mut tables = container.read(name, |file| parse(name, file, skipped))?;
    for extension in &mut tables[1..] {
        for file in extension.locations.extract_if(.., |location| container.lacks(location)) {
            skipped.push(Skipped::MissingExtensionFile { file });
        }
    }
    Ok(tables)
}

fn parse(name: &str, file: &mut dyn Read, skipped: &mut Vec<Skipped>) -> Result<Vec<Table>, Error> {
    let mut parser = Parser {
        cores: Vec::new(),
        extensions: Vec::new(),
        table: Table::default(),
        skipped,
    };
    let mut file = file.take(MAX_DESCRIPTOR_BYTES);
    let outcome = walk(&mut file, |element, _| parser.close(element));
    // This comes first, because a file that was cut at the limit also seems truncated.
    if file.limit() == 0 {
        return Err(Error::in_file(
            name,
            Cause::DescriptorTooLarge {
                limit: MAX_DESCRIPTOR_BYTES,
            },
        ));
    }
    if let Err(mut error) = outcome {
        if let Error::Malformed { place, .. } = &mut error {
            place.file = Some(name.to_owned());
        }
        return Err(error);
    }
    parser.finish().map_err(|cause| Error::in_file(name, cause))
}

struct Parser<'a> {
    cores: Vec<Table>,
    extensions: Vec<Table>,
    /// What the children of the open `<core>` or `<extension>` have given.
    table: Table,
    skipped: &'a mut Vec<Skipped>,
}

impl Parser<'_> {
    /// Takes in an element that has just closed.
    fn close(&mut self, element: &Element) -> Result<(), Cause> {
        match element.name.to_ascii_lowercase().as_str() {
            "location" => self.table.locations.push(element.text.trim().to_owned()),
            "id" | "coreid" => self.table.id = index(element)?,
            "field" => self.add_field(element)?,
            "core" => {
                let core = self.take_table(element, "core")?;
                self.cores.push(core);
            }
            "extension" => self.add_extension(element)?,
            _ => {}
        }
        Ok(())
    }

    fn add_field(&mut self, element: &Element) -> Result<(), Cause> {
        let term = element.get("term").unwrap_or_default().trim();
        if term.is_empty() {
            let index = element.get("index").unwrap_or_default().to_owned();
            self.skipped.push(Skipped::FieldWithoutTerm { index });
            return Ok(());
        }
        self.table.fields.push(Field {
            term: term.to_owned(),
            index: index(element)?,
            default: element.get("default").unwrap_or_default().trim().to_owned(),
            delimited_by: element.get("delimitedBy").filter(|text| !text.is_empty()).map(unescape),
        });
        Ok(())
    }

    fn add_extension(&mut self, element: &Element) -> Result<(), Cause> {
        if self.table.id.is_none() {
            let file = self.table.locations.first().cloned().unwrap_or_default();
            self.skipped.push(Skipped::ExtensionWithoutCoreId { file });
            self.table = Table::default();
            return Ok(());
        }
        let extension = self.take_table(element, "extension")?;
        self.extensions.push(extension);
        Ok(())
    }

    /// Completes the open table. `kind` is `core` or `extension`.
    fn take_table(&mut self, element: &Element, kind: &'static str) -> Result<Table, Cause> {
        if self.table.locations.is_empty() {
            return Err(Cause::NoLocation { element: kind });
        }
        Ok(Table {
            dialect: self.dialect(element)?,
            described: true,
            ..std::mem::take(&mut self.table)
        })
    }

    fn dialect(&mut self, element: &Element) -> Result<Dialect, Cause> {
        let default = Dialect::default();
        let encoding = encoding(element)?;
        let delimiter = character(element, "fieldsTerminatedBy", None)?;
        let terminator = character(element, "linesTerminatedBy", None)?;
        let quote = character(element, "fieldsEnclosedBy", default.quote)?;
        Ok(Dialect {
            delimiter: delimiter.unwrap_or(default.delimiter),
            terminator: terminator.filter(|&byte| byte != b' ').unwrap_or(default.terminator),
            quote: quote.filter(|byte| !byte.is_ascii_whitespace()),
            header_lines: self.header_lines(element),
            encoding,
        })
    }

    fn header_lines(&mut self, element: &Element) -> usize {
        let text = element.get("ignoreHeaderLines").unwrap_or_default();
        if text.eq_ignore_ascii_case("true") {
            return 1;
        }
        if text.eq_ignore_ascii_case("false") || text.trim().is_empty() {
            return 0;
        }
        if let Ok(count) = text.trim().parse::<u32>() {
            return count as usize;
        }
        let text = text.trim().to_owned();
        self.skipped.push(Skipped::HeaderLines { text });
        0
    }

    fn finish(self) -> Result<Vec<Table>, Cause> {
        let mut tables = self.cores;
        if tables.len() != 1 {
            return Err(Cause::CoreCount { count: tables.len() });
        }
        tables.extend(self.extensions);
        check_locations(&tables)?;
        Ok(tables)
    }
}

/// A file is read each time that it is named. With no limit, a small archive could therefore take for ever.
fn check_locations(tables: &[Table]) -> Result<(), Cause> {
    let locations = tables.iter().flat_map(|table| &table.locations);
    let mut names: Vec<_> = locations.map(|location| location.rsplit(['/', '\\']).next()).collect();
    names.sort_unstable();
    if names.len() > MAX_LOCATIONS || names.chunk_by(|a, b| a == b).any(|same| same.len() > MAX_REPEATS) {
        return Err(Cause::TooManyLocations {
            limit: MAX_LOCATIONS,
            limit_for_a_name: MAX_REPEATS,
        });
    }
    Ok(())
}

/// The one character in an XML attribute. It is `default` if the attribute is absent, and `None` if it is empty.
fn character(element: &Element, attribute: &'static str, default: Option<u8>) -> Result<Option<u8>, Cause> {
    let Some(text) = element.get(attribute) else {
        return Ok(default);
    };
    match unescape(text).as_bytes() {
        [] => Ok(None),
        &[byte] => Ok(Some(byte)),
        // The carriage return goes when cells are trimmed.
        b"\r\n" | b"\n\r" => Ok(Some(b'\n')),
        _ => Err(Cause::NotOneCharacter {
            attribute,
            text: text.to_owned(),
        }),
    }
}

fn encoding(element: &Element) -> Result<&'static Encoding, Cause> {
    let label = element.get("encoding").unwrap_or_default().trim().replace('_', "-");
    if label.is_empty() {
        return Ok(UTF_8);
    }
    for spelling in [&label, &label.replace('-', ""), &label.replace('-', "_")] {
        if let Some(encoding) = Encoding::for_label_no_replacement(spelling.as_bytes()) {
            return Ok(encoding);
        }
    }
    // Only Java uses this name.
    if label.eq_ignore_ascii_case("MacRoman") {
        return Ok(encoding_rs::MACINTOSH);
    }
    Err(Cause::UnknownEncoding { label })
}

/// The column that an element names, if any.
fn index(element: &Element) -> Result<Option<usize>, Cause> {
    let text = element.get("index").unwrap_or_default().trim();
    if text.is_empty() {
        return Ok(None);
    }
    match text.parse::<u32>() {
        Ok(index) => Ok(Some(index as usize)),
        Err(_) => Err(Cause::BadIndex { text: text.to_owned() }),
    }
}

/// Replaces the escapes, such as `\t`, that `meta.xml` uses for control characters.
fn unescape(text: &str) -> String {
    text.replace("\\t", "\t")
        .replace("\\n", "\n")
        .replace("\\r", "\r")
        .replace("\\f", "\x0c")
}
