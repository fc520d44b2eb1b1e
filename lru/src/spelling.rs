//! A prefix written out: as a text that reads back as it, and as a name for people.

use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};

use crate::Prefix;
use crate::domain::{domain_of, is_public_suffix};
use crate::parse::is_address_text;
use crate::prefix::ONLY;

/// What would end a stem, or split a cell of prefixes.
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

struct Parts {
    host: String,
    port: Option<u16>,
    tail: String,
}

impl Prefix {
    /// The host, in ASCII, less the labels that the rules ignore.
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
        let (path, rest) = tail.split_at(tail.find(['?', '#']).unwrap_or(tail.len()));
        let path: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let host = Some(url::quirks::domain_to_unicode(&host))
            .filter(|name| !name.is_empty())
            .unwrap_or(host);
        let own = domain_of(&host)
            .filter(|_| !is_address_text(&host))
            .and_then(|domain| host.rfind(domain))
            .unwrap_or(0);
        let mut name = host[..own].to_owned();
        let (label, suffix) = host[own..].split_at(host[own..].find('.').unwrap_or(host.len() - own));
        for word in label.split_inclusive('-') {
            let mut letters = word.chars();
            name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
        }
        name.push_str(suffix);
        name.extend(port.map(|port| format!(":{port}")));
        name.extend(
            path.last()
                .map(|last| format!(" {}/{last}", if path.len() > 1 { "/..." } else { "" })),
        );
        name.extend((!rest.is_empty()).then(|| format!(" {rest}")));
        percent_decode_str(&name)
            .decode_utf8_lossy()
            .replace(char::is_control, " ")
    }

    fn parts(&self) -> Parts {
        let mut host = Vec::with_capacity(32);
        let mut port = None;
        let mut tail = String::new();
        let mut sign = '?';
        for stem in self.stems() {
            match stem {
                Self::HOST_ONLY => {}
                [b':', high, low] => port = Some(u16::from_be_bytes([*high, *low])),
                [first @ (b'/' | b'#'), text @ ..] => {
                    tail.push(char::from(*first));
                    tail.extend(percent_encode(text, IN_PATH));
                }
                [b'&', parameter @ ..] if stem.contains(&0) => {
                    let end = parameter.windows(2).position(|pair| pair == [0, 0]).unwrap_or_default();
                    let name = percent_encode(&parameter[..end], IN_QUERY)
                        .to_string()
                        .replace("%00%01", "%00");
                    tail += &format!("{sign}{name}={}", percent_encode(&parameter[end + 2..], IN_QUERY));
                    sign = '&';
                }
                // Labels come from the right.
                label => {
                    host.extend_from_slice(label);
                    host.push(b'.');
                    host.rotate_right(label.len() + 1);
                }
            }
        }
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

/// Under the default rules, the text reads back as this prefix.
impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { host, port, tail } = self.parts();
        let start = match port {
            Some(80) => "https://",
            Some(443) => "http://",
            _ if self.is_host_only() => ONLY,
            _ if is_address_text(&host) => "",
            _ if self.is_host() && is_public_suffix(&host) => ".",
            _ if !host.contains('.') || host.contains("..") => "http://",
            _ => "",
        };
        f.write_str(start)?;
        f.write_str(&host)?;
        if let Some(port) = port {
            write!(f, ":{port}")?;
        }
        f.write_str(&tail)
    }
}
