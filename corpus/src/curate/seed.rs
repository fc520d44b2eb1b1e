//! Reading the URLs that a user brings.

use std::fmt;

use linkweave_lru::{Boundary, Key, Prefix, parse, past_login, split_prefixes};
use linkweave_pages::{Url, page_address};

use crate::error::{ArgumentFault, Error, Result};
use crate::prefixes::{covers, cuts, key, user_prefix};
use crate::record::Tag;

/// What to make an entity of: usually one URL, though it may be all those of the entity.
///
/// ```
/// use linkweave_corpus::{Boundary, Seed};
///
/// let seed = Seed::with_boundary("https://earth.nasa.gov/topics", Boundary::Domain)?.tag("Kind", "agency");
/// assert_eq!(seed.prefixes()[0].to_string(), "nasa.gov");
/// assert_eq!(seed.name(), "Nasa.gov");
/// # Ok::<(), linkweave_corpus::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Seed {
    pub(crate) start_pages: Vec<String>,
    pub(crate) prefixes: Vec<Prefix>,
    /// The name that the user chose. `None` means that the name follows from the prefix.
    pub(crate) name: Option<String>,
    pub(crate) tags: Vec<Tag>,
    /// The start pages that came with a user or a password.
    pub(crate) logins: Vec<Url>,
    /// Whether crawls may reach the start pages' hosts at private addresses.
    pub(crate) gives_permission: bool,
}

/// The logins are left out, so that no password is shown.
impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seed")
            .field("start_pages", &self.start_pages)
            .finish_non_exhaustive()
    }
}

impl Seed {
    /// Makes a seed whose start page is this URL. The prefix is the URL without any home page such as `/index.html`.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::UnreadableSeed`] if the text is neither a URL nor a prefix.
    pub fn new(url: &str) -> Result<Self> {
        Self::with_boundary(url, Boundary::Auto)
    }

    /// Makes a seed whose prefix is the one that this rule cuts from the URL.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::UnreadableSeed`] if the text is neither a URL nor a prefix.
    pub fn with_boundary(url: &str, rule: Boundary) -> Result<Self> {
        Self::with_written_boundary(url, "", rule)
    }

    /// Makes a seed with a boundary as a user writes it in a table, which is a rule's name or a prefix of the URL.
    ///
    /// `default` is used if the boundary is empty, or is the prefix that would have been proposed.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the URL or the boundary cannot be read, or if the boundary does not cover the URL.
    pub fn with_written_boundary(urls: &str, boundary: &str, default: Boundary) -> Result<Self> {
        let pieces = split_prefixes(urls, None);
        let is_list = pieces.len() > 1 && pieces.iter().all(|piece| user_prefix(piece).is_ok());
        let mut seed = Self {
            start_pages: Vec::new(),
            prefixes: Vec::new(),
            name: None,
            tags: Vec::new(),
            logins: Vec::new(),
            gives_permission: true,
        };

        let pieces = if is_list { pieces } else { vec![urls.trim()] };
        for piece in pieces {
            let url = if piece.starts_with('*') {
                None
            } else {
                start_page(piece)
            };
            if let Some(url) = &url
                && let Some(key) = key(url.as_str())
            {
                let prefix = match written_boundary(boundary, &key)? {
                    WrittenBoundary::Gives(prefix) => prefix,
                    // In a list, the boundary may be meant for another of the URLs.
                    WrittenBoundary::DoesNotCover if !is_list => {
                        return Err(ArgumentFault::OutsideBoundary(boundary.trim().to_owned()).into());
                    }
                    WrittenBoundary::DoesNotCover | WrittenBoundary::Unchanged => default.cut(&key),
                };
                seed.prefixes.push(prefix);
                seed.start_pages.push(url.to_string());
                seed.logins.extend(login(piece));
            } else {
                seed.prefixes.push(user_prefix(piece).map_err(|_| unreadable(piece))?);
            }
        }
        Ok(seed)
    }

    /// Sets the entity's name.
    ///
    /// A name that would have been proposed for some boundary of the URL is ignored, so that the name follows the
    /// boundary.
    pub fn named(mut self, name: &str) -> Self {
        let name = name.trim();
        let first_page = self.start_pages.first().and_then(|url| key(url));
        let is_automatic = first_page.is_some_and(|key| cuts(&key).iter().any(|cut| cut.name() == name));
        self.name = (!name.is_empty() && !is_automatic).then(|| name.to_owned());
        self
    }

    /// Adds a value in a category.
    pub fn tag(self, category: &str, value: &str) -> Self {
        self.tagged([Tag::in_category(category, value)])
    }

    /// Adds these tags.
    pub fn tagged(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
        self.tags.extend(tags);
        self
    }

    /// Marks the seed as coming from someone else's export. It then gives no permission to reach a private address, and
    /// any password in it is dropped.
    pub fn foreign(self) -> Self {
        Self {
            gives_permission: false,
            logins: Vec::new(),
            ..self
        }
    }

    /// The entity's prefixes.
    pub fn prefixes(&self) -> &[Prefix] {
        &self.prefixes
    }

    /// The entity's name.
    pub fn name(&self) -> String {
        match &self.name {
            Some(name) => name.clone(),
            None => self.prefixes.first().map(Prefix::name).unwrap_or_default(),
        }
    }
}

fn unreadable(text: &str) -> Error {
    let may_hold_a_password = text.contains('@');
    let fault = ArgumentFault::UnreadableSeed {
        text: if may_hold_a_password {
            None
        } else {
            Some(text.to_owned())
        },
        cause: page_address(text).err(),
    };
    fault.into()
}

/// Reads a start page. A link to a platform's login form stands for the page behind the form.
fn start_page(text: &str) -> Option<Url> {
    page_address(past_login(parse(text).ok()?).as_str()).ok()
}

/// The URL with its user and password, if it has any.
pub(crate) fn login(text: &str) -> Option<Url> {
    parse(text)
        .ok()
        .filter(|url| !url.username().is_empty() || url.password().is_some())
}

/// What a boundary that the user wrote means for one URL.
enum WrittenBoundary {
    Gives(Prefix),
    /// It is empty, or is the prefix that would have been proposed.
    Unchanged,
    /// It has only prefixes that do not cover the URL.
    DoesNotCover,
}

fn written_boundary(text: &str, key: &Key<'_>) -> Result<WrittenBoundary> {
    if let Ok(rule) = text.trim().parse::<Boundary>() {
        return Ok(WrittenBoundary::Gives(rule.cut(key)));
    }
    if text.trim().is_empty() {
        return Ok(WrittenBoundary::Unchanged);
    }

    let mut covering = Vec::new();
    for piece in split_prefixes(text, None) {
        let prefix = user_prefix(piece).map_err(|_| ArgumentFault::UnknownBoundary(text.trim().to_owned()))?;
        if covers(&prefix, key) {
            covering.push(prefix);
        }
    }
    Ok(match covering.into_iter().max_by_key(Prefix::specificity) {
        Some(prefix) if prefix == Boundary::Auto.cut(key) => WrittenBoundary::Unchanged,
        Some(prefix) => WrittenBoundary::Gives(prefix),
        None => WrittenBoundary::DoesNotCover,
    })
}
