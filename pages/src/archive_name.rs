//! Telling an archive file by its name.

const ENDINGS: [&str; 4] = [".warc", ".arc", ".wat", ".wacz"];
/// What may follow those endings, from the last to the first.
/// Crawlers add `.open` or `.invalid` to a file that they have not closed.
const LATER_ENDINGS: [&str; 5] = [".open", ".invalid", ".gz", ".zst", ".zstd"];

/// Whether a file is named as a WARC, ARC, WAT or WACZ file, compressed or not.
pub fn is_archive_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut name = name.as_str();
    for ending in LATER_ENDINGS {
        name = name.strip_suffix(ending).unwrap_or(name);
    }
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}
