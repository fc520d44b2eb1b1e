//! What an archive's tables hold: from `meta.xml`, or else from the header of its one data file.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::container::Container;
use super::terms;
use crate::Error;
use crate::xml::{Element, walk};

const MAX_DESCRIPTOR_BYTES: u64 = 16 << 20;
const MAX_LOCATIONS: usize = 1000;
const MAX_REPEATS: usize = 20;
const SAMPLE_BYTES: u64 = 1 << 18;

/// The core or an extension.
#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    pub locations: Vec<String>,
    pub dialect: Dialect,
    /// The column of the core record's identifier.
    pub id: Option<usize>,
    pub fields: Vec<Field>,
    /// Whether `meta.xml` describes it, rather than a header.
    pub described: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub terminator: u8,
    pub quote: Option<u8>,
    pub header_lines: usize,
    pub encoding: &'static Encoding,
}

impl Default for Dialect {
    /// The text guide's defaults.
    fn default() -> Self {
        Self {
            delimiter: b',',
            terminator: b'\n',
            quote: Some(b'"'),
            header_lines: 0,
            encoding: UTF_8,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Field {
    pub term: String,
    pub index: Option<usize>,
    pub default: String,
    pub delimited_by: Option<String>,
}

impl Table {
    /// How many fields it describes.
    pub fn width(&self) -> usize {
        let last_index = self.fields.iter().filter_map(|field| field.index).chain(self.id).max();
        last_index.map_or(0, |last| last.saturating_add(1))
    }
}

/// The core, then the extensions. What is left out is told in `skipped`.
pub(super) fn tables(container: &Container, skipped: &mut Vec<String>) -> Result<Vec<Table>, Error> {
    match (&container.descriptor, &container.data_files[..]) {
        (Some(name), _) => {
            let mut tables = container.read(name, |file| {
                described(file, skipped).map_err(|error| match error {
                    Error::Malformed { place, cause } => Error::malformed(format!("{name}, {place}"), cause),
                    other => Error::malformed(name, other),
                })
            })?;
            for extension in &mut tables[1..] {
                for absent in extension.locations.extract_if(.., |location| container.lacks(location)) {
                    skipped.push(format!("the extension's file {absent:?}, which is not in the archive"));
                }
            }
            Ok(tables)
        }
        (None, [name]) => match container.read(name, |file| from_header(name, file)) {
            Err(Error::Malformed { cause, .. }) if *name == container.name() => {
                Err(Error::malformed("not an archive", cause))
            }
            table => Ok(vec![table?]),
        },
        (None, []) => Err(Error::malformed("no meta.xml", "and no data file either")),
        (None, several) => {
            let names = several[..several.len().min(5)].join(", ");
            Err(Error::malformed(
                "no meta.xml",
                format!("nothing says which file is the core ({names})"),
            ))
        }
    }
}

fn described(file: &mut dyn Read, skipped: &mut Vec<String>) -> Result<Vec<Table>, Error> {
    let (mut cores, mut extensions, mut table) = (Vec::new(), Vec::new(), Table::default());
    let mut file = file.take(MAX_DESCRIPTOR_BYTES);
    let outcome = walk(&mut file, |element, _| {
        match element.name.to_ascii_lowercase().as_str() {
            "location" => table.locations.push(element.text.trim().to_owned()),
            "id" | "coreid" => table.id = number(element, "index")?,
            "field" if element.get("term").is_none_or(|term| term.trim().is_empty()) => {
                skipped.push(format!(
                    "the field with the index {:?}, which has no term",
                    element.get("index").unwrap_or("")
                ));
            }
            "field" => table.fields.push(Field {
                term: element.require("term")?.trim().to_owned(),
                index: number(element, "index")?,
                default: element.get("default").unwrap_or_default().trim().to_owned(),
                delimited_by: element.get("delimitedBy").filter(|text| !text.is_empty()).map(unescape),
            }),
            kind @ ("core" | "extension") => {
                if kind == "extension" && table.id.is_none() {
                    let file = std::mem::take(&mut table)
                        .locations
                        .into_iter()
                        .next()
                        .unwrap_or_default();
                    skipped.push(format!("the extension {file:?}, which has no <coreid> index"));
                    return Ok(());
                }
                if table.locations.is_empty() {
                    return Err(format!("<{kind}> names no file"));
                }
                let table = Table {
                    dialect: dialect(element, skipped)?,
                    described: true,
                    ..std::mem::take(&mut table)
                };
                if kind == "core" { &mut cores } else { &mut extensions }.push(table);
            }
            _ => {}
        }
        Ok(())
    });
    if file.limit() == 0 {
        return Err(Error::malformed(
            "too large",
            format!("the limit is {} MiB", MAX_DESCRIPTOR_BYTES >> 20),
        ));
    }
    outcome?;
    if cores.len() != 1 {
        return Err(Error::malformed(
            "<archive>",
            format!("there must be one <core>, not {}", cores.len()),
        ));
    }
    cores.append(&mut extensions);
    // Each naming is a reading, so without a limit a small archive could take for ever.
    let mut names: Vec<_> = cores
        .iter()
        .flat_map(|table| &table.locations)
        .map(|name| name.rsplit(['/', '\\']).next())
        .collect();
    names.sort_unstable();
    if names.len() > MAX_LOCATIONS || names.chunk_by(|a, b| a == b).any(|same| same.len() > MAX_REPEATS) {
        let limits = format!("the limit is {MAX_LOCATIONS} files, and {MAX_REPEATS} of one name");
        return Err(Error::malformed("<location>", format!("too many: {limits}")));
    }
    Ok(cores)
}

fn dialect(element: &Element, skipped: &mut Vec<String>) -> Result<Dialect, String> {
    let sign = |name: &str, default: Option<u8>| match element.get(name).map(unescape).as_deref().map(str::as_bytes) {
        None => Ok(default),
        Some([]) => Ok(None),
        Some(&[byte]) => Ok(Some(byte)),
        // Cells are trimmed, which takes the carriage return.
        Some(b"\r\n" | b"\n\r") => Ok(Some(b'\n')),
        Some(_) => Err(format!(
            "{name}={:?} cannot be read: it must be one ASCII character",
            element.get(name).unwrap_or_default()
        )),
    };
    let default = Dialect::default();
    let encoding = match element.get("encoding").map(|label| label.trim().replace('_', "-")) {
        Some(label) if !label.is_empty() => [&label, &label.replace('-', ""), &label.replace('-', "_")]
            .into_iter()
            .find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()))
            // Java's name for it.
            .or(label.eq_ignore_ascii_case("MacRoman").then_some(encoding_rs::MACINTOSH))
            .ok_or_else(|| format!("the encoding {label:?} is unknown"))?,
        _ => default.encoding,
    };
    Ok(Dialect {
        delimiter: sign("fieldsTerminatedBy", None)?.unwrap_or(default.delimiter),
        terminator: sign("linesTerminatedBy", None)?
            .filter(|&byte| byte != b' ')
            .unwrap_or(default.terminator),
        quote: sign("fieldsEnclosedBy", default.quote)?.filter(|byte| !byte.is_ascii_whitespace()),
        header_lines: match element.get("ignoreHeaderLines") {
            Some(flag) if flag.eq_ignore_ascii_case("true") => 1,
            Some(flag) if flag.eq_ignore_ascii_case("false") => 0,
            _ => number(element, "ignoreHeaderLines")
                .unwrap_or_else(|cause| {
                    skipped.push(format!(
                        "the number of header lines, so the first line is read as a row: {cause}"
                    ));
                    None
                })
                .unwrap_or(0),
        },
        encoding,
    })
}

fn number(element: &Element, name: &str) -> Result<Option<usize>, String> {
    let text = element.get(name).map(str::trim).filter(|text| !text.is_empty());
    let parse = |text: &str| {
        text.parse::<u32>()
            .map_err(|_| format!("{name}={text:?} is not a whole number"))
    };
    text.map(|text| Ok(parse(text)? as usize)).transpose()
}

fn unescape(text: &str) -> String {
    text.replace("\\t", "\t")
        .replace("\\n", "\n")
        .replace("\\r", "\r")
        .replace("\\f", "\x0c")
}

/// Simple Darwin Core: one file, whose first row names the terms.
fn from_header(name: &str, file: &mut dyn Read) -> Result<Table, Error> {
    let mut sample = Vec::new();
    file.take(SAMPLE_BYTES)
        .read_to_end(&mut sample)
        .map_err(|error| Error::malformed(name, error))?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(&sample);

    let terminator = if text.contains('\n') { '\n' } else { '\r' };
    // Term names hold none of these signs, which tells the header from a title, and gives the delimiter.
    let is_delimiter = |c| matches!(c, '\t' | ',' | ';' | '|');
    let mut lines = text
        .split(terminator)
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
        .take(20);
    let header = lines.clone().find(|(_, line)| {
        line.split(is_delimiter)
            .any(|name| terms::is_telling(name.trim().trim_matches('"')))
    });
    let (above, header) = header.ok_or_else(|| {
        let first: String = lines
            .next()
            .map_or("nothing", |(_, line)| line.trim())
            .chars()
            .take(200)
            .collect();
        Error::malformed(
            name,
            format!("there is no meta.xml, and no header names a Darwin Core term; the file begins with {first:?}"),
        )
    })?;
    let delimiter = header.chars().find(|&c| is_delimiter(c)).unwrap_or('\t');
    let names = csv::ReaderBuilder::new()
        .delimiter(delimiter as u8)
        .from_reader(header.as_bytes())
        .headers()
        .cloned();
    let field = |(index, term): (usize, &str)| Field {
        term: term.trim().to_owned(),
        index: Some(index),
        ..Field::default()
    };
    let fields: Vec<_> = names
        .map_err(|error| Error::malformed(name, error))?
        .iter()
        .enumerate()
        .map(field)
        .collect();
    // GBIF's tab-separated downloads quote nothing, and their cells do begin with stray quotes.
    let quote = (delimiter != '\t' || header.starts_with('"')).then_some(b'"');
    Ok(Table {
        locations: vec![name.to_owned()],
        dialect: Dialect {
            delimiter: delimiter as u8,
            terminator: terminator as u8,
            quote,
            header_lines: above + 1,
            encoding,
        },
        id: fields.iter().position(|field| field.term.eq_ignore_ascii_case("id")),
        fields,
        described: false,
    })
}
