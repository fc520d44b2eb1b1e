//! One entry of the table of sites.

use super::pattern::{Pattern, Piece, Place, Reserved};
use super::rule::{Action, Next, Rule};
use crate::syntax::clean_tail::{CleanTail, Hashbang};

/// What is special about one domain and its subdomains. `docs/sites.md` explains the keys behind these fields.
#[derive(Debug)]
pub(crate) struct Site {
    pub domain: &'static str,
    pub(super) name: &'static str,
    /// What follows the name, or `*` for any country's domain (`fr`, `co.uk`, `com.br`).
    pub(super) suffix: &'static str,
    /// The position of the site that this one is another name for.
    pub(super) alias_of: Option<usize>,
    /// Its URLs may have other spellings: it is an alias, or has mirrors, rules, owners or posts.
    pub is_respelt: bool,
    /// Subdomains that only choose a language or a device. `?` stands for any letter.
    pub(super) mirrors: &'static [&'static str],
    /// Subdomains belong to different people.
    pub hosts_blogs: bool,
    /// An account's name is the same in any case.
    pub any_case: bool,
    /// `/#!/` starts a path.
    pub hashbang_paths: bool,
    /// All the paths of its main host redirect to addresses that only a request can tell.
    pub(super) shortens: bool,
    pub(super) short_links: &'static [Pattern],
    /// The names of the site's own pages, which no account has.
    pub(super) reserved_words: &'static [&'static str],
    pub(super) reserved_forms: &'static [&'static [Piece]],
    pub accounts: &'static [Pattern],
    /// Each with the number of the placeholder that identifies the post.
    pub posts: &'static [(Pattern, usize)],
    pub(super) rules: &'static [Rule],
    /// Whether any of the rules is for a copy.
    pub has_copies: bool,
    /// Rules that lead from a page to the account that may have made it.
    pub owners: &'static [Rule],
    /// Parameters that only track here, though they mean something elsewhere.
    pub(super) tracking: &'static [&'static str],
    pub(super) tracks_on_subdomains: bool,
}

impl Site {
    /// A URL on this site, ready to be compared with its patterns. The tail must have no dot segment.
    #[inline]
    pub fn place<'a>(&self, subdomain: &'a str, tail: &'a str) -> Place<'a> {
        let reserved = Reserved {
            words: self.reserved_words,
            forms: self.reserved_forms,
        };
        Place::new(reserved, subdomain, tail)
    }

    /// False only if no rule of these kinds applies.
    pub fn may_rewrite(&self, place: &Place<'_>, actions: &[Action]) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.pattern.may_fit(place) && actions.contains(&rule.action) && rule.pattern.fits(place))
    }

    /// The first rule of these kinds that applies, and where it leads. `host` is the host that the place is on.
    pub fn rewrite(&self, place: &Place<'_>, host: &str, actions: &[Action]) -> Option<(Action, Next)> {
        for rule in self.rules {
            if rule.pattern.may_fit(place)
                && actions.contains(&rule.action)
                && let Some(next) = rule.apply(place, host)
            {
                return Some((rule.action, next));
            }
        }
        None
    }

    /// How many segments at the start of a path on the main host are the same in any case.
    pub fn folded_segments(&self, tail: &str) -> usize {
        if !self.any_case {
            return 0;
        }
        let place = self.place("", tail);
        for account in self.accounts {
            if account.prefix_length > 1 && account.fits(&place) && account.has_name() {
                return account.prefix_length;
            }
        }
        1
    }

    /// Whether no rule fits a URL, so that it is in its usual spelling and stands for no other.
    pub fn leaves_alone(&self, subdomain: &str, tail: &str) -> bool {
        if self.rules.is_empty() {
            return self.owners.is_empty();
        }
        let hashbang = if subdomain.is_empty() {
            hashbang_of(Some(self))
        } else {
            Hashbang::Fragment
        };
        let tail = CleanTail::new(tail, hashbang);
        let place = self.place(subdomain, &tail.text);
        !self.rules.iter().any(|rule| rule.pattern.fits(&place))
            && !self.owners.iter().any(|rule| rule.pattern.fits(&place))
    }

    /// This site, if its own tracking parameters and routes hold on this subdomain.
    pub fn ruling(&'static self, subdomain: &str) -> Option<&'static Self> {
        (self.tracks_on_subdomains || subdomain.is_empty()).then_some(self)
    }

    #[inline]
    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Whether it has any short links.
    #[inline]
    pub fn may_shorten(&self) -> bool {
        self.shortens || !self.short_links.is_empty()
    }

    pub fn is_short_link(&self, subdomain: &str, tail: &str) -> bool {
        let tail = CleanTail::new(tail, Hashbang::Fragment);
        let place = self.place(subdomain, &tail.text);
        (self.shortens && subdomain.is_empty() && place.has_path())
            || self.short_links.iter().any(|link| link.fits(&place))
    }

    pub(super) fn is_mirror(&self, subdomain: &str) -> bool {
        let is_alike = |(wanted, byte): (u8, u8)| wanted == byte || (wanted == b'?' && byte.is_ascii_lowercase());
        let is_named =
            |mirror: &&str| mirror.len() == subdomain.len() && mirror.bytes().zip(subdomain.bytes()).all(is_alike);
        self.mirrors.iter().any(is_named)
    }
}

/// What `/#!/` means on a site, or on a host that is not in the table.
#[inline(always)]
pub(crate) fn hashbang_of(site: Option<&Site>) -> Hashbang {
    match site {
        Some(site) if site.hashbang_paths => Hashbang::Path,
        _ => Hashbang::Fragment,
    }
}
