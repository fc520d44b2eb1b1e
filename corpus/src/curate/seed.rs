//! Reading the URLs that a user brings.

use std::fmt;

use linkweave_lru::words::quoted;
use linkweave_lru::{Boundary, Key, Prefix, has_known_suffix, parse, past_login, split_prefixes};
use linkweave_pages::{Url, page_address};

use crate::error::{Error, Result};
use crate::prefixes::{covers, cuts, key, written};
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
    /// Unless it is one that we would give.
    pub(crate) name: Option<String>,
    pub(crate) tags: Vec<Tag>,
    /// The start pages that came with a user or a password.
    pub(crate) logins: Vec<Url>,
    pub(crate) gives_leave: bool,
}

/// It shows no password.
impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seed")
            .field("start_pages", &self.start_pages)
            .finish_non_exhaustive()
    }
}

impl Seed {
    /// The URL becomes a start page, and less any home page such as `/index.html`, the prefix.
    pub fn new(url: &str) -> Result<Self> {
        Self::with_boundary(url, Boundary::Auto)
    }

    /// With the prefix that this rule cuts from the URL.
    pub fn with_boundary(url: &str, rule: Boundary) -> Result<Self> {
        Self::with_written_boundary(url, "", rule)
    }

    /// With a boundary as a user writes it in a table: a rule's name, or a prefix of the URL. If that is empty, or is
    /// the prefix that would have been proposed, `default` decides.
    pub fn with_written_boundary(urls: &str, boundary: &str, default: Boundary) -> Result<Self> {
        let pieces = split_prefixes(urls, None);
        let is_list = pieces.len() > 1 && pieces.iter().all(|piece| written(piece).is_ok());
        let mut seed = Self {
            start_pages: Vec::new(),
            prefixes: Vec::new(),
            name: None,
            tags: Vec::new(),
            logins: Vec::new(),
            gives_leave: true,
        };
        for piece in if is_list { pieces } else { vec![urls.trim()] } {
            let url = start_page(piece).filter(|_| !piece.starts_with('*'));
            let Some((url, key)) = url.as_ref().and_then(|url| Some((url, key(url.as_str())?))) else {
                seed.prefixes.push(written(piece).map_err(|_| unreadable(piece))?);
                continue;
            };
            seed.prefixes.push(match boundary.trim().parse::<Boundary>() {
                Ok(rule) => rule.cut(&key),
                Err(_) if boundary.trim().is_empty() => default.cut(&key),
                Err(_) => chosen(boundary, &key, is_list)?
                    .filter(|prefix| *prefix != Boundary::Auto.cut(&key))
                    .unwrap_or_else(|| default.cut(&key)),
            });
            seed.start_pages.push(url.to_string());
            seed.logins.extend(login(piece));
        }
        Ok(seed)
    }

    /// With this name. One that was proposed for another boundary follows the boundary.
    pub fn named(mut self, name: &str) -> Self {
        let name = name.trim();
        let first_page = self.start_pages.first().and_then(|url| key(url));
        let is_ours = first_page.is_some_and(|key| cuts(&key).iter().any(|cut| cut.name() == name));
        self.name = (!name.is_empty() && !is_ours).then(|| name.to_owned());
        self
    }

    /// With a value in a category.
    pub fn tag(self, category: &str, value: &str) -> Self {
        self.tagged([Tag {
            category: Some(category.to_owned()),
            value: value.to_owned(),
        }])
    }

    /// With these tags too.
    pub fn tagged(mut self, tags: impl IntoIterator<Item = Tag>) -> Self {
        self.tags.extend(tags);
        self
    }

    /// For a seed from somebody's export, which gives no leave to reach a private address.
    pub fn foreign(self) -> Self {
        Self {
            gives_leave: false,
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
        self.name
            .clone()
            .or_else(|| self.prefixes.first().map(Prefix::name))
            .unwrap_or_default()
    }
}

fn unreadable(text: &str) -> Error {
    // The text is not shown if it may hold a password.
    let shown = if text.contains('@') {
        "the URL".to_owned()
    } else {
        quoted(text)
    };
    let cause = page_address(text)
        .err()
        .map(|cause| cause.to_string())
        .unwrap_or_default();
    Error::Argument(format!("cannot read {shown}: {cause}"))
}

/// A link that was copied from a platform's login form stands for the page behind it.
fn start_page(text: &str) -> Option<Url> {
    page_address(past_login(parse(text).ok()?).as_str()).ok()
}

/// The URL with its user and password, if it has any.
pub(crate) fn login(text: &str) -> Option<Url> {
    parse(text)
        .ok()
        .filter(|url| !url.username().is_empty() || url.password().is_some())
}

/// The prefix in a written boundary that covers a URL.
fn chosen(boundary: &str, key: &Key<'_>, is_list: bool) -> Result<Option<Prefix>> {
    let shown = quoted(boundary.trim());
    let neither = |_| {
        Error::Argument(format!(
            "the boundary {shown} is neither a prefix nor auto, domain, subdomain, path-N or page"
        ))
    };
    let prefixes = split_prefixes(boundary, None)
        .into_iter()
        .map(written)
        .collect::<Result<Vec<_>>>()
        .map_err(neither)?;
    match prefixes
        .into_iter()
        .filter(|prefix| covers(prefix, key))
        .max_by_key(Prefix::specificity)
    {
        None if !is_list => Err(Error::Argument(format!(
            "the URL does not lie under its boundary {shown}"
        ))),
        found => Ok(found),
    }
}

/// The URLs in pasted text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pasted<'t> {
    /// A line that is one word is taken for a URL, to be refused if it is not.
    pub urls: Vec<&'t str>,
    /// The lines that have none.
    pub other_lines: Vec<&'t str>,
}

impl<'t> Pasted<'t> {
    /// Finds the URLs among other words.
    pub fn read(text: &'t str) -> Self {
        let mut pasted = Self::default();
        let is_one_line = text.trim().lines().count() == 1;
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let urls = urls_in(line);
            if !urls.is_empty() {
                pasted.urls.extend(urls);
            } else if is_one_line || written(line).is_ok() {
                pasted.urls.push(line);
            } else {
                pasted.other_lines.push(line);
            }
        }
        pasted
    }
}

fn urls_in(line: &str) -> Vec<&str> {
    let words = line
        .split(|c: char| c.is_whitespace() || "<>\"".contains(c))
        .flat_map(|word| word.split("]("));
    let words: Vec<_> = words.flat_map(|word| split_prefixes(word, None)).collect();
    let has_no_prose = words.len() == 1 || words.iter().all(|word| written(word).is_ok());
    let is_url = |word: &&str| {
        page_address(word).is_ok()
            && (has_no_prose || word.contains('/') || word.starts_with("www.") || has_known_suffix(word))
    };
    words
        .iter()
        .map(|word| without_punctuation(word))
        .filter(is_url)
        .collect()
}

fn without_punctuation(word: &str) -> &str {
    let mut word = word.trim_start_matches(['(', '[', '\'', '«', '“', '‘']);
    loop {
        let is_unopened =
            |close, open| word.ends_with(close) && word.matches(close).count() > word.matches(open).count();
        let is_prose = word.ends_with(['.', ',', ';', ':', '!', '?', '\'', '»', '”', '’'])
            || is_unopened(')', '(')
            || is_unopened(']', '[');
        match word.char_indices().next_back() {
            Some((last, _)) if is_prose => word = &word[..last],
            _ => return word,
        }
    }
}
