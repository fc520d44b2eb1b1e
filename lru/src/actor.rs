//! Who is behind a URL.

use crate::domain::domain_of;
use crate::parse::trim;
use crate::prefix::ONLY;
use crate::sites::may_name_a_user;
use crate::{Boundary, Error, Key, Prefix, Rules, scan};

/// The account or the blog that a URL is in, or else its registered domain: what a corpus would discover for it.
///
/// A copy counts for its original. This is the actor's name, and [`Key::actor`] gives its prefix: for a host's own
/// pages, such as `tumblr.com/about`, that prefix leaves out the blogs under it.
///
/// ```
/// use linkweave_lru::actor;
///
/// assert_eq!(actor("https://x.com/NASA/status/1?s=20")?, "twitter.com/nasa");
/// assert_eq!(actor("https://open.substack.com/pub/ada/p/rivers")?, "ada.substack.com");
/// assert_eq!(actor("https://web.archive.org/web/2020/https://abonnes.lemonde.fr/a")?, "lemonde.fr");
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
pub fn actor(text: &str) -> Result<String, Error> {
    let mut actor = String::new();
    write_actor(text, &mut actor)?;
    Ok(actor)
}

/// Appends what [`actor`] gives. For most URLs it allocates nothing.
pub fn write_actor(text: &str, out: &mut String) -> Result<(), Error> {
    if let Some(plain) = scan::plain(trim(text))
        && plain.site().is_none()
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

impl Key<'_> {
    /// The prefix of the account or the blog that this URL is in, or else of its registered domain.
    pub fn actor(&self) -> Prefix {
        Boundary::account(self).unwrap_or_else(|| Boundary::Domain.cut(self))
    }
}
