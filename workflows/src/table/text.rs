//! Opening a text file. Its encoding, its format and its dialect are guessed from its first bytes.

use std::io::{Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv_nose::{Quote, SampleSize, Sniffer};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::blocks::Blocks;
use super::bytes::{Bytes, read_error};
use super::edge_list::EdgeList;
use super::opened::Opened;
use super::row::Dialect;
use super::{Quoting, Reader, Role, TextOptions, json};
use crate::error::Fault;
use crate::{ArgumentFault, InputFault, Job, Result};

/// The encoding is guessed from this many bytes.
const FIRST_BLOCK_BYTES: u64 = 1 << 20;
/// The format and the dialect are guessed from this many bytes.
const DIALECT_SAMPLE_BYTES: usize = 1 << 16;
/// The delimiter is guessed from this many rows.
const DELIMITER_SAMPLE_ROWS: usize = 60;
/// A file is not text if this many of its first bytes hold more than one zero.
const BINARY_SAMPLE_BYTES: usize = 200;

pub(super) fn open(name: String, bytes: Bytes, options: &TextOptions, roles: &[Role<'_>], job: &Job) -> Result<Opened> {
    let (text, sample) = decode(&name, bytes, options, job)?;
    if json::is_json(&sample) || json::is_damaged_json(&name, &sample) {
        return Ok(Opened::Json(Box::new(json::records(name, text, &sample, options))));
    }

    let newline = guess_newline(&sample);
    let dialect_of = |delimiter| Dialect {
        delimiter: Some(delimiter),
        newline,
        quoting: options.quoting.unwrap_or(Quoting::Double),
        may_be_unquoted: delimiter == b'\t' && options.quoting.is_none(),
    };
    // A CSV or a TSV that is said to have no header is an ordinary table.
    let is_bare_table = options.no_header && sample.contains([',', '\t']);
    let may_be_edge_list = roles.iter().any(|role| role.is_an_end) && options.delimiter.is_none() && !is_bare_table;
    if may_be_edge_list && let Some(list) = EdgeList::recognise(&sample, roles) {
        let dialect = dialect_of(list.delimiter());
        let mut blocks = Blocks::new(name, list.into_table(text, newline), dialect);
        blocks.count_lines_from_zero();
        let options = options.clone().no_header(false);
        return Reader::of_text(blocks, &options, roles, job).map(Opened::of);
    }

    let given = options.delimiter.or_else(|| declared_delimiter(&sample));
    let delimiter = given.unwrap_or_else(|| guess_delimiter(&sample));
    let blocks = Blocks::new(name, text, dialect_of(delimiter));
    Reader::of_text(blocks, options, roles, job).map(Opened::of)
}

/// The whole file as a stream of UTF-8, and a sample of its start.
fn decode(name: &str, mut bytes: Bytes, options: &TextOptions, job: &Job) -> Result<(Bytes, String)> {
    let mut first = Vec::new();
    bytes
        .by_ref()
        .take(FIRST_BLOCK_BYTES)
        .read_to_end(&mut first)
        .map_err(|error| read_error(name, error, job))?;
    let (encoding, mark_length) = match (Encoding::for_bom(&first), &options.encoding) {
        (Some(marked), _) => marked,
        (None, Some(label)) => (named_encoding(label)?, 0),
        (None, None) => (guess_encoding(&first), 0),
    };
    first.drain(..mark_length + json::preamble_length(&first[mark_length..]));

    let (sample, _) = encoding.decode_without_bom_handling(&first[..first.len().min(DIALECT_SAMPLE_BYTES)]);
    let sample = sample.into_owned();
    if sample
        .bytes()
        .take(BINARY_SAMPLE_BYTES)
        .filter(|&byte| byte == 0)
        .count()
        > 1
    {
        let cause = "this is not text, or it is UTF-16 with no byte order mark: save it as UTF-8";
        return Err(Fault::new(InputFault::BadEncoding, cause).in_table(name));
    }

    let bytes = Cursor::new(first).chain(bytes);
    if encoding == UTF_8 {
        return Ok((Box::new(bytes), sample));
    }
    let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(bytes);
    Ok((Box::new(decoder), sample))
}

/// Old Macs end lines with a carriage return alone. Such a file may still have a few line feeds, inside its cells.
fn guess_newline(sample: &str) -> u8 {
    if sample.split('\r').count() > 2 * sample.split('\n').count() {
        b'\r'
    } else {
        b'\n'
    }
}

fn named_encoding(label: &str) -> Result<&'static Encoding> {
    let find = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
    find(label)
        .or_else(|| find(&label.replace(['-', '_'], "")))
        .ok_or_else(|| ArgumentFault::UnknownEncoding(label.to_owned()).into())
}

fn guess_encoding(block: &[u8]) -> &'static Encoding {
    // Text that begins as UTF-8 is UTF-8: a bad byte further on is damage to report, not another encoding.
    let valid = Encoding::utf8_valid_up_to(block);
    if valid == block.len() || !block[..valid].is_ascii() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(block, block.len() < FIRST_BLOCK_BYTES as usize);
    detector.guess(None, Utf8Detection::Allow)
}

/// The delimiter in Excel's `sep=;` first line.
fn declared_delimiter(sample: &str) -> Option<u8> {
    let (key, rest) = sample
        .trim_start_matches('"')
        .as_bytes()
        .split_at_checked("sep=".len())?;
    match rest {
        [delimiter, b'"' | b'\r' | b'\n', ..] if key.eq_ignore_ascii_case(b"sep=") => Some(*delimiter),
        _ => None,
    }
}

fn guess_delimiter(sample: &str) -> u8 {
    // The sniffer would also split at `/`, `&`, `#` and spaces, which every URL has. So it is shown only the
    // table's shape, with an `x` for each other byte.
    let shape: Vec<_> = sample
        .bytes()
        .map(|byte| if b",;\t|\"\r\n".contains(&byte) { byte } else { b'x' })
        .collect();
    let sniffed = Sniffer::new()
        .quote(Quote::Some(b'"'))
        .sample_size(SampleSize::Records(DELIMITER_SAMPLE_ROWS))
        .sniff_bytes(&shape);
    sniffed.map_or(b',', |found| found.dialect.delimiter)
}
