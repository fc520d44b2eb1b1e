//! Simple Darwin Core: one data file with no `meta.xml`, whose header names the terms.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::container::Container;
use super::table::{Dialect, Field, Table};
use super::terms;
use crate::{Cause, Error};

/// The encoding and the header are found in this many bytes from the start of the file.
const SAMPLE_BYTES: u64 = 1 << 18;
/// The header must be among this many lines that are not blank. A title may come before it.
const SEARCHED_LINES: usize = 20;
/// An error shows at most this many characters of a line.
const SHOWN_CHARACTERS: usize = 200;
/// The name of a term holds none of these. So the first one in the header is the delimiter.
const DELIMITERS: [char; 4] = ['\t', ',', ';', '|'];

/// Describes the data file of this name, from its header.
pub(super) fn read(container: &Container, name: &str) -> Result<Table, Error> {
    container.read(name, |file| {
        describe(name, file).map_err(|cause| {
            let is_whole_archive = name == container.name();
            if is_whole_archive {
                Error::in_archive(cause)
            } else {
                Error::in_file(name, cause)
            }
        })
    })
}

fn describe(name: &str, file: &mut dyn Read) -> Result<Table, Cause> {
    let mut sample = Vec::new();
    file.take(SAMPLE_BYTES)
        .read_to_end(&mut sample)
        .map_err(Cause::Unreadable)?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let is_last = false;
    detector.feed(&sample, is_last);
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(&sample);

    let terminator = if text.contains('\n') { '\n' } else { '\r' };
    let (lines_above, header) = find_header(&text, terminator)?;
    let delimiter = header.chars().find(|c| DELIMITERS.contains(c)).unwrap_or('\t') as u8;
    let fields = fields(header, delimiter).map_err(Cause::Unreadable)?;
    // GBIF's tab-separated downloads quote nothing, and some of their cells begin with a stray quote.
    let has_quotes = delimiter != b'\t' || header.starts_with('"');
    Ok(Table {
        locations: vec![name.to_owned()],
        dialect: Dialect {
            delimiter,
            terminator: terminator as u8,
            quote: has_quotes.then_some(b'"'),
            header_lines: lines_above + 1,
            encoding,
        },
        id: fields.iter().position(|field| field.term.eq_ignore_ascii_case("id")),
        fields,
        described: false,
    })
}

/// The first line that names a Darwin Core term, after the number of lines above it.
fn find_header(text: &str, terminator: char) -> Result<(usize, &str), Cause> {
    let mut lines = text
        .split(terminator)
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty());
    for (number, line) in lines.clone().take(SEARCHED_LINES) {
        let mut names = line.split(DELIMITERS).map(|name| name.trim().trim_matches('"'));
        if names.any(terms::is_well_known) {
            return Ok((number, line));
        }
    }
    let first_line = lines.next().map_or("nothing", |(_, line)| line.trim());
    Err(Cause::NoHeader {
        first_line: first_line.chars().take(SHOWN_CHARACTERS).collect(),
    })
}

fn fields(header: &str, delimiter: u8) -> io::Result<Vec<Field>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .from_reader(header.as_bytes());
    let mut fields = Vec::new();
    for (index, term) in reader.headers()?.iter().enumerate() {
        fields.push(Field {
            term: term.trim().to_owned(),
            index: Some(index),
            ..Field::default()
        });
    }
    Ok(fields)
}
