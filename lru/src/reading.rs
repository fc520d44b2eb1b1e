//! What the table of sites makes of a key: its usual spelling, and the other addresses that it may count for.

use std::borrow::Cow;

use crate::sites::{Action, MAX_STEPS, Next, Place, Site, may_name_a_user};
use crate::{Error, Key, Rules, public_suffix, scan};

/// All the ways of spelling an address that count as that address.
pub(crate) const SPELLINGS: &[Action] = &[
    Action::Wrapper,
    Action::ShortForm,
    Action::Same,
    Action::Login,
    Action::View,
];

/// One post, photo or video, which its platform knows by an id whatever else its URL says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Post {
    /// The platform's domain.
    pub platform: &'static str,
    /// The post's id there.
    pub id: String,
    /// The [specificity](crate::Prefix::specificity) of the prefix that ends where the URL has named the post.
    pub specificity: usize,
}

impl<'a> Key<'a> {
    /// Reads a URL for a crawler: as what a request for it would give. Unlike [`Key::new`], it does not take a login
    /// link for its target, nor one server's view of an account for the account.
    pub fn live(text: &'a str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, &[Action::Wrapper, Action::ShortForm, Action::Same])
    }

    /// Reads a URL with its path as it is written: `youtu.be/ID` stays on `youtu.be`. Aliases and wrappers still count.
    pub fn as_written(text: &'a str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, &[Action::Wrapper])
    }

    /// The key by which a corpus gives a URL to an entity. It is that of the original for a copy, and the usual
    /// spelling for a page that has several, unless a prefix that the user gave says otherwise.
    ///
    /// `given` tells the specificity of the longest such prefix that a key begins with, or 0.
    pub fn in_corpus(text: &'a str, given: impl Fn(&Key<'_>) -> usize) -> Result<Self, Error> {
        let key = Self::new(text, Rules::default())?;
        if key.is_rewritten()
            && let Ok(written) = Self::as_written(text, Rules::default())
            && let specificity @ 1.. = given(&written)
            && specificity > given(&key).max(key.actor().specificity())
        {
            return Ok(written);
        }
        match key.original() {
            Some(original) if !key.is_named_by(given(&key)) => Ok(original),
            _ => Ok(key),
        }
    }

    /// If this is a copy, such as the Wayback Machine's, the page that it is a copy of.
    pub fn original(&self) -> Option<Key<'static>> {
        self.known().filter(|known| known.site.has_copies)?;
        let mut original = self.step(&[Action::Copy])?.follow(SPELLINGS);
        for _ in 0..MAX_STEPS {
            match original.step(&[Action::Copy]) {
                Some(inner) => original = inner.follow(SPELLINGS),
                None => return Some(original),
            }
        }
        None
    }

    /// Whether a prefix of this specificity, which the URL begins with, names the URL's site and not only its suffix.
    /// A copy belongs to such a prefix, and not to its original.
    pub fn is_named_by(&self, specificity: usize) -> bool {
        specificity > 2 * public_suffix(self.host()).split('.').count()
    }

    /// Where the page would be in the accounts that may have made it: `github.com/ada` for `ada.github.io`.
    pub fn owners(&self) -> Vec<Key<'static>> {
        let Some(known) = self.known().filter(|known| !known.site.owners.is_empty()) else {
            return Vec::new();
        };
        let tail = self.tail();
        let place = Place::new(known.site, known.subdomain(self.host()), tail.text());
        let owners = known
            .site
            .owners
            .iter()
            .filter_map(|rule| rule.apply(&place, self.host()));
        owners
            .filter_map(|next| self.at(next))
            .map(|owner| owner.follow(SPELLINGS))
            .collect()
    }

    /// The post that the URL is in, on the platforms where a post has several addresses.
    pub fn post(&self) -> Option<Post> {
        let known = self.known().filter(|known| !known.site.posts.is_empty())?;
        let tail = self.tail();
        let place = Place::new(known.site, known.subdomain(self.host()), tail.text());
        known.site.posts.iter().find_map(|(pattern, number)| {
            let id = pattern.captures(&place)?.get(*number).to_owned();
            let id = if self.rules().ignore_case {
                id.to_ascii_lowercase()
            } else {
                id
            };
            let stems = self.labels().count() + pattern.segments.len() + pattern.parameters.len();
            Some(Post {
                platform: known.site.domain,
                id,
                specificity: 2 * stems,
            })
        })
    }

    /// The table's entry for this URL, and the URL's subdomain there.
    pub(crate) fn site(&self) -> Option<(&'static Site, &str)> {
        match self.known() {
            Some(known) => Some((known.site, known.subdomain(self.host()))),
            None if self.rules().strict || !may_name_a_user(self.raw_tail()) || self.is_address() => None,
            None => Some((Site::any_host(), "")),
        }
    }

    /// Applies rules of these kinds until none does. A nest past the limit is left whole.
    pub(crate) fn follow(self, actions: &[Action]) -> Self {
        if self.site().is_none_or(|(site, _)| !site.has_rules()) {
            return self;
        }
        let Some(mut key) = self.step(actions) else { return self };
        for _ in 0..MAX_STEPS {
            match key.step(actions) {
                Some(next) => key = next,
                None => return key,
            }
        }
        self
    }

    fn step(&self, actions: &[Action]) -> Option<Key<'static>> {
        let (site, subdomain) = self.site()?;
        let tail = self.tail();
        let (action, next) = Place::new(site, subdomain, tail.text()).step(self.host(), actions)?;
        let mut key = self.at(next)?;
        key.is_rewritten = self.is_rewritten || !matches!(action, Action::Wrapper | Action::Copy);
        Some(key)
    }

    fn at(&self, next: Next) -> Option<Key<'static>> {
        match next {
            Next::Parsed(url) => Some(Key::of_url(&url, true, self.rules())),
            Next::Whole(mut url) | Next::Plain(mut url) => {
                let plain = scan::plain(&url)?;
                let scheme = plain.scheme.or(self.scheme());
                let host = plain.host.to_owned();
                url.drain(..url.len() - plain.tail.len());
                Some(Key::on_host(Cow::Owned(host), Cow::Owned(url), scheme, self.rules()))
            }
        }
    }
}

/// The web address of a Bluesky account or post that is written `at://ada.example/app.bsky.feed.post/ID`.
pub(crate) fn from_at_uri(text: &str) -> Option<String> {
    let address = text.strip_prefix("at://").filter(|address| !address.is_empty())?;
    Some(format!("https://bsky.app/profile/{address}"))
}
