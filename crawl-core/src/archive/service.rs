//! Which web archive is meant, from its name or its URL.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use linkweave_pages::is_archive_name;
use url::Url;

use crate::error::{Error, OptionError};

/// A web archive, read from its name or its URL.
///
/// | Text | Archive |
/// |---|---|
/// | `wayback`, `arquivo`, `commoncrawl` | the Wayback Machine, Arquivo.pt, Common Crawl |
/// | a URL | a pywb collection, a Wayback-style server, a Memento TimeGate or a Common Crawl index |
/// | `pywb:URL`, `memento:URL` | the same, with no need to find out which it is |
/// | `wayback:URL`, `arquivo:URL`, `commoncrawl:URL` | a mirror of that service, at the service's pace |
/// | `commoncrawl:URL URL` | a mirror's index, and then its data |
///
/// ```
/// use linkweave_crawl_core::Archive;
///
/// assert_eq!("https://web.archive.org/web/".parse::<Archive>()?, "wayback".parse()?);
/// assert!("waybak".parse::<Archive>().is_err());
/// # Ok::<(), linkweave_crawl_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "String", into = "String")
)]
pub struct Archive {
    /// With `None`, the kind is found out from the server's answers.
    pub(super) kind: Option<Kind>,
    /// The server's URL, and for Common Crawl also that of its data. Each path ends in a slash.
    /// A public service has no URL here.
    pub(super) urls: Vec<Url>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Wayback,
    Arquivo,
    CommonCrawl,
    Pywb,
    Memento,
}

impl Kind {
    const ALL: [Self; 5] = [
        Self::Wayback,
        Self::Arquivo,
        Self::CommonCrawl,
        Self::Pywb,
        Self::Memento,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Wayback => "wayback",
            Self::Arquivo => "arquivo",
            Self::CommonCrawl => "commoncrawl",
            Self::Pywb => "pywb",
            Self::Memento => "memento",
        }
    }

    fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

impl Archive {
    /// The archive's name as it is written in a sentence, such as "the Wayback Machine".
    pub fn title(&self) -> String {
        match (self.urls.first(), self.kind) {
            (Some(url), _) => format!("the archive at {url}"),
            (None, Some(Kind::Arquivo)) => "Arquivo.pt".to_owned(),
            (None, Some(Kind::CommonCrawl)) => "Common Crawl".to_owned(),
            (None, _) => "the Wayback Machine".to_owned(),
        }
    }

    /// About how long a page takes, with this delay between requests.
    pub(crate) fn time_per_page(&self, delay: Duration) -> Duration {
        match self.kind {
            // One request finds the capture, and another fetches it.
            Some(Kind::Wayback | Kind::Memento | Kind::CommonCrawl) => delay * 2,
            _ => delay,
        }
    }
}

impl FromStr for Archive {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(parse_archive(text.trim())?)
    }
}

fn parse_archive(text: &str) -> Result<Archive, OptionError> {
    let (name, after_name) = text.split_once(':').unwrap_or((text, ""));
    let mut kind = Kind::from_name(name);
    let addresses = if kind.is_some() { after_name } else { text };
    let mut urls = addresses
        .split_whitespace()
        .map(parse_server_url)
        .collect::<Result<Vec<_>, _>>()?;

    if let [url] = &urls[..]
        && let Some(service) = public_service(url)
    {
        return Ok(Archive {
            kind: Some(service),
            urls: Vec::new(),
        });
    }
    if urls.iter().any(is_address_of_a_capture) {
        return Err(OptionError::ArchiveUrlIsCapture);
    }
    // Common Crawl's list of crawls stands for the folder that it is in.
    if let Some(index) = urls.first_mut()
        && let Some(folder) = index.path().strip_suffix("collinfo.json/").map(String::from)
    {
        index.set_path(&folder);
        kind = Some(Kind::CommonCrawl);
    }

    match (kind, urls.len()) {
        (None | Some(Kind::Pywb | Kind::Memento), 0) => Err(unknown_archive(text)),
        (_, 0 | 1) => Ok(Archive { kind, urls }),
        (None | Some(Kind::CommonCrawl), 2) => Ok(Archive {
            kind: Some(Kind::CommonCrawl),
            urls,
        }),
        _ => Err(OptionError::TooManyArchiveUrls),
    }
}

fn parse_server_url(text: &str) -> Result<Url, OptionError> {
    let mut url = match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        // The text may hold a password, so it must not be shown.
        _ if text.contains('@') => return Err(OptionError::ArchiveUrlHasLogin),
        _ => return Err(unknown_archive(text)),
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(OptionError::ArchiveUrlHasLogin);
    }
    if url.query().is_some() {
        return Err(OptionError::ArchiveUrlHasQuery { url: text.to_owned() });
    }

    url.set_fragment(None);
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

fn is_address_of_a_capture(url: &Url) -> bool {
    url.path().contains("/http:/") || url.path().contains("/https:/")
}

fn unknown_archive(text: &str) -> OptionError {
    if is_archive_name(text) {
        OptionError::ArchiveIsFile { name: text.to_owned() }
    } else {
        OptionError::UnknownArchive { text: text.to_owned() }
    }
}

/// A public service is recognised by its URL too, so that it gets its own pace however it is named.
fn public_service(url: &Url) -> Option<Kind> {
    match url.host_str()?.trim_start_matches("www.") {
        "web.archive.org" | "archive.org" => Some(Kind::Wayback),
        "arquivo.pt" => Some(Kind::Arquivo),
        "index.commoncrawl.org" | "commoncrawl.org" => Some(Kind::CommonCrawl),
        _ => None,
    }
}

/// Writes the text from which the archive can be parsed again.
impl fmt::Display for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.kind.map_or("", Kind::name);
        let urls: Vec<_> = self.urls.iter().map(Url::as_str).collect();
        let colon = if name.is_empty() || urls.is_empty() { "" } else { ":" };
        write!(f, "{name}{colon}{}", urls.join(" "))
    }
}

impl TryFrom<String> for Archive {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Archive> for String {
    fn from(archive: Archive) -> Self {
        archive.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_archive_has_one_spelling_which_reads_back() {
        for (given, expected) in [
            (" Wayback ", "wayback"),
            ("http://web.archive.org", "wayback"),
            ("https://arquivo.pt/wayback/", "arquivo"),
            ("http://localhost:8080/news", "http://localhost:8080/news/"),
            ("memento:https://a.example/gate//", "memento:https://a.example/gate/"),
            (
                "https://a.example/cc/collinfo.json",
                "commoncrawl:https://a.example/cc/",
            ),
            (
                "http://a.example http://b.example/data",
                "commoncrawl:http://a.example/ http://b.example/data/",
            ),
        ] {
            let archive: Archive = given.parse().unwrap();
            assert_eq!(archive.to_string(), expected);
            assert_eq!(expected.parse::<Archive>().unwrap(), archive);
        }
    }

    #[test]
    fn other_texts_are_refused_with_no_password_shown() {
        for given in [
            "",
            "pywb",
            "waybak",
            "localhost:8080/news",
            "file:///news",
            "http://a.example/?c=1",
            "http://a.example/news/2015/http://b.example/",
            "news.warc.gz",
            "http://ada:secret@a.example/",
            "ada:secret@a.example",
            "wayback:http://a.example http://b.example",
        ] {
            assert!(
                !given.parse::<Archive>().unwrap_err().to_string().contains("secret"),
                "{given}"
            );
        }
    }
}
