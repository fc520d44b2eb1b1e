//! A prefix as the stems that a URL must begin with.

use std::borrow::Cow;

use crate::parse::trim;
use crate::{Error, Key, Lru, Rules, Scheme, stored};

/// The part of the web that a text such as `lemonde.fr/economie` stands for.
///
/// It may be written as a URL, as an LRU, as `.uk` or `*.uk` for all that lies under a domain, or as
/// `only:github.io` for a host without its subdomains.
/// Two prefixes are equal when they cover the same URLs.
///
/// ```
/// use linkweave_lru::{Prefix, Rules};
///
/// let prefix = |text| Prefix::new(text, Rules::default()).unwrap();
/// assert_eq!(prefix("https://www.lemonde.fr/economie/"), prefix("s:http|h:fr|h:lemonde|p:economie|"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Prefix {
    origins: [Option<Origin>; 2],
    /// The stems end to end, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

type Origin = [u8; 3];

/// Where the text of a prefix comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    User,
    Stored,
}

pub(crate) const ONLY: &str = "only:";

impl Prefix {
    /// The stem that ends a prefix which covers its host but no subdomain.
    pub const HOST_ONLY: &'static [u8] = b"/";

    /// Reads a prefix.
    pub fn new(text: &str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, Source::User, |_, _| {})
    }

    /// Reads a prefix that was stored, perhaps by a release that knew fewer sites. It keeps a tracker, a wrapper or a
    /// login link that [`Prefix::new`] has since learnt to take out, so that it never widens.
    ///
    /// ```
    /// use linkweave_lru::{Prefix, Rules};
    ///
    /// assert_eq!(Prefix::new("a.example/?s_cid=1", Rules::default())?.to_string(), "a.example");
    /// assert_eq!(Prefix::stored("a.example/?s_cid=1", Rules::default())?.to_string(), "a.example/?s_cid=1");
    /// # Ok::<(), linkweave_lru::Error>(())
    /// ```
    pub fn stored(text: &str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, Source::Stored, |_, _| {})
    }

    /// `inspect` sees the prefix, and the key that it was made from.
    pub(crate) fn read(
        text: &str,
        rules: Rules,
        source: Source,
        inspect: impl FnOnce(&Self, &Key<'_>),
    ) -> Result<Self, Error> {
        let only = trim(text).strip_prefix(ONLY);
        let (url, any_scheme) = match only {
            Some(host) if !host.contains("://") => (format!("http://{host}").into(), true),
            _ => as_url(only.unwrap_or(trim(text)))?,
        };
        let key = match source {
            Source::User => Key::new(&url, rules)?,
            Source::Stored => stored::key(&url, rules)?,
        };
        let origin = |scheme| Some(Self::origin_stem(scheme, key.port()));
        let origins = match key.scheme().filter(|_| !any_scheme) {
            _ if !rules.strict => [None, None],
            Some(scheme) => [origin(scheme), None],
            None => [origin(Scheme::Http), origin(Scheme::Https)],
        };
        let mut prefix = Self {
            origins,
            bytes: Vec::with_capacity(url.len()),
            ends: Vec::with_capacity(8),
        };
        key.labels().for_each(|label| prefix.push(label));
        if let Some(port) = key.port().filter(|_| !rules.strict) {
            prefix.push(&Self::port_stem(port));
        }
        let (tail, host_stems) = (key.tail(), prefix.ends.len());
        for segment in tail.segments() {
            prefix.push(&segment);
        }
        if memchr::memchr2(b'?', b'#', key.raw_tail().as_bytes()).is_some() {
            let parameters = match source {
                Source::User => tail.parameters(),
                Source::Stored => stored::parameters(&key),
            };
            for stem in parameters.iter().map(Vec::as_slice).chain(tail.fragment().as_deref()) {
                prefix.push(stem);
            }
        }
        if prefix.ends.len() == host_stems && (only.is_some() || key.lost_label() && key.is_blog_portal()) {
            prefix.push(Self::HOST_ONLY);
        }
        inspect(&prefix, &key);
        Ok(prefix)
    }

    /// The stem lists that the prefix claims: one, or under strict rules one for each scheme that it allows.
    ///
    /// A list is the [origin stem](Self::origin_stem) if strict, the host's labels, the
    /// [port stem](Self::port_stem) if not strict, then the stems of the [`Tail`](crate::Tail).
    #[inline]
    pub fn stem_lists(&self) -> impl Iterator<Item = impl Iterator<Item = &[u8]>> {
        let lists = if self.origins[1].is_some() { 2 } else { 1 };
        self.origins[..lists]
            .iter()
            .map(|origin| origin.iter().map(|origin| &origin[..]).chain(self.stems()))
    }

    /// The stems from the host on: under the default rules, all of them.
    #[inline]
    pub fn stems(&self) -> impl Iterator<Item = &[u8]> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts
            .zip(&self.ends)
            .map(|(&start, &end)| &self.bytes[start as usize..end as usize])
    }

    /// Of two prefixes that a URL begins with, the more specific wins it.
    pub fn specificity(&self) -> usize {
        2 * self.ends.len() - usize::from(self.is_host_only())
    }

    /// Whether it is a host, with its subdomains.
    pub fn is_host(&self) -> bool {
        self.last_stem()
            .is_none_or(|last| !matches!(last, [b'/' | b'&' | b'#', ..]))
    }

    /// Whether it is a host, without its subdomains.
    pub fn is_host_only(&self) -> bool {
        self.last_stem() == Some(Self::HOST_ONLY)
    }

    /// Under strict rules, the stem that comes before the host.
    #[inline]
    pub fn origin_stem(scheme: Scheme, port: Option<u16>) -> [u8; 3] {
        let [high, low] = port.unwrap_or_default().to_be_bytes();
        [scheme as u8 * 2 + u8::from(port.is_some()), high, low]
    }

    /// Under default rules, the stem that follows an IP address or `localhost` with a port.
    #[inline]
    pub fn port_stem(port: u16) -> [u8; 3] {
        let [high, low] = port.to_be_bytes();
        [b':', high, low]
    }

    #[inline]
    pub(crate) fn last_stem(&self) -> Option<&[u8]> {
        let start = self.ends.len().checked_sub(2).map_or(0, |before| self.ends[before]);
        self.ends.last().map(|_| &self.bytes[start as usize..])
    }

    pub(crate) fn of_stems<'a>(stems: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut prefix = Self {
            origins: [None, None],
            bytes: Vec::with_capacity(32),
            ends: Vec::with_capacity(4),
        };
        stems.for_each(|stem| prefix.push(stem));
        prefix
    }

    #[inline]
    pub(crate) fn push(&mut self, stem: &[u8]) {
        self.bytes.extend_from_slice(stem);
        self.ends.push(self.bytes.len() as u32);
    }
}

/// The prefix as a URL, and whether that URL's scheme is only there to make it one.
fn as_url(text: &str) -> Result<(Cow<'_, str>, bool), Error> {
    if Lru::looks_like(text) {
        let lru: Lru = text.parse()?;
        return Ok((lru.to_url()?.into(), !lru.has_scheme()));
    }
    let text = text.strip_suffix("/*").unwrap_or(text);
    let (letters, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let (scheme, address) = rest
        .strip_prefix("://")
        .map_or((None, text), |address| (Some(letters), address));
    Ok(match address.strip_prefix("*.").or_else(|| address.strip_prefix('.')) {
        Some(domain) if domain.starts_with(char::is_alphabetic) || domain.contains('.') => (
            format!("{}://{domain}", scheme.unwrap_or("http")).into(),
            scheme.is_none(),
        ),
        _ => (text.into(), false),
    })
}
