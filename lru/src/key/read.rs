//! Reading a text as a key, and following the table's rules to its usual spelling.

use std::borrow::Cow;

use super::Key;
use crate::error::Error;
use crate::mirrors::strip_mirror_labels;
use crate::rules::Rules;
use crate::sites::{Action, Known, MAX_STEPS, Next, may_name_a_user};
use crate::syntax::labels::Dots;
use crate::syntax::parse::{Written, parse_written, trim};
use crate::syntax::scan::{self, Plain};

/// All the ways of spelling an address that count as that address.
pub(super) const SPELLINGS: &[Action] = &[
    Action::Wrapper,
    Action::ShortForm,
    Action::Same,
    Action::Login,
    Action::View,
];

impl<'a> Key<'a> {
    /// Reads a URL. Wrappers, short forms and login links count for the page that they lead to.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
    pub fn new(text: &'a str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, SPELLINGS)
    }

    /// Reads a URL for a crawler, as the page that a request for it would give. Unlike [`Key::new`], it does not take
    /// a login link for its target, nor one server's view of an account for the account.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
    pub fn live(text: &'a str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, &[Action::Wrapper, Action::ShortForm, Action::Same])
    }

    /// Reads a URL with its path as it is written: `youtu.be/ID` stays on `youtu.be`. Aliases and wrappers still count.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
    pub fn as_written(text: &'a str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, &[Action::Wrapper])
    }

    /// Gives what [`Key::new`] gives, but always uses the `url` crate. Tests compare the fast path with it.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
    pub fn parsed(text: &str, rules: Rules) -> Result<Key<'static>, Error> {
        Self::parse(text, rules, SPELLINGS)
    }

    /// Reads a URL, and follows the table's rules of these kinds.
    pub(crate) fn read(text: &'a str, rules: Rules, actions: &[Action]) -> Result<Self, Error> {
        let Some(plain) = scan::plain(trim(text)) else {
            return Self::parse(text, rules, actions);
        };
        let mut key = Self::borrowing(&plain, plain.host, plain.dots, rules);
        if rules.strict {
            return Ok(key);
        }
        key.take_main_host(site_of(&plain));
        Ok(key.follow(actions))
    }

    /// The key of a URL that needs neither the `url` crate nor the table's rules.
    ///
    /// With `seeks_posts`, a URL on a site that has posts always needs the rules, and so gives `None`.
    #[inline(always)]
    pub(crate) fn plain(
        text: &'a str,
        rules: Rules,
        seeks_posts: bool,
        is_suffix: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let plain = scan::plain(trim(text))?;
        let mut host = plain.host;
        let mut dots = plain.dots;
        let mut known = None;
        if !rules.strict {
            known = site_of(&plain);
            match known {
                Some(found) if found.site.is_respelt => {
                    let (usual, main) = usual_host(found, host, plain.tail, seeks_posts)?;
                    host = usual;
                    dots = Dots::of(usual);
                    known = Some(main);
                }
                None if may_name_a_user(plain.tail) => return None,
                _ => host = strip_mirror_labels(host, is_suffix),
            }
        }

        let mut key = Self::borrowing(&plain, host, dots, rules);
        key.known = known;
        Some(key)
    }

    /// The key of a plain URL before any of the table's rules, and the site that its host is on as it is written.
    #[inline(always)]
    pub(crate) fn of_plain_host(
        text: &'a str,
        rules: Rules,
        is_suffix: impl Fn(&str) -> bool,
    ) -> Option<(Self, Option<Known>)> {
        let plain = scan::plain(text)?;
        let known = if rules.strict { None } else { site_of(&plain) };
        let host = if rules.strict || known.is_some() {
            plain.host
        } else {
            strip_mirror_labels(plain.host, is_suffix)
        };

        let mut key = Self::borrowing(&plain, host, plain.dots, rules);
        if known.is_some() {
            key.take_main_host(known);
        }
        Some((key, known))
    }

    /// A key that borrows the tail of a plain URL, and has `host` in place of the URL's own.
    #[inline(always)]
    fn borrowing(plain: &Plain<'a>, host: &'a str, dots: Dots, rules: Rules) -> Self {
        let mut key = Self::bare(
            Cow::Borrowed(host),
            Cow::Borrowed(plain.tail),
            dots,
            plain.scheme,
            rules,
        );
        key.lost_label = host.len() < plain.host.len();
        key
    }

    #[cold]
    fn parse(text: &str, rules: Rules, actions: &[Action]) -> Result<Key<'static>, Error> {
        let on_bluesky = if rules.strict { None } else { from_at_uri(trim(text)) };
        let Written { url, has_scheme } = parse_written(on_bluesky.as_deref().unwrap_or(text))?;
        let key = Key::of_url(&url, has_scheme, rules);

        // The fast path does not look behind dot segments for `/@`, and the two paths must agree.
        let fast_path_skips_rules =
            key.known.is_none() && scan::plain(trim(text)).is_some_and(|plain| !may_name_a_user(plain.tail));
        Ok(if fast_path_skips_rules {
            key
        } else {
            key.follow(actions)
        })
    }

    /// Applies rules of these kinds until none applies. A nest deeper than [`MAX_STEPS`] leaves the key unchanged.
    pub(crate) fn follow(self, actions: &[Action]) -> Self {
        if self.site().is_none_or(|(site, _)| !site.has_rules()) {
            return self;
        }
        let Some(mut key) = self.follow_once(actions) else {
            return self;
        };
        for _ in 0..MAX_STEPS {
            match key.follow_once(actions) {
                Some(next) => key = next,
                None => return key,
            }
        }
        self
    }

    /// The key that the first fitting rule of these kinds leads to.
    pub(super) fn follow_once(&self, actions: &[Action]) -> Option<Key<'static>> {
        let (site, subdomain) = self.site()?;
        let tail = self.tail();
        let (action, next) = site.rewrite(&site.place(subdomain, tail.text()), self.host(), actions)?;
        let mut key = self.moved_to(next)?;
        key.is_rewritten = self.is_rewritten || !matches!(action, Action::Wrapper | Action::Copy);
        Some(key)
    }

    /// The key of a rule's target. It has this key's rules, and this key's scheme if it has none of its own.
    pub(super) fn moved_to(&self, next: Next) -> Option<Key<'static>> {
        match next {
            Next::Parsed(url) => {
                let has_scheme = true;
                Some(Key::of_url(&url, has_scheme, self.rules))
            }
            Next::Whole(mut url) | Next::Plain(mut url) => {
                let plain = scan::plain(&url)?;
                let scheme = plain.scheme.or(self.scheme);
                let host = plain.host.to_owned();
                // What is left is the tail, which saves an allocation.
                url.drain(..url.len() - plain.tail.len());
                Some(Key::on_host(Cow::Owned(host), Cow::Owned(url), scheme, self.rules))
            }
        }
    }
}

#[inline(always)]
fn site_of(plain: &Plain<'_>) -> Option<Known> {
    Known::find(plain.host, plain.labels())
}

/// The main host and the site of a URL to which no rule applies. It gives `None` if a rule may apply, or if the main
/// host would need an allocation.
#[inline(never)]
fn usual_host<'a>(known: Known, host: &'a str, tail: &str, seeks_posts: bool) -> Option<(&'a str, Known)> {
    let host = known.without_mirrors(host);
    let subdomain = known.subdomain(host);
    let (host, known) = match known.main() {
        Some(main) if subdomain.is_empty() => (main.site.domain, main),
        Some(_) => return None,
        None => (host, known),
    };
    let may_be_post = seeks_posts && !known.site.posts.is_empty();
    (!may_be_post && known.site.leaves_alone(subdomain, tail)).then_some((host, known))
}

/// The web address of a Bluesky account or post that is written `at://ada.example/app.bsky.feed.post/ID`.
fn from_at_uri(text: &str) -> Option<String> {
    let address = text.strip_prefix("at://").filter(|address| !address.is_empty())?;
    Some(format!("https://bsky.app/profile/{address}"))
}
