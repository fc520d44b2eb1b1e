//! Finds the pages that a prefix may cover, without reading every URL.
//!
//! Here a site is the end of a host's name, which every host under it shares. A URL may be read as being on two sites,
//! as an archived copy is. So each page has a mark of 32 bits, made of two 16-bit hashes of sites.

use linkweave_lru::Prefix;

use crate::prefixes::readings;

/// Under a country's suffix, these would lump most of its sites together.
const SECOND_LEVELS: [&str; 12] = [
    "ac", "co", "com", "edu", "go", "gob", "gouv", "gov", "ne", "net", "or", "org",
];
/// The mark of a page that may be read as being on more than two sites.
const ANY_SITE: u32 = u32::MAX;
/// The number of different hashes.
const HASH_COUNT: usize = 1 << u16::BITS;

pub(super) fn mark(url: &str) -> u32 {
    let mut hashes = Vec::with_capacity(3);
    for key in readings(url) {
        let own = hash(site(key.host()).unwrap_or_default());
        if !hashes.contains(&own) {
            hashes.push(own);
        }
    }
    match hashes[..] {
        [] => 0,
        [only] => (u32::from(only) << 16) | u32::from(only),
        [first, second] => (u32::from(first) << 16) | u32::from(second),
        _ => ANY_SITE,
    }
}

/// For each hash of a site, whether some prefixes may cover pages there.
pub(super) struct SiteFilter(Vec<bool>);

impl SiteFilter {
    pub fn new(prefixes: &[Prefix]) -> Self {
        let mut wanted = vec![false; HASH_COUNT];
        for prefix in prefixes {
            match site(&prefix.host()) {
                Some(site) => wanted[usize::from(hash(site))] = true,
                None => return Self(vec![true; HASH_COUNT]),
            }
        }
        Self(wanted)
    }

    pub fn admits(&self, mark: u32) -> bool {
        self.0[(mark >> 16) as usize] || self.0[(mark & 0xffff) as usize] || mark == ANY_SITE
    }
}

/// A host's last two labels, or three under a suffix such as `co.uk`. A shorter host has no site, and may cover any.
fn site(host: &str) -> Option<&str> {
    let mut labels = host.rsplit('.');
    let mut length = labels.next()?.len();
    let second = labels.next()?;
    length += second.len() + 1;
    if SECOND_LEVELS.contains(&second) {
        length += labels.next()?.len() + 1;
    }
    Some(&host[host.len() - length..])
}

/// FNV-1a, folded to 16 bits. The file keeps these hashes, so the function must not change.
fn hash(site: &str) -> u16 {
    let hash = site.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    (hash ^ (hash >> 16)) as u16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prefixes::user_prefix;

    #[test]
    fn a_prefix_admits_the_pages_that_it_may_cover_and_few_others() {
        let admits = |prefix, url| SiteFilter::new(&[user_prefix(prefix).unwrap()]).admits(mark(url));
        let copy = "https://web.archive.org/web/2020/https://b.example/news";
        for (prefix, url) in [
            ("bbc.co.uk", "https://www.news.bbc.co.uk/a"),
            (".co.uk", "https://bbc.co.uk/"),
            (".uk", "https://bbc.co.uk/"),
            ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a/b"),
            ("b.example", copy),
            ("archive.org", copy),
            ("twitter.com/nasa", "https://x.com/nasa"),
            ("youtube.com", "https://youtu.be/abcdefghijk"),
        ] {
            assert!(admits(prefix, url), "{prefix} {url}");
        }
        assert!(!admits("bbc.co.uk", "https://itv.co.uk/") && !admits("a.example", copy));
    }
}
