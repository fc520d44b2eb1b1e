//! URLs reordered from general to specific.

use std::fmt;
use std::str::FromStr;

use crate::parse::{bare_host, is_address, parse, trim};
use crate::{Error, MAX_URL_BYTES};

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

const KINDS: [StemKind; 8] = [Scheme, Port, Host, Path, Query, Fragment, User, Password];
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
    fn read(text: &'a str) -> Option<Self> {
        KINDS.into_iter().zip(TAGS).find_map(|(kind, tag)| Some(Self { kind, value: text.strip_prefix(tag)? }))
    }

    /// Whether the value would stay inside its own part of a URL.
    fn is_well_formed(&self) -> bool {
        match self.kind {
            Scheme => self.value.bytes().all(|b| b.is_ascii_alphabetic()),
            Port => self.value.parse::<u16>().is_ok(),
            Host => !self.value.contains(['/', '\\', '?', '#', '@']),
            Path => !self.value.contains(['/', '?', '#']),
            Query => !self.value.contains('#'),
            Fragment => true,
            User | Password => !self.value.contains(['/', '\\', '?', '#']),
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
        let url = parse(text)?;
        let mut lru = Self(String::with_capacity(url.as_str().len() + 32));
        lru.push(Scheme, url.scheme());
        url.port().iter().for_each(|port| lru.push(Port, &port.to_string()));
        match bare_host(&url) {
            address if is_address(&url) => lru.push(Host, address),
            name => name.rsplit('.').for_each(|label| lru.push(Host, label)),
        }
        if url.path() != "/" {
            url.path_segments().into_iter().flatten().for_each(|segment| lru.push(Path, segment));
        }
        let user = Some(url.username()).filter(|user| !user.is_empty());
        for (kind, value) in
            [(Query, url.query()), (Fragment, url.fragment()), (User, user), (Password, url.password())]
        {
            value.iter().for_each(|value| lru.push(kind, value));
        }
        Ok(lru)
    }

    /// The URL that the stems spell. With no scheme stem it is `http`; with no path it ends at the host.
    pub fn to_url(&self) -> Result<String, Error> {
        let values = |kind| self.stems().filter(move |stem| stem.kind == kind).map(|stem| stem.value);
        let after = |sign: &str, kind| values(kind).flat_map(|value| [sign, value]).collect::<String>();
        let mut labels: Vec<_> = values(Host).collect();
        if labels.is_empty() {
            return Err(url::ParseError::EmptyHost.into());
        }
        labels.reverse();
        let credentials = after("", User) + &after(":", Password);
        let (path, ending) = (after("/", Path), after("?", Query) + &after("#", Fragment));
        let url = [
            values(Scheme).next().unwrap_or("http"),
            "://",
            &credentials,
            if credentials.is_empty() { "" } else { "@" },
            &labels.join("."),
            &after(":", Port),
            if path.is_empty() && !ending.is_empty() { "/" } else { &path },
            &ending,
        ]
        .concat();
        parse(&url)?;
        Ok(url)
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

    fn push(&mut self, kind: StemKind, value: &str) {
        self.0.push_str(TAGS[kind as usize]);
        for (index, piece) in value.split('|').enumerate() {
            self.0.push_str(if index == 0 { "" } else { "%7C" });
            self.0.push_str(piece);
        }
        self.0.push('|');
    }
}

impl FromStr for Lru {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = trim(text);
        if text.is_empty() {
            return Err(Error::Empty);
        }
        // A one-byte stem of a URL takes three in an LRU.
        if text.len() > 3 * MAX_URL_BYTES {
            return Err(Error::TooLong);
        }
        let (mut lru, mut previous) = (Self(String::with_capacity(text.len() + 1)), None);
        for (index, written) in text.split_terminator('|').enumerate() {
            let in_order = |kind| previous < Some(kind) || (previous == Some(kind) && matches!(kind, Host | Path));
            let stem = Stem::read(written)
                .filter(|stem| in_order(stem.kind) && stem.is_well_formed())
                .ok_or_else(|| Error::BadStem { position: index + 1, stem: written.chars().take(60).collect() })?;
            lru.push(stem.kind, stem.value);
            previous = Some(stem.kind);
        }
        Ok(lru)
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
