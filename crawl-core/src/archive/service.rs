//! Which archive is meant, how it is spoken to, and how fast it may be asked.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use linkweave_pages::is_archive_name;
use url::Url;

use crate::error::Error;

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
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "String", into = "String")
)]
pub struct Archive {
    /// `None` leaves it to the server's answers to tell.
    kind: Option<Kind>,
    /// Its address, and for Common Crawl that of its data. A public service has none. Each path ends in a slash.
    urls: Vec<Url>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Wayback,
    Arquivo,
    CommonCrawl,
    Pywb,
    Memento,
}

const KINDS: [(Kind, &str); 5] = [
    (Kind::Wayback, "wayback"),
    (Kind::Arquivo, "arquivo"),
    (Kind::CommonCrawl, "commoncrawl"),
    (Kind::Pywb, "pywb"),
    (Kind::Memento, "memento"),
];

/// How fast an archive may be asked.
#[cfg(feature = "http")]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rates {
    /// Between two requests for captures.
    pub capture_gap: Duration,
    /// Between two requests to the index.
    pub index_gap: Duration,
    pub at_a_time: usize,
}

impl Archive {
    /// Its name in a sentence, such as "the Wayback Machine".
    pub fn title(&self) -> String {
        match (self.urls.first(), self.kind) {
            (Some(url), _) => format!("the archive at {url}"),
            (None, Some(Kind::Arquivo)) => "Arquivo.pt".to_owned(),
            (None, Some(Kind::CommonCrawl)) => "Common Crawl".to_owned(),
            (None, _) => "the Wayback Machine".to_owned(),
        }
    }

    /// The Wayback Machine's staff ask for 80% of its limits, and Arquivo.pt is given the same margin. Common Crawl's
    /// are those of its own client.
    #[cfg(feature = "http")]
    pub(crate) fn rates(&self) -> Rates {
        let (capture_gap, index_gap, at_a_time) = match self.kind {
            Some(Kind::Wayback) => (125, 2500, 4),
            Some(Kind::Arquivo) => (17, 300, 4),
            Some(Kind::CommonCrawl) => (550, 1000, 1),
            _ => (1000, 1000, 1),
        };
        Rates {
            capture_gap: Duration::from_millis(capture_gap),
            index_gap: Duration::from_millis(index_gap),
            at_a_time,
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
        let text = text.trim();
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let mut kind = KINDS
            .iter()
            .find(|(_, known)| name.eq_ignore_ascii_case(known))
            .map(|(kind, _)| *kind);
        let addresses = if kind.is_some() { rest } else { text };
        let mut urls = addresses
            .split_whitespace()
            .map(address)
            .collect::<Result<Vec<_>, _>>()?;
        if let [url] = &urls[..]
            && let Some(service) = public_service(url)
        {
            return Ok(Self {
                kind: Some(service),
                urls: Vec::new(),
            });
        }
        if urls
            .iter()
            .any(|url| ["/http:/", "/https:/"].iter().any(|page| url.path().contains(page)))
        {
            return Err(Error::BadOption(
                "that is the address of one capture: give its start, less the date and the page".into(),
            ));
        }
        if let Some(index) = urls.first_mut()
            && let Some(folder) = index.path().strip_suffix("collinfo.json/").map(String::from)
        {
            index.set_path(&folder);
            kind = Some(Kind::CommonCrawl);
        }
        match (kind, urls.len()) {
            (None | Some(Kind::Pywb | Kind::Memento), 0) => Err(unknown(text)),
            (_, 0 | 1) => Ok(Self { kind, urls }),
            (None | Some(Kind::CommonCrawl), 2) => Ok(Self {
                kind: Some(Kind::CommonCrawl),
                urls,
            }),
            _ => Err(Error::BadOption(
                "archive takes one URL, or for Common Crawl its index's and its data's".into(),
            )),
        }
    }
}

fn address(text: &str) -> Result<Url, Error> {
    // The text is not shown, as it may hold a password.
    let has_login = || Error::BadOption("an archive's URL cannot hold a user or a password".into());
    let url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| if text.contains('@') { has_login() } else { unknown(text) })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(has_login());
    }
    if url.query().is_some() {
        return Err(Error::BadOption(format!(
            "an archive's URL cannot have a query, as {text:?} does"
        )));
    }
    url.set_fragment(None);
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

fn unknown(text: &str) -> Error {
    if is_archive_name(text) {
        return Error::BadOption(format!(
            "archive is for a server; read {text:?} with add_warc, warc_pages or warc_links"
        ));
    }
    Error::BadOption(format!(
        r#"archive must be "wayback", "arquivo", "commoncrawl" or a server's URL with http:// or https://, not {text:?}"#
    ))
}

/// A public service has its own pace, however it is named.
fn public_service(url: &Url) -> Option<Kind> {
    match url.host_str()?.trim_start_matches("www.") {
        "web.archive.org" | "archive.org" => Some(Kind::Wayback),
        "arquivo.pt" => Some(Kind::Arquivo),
        "index.commoncrawl.org" | "commoncrawl.org" => Some(Kind::CommonCrawl),
        _ => None,
    }
}

/// The text that it can be read from.
impl fmt::Display for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = KINDS
            .iter()
            .find(|(kind, _)| Some(*kind) == self.kind)
            .map_or("", |(_, name)| name);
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

/// One way to speak to an archive. Each text is a URL, or the start of one.
#[cfg(feature = "http")]
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// A capture is at `{replay}{timestamp}id_/{url}`.
    Replay { replay: String, index: super::index::Index },
    /// `{gate}{url}` leads to the capture that is nearest to the request's `Accept-Datetime`.
    Memento { gate: String },
    /// `{index}collinfo.json` lists the crawls, whose indexes name ranges of files under `data`.
    CommonCrawl { index: String, data: String },
}

#[cfg(feature = "http")]
impl Archive {
    /// The servers that the user named.
    pub(crate) fn urls(&self) -> &[Url] {
        &self.urls
    }

    /// Its first server, as in `https://arquivo.pt`.
    pub(crate) fn origin(&self) -> String {
        Url::parse(self.base())
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default()
    }

    fn base(&self) -> &str {
        match (self.urls.first(), self.kind) {
            (Some(url), _) => url.as_str(),
            (None, Some(Kind::Arquivo)) => "https://arquivo.pt/",
            (None, Some(Kind::CommonCrawl)) => "https://index.commoncrawl.org/",
            (None, _) => "https://web.archive.org/",
        }
    }

    /// The ways in which it may be spoken to, the likeliest first.
    pub(crate) fn dialects(&self) -> Vec<Dialect> {
        use super::index::Index;

        let base = self.base();
        let root = base
            .strip_suffix("/web/")
            .map_or(base.to_owned(), |root| format!("{root}/"));
        let wayback = Dialect::Replay {
            replay: format!("{root}web/"),
            index: Index::Wayback(format!("{root}cdx/search/cdx")),
        };
        let pywb = Dialect::Replay {
            replay: base.to_owned(),
            index: Index::Pywb(format!("{base}cdx")),
        };
        let memento = Dialect::Memento { gate: base.to_owned() };
        let data = self.urls.last().map_or("https://data.commoncrawl.org/", Url::as_str);
        let common_crawl = Dialect::CommonCrawl {
            index: base.to_owned(),
            data: data.to_owned(),
        };
        match self.kind {
            Some(Kind::Wayback) => vec![wayback],
            Some(Kind::Arquivo) => {
                let index = Index::Pywb(format!("{base}wayback/cdx"));
                vec![Dialect::Replay {
                    replay: format!("{base}noFrame/replay/"),
                    index,
                }]
            }
            Some(Kind::CommonCrawl) => vec![common_crawl],
            Some(Kind::Pywb) => vec![pywb],
            Some(Kind::Memento) => vec![memento],
            None if base.ends_with("/web/") => vec![wayback, pywb, memento],
            None if base.ends_with("/timegate/") => vec![memento, pywb],
            None if self.urls.iter().all(|url| url.path() == "/") => vec![pywb, wayback, memento, common_crawl],
            None => vec![pywb, memento, wayback, common_crawl],
        }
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
