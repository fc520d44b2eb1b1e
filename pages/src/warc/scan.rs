//! Finding where a WARC file's whole records end.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

const MAX_LINE_BYTES: u64 = 1 << 20;
const MAX_LEFTOVER_BYTES: u64 = 64 << 20;

/// The length of the whole records with which a stream begins. `found` is given the URL of each response among them.
pub(super) fn whole_length(
    stream: impl BufRead,
    is_gzipped: bool,
    mut found: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<u64> {
    // `Take` counts what has been read.
    let mut stream = stream.take(u64::MAX);
    loop {
        let length = u64::MAX - stream.limit();
        if stream.fill_buf()?.is_empty() {
            return Ok(length);
        }
        let mut urls = Vec::new();
        let outcome = if is_gzipped {
            read_member(&mut stream, &mut urls)
        } else {
            read_record(&mut stream, &mut urls)
        };
        match outcome {
            Ok(()) => urls.iter().try_for_each(|url| found(url))?,
            Err(error) if error.raw_os_error().is_none() => return Ok(length),
            Err(error) => return Err(error),
        }
    }
}

/// Fails unless what follows the whole records is only the start of one more, as a kill leaves, or the zeros that a
/// power cut may leave. Nothing else is ever cut off.
pub(super) fn check_leftover(stream: impl Read, is_gzipped: bool) -> io::Result<()> {
    let mut bytes = Vec::new();
    if stream.take(MAX_LEFTOVER_BYTES).read_to_end(&mut bytes)? as u64 == MAX_LEFTOVER_BYTES {
        return Err(damaged("a record cannot be read"));
    }
    let mut rest = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    if rest.is_empty() {
        return Ok(());
    }
    let start: &[u8] = if is_gzipped {
        b"\x1f\x8b\x08\x00"
    } else {
        b"\r\nWARC-Type:"
    };
    if memchr::memmem::find_iter(rest, start).count() > 1 {
        return Err(damaged("a record in it is cut short"));
    }
    let mut urls = Vec::new();
    match if is_gzipped {
        read_member(&mut rest, &mut urls)
    } else {
        read_record(&mut rest, &mut urls)
    } {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => Err(error),
        _ => Ok(()),
    }
}

fn read_member(stream: &mut impl BufRead, urls: &mut Vec<String>) -> io::Result<()> {
    if !stream.fill_buf()?.starts_with(b"\x1f") {
        return Err(damaged("it is not gzipped"));
    }
    let mut member = BufReader::new(GzDecoder::new(stream));
    let mut is_first = true;
    while !member
        .fill_buf()
        .map_err(|error| unless_first(is_first, error))?
        .is_empty()
    {
        read_record(&mut member, urls).map_err(|error| unless_first(is_first, error))?;
        is_first = is_first && member.fill_buf()?.is_empty();
    }
    Ok(())
}

/// Some tools put many records in one member. Cutting that off would lose whole ones.
fn unless_first(is_first: bool, error: io::Error) -> io::Error {
    if is_first || error.kind() != io::ErrorKind::UnexpectedEof {
        error
    } else {
        damaged("it is cut short")
    }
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
    urls.extend(url.filter(|_| is_response));
    Ok(())
}

/// With its line end, unless the stream stops first.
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
