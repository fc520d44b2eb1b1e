//! Who is behind a URL.

use crate::boundary::Boundary;
use crate::domain::domain_of;
use crate::error::Error;
use crate::key::Key;
use crate::prefix::{ONLY, Prefix};
use crate::rules::Rules;
use crate::sites::{Known, may_name_a_user};
use crate::syntax::parse::trim;
use crate::syntax::scan;

/// The account or the blog that a URL is in, or else its registered domain: what a corpus would discover for it.
///
/// A copy counts for its original. The result is the actor's name; for its prefix, use [`Key::actor`]. The two differ
/// for a blog host's own pages, such as `tumblr.com/about`, whose prefix leaves out the blogs.
///
/// ```
/// use linkweave_lru::actor;
///
/// assert_eq!(actor("https://x.com/NASA/status/1?s=20")?, "twitter.com/nasa");
/// assert_eq!(actor("https://open.substack.com/pub/ada/p/rivers")?, "ada.substack.com");
/// assert_eq!(actor("https://web.archive.org/web/2020/https://abonnes.lemonde.fr/a")?, "lemonde.fr");
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
pub fn actor(text: &str) -> Result<String, Error> {
    let mut actor = String::new();
    write_actor(text, &mut actor)?;
    Ok(actor)
}

/// Appends what [`actor`] gives. For most URLs it allocates nothing.
///
/// # Errors
///
/// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()). Nothing is appended then.
pub fn write_actor(text: &str, out: &mut String) -> Result<(), Error> {
    if let Some(plain) = scan::plain(trim(text))
        && Known::find(plain.host, plain.labels()).is_none()
        && !may_name_a_user(plain.tail)
        && let Some(domain) = domain_of(plain.host)
    {
        out.push_str(domain);
        return Ok(());
    }

    let key = Key::new(text, Rules::default())?;
    let original = key.original();
    let prefix = original.as_ref().unwrap_or(&key).actor().to_string();
    out.push_str(prefix.strip_prefix(ONLY).unwrap_or(&prefix));
    Ok(())
}

impl<'a> Key<'a> {
    /// The prefix of the account or the blog that this URL is in, or else of its registered domain.
    pub fn actor(&self) -> Prefix {
        Boundary::account(self).unwrap_or_else(|| Boundary::Domain.cut(self))
    }

    /// The key by which a corpus gives a URL to an entity.
    ///
    /// A copy has the key of its original, and a page with several spellings has that of the usual one. A prefix that
    /// the user gave overrides both, if it names the copy's site or is closer to the URL as it is written. `given`
    /// must return the specificity of the longest such prefix that a key begins with, or 0 if there is none.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
    pub fn in_corpus(text: &'a str, given: impl Fn(&Key<'_>) -> usize) -> Result<Self, Error> {
        let key = Self::new(text, Rules::default())?;
        if key.is_rewritten()
            && let Ok(written) = Self::as_written(text, Rules::default())
        {
            let specificity = given(&written);
            if specificity > 0 && specificity > given(&key).max(key.actor().specificity()) {
                return Ok(written);
            }
        }
        match key.original() {
            Some(original) if !key.is_named_by(given(&key)) => Ok(original),
            _ => Ok(key),
        }
    }
}
