//! Reading a host once for all the URLs that have it.
//!
//! A matcher of many URLs splits each into a [`SplitUrl`], and keeps a [`PlainHost`] for each [`WrittenHost`] that it
//! has met. A plain host is a name in lower-case ASCII, with no port and no user.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::error::MAX_URL_BYTES;
use crate::key::{Key, KeyStem, LabelStems, Tail, written_segments};
use crate::rules::Rules;
use crate::sites::{self, Known, Site, may_name_a_user};
use crate::syntax::labels::{Dots, Labels};
use crate::syntax::parse::{Scheme, trim};
use crate::syntax::scan::{self, TailKind, tail_kind};
use crate::syntax::simd::WINDOW;

/// The host of a [`SplitUrl`] exactly as it is written, in a form that is quick to copy, compare and hash.
///
/// The default value equals the host of no URL, so it can mark an empty slot in a cache.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct WrittenHost(
    /// The host, padded with at least one slash. The default has only zeros.
    [u8; WINDOW],
);

impl Hash for WrittenHost {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        for &word in self.0.as_chunks().0 {
            state.write_u64(u64::from_le_bytes(word));
        }
    }
}

impl fmt::Debug for WrittenHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let padded = String::from_utf8_lossy(&self.0);
        f.debug_tuple("WrittenHost")
            .field(&padded.trim_end_matches(['/', '\0']))
            .finish()
    }
}

/// A text cut where its host would end if it were a plain URL. Nothing has been checked yet.
#[derive(Debug, Clone, Copy, Default)]
pub struct SplitUrl<'a> {
    pub(crate) text: &'a str,
    host: &'a str,
    tail: &'a str,
    scheme: Option<Scheme>,
    written_host: WrittenHost,
}

impl<'a> SplitUrl<'a> {
    /// Splits a text. It gives `None` if the host has 32 bytes or more, or the text is too long for a URL.
    #[inline(always)]
    pub fn new(text: &'a str) -> Option<Self> {
        let text = trim(text);
        let (scheme, rest) = scan::without_scheme(text)?;
        let (length, padded_host) = scan::padded_host(rest)?;
        let (host, tail) = rest.split_at_checked(length)?;
        if text.len() > MAX_URL_BYTES {
            return None;
        }
        Some(Self {
            text,
            host,
            tail,
            scheme,
            written_host: WrittenHost(padded_host),
        })
    }

    /// The host as it is written.
    #[inline(always)]
    pub fn written_host(&self) -> &WrittenHost {
        &self.written_host
    }

    /// The scheme, if the text has one.
    #[inline(always)]
    pub fn scheme(&self) -> Option<Scheme> {
        self.scheme
    }

    /// The host's labels from the right, without `www`. Most often, they are those of the URL's key.
    #[inline(always)]
    pub fn likely_labels(&self) -> impl Iterator<Item = KeyStem<'a>> + use<'a> {
        let padded = &self.written_host.0;
        let start = "www.".len() * usize::from(padded.starts_with(b"www."));
        let host = self.host.get(start..).unwrap_or_default();
        LabelStems(Labels::new(host, Dots::of_padded(padded, self.host.len())))
    }

    /// The path's segments as they are written. Most often, they are those of the URL's key.
    #[inline(always)]
    pub fn likely_segments(&self) -> impl Iterator<Item = KeyStem<'a>> + use<'a> {
        written_segments(self.tail)
    }
}

/// What the table of sites says of a host. [`KeyReader::plain_host`](crate::KeyReader::plain_host) makes it, and its
/// methods take any URL that has the same [written host](SplitUrl::written_host).
#[derive(Debug, Clone, Copy, Default)]
pub struct PlainHost {
    site: Option<&'static Site>,
    /// Where the subdomain starts and ends in the host as it is written.
    subdomain: (u8, u8),
    /// The site's own tracking parameters and routes hold here.
    is_ruled: bool,
    has_wanted_posts: bool,
    rules: Rules,
}

impl PlainHost {
    /// `written` is the site that the URL's host was found on, and `key` has that site's main host.
    #[inline(always)]
    pub(crate) fn new(url: &SplitUrl<'_>, written: Option<Known>, key: &Key<'_>, seeks_posts: bool) -> Self {
        let rules = key.rules();
        let (Some(written), Some(main)) = (written, key.known()) else {
            return Self {
                rules,
                ..Self::default()
            };
        };
        let end = written.subdomain(url.host).len();
        let start = end.saturating_sub(main.subdomain(key.host()).len());
        Self {
            site: Some(main.site),
            subdomain: (start as u8, end as u8),
            is_ruled: main.ruling(key.host()).is_some(),
            has_wanted_posts: seeks_posts && !main.site.posts.is_empty(),
            rules,
        }
    }

    /// Whether no rule applies to the URL. Its key then has this host's labels and the URL's own tail, and it counts
    /// for no other address. Otherwise, use [`Key::new`].
    #[inline(always)]
    pub fn leaves_alone(&self, url: &SplitUrl<'_>) -> bool {
        match self.site {
            None => self.rules.strict || !may_name_a_user(url.tail),
            Some(site) if !site.is_respelt => true,
            Some(site) => !self.has_wanted_posts && site.leaves_alone(self.subdomain(url), url.tail),
        }
    }

    /// Whether the URL's [likely segments](SplitUrl::likely_segments) are certainly those of its tail. The test is
    /// quick, and may be false even when they are.
    #[inline(always)]
    pub fn keeps_segments(&self, url: &SplitUrl<'_>) -> bool {
        let may_respell = self.rules.ignore_case
            || may_name_a_user(url.tail)
            || self.site.is_some_and(|site| site.any_case || site.hashbang_paths);
        !may_respell && tail_kind(url.tail) == TailKind::Literal
    }

    /// As [`Key::tail`].
    #[inline(always)]
    pub fn tail<'a>(&self, url: &SplitUrl<'a>) -> Tail<'a> {
        Tail::new(url.tail, self.site.filter(|_| self.is_ruled), self.rules)
    }

    /// As [`Key::is_short_link`].
    #[inline(always)]
    pub fn is_short_link(&self, url: &SplitUrl<'_>) -> bool {
        match self.site {
            Some(site) => site.may_shorten() && site.is_short_link(self.subdomain(url), url.tail),
            None => self.rules.strict && sites::is_short_link(url.host, url.tail),
        }
    }

    #[inline(always)]
    fn subdomain<'a>(&self, url: &SplitUrl<'a>) -> &'a str {
        let (start, end) = self.subdomain;
        url.host.get(usize::from(start)..usize::from(end)).unwrap_or_default()
    }
}
