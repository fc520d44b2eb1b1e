//! Writing a prefix: as a text that can be read back, and as a name for people.

use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};

use super::{ONLY, Prefix};
use crate::domain::{domain_of, is_public_suffix};
use crate::key::Content;
use crate::syntax::parse::{HTTP_PORT, HTTPS_PORT, is_address_text};

/// The bytes that are escaped in a path, because they would end a stem or split a cell of prefixes.
const IN_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'*')
    .add(b',')
    .add(b'/')
    .add(b';')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'|');
const IN_QUERY: &AsciiSet = &IN_PATH.add(b'&').add(b'+').add(b'=');

/// A prefix as the parts of a URL.
struct Parts {
    host: String,
    port: Option<u16>,
    tail: String,
}

impl Prefix {
    /// The host, in ASCII, without the labels that the rules ignore.
    pub fn host(&self) -> String {
        self.parts().host
    }

    /// What follows the host and the port.
    pub fn tail(&self) -> String {
        self.parts().tail
    }

    /// A name in Hyphe's manner: `Lemonde.fr`, `blog.Sciences-Po.fr`, `Linkedin.com /.../ada`.
    pub fn name(&self) -> String {
        let Parts { host, port, tail } = self.parts();
        let mut name = capitalised_host(host);
        if let Some(port) = port {
            name += &format!(":{port}");
        }

        let (path, query_and_fragment) = tail.split_at(tail.find(['?', '#']).unwrap_or(tail.len()));
        let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        match segments[..] {
            [] => {}
            [only] => name.extend([" /", only]),
            [.., last] => name.extend([" /.../", last]),
        }
        if !query_and_fragment.is_empty() {
            name.extend([" ", query_and_fragment]);
        }
        percent_decode_str(&name)
            .decode_utf8_lossy()
            .replace(char::is_control, " ")
    }

    /// What must come before the host, so that the text reads back as this prefix.
    fn text_before_host(&self, host: &str, port: Option<u16>) -> &'static str {
        // A port is kept only under a scheme whose default port is another.
        if port == Some(HTTP_PORT) {
            "https://"
        } else if port == Some(HTTPS_PORT) {
            "http://"
        } else if self.is_host_only() {
            ONLY
        } else if is_address_text(host) {
            ""
        } else if self.is_host() && is_public_suffix(host) {
            "."
        } else if !host.contains('.') || host.contains("..") {
            "http://"
        } else {
            ""
        }
    }

    fn parts(&self) -> Parts {
        const USUAL_HOST_BYTES: usize = 32;

        let mut host = Vec::with_capacity(USUAL_HOST_BYTES);
        let mut port = None;
        let mut tail = String::new();
        let mut parameter_sign = '?';
        for stem in self.stems() {
            match stem.content() {
                Content::Label(label) => {
                    // Labels come from the right, so each is moved to the front.
                    host.extend_from_slice(label);
                    host.push(b'.');
                    host.rotate_right(label.len() + 1);
                }
                Content::Port(number) => port = Some(number),
                Content::Segment(segment) => push_escaped(&mut tail, '/', segment, IN_PATH),
                Content::Parameter { name, value } => {
                    push_escaped(&mut tail, parameter_sign, &name, IN_QUERY);
                    push_escaped(&mut tail, '=', value, IN_QUERY);
                    parameter_sign = '&';
                }
                Content::Fragment(fragment) => push_escaped(&mut tail, '#', fragment, IN_PATH),
                Content::Origin { .. } | Content::HostOnly => {}
            }
        }

        // Every label was given a dot, and the last needs none.
        host.pop();
        if tail.starts_with(['?', '#']) {
            tail.insert(0, '/');
        }
        Parts {
            host: String::from_utf8(host).unwrap_or_default(),
            port,
            tail,
        }
    }
}

fn push_escaped(out: &mut String, sign: char, bytes: &[u8], escaped: &'static AsciiSet) {
    out.push(sign);
    out.extend(percent_encode(bytes, escaped));
}

/// The host in Unicode, with a capital at the start of each word of its registered name.
fn capitalised_host(ascii: String) -> String {
    let unicode = url::quirks::domain_to_unicode(&ascii);
    let host = if unicode.is_empty() { ascii } else { unicode };
    let domain_start = match domain_of(&host) {
        Some(domain) if !is_address_text(&host) => host.rfind(domain).unwrap_or(0),
        _ => 0,
    };
    let (subdomain, domain) = host.split_at(domain_start);
    let (label, suffix) = domain.split_at(domain.find('.').unwrap_or(domain.len()));

    let mut name = subdomain.to_owned();
    for word in label.split_inclusive('-') {
        let mut letters = word.chars();
        if let Some(first) = letters.next() {
            name.extend(first.to_uppercase());
        }
        name.extend(letters);
    }
    name + suffix
}

/// Under the default rules, the text reads back as this prefix.
impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { host, port, tail } = self.parts();
        f.write_str(self.text_before_host(&host, port))?;
        f.write_str(&host)?;
        if let Some(port) = port {
            write!(f, ":{port}")?;
        }
        f.write_str(&tail)
    }
}
