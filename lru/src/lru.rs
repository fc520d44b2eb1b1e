//! URLs reordered from general to specific.

use std::fmt;
use std::str::FromStr;

use smallvec::SmallVec;

use crate::error::{Error, MAX_URL_BYTES};
use crate::syntax::labels::Labels;
use crate::syntax::parse::{parse, trim};
use crate::syntax::parts::{Parts, pieces, with_parts};
use crate::syntax::{scan, simd};

/// The part of a URL that a stem holds. Stems come in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(clippy::exhaustive_enums, reason = "the text form of an LRU has exactly these tags")]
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

use StemKind::{Fragment, Host, Password, Path, Port, Query, Scheme, User};

/// An LRU is longer than its URL by its tags and bars. This is enough room for most.
const ROOM_FOR_TAGS: usize = 32;
/// A one-byte stem of a URL takes three bytes in an LRU.
const MAX_LRU_BYTES: usize = 3 * MAX_URL_BYTES;
/// How many characters of a bad stem an error shows.
const SHOWN_CHARS: usize = 60;

/// In the order of [`StemKind`].
const TAGS: [&str; 8] = ["s:", "t:", "h:", "p:", "q:", "f:", "u:", "w:"];

/// One step of an [`Lru`]. It displays with its tag, as `h:lemonde`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(
    clippy::exhaustive_structs,
    reason = "a stem is a tag and a value, by the format of LRUs"
)]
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
        let is_one_segment = || simd::segment_length(bytes) == bytes.len();
        let lacks = |sign| simd::find(bytes, sign).is_none();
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
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
    pub fn from_url(text: &str) -> Result<Self, Error> {
        let mut lru = String::with_capacity(text.len().min(MAX_URL_BYTES) + ROOM_FOR_TAGS);
        Self::write_from_url(text, &mut lru)?;
        Ok(Self(lru))
    }

    /// Appends the text form of a URL's LRU. For most URLs it allocates nothing.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()). Nothing is appended then.
    pub fn write_from_url(text: &str, out: &mut String) -> Result<(), Error> {
        with_parts(text, |url| write_stems(url, out))
    }

    /// The URL that the stems spell. With no scheme stem it is `http`; with no path it ends at the host.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::Invalid`] if there is no valid host, with [`Error::NotWeb`] if the scheme is neither `http`
    /// nor `https`, and with [`Error::TooLong`] if the URL would pass the limit.
    pub fn to_url(&self) -> Result<String, Error> {
        let mut url = String::with_capacity(self.0.len());
        write_url(self.stems().map(Ok), &mut url)?;
        Ok(url)
    }

    /// Appends the URL that an LRU in text form spells. For most LRUs it allocates nothing.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::Empty`] or [`Error::BadStem`] if the text is not an LRU, and otherwise as
    /// [`to_url`](Self::to_url) does. Nothing is appended then.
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

    /// Whether a text begins like an LRU, and not like a URL.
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

impl AsRef<str> for Lru {
    fn as_ref(&self) -> &str {
        &self.0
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

    let mut write_escaped = |kind, value: &str| {
        if url.may_have_bar {
            write_stem(kind, &value.replace('|', "%7C"), out);
        } else {
            write_stem(kind, value, out);
        }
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
    if text.len() > MAX_LRU_BYTES {
        return Err(Error::TooLong);
    }

    let mut previous = None;
    let mut written = pieces(text.strip_suffix('|').unwrap_or(text), b'|').enumerate();
    Ok(std::iter::from_fn(move || {
        let (index, text) = written.next()?;
        match Stem::read(text) {
            Some(stem) if may_follow(previous, stem.kind) && stem.is_well_formed() => {
                previous = Some(stem.kind);
                Some(Ok(stem))
            }
            _ => Some(Err(Error::BadStem {
                position: index + 1,
                stem: text.chars().take(SHOWN_CHARS).collect(),
            })),
        }
    }))
}

/// Stems come in the order of their kinds, and only labels and segments repeat.
#[inline(always)]
fn may_follow(previous: Option<StemKind>, kind: StemKind) -> bool {
    previous < Some(kind) || (previous == Some(kind) && matches!(kind, Host | Path))
}

/// Appends the URL that the stems spell, or nothing if it is not a valid one.
#[inline(always)]
fn write_url<'a>(stems: impl Iterator<Item = Result<Stem<'a>, Error>>, out: &mut String) -> Result<(), Error> {
    let start = out.len();
    let result = spell_url(stems, out).and_then(|()| check_url(&out[start..]));
    if result.is_err() {
        out.truncate(start);
    }
    result
}

#[inline(always)]
fn check_url(url: &str) -> Result<(), Error> {
    let is_plain = scan::plain(url).is_some_and(|plain| plain.scheme.is_some());
    if !is_plain {
        parse(url)?;
    }
    Ok(())
}

/// Appends the stems in the order of a URL. If it fails, it may have appended some.
#[inline(always)]
fn spell_url<'a>(stems: impl Iterator<Item = Result<Stem<'a>, Error>>, out: &mut String) -> Result<(), Error> {
    let mut stems = stems.peekable();
    // Takes the next stem if it is of this kind. An error is always taken.
    let mut take = |kind| {
        stems
            .next_if(|stem| stem.as_ref().map_or(true, |stem| stem.kind == kind))
            .transpose()
    };

    out.push_str(take(Scheme)?.map_or("http", |scheme| scheme.value));
    out.push_str("://");
    let host_start = out.len();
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

    let path_start = out.len();
    while let Some(segment) = take(Path)? {
        out.push('/');
        out.push_str(segment.value);
    }
    for (kind, sign) in [(Query, '?'), (Fragment, '#')] {
        if let Some(stem) = take(kind)? {
            if out.len() == path_start {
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
        out.insert_str(host_start, &(credentials + "@"));
    }

    // Whatever is left is out of order.
    stems.next().transpose()?;
    if labels.is_empty() {
        Err(url::ParseError::EmptyHost.into())
    } else {
        Ok(())
    }
}
