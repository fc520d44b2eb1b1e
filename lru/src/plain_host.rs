//! Reading a host once for all the URLs that have it.

use crate::parse::trim;
use crate::scan::{self, Dots, TailKind, tail_kind};
use crate::sites::{self, Known, Site, may_name_a_user};
use crate::tail::written_segments;
use crate::{Key, Labels, MAX_URL_BYTES, Rules, Scheme, Tail};

/// A text cut where its host would end if it were a plain URL. Nothing has been checked yet.
#[derive(Debug, Clone, Copy, Default)]
pub struct SplitUrl<'a> {
    pub(crate) text: &'a str,
    host: &'a str,
    tail: &'a str,
    scheme: Option<Scheme>,
    padded_host: [u8; 32],
}

impl<'a> SplitUrl<'a> {
    /// Gives nothing if the host has 32 bytes or more, or the text is too long to be a URL.
    #[inline(always)]
    pub fn new(text: &'a str) -> Option<Self> {
        let text = trim(text);
        let (scheme, rest) = scan::without_scheme(text)?;
        let (length, padded_host) = scan::padded_host(rest)?;
        let (host, tail) = rest.split_at_checked(length)?;
        (text.len() <= MAX_URL_BYTES).then_some(Self {
            text,
            host,
            tail,
            scheme,
            padded_host,
        })
    }

    /// The host as it is written, then slashes. It is quick to hash and to compare.
    #[inline(always)]
    pub fn padded_host(&self) -> &[u8; 32] {
        &self.padded_host
    }

    /// The scheme, if the text has one.
    #[inline(always)]
    pub fn scheme(&self) -> Option<Scheme> {
        self.scheme
    }

    /// The host's labels from the right, less `www`. Most often, they are those of the URL's key.
    #[inline(always)]
    pub fn likely_labels(&self) -> Labels<'a> {
        let host = self
            .host
            .get(4 * usize::from(self.padded_host.starts_with(b"www."))..)
            .unwrap_or_default();
        Labels::new(host, Dots::of_padded(&self.padded_host, self.host.len()))
    }

    /// The path's segments as they are written. Most often, they are those of the URL's key.
    #[inline(always)]
    pub fn likely_segments(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        written_segments(self.tail)
    }
}

/// What the table of sites says of a host. [`KeyReader::plain_host`](crate::KeyReader::plain_host) makes it, and its
/// methods take any URL that has the same [padded host](SplitUrl::padded_host).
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

    /// Whether the URL's key is its host's and its own tail, and it counts for no other address. If not, use
    /// [`Key::new`].
    #[inline(always)]
    pub fn leaves_alone(&self, url: &SplitUrl<'_>) -> bool {
        match self.site {
            None => self.rules.strict || !may_name_a_user(url.tail),
            Some(site) if !site.is_respelt => true,
            Some(site) => !self.has_wanted_posts && site.leaves_alone(self.subdomain(url), url.tail),
        }
    }

    /// Whether it is quick to see that the URL's [likely segments](SplitUrl::likely_segments) are its tail's.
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
