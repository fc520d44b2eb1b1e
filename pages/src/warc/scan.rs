//! Finding where a WARC file's whole records end.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

const MAX_LINE_BYTES: u64 = 1 << 20;
/// If this much follows the whole records, it is not half a record, and is never cut off.
const MAX_LEFTOVER_BYTES: u64 = 64 << 20;

/// The length of the whole records with which a stream begins. `on_response` gets the URL of each response among them.
pub(super) fn whole_length(
    stream: impl BufRead,
    is_gzipped: bool,
    mut on_response: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<u64> {
    // `Take` counts what has been read.
    let mut stream = stream.take(u64::MAX);
    loop {
        let length = u64::MAX - stream.limit();
        if stream.fill_buf()?.is_empty() {
            return Ok(length);
        }
        let mut urls = Vec::new();
        match read_next(&mut stream, is_gzipped, &mut urls) {
            Ok(()) => {
                for url in &urls {
                    on_response(url)?;
                }
            }
            // An error with no code is about the bytes, so the whole records end here.
            Err(error) if error.raw_os_error().is_none() => return Ok(length),
            Err(error) => return Err(error),
        }
    }
}

/// Checks that what follows the whole records may be cut off.
///
/// That is so only for the start of one more record, as a killed crawl leaves, and for the zeros that a power cut
/// leaves.
pub(super) fn check_leftover(stream: impl Read, is_gzipped: bool) -> io::Result<()> {
    let mut bytes = Vec::new();
    if stream.take(MAX_LEFTOVER_BYTES).read_to_end(&mut bytes)? as u64 == MAX_LEFTOVER_BYTES {
        return Err(damaged("a record cannot be read"));
    }

    let length_before_zeros = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let mut rest = &bytes[..length_before_zeros];
    if rest.is_empty() {
        return Ok(());
    }

    let record_mark: &[u8] = if is_gzipped {
        b"\x1f\x8b\x08\x00"
    } else {
        b"\r\nWARC-Type:"
    };
    if memchr::memmem::find_iter(rest, record_mark).count() > 1 {
        return Err(damaged("a record in it is cut short"));
    }
    match read_next(&mut rest, is_gzipped, &mut Vec::new()) {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
        _ => Ok(()),
    }
}

/// Reads one gzip member, or one plain record. The URLs of its responses are added to `urls`.
fn read_next(stream: &mut impl BufRead, is_gzipped: bool, urls: &mut Vec<String>) -> io::Result<()> {
    if is_gzipped {
        read_member(stream, urls)
    } else {
        read_record(stream, urls)
    }
}

fn read_member(stream: &mut impl BufRead, urls: &mut Vec<String>) -> io::Result<()> {
    if !stream.fill_buf()?.starts_with(b"\x1f") {
        return Err(damaged("it is not gzipped"));
    }
    let mut member = BufReader::new(GzDecoder::new(stream));
    if member.fill_buf()?.is_empty() {
        return Ok(());
    }
    read_record(&mut member, urls)?;
    if member.fill_buf()?.is_empty() {
        return Ok(());
    }

    // Some tools put many records in one member. It must not pass for half a record, or whole ones would be cut off.
    match read_records_to_end(&mut member, urls) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(damaged("it is cut short")),
        other => other,
    }
}

fn read_records_to_end(stream: &mut impl BufRead, urls: &mut Vec<String>) -> io::Result<()> {
    while !stream.fill_buf()?.is_empty() {
        read_record(stream, urls)?;
    }
    Ok(())
}

fn read_record(stream: &mut impl BufRead, urls: &mut Vec<String>) -> io::Result<()> {
    let version = read_line(stream)?;
    if !version.starts_with("WARC/") && !"WARC/".starts_with(&version) {
        return Err(damaged("a record does not begin with WARC/"));
    }

    let mut length = None;
    let mut url = None;
    let mut is_response = false;
    loop {
        let line = read_line(stream)?;
        if !line.ends_with('\n') {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if line.trim().is_empty() {
            break;
        }
        let Some((name, value)) = line.split_once(':') else {
            continue;
        };
        match name.to_ascii_lowercase().as_str() {
            "content-length" => length = value.trim().parse::<u64>().ok(),
            "warc-type" => is_response = value.trim() == "response",
            "warc-target-uri" => url = Some(value.trim().trim_matches(['<', '>']).to_owned()),
            _ => {}
        }
    }

    let length = length.ok_or_else(|| damaged("a record has no length"))?;
    io::copy(&mut stream.by_ref().take(length), &mut io::sink())?;
    let mut end = [0; 4];
    stream.read_exact(&mut end)?;
    if end != *b"\r\n\r\n" {
        return Err(damaged("a record is not as long as it says"));
    }
    if is_response {
        urls.extend(url);
    }
    Ok(())
}

/// A line with its line end, unless the stream stops first.
fn read_line(stream: &mut impl BufRead) -> io::Result<String> {
    let mut line = Vec::new();
    stream.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    if line.len() as u64 == MAX_LINE_BYTES {
        return Err(damaged("a record's header is too long"));
    }
    Ok(String::from_utf8_lossy(&line).into_owned())
}

fn damaged(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
