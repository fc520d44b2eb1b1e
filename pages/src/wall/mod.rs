//! Walls: logins, consent forms, browser checks and captive portals that stand in for the page asked for.
//!
//! Many links that lead to one place prove nothing, as they may lead to one article or to a site's new home. The
//! place's URL or its content must show what it is.

mod address;
mod content;

use percent_encoding::percent_decode_str;
use url::Url;

pub use address::asks_for_a_login;
pub(super) use address::names_a_wall;
use address::{is_on_the_local_network, names_an_item, plainly_names_a_wall};

/// With this many walls on one site, the crawler is being kept out. Fewer are normal: most sites have a page or two
/// behind a login.
pub const MANY_WALLS: usize = 3;

/// How the names begin of the parameters in which a wall notes where the visitor was going.
const RETURN_PARAMETERS: &[&str] = &[
    "back", "callback", "continue", "dest", "goto", "next", "orig", "redir", "return", "service", "userurl",
];

/// One redirect, with tests of what its two URLs show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "a redirect is two URLs and a status")]
pub struct Redirect<'a> {
    /// The URL asked for.
    pub from: &'a Url,
    /// Where it sends the visitor.
    pub to: &'a Url,
    /// The HTTP status, which is 200 for a refresh or a script.
    pub status: Option<u16>,
}

impl<'a> Redirect<'a> {
    /// A redirect from one URL to another, with its HTTP status.
    pub fn new(from: &'a Url, to: &'a Url, status: Option<u16>) -> Self {
        Self { from, to, status }
    }

    /// Whether the visitor was sent to a wall, so that this redirect says nothing of where the page is.
    ///
    /// `end` is the URL at which the redirects stop, and `end_is_wall` says whether the page there was read as a wall.
    pub(crate) fn ends_at_wall(self, end: &Url, end_is_wall: bool) -> bool {
        let is_diversion = |step: Redirect<'_>| step.names_a_wall() || (end_is_wall && step.is_doubtful());
        // A wall that hands out a cookie and sends the visitor on is only a detour.
        is_diversion(self) && is_diversion(Redirect { to: end, ..self })
    }

    /// Whether the redirect could lead to a wall: either its URLs show one, or the target's content might.
    pub fn may_end_at_wall(self) -> bool {
        self.names_a_wall() || self.is_doubtful()
    }

    /// Whether the URLs alone show a wall.
    pub fn names_a_wall(self) -> bool {
        if self.is_permanent() && !self.stays_on_its_site() {
            return plainly_names_a_wall(self.to) && !names_a_wall(self.from);
        }
        if names_a_wall(self.to) {
            return !names_a_wall(self.from);
        }
        let is_intercepted = is_on_the_local_network(self.to) && self.from.domain().is_some();
        !self.is_permanent() && (is_intercepted || (!self.keeps_the_path() && self.promises_a_return()))
    }

    /// Whether only the target's content can tell if it is a wall.
    ///
    /// A target with the same path, or with an article's address, is not in doubt. An article behind a paywall is still
    /// the article.
    pub fn is_doubtful(self) -> bool {
        !self.keeps_the_path() && !names_an_item(self.to) && (!self.is_permanent() || self.stays_on_its_site())
    }

    /// Whether both URLs have one registered domain.
    pub fn stays_on_its_site(self) -> bool {
        linkweave_lru::registered_domain(self.from) == linkweave_lru::registered_domain(self.to)
    }

    /// Whether this is a temporary redirect to the home page of the same site. Sites send unwanted visitors there.
    pub fn sends_home(self) -> bool {
        !self.is_permanent() && self.to.path() == "/" && self.from.path() != "/" && self.stays_on_its_site()
    }

    /// Whether its status is 301 or 308.
    pub fn is_permanent(self) -> bool {
        matches!(self.status, Some(301 | 308))
    }

    /// Whether both URLs have the same path, as when a site moves to https or to another domain.
    ///
    /// All home pages have the same path, so for them it counts only within one site.
    fn keeps_the_path(self) -> bool {
        let from = self.from.path().trim_end_matches('/');
        let to = self.to.path().trim_end_matches('/');
        from.eq_ignore_ascii_case(to) && (!from.is_empty() || self.stays_on_its_site())
    }

    /// Whether the target notes the page asked for, as in `/gate?next=/ada`.
    fn promises_a_return(self) -> bool {
        let path = percent_decode_str(self.from.path()).decode_utf8_lossy();
        let host = self.from.host_str().unwrap_or_default();
        let address = format!("{host}{}", path.trim_end_matches('/'));
        for (name, value) in self.to.query_pairs() {
            if !self.is_return_parameter(&name) {
                continue;
            }
            let value = percent_decode_str(&value).decode_utf8_lossy();
            if value.starts_with(&*path) || value.contains(&address) {
                return true;
            }
        }
        false
    }

    fn is_return_parameter(self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        // `redirected_from` only tells a new address where the visitor came from.
        if name.contains("from") {
            return false;
        }
        RETURN_PARAMETERS.iter().any(|start| name.starts_with(start)) || (name == "url" && !self.stays_on_its_site())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_diverted(from: &str, status: u16, to: &str, is_wall: bool) -> bool {
        let from = Url::parse(&format!("http://{from}")).unwrap();
        let to = Url::parse(&format!("http://{to}")).unwrap();
        Redirect::new(&from, &to, Some(status)).ends_at_wall(&to, is_wall)
    }

    #[test]
    fn urls_that_show_a_wall() {
        for to in [
            "b.example/unsupportedbrowser",
            "b.example/accounts/login/?next=/ada/",
            "b.example/i/flow/login",
            "b.example/en-GB/users/sign_in",
            "b.example/wp-login.php",
            "b.example/authwall?trk=x",
            "b.example/gate?returnTo=%2Fada",
            "consent.b.example/ml?hl=fr",
            "10.1.0.1/splash",
            "portal.example/welcome?url=http%3A%2F%2Fb.example%2Fada",
        ] {
            assert!(is_diverted("b.example/ada", 302, to, false), "{to}");
        }
        for to in [
            "b.example/ada-lovelace",
            "b.example/wiki/Login",
            "b.example/news/login-troubles-at-the-bank",
            "b.example/search?q=/ada",
            "new.example/",
            "b.example/new/ada?redirected_from=/ada",
            "b.example/consent.pdf",
            "ada.substack.com/p/consent",
            "consent.tumblr.com/",
            "login.example/",
            "wifi.b.example/2024/how-radio-works",
        ] {
            assert!(!is_diverted("b.example/ada", 302, to, false), "{to}");
        }
        assert!(!is_diverted("short.example/x", 301, "twitter.com/checkpoint", false));
        assert!(!is_diverted("b.example/login", 301, "www.b.example/login/", true));
    }

    #[test]
    fn content_decides_only_where_the_target_stands_in() {
        assert!(is_diverted("b.example/ada", 302, "b.example/gate", true));
        assert!(is_diverted("b.example/", 302, "portal.example/", true));
        assert!(!is_diverted("b.example/ada", 302, "b.example/gate", false));
        assert!(!is_diverted("b.example/ada", 302, "www.b.example/Ada/", true));
        assert!(!is_diverted("short.example/x", 301, "b.example/ada", true));
        assert!(!is_diverted(
            "short.example/x",
            302,
            "b.example/the-dam-comes-down",
            true
        ));
    }

    #[test]
    fn a_wall_that_sends_the_visitor_on_is_a_detour() {
        let [from, to, end] =
            ["/old", "/consent", "/new"].map(|path| Url::parse(&format!("http://a.example{path}")).unwrap());
        assert!(!Redirect::new(&from, &to, Some(302)).ends_at_wall(&end, false));
    }
}
