//! The records of a WAT file, each of which describes in JSON a record of a WARC file.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::capture::Source;
use crate::response::Response;
use crate::warc::RecordError;
use crate::warc::header::{Header, Kind};
use crate::warc::message::header_map;
use crate::warc::record::{Extent, Record, capture_time, target_url};

/// The paths of the links that a crawl reads. The others are images, scripts and forms.
const LINK_PATHS: [&str; 4] = ["A@/href", "AREA@/href", "FRAME@/src", "IFRAME@/src"];

/// The headers that still hold for a page that is made from a description.
const KEPT_HEADERS: [&str; 4] = ["content-type", "date", "location", "refresh"];

#[derive(Deserialize)]
struct Description {
    #[serde(rename = "Envelope")]
    envelope: Envelope,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Envelope {
    #[serde(rename = "WARC-Header-Metadata", alias = "ARC-Header-Metadata")]
    record: Described,
    #[serde(rename = "Payload-Metadata")]
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Described {
    /// An ARC record has none.
    #[serde(rename = "WARC-Type")]
    kind: Option<String>,
    #[serde(rename = "WARC-Target-URI", alias = "Target-URI")]
    target: Option<String>,
    #[serde(rename = "WARC-Date", alias = "Date")]
    date: Option<String>,
    #[serde(rename = "WARC-Truncated")]
    truncated: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload {
    #[serde(rename = "HTTP-Response-Metadata")]
    response: Option<Answer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    #[serde(rename = "Response-Message")]
    message: Value,
    #[serde(rename = "Headers")]
    headers: BTreeMap<String, Value>,
    #[serde(rename = "HTML-Metadata")]
    html: Option<Html>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Html {
    head: Head,
    links: Vec<Option<Link>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Head {
    base: Option<Text>,
    title: Option<Text>,
    metas: Vec<Meta>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Meta {
    http_equiv: Option<Text>,
    content: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Link {
    path: Option<Text>,
    url: Option<Text>,
    href: Option<Text>,
    text: Option<Text>,
    alt: Option<Text>,
}

/// A page's own text, ready to stand in markup. An `&` stays, as older files have character references as the page
/// wrote them.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    /// Reads the text as bytes, since one that was cut in the middle of an emoji is not a valid string.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextVisitor)
    }
}

struct TextVisitor;

impl Visitor<'_> for TextVisitor {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
        }
        if text.contains(['"', '<']) {
            text = text.replace('"', "&quot;").replace('<', "&lt;");
        }
        Ok(Text(text))
    }
}

/// Whether a record is a WAT description. Crawlers keep other JSON in `metadata` records too.
pub(super) fn is_description(header: &Header, block: &[u8]) -> bool {
    header.kind == Kind::Metadata
        && block.trim_ascii_start().starts_with(b"{")
        && memchr::memmem::find(block, b"\"Envelope\"").is_some()
}

/// The answer that a record describes, with a page made from its title and its links. It is `None` if the record
/// describes something other than a response from the web.
pub(super) fn record(header: &Header, block: &[u8], max_bytes: usize) -> Result<Option<Record>, RecordError> {
    let description = serde_json::from_str::<Description>(&String::from_utf8_lossy(block));
    let envelope = description
        .map_err(|error| RecordError::BadJson {
            detail: error.to_string(),
        })?
        .envelope;
    let described = envelope.record;
    if described.kind.is_some_and(|kind| kind != "response") {
        return Ok(None);
    }
    let Some(answer) = envelope.payload.response else {
        return Ok(None);
    };
    let Some(url) = target_url(described.target.as_ref().unwrap_or(&header.target))? else {
        return Ok(None);
    };

    let status = match &answer.message["Status"] {
        Value::String(digits) => digits.parse().ok(),
        other => other.as_u64().and_then(|status| u16::try_from(status).ok()),
    };
    let head = head(status.unwrap_or(200), &answer.headers);
    let time = capture_time(described.date.as_ref().unwrap_or(&header.date), &head)?;
    Ok(Some(Record {
        source: Source::Wat,
        has_status: status.is_some(),
        payload: answer.html.as_ref().map(markup).unwrap_or_default().into(),
        extent: if described.truncated.is_some() {
            Extent::Cut
        } else {
            Extent::Whole
        },
        ..Record::without_payload(url, time, head, max_bytes)
    }))
}

/// The response's head, with only the [`KEPT_HEADERS`].
fn head(status: u16, headers: &BTreeMap<String, Value>) -> Response {
    let mut fields = Vec::new();
    for (name, value) in headers {
        if !KEPT_HEADERS.iter().any(|kept| name.eq_ignore_ascii_case(kept)) {
            continue;
        }
        // A header that was repeated is a list.
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for value in values.iter().filter_map(Value::as_str) {
            fields.push((name.as_bytes(), value.as_bytes()));
        }
    }
    Response::from_head(status, header_map(fields))
}

/// A page with the described title and links. Going through markup resolves the links by the same rules as any page's.
fn markup(html: &Html) -> String {
    // The byte order mark overrides the encoding that the headers name.
    let mut markup = String::from("\u{feff}<!doctype html>");
    if let Some(Text(base)) = &html.head.base {
        let _ = write!(markup, r#"<base href="{base}">"#);
    }
    if let Some(Text(title)) = &html.head.title {
        let _ = write!(markup, "<title>{title}</title>");
    }
    for meta in &html.head.metas {
        if let (Some(Text(name)), Some(Text(content))) = (&meta.http_equiv, &meta.content) {
            let _ = write!(markup, r#"<meta http-equiv="{name}" content="{content}">"#);
        }
    }
    for link in html.links.iter().flatten() {
        if let (Some(Text(path)), Some(Text(address))) = (&link.path, link.url.as_ref().or(link.href.as_ref()))
            && LINK_PATHS.iter().any(|known| known.eq_ignore_ascii_case(path))
        {
            let text = link.text.as_ref().or(link.alt.as_ref()).map_or("", |Text(text)| text);
            let _ = write!(markup, r#"<a href="{address}">{text}</a>"#);
        }
    }
    markup
}
