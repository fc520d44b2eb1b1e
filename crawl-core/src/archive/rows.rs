//! Reading the answers of an archive's index.

use linkweave_pages::web_url;
use serde_json::{Map, Value};
use url::Url;

use super::entry::{Entry, RecordLocation};
use super::memento::Link;
use super::time;

/// The first fields of a line of plain CDX.
const CDX_FIELDS: [&str; 5] = ["urlkey", "timestamp", "original", "mimetype", "statuscode"];

/// One answer of an index.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    pub entries: Vec<Entry>,
    /// The number of rows, including those that are not a capture of a page.
    pub count: usize,
    pub resume_key: Option<String>,
}

impl Rows {
    /// Reads lines of fields, lines of JSON objects, or a JSON table. Returns `None` if the text is none of these.
    pub fn read(text: &str) -> Option<Self> {
        if text.trim_start().starts_with('[') {
            Self::read_table(text)
        } else {
            Self::read_lines(text)
        }
    }

    /// The first row names the fields. A last row of one cell is the resume key.
    fn read_table(text: &str) -> Option<Self> {
        let table: Vec<Vec<String>> = serde_json::from_str(text).ok()?;
        let mut rows = Self::default();
        for row in table.iter().skip(1).filter(|row| row.len() > 1) {
            rows.add(|name| cell(&table[0], row, name));
        }
        if let Some([resume_key]) = table.last().map(Vec::as_slice) {
            rows.resume_key = Some(resume_key.clone());
        }
        Some(rows)
    }

    /// A single word after a blank line is the resume key.
    fn read_lines(text: &str) -> Option<Self> {
        let mut rows = Self::default();
        let mut follows_blank_line = false;
        for line in text.lines() {
            let words: Vec<_> = line.split_whitespace().collect();
            if line.starts_with('{') {
                let object: Map<String, Value> = serde_json::from_str(line).ok()?;
                rows.add(|name| object.get(name).map(as_text));
            } else if follows_blank_line && words.len() == 1 {
                rows.resume_key = Some(words[0].to_owned());
            } else {
                rows.add(|name| cell(&CDX_FIELDS, &words, name));
            }
            follows_blank_line = words.is_empty();
        }
        // Text that has no row at all is an error page, unless it is empty.
        (rows.count > 0 || text.trim().is_empty()).then_some(rows)
    }

    /// Adds one row. `field` gives the row's value for the name of a field.
    fn add(&mut self, field: impl Fn(&str) -> Option<String>) {
        if let Some(timestamp) = field("timestamp")
            && timestamp.bytes().all(|byte| byte.is_ascii_digit())
        {
            self.count += 1;
            self.entries.extend(read_entry(&timestamp, &field));
        }
    }
}

fn cell(names: &[impl AsRef<str>], row: &[impl AsRef<str>], name: &str) -> Option<String> {
    let column = names.iter().position(|other| other.as_ref() == name)?;
    Some(row.get(column)?.as_ref().to_owned())
}

fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Returns `None` for a row that is not a capture of a page. pywb and the Wayback Machine name some fields differently.
fn read_entry(timestamp: &str, field: &impl Fn(&str) -> Option<String>) -> Option<Entry> {
    let media_type = field("mime").or_else(|| field("mimetype"));
    if matches!(media_type.as_deref(), Some("warc/request" | "warc/metadata")) {
        return None;
    }
    let url = Url::parse(&field("url").or_else(|| field("original"))?).ok()?;
    // Broken links leave rows such as `http://mailto:ada@a.example/` among those of the home page.
    if !url.username().is_empty() {
        return None;
    }

    let status = field("status").or_else(|| field("statuscode"));
    Some(Entry {
        url: web_url(url)?,
        time: linkweave_pages::parse_timestamp(timestamp)?,
        status: status.and_then(|status| status.parse().ok()),
        record: read_location(field),
        digest: field("digest").map(Box::from),
    })
}

fn read_location(field: &impl Fn(&str) -> Option<String>) -> Option<RecordLocation> {
    Some(RecordLocation {
        file: field("filename")?,
        offset: field("offset")?.parse().ok()?,
        length: field("length")?.parse().ok()?,
    })
}

/// Reads pywb's answer to `showNumPages`. Returns `None` if its index has no pages.
pub(crate) fn page_count(text: &str) -> Option<u64> {
    serde_json::from_str::<Value>(text).ok()?.get("pages")?.as_u64()
}

/// The captures in a TimeMap of this page.
pub(crate) fn read_timemap(text: &str, url: &Url) -> Vec<Entry> {
    let times = Link::all(text).filter_map(|link| time::from_http_date(link.parameter("datetime")?));
    times.map(|time| Entry::at(url, time)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_layouts_give_the_same_capture() {
        for text in [
            "example,a)/ 20120601000000 http://www.a.example:80/ text/html 200 DIGEST -\n",
            r#"{"timestamp": "20120601000000", "url": "http://www.a.example/", "status": 200}"#,
            r#"[["timestamp","original","statuscode"],["20120601000000","http://www.a.example/","200"]]"#,
        ] {
            let [entry] = &Rows::read(text).unwrap().entries[..] else {
                panic!("{text}")
            };
            assert_eq!((entry.url.as_str(), entry.status), ("http://www.a.example/", Some(200)));
            assert_eq!(time::day(entry.time), "2012-06-01");
        }
    }

    #[test]
    fn junk_is_passed_over_and_a_resume_key_is_kept() {
        let text = "k 20120601000000 http://mailto:ada@a.example/ unk 301 D 1\n\
                    k 20120601000000 dns:a.example text/dns - D 1\n\
                    k 20120602000000 http://a.example/ warc/revisit - D 1\n\nexample%2Ca+2012\n";
        let rows = Rows::read(text).unwrap();
        assert_eq!((rows.count, rows.entries.len(), rows.entries[0].status), (3, 1, None));
        assert_eq!(rows.resume_key.unwrap(), "example%2Ca+2012");
    }

    #[test]
    fn an_error_page_is_not_an_empty_index() {
        assert!(Rows::read("<html>\n\n<p>Down for maintenance").is_none());
        assert!(Rows::read(r#"{"message": "try later"}"#).is_none());
        assert!(Rows::read("\n").is_some_and(|rows| rows.count == 0) && Rows::read("[]").is_some());
    }
}
