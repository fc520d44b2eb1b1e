//! URLs reordered from general to specific.

use std::fmt;
use std::str::FromStr;

use smallvec::SmallVec;

use crate::parse::{parse, trim};
use crate::parts::{Parts, pieces, with_parts};
use crate::{Error, Labels, MAX_URL_BYTES, scan};

/// The part of a URL that a stem holds. Stems come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StemKind {
    /// `s:`
    Scheme,
    /// `t:`
    Port,
    /// `h:`, one label of the host.
    Host,
    /// `p:`, one segment of the path.
    Path,
    /// `q:`, the whole query.
    Query,
    /// `f:`
    Fragment,
    /// `u:`
    User,
    /// `w:`
    Password,
}

use StemKind::*;

const TAGS: [&str; 8] = ["s:", "t:", "h:", "p:", "q:", "f:", "u:", "w:"];

/// One step of an [`Lru`]. It displays with its tag, as `h:lemonde`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stem<'a> {
    /// The part of the URL that it holds.
    pub kind: StemKind,
    /// Its text, with `|` written `%7C`.
    pub value: &'a str,
}

impl<'a> Stem<'a> {
    #[inline(always)]
    fn read(text: &'a str) -> Option<Self> {
        let kind = match text.as_bytes() {
            [b's', b':', ..] => Scheme,
            [b't', b':', ..] => Port,
            [b'h', b':', ..] => Host,
            [b'p', b':', ..] => Path,
            [b'q', b':', ..] => Query,
            [b'f', b':', ..] => Fragment,
            [b'u', b':', ..] => User,
            [b'w', b':', ..] => Password,
            _ => return None,
        };
        Some(Self {
            kind,
            value: &text[2..],
        })
    }

    /// Whether the value would stay inside its own part of a URL.
    #[inline(always)]
    fn is_well_formed(&self) -> bool {
        let bytes = self.value.as_bytes();
        let is_one_segment = || scan::segment_length(bytes) == bytes.len();
        let lacks = |sign| scan::find(bytes, sign).is_none();
        match self.kind {
            Scheme => bytes.iter().all(u8::is_ascii_alphabetic),
            Port => self.value.parse::<u16>().is_ok(),
            Host => is_one_segment() && lacks(b'\\') && lacks(b'@'),
            Path => is_one_segment(),
            Query => lacks(b'#'),
            Fragment => true,
            User | Password => is_one_segment() && lacks(b'\\'),
        }
    }
}

impl fmt::Display for Stem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", TAGS[self.kind as usize], self.value)
    }
}

/// A URL reordered from general to specific, in the text form of ural and xan.
///
/// Parsing also takes Hyphe's form, where a public suffix is one stem.
///
/// ```
/// use linkweave_lru::Lru;
///
/// let lru: Lru = "s:https|h:co.uk|h:bbc|p:news|".parse()?;
/// assert_eq!(lru.to_url()?, "https://bbc.co.uk/news");
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "String", into = "String")
)]
pub struct Lru(String);

impl Lru {
    /// The LRU of the parsed URL. A path that is only `/` has no stem, so a site's LRU begins those of its pages.
    pub fn from_url(text: &str) -> Result<Self, Error> {
        let mut lru = String::with_capacity(text.len().min(MAX_URL_BYTES) + 32);
        Self::write_from_url(text, &mut lru)?;
        Ok(Self(lru))
    }

    /// Appends the text form of a URL's LRU. For most URLs it allocates nothing.
    pub fn write_from_url(text: &str, out: &mut String) -> Result<(), Error> {
        with_parts(text, |url| write_stems(url, out))
    }

    /// The URL that the stems spell. With no scheme stem it is `http`; with no path it ends at the host.
    pub fn to_url(&self) -> Result<String, Error> {
        let mut url = String::with_capacity(self.0.len());
        write_url(self.stems().map(Ok), &mut url)?;
        Ok(url)
    }

    /// Appends the URL that an LRU in text form spells. For most LRUs it allocates nothing.
    pub fn write_to_url(text: &str, out: &mut String) -> Result<(), Error> {
        write_url(checked_stems(text)?, out)
    }

    /// The stems, most general first.
    pub fn stems(&self) -> impl Iterator<Item = Stem<'_>> {
        self.0.split_terminator('|').filter_map(Stem::read)
    }

    /// The text form.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn looks_like(text: &str) -> bool {
        matches!(text.as_bytes(), [b's' | b't' | b'h', b':', next, ..] if *next != b'/')
    }

    pub(crate) fn has_scheme(&self) -> bool {
        self.0.starts_with("s:")
    }
}

impl FromStr for Lru {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let stems = checked_stems(text)?;
        let mut lru = String::with_capacity(text.len() + 1);
        for stem in stems {
            let Stem { kind, value } = stem?;
            write_stem(kind, value, &mut lru);
        }
        Ok(Self(lru))
    }
}

impl TryFrom<String> for Lru {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Lru> for String {
    fn from(lru: Lru) -> Self {
        lru.0
    }
}

impl fmt::Display for Lru {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[inline(always)]
fn write_stems(url: &Parts<'_>, out: &mut String) {
    write_stem(Scheme, url.scheme, out);
    if let Some(port) = url.port {
        write_stem(Port, &port.to_string(), out);
    }
    if url.is_address {
        write_stem(Host, url.host, out);
    } else {
        let mut end = url.host.len();
        for label in Labels::of(url.host) {
            let start = end - label.len();
            write_stem(Host, &url.host[start..end], out);
            end = start.saturating_sub(1);
        }
    }
    let mut write_escaped = |kind, value: &str| match url.may_have_bar {
        true => write_stem(kind, &value.replace('|', "%7C"), out),
        false => write_stem(kind, value, out),
    };
    if let Some(path) = url.path.get(1..).filter(|path| !path.is_empty()) {
        for segment in pieces(path, b'/') {
            write_escaped(Path, segment);
        }
    }
    let user = Some(url.user).filter(|user| !user.is_empty());
    for (kind, value) in [
        (Query, url.query),
        (Fragment, url.fragment),
        (User, user),
        (Password, url.password),
    ] {
        if let Some(value) = value {
            write_escaped(kind, value);
        }
    }
}

#[inline(always)]
fn write_stem(kind: StemKind, value: &str, out: &mut String) {
    out.push_str(TAGS[kind as usize]);
    out.push_str(value);
    out.push('|');
}

/// The stems of a text, each of which must be well formed and in its place.
#[inline(always)]
fn checked_stems(text: &str) -> Result<impl Iterator<Item = Result<Stem<'_>, Error>>, Error> {
    let text = trim(text);
    if text.is_empty() {
        return Err(Error::Empty);
    }
    // A one-byte stem of a URL takes three in an LRU.
    if text.len() > 3 * MAX_URL_BYTES {
        return Err(Error::TooLong);
    }
    let mut previous = None;
    let written = pieces(text.strip_suffix('|').unwrap_or(text), b'|');
    Ok(written.enumerate().map(move |(index, written)| {
        let in_order = |kind| previous < Some(kind) || (previous == Some(kind) && matches!(kind, Host | Path));
        let stem = Stem::read(written)
            .filter(|stem| in_order(stem.kind) && stem.is_well_formed())
            .ok_or_else(|| Error::BadStem {
                position: index + 1,
                stem: written.chars().take(60).collect(),
            })?;
        previous = Some(stem.kind);
        Ok(stem)
    }))
}

/// Appends nothing if it fails.
#[inline(always)]
fn write_url<'a>(stems: impl Iterator<Item = Result<Stem<'a>, Error>>, out: &mut String) -> Result<(), Error> {
    let start = out.len();
    let written = spell(stems, out).and_then(|()| match scan::plain(&out[start..]) {
        Some(plain) if plain.scheme.is_some() => Ok(()),
        _ => parse(&out[start..]).map(drop),
    });
    if written.is_err() {
        out.truncate(start);
    }
    written
}

#[inline(always)]
fn spell<'a>(stems: impl Iterator<Item = Result<Stem<'a>, Error>>, out: &mut String) -> Result<(), Error> {
    let mut stems = stems.peekable();
    let mut take = |kind| {
        stems
            .next_if(|stem| stem.as_ref().map_or(true, |stem| stem.kind == kind))
            .transpose()
    };
    out.push_str(take(Scheme)?.map_or("http", |scheme| scheme.value));
    out.push_str("://");
    let authority = out.len();
    let port = take(Port)?;
    let mut labels = SmallVec::<[&str; 8]>::new();
    while let Some(label) = take(Host)? {
        labels.push(label.value);
    }
    for (index, label) in labels.iter().rev().enumerate() {
        if index > 0 {
            out.push('.');
        }
        out.push_str(label);
    }
    if let Some(port) = port {
        out.extend([":", port.value]);
    }
    let path = out.len();
    while let Some(segment) = take(Path)? {
        out.push('/');
        out.push_str(segment.value);
    }
    for (kind, sign) in [(Query, '?'), (Fragment, '#')] {
        if let Some(stem) = take(kind)? {
            if out.len() == path {
                out.push('/');
            }
            out.push(sign);
            out.push_str(stem.value);
        }
    }
    let mut credentials = take(User)?.map(|user| user.value.to_owned()).unwrap_or_default();
    if let Some(password) = take(Password)? {
        credentials.extend([":", password.value]);
    }
    if !credentials.is_empty() {
        out.insert_str(authority, &(credentials + "@"));
    }
    // Whatever is left is out of order.
    stems.next().transpose()?;
    if labels.is_empty() {
        Err(url::ParseError::EmptyHost.into())
    } else {
        Ok(())
    }
}
