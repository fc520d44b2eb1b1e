//! The protocols that archives speak, and the addresses that each one uses.

use url::Url;

use super::index::Index;
use super::service::{Archive, Kind};

/// One way to speak to an archive. Each text is a URL, or the start of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// A capture is at `{replay}{timestamp}id_/{url}`.
    Replay { replay: String, index: Index },
    /// `{gate}{url}` leads to the capture that is nearest to the request's `Accept-Datetime`.
    Memento { gate: String },
    /// `{index}collinfo.json` lists the crawls. Their indexes name ranges of the files under `data`.
    CommonCrawl { index: String, data: String },
}

impl Dialect {
    fn wayback(base: &str) -> Self {
        let root = match base.strip_suffix("/web/") {
            Some(root) => format!("{root}/"),
            None => base.to_owned(),
        };
        Self::Replay {
            replay: format!("{root}web/"),
            index: Index::Wayback(format!("{root}cdx/search/cdx")),
        }
    }

    fn arquivo(base: &str) -> Self {
        Self::Replay {
            replay: format!("{base}noFrame/replay/"),
            index: Index::Pywb(format!("{base}wayback/cdx")),
        }
    }

    fn pywb(base: &str) -> Self {
        Self::Replay {
            replay: base.to_owned(),
            index: Index::Pywb(format!("{base}cdx")),
        }
    }
}

impl Archive {
    /// The servers that the user named.
    pub(crate) fn urls(&self) -> &[Url] {
        &self.urls
    }

    /// The origin of the archive's first server, as in `https://arquivo.pt`.
    pub(crate) fn origin(&self) -> String {
        Url::parse(self.base())
            .map(|url| url.origin().ascii_serialization())
            .unwrap_or_default()
    }

    /// The dialects that the archive may speak, the likeliest first.
    pub(crate) fn dialects(&self) -> Vec<Dialect> {
        let base = self.base();
        let data = self.urls.last().map_or("https://data.commoncrawl.org/", Url::as_str);
        let wayback = Dialect::wayback(base);
        let pywb = Dialect::pywb(base);
        let memento = Dialect::Memento { gate: base.to_owned() };
        let common_crawl = Dialect::CommonCrawl {
            index: base.to_owned(),
            data: data.to_owned(),
        };

        match self.kind {
            Some(Kind::Wayback) => vec![wayback],
            Some(Kind::Arquivo) => vec![Dialect::arquivo(base)],
            Some(Kind::CommonCrawl) => vec![common_crawl],
            Some(Kind::Pywb) => vec![pywb],
            Some(Kind::Memento) => vec![memento],
            None if base.ends_with("/web/") => vec![wayback, pywb, memento],
            None if base.ends_with("/timegate/") => vec![memento, pywb],
            None if self.urls.iter().all(|url| url.path() == "/") => vec![pywb, wayback, memento, common_crawl],
            None => vec![pywb, memento, wayback, common_crawl],
        }
    }

    fn base(&self) -> &str {
        match (self.urls.first(), self.kind) {
            (Some(url), _) => url.as_str(),
            (None, Some(Kind::Arquivo)) => "https://arquivo.pt/",
            (None, Some(Kind::CommonCrawl)) => "https://index.commoncrawl.org/",
            (None, _) => "https://web.archive.org/",
        }
    }
}
