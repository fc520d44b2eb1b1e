//! The ways in which one URL holds another.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use url::Url;

use super::pattern::{decoded, next_segment};
use crate::domain::could_exist;
use crate::syntax::ascii::starts_with_any_case;
use crate::syntax::parse::{bare_host, is_address, parse, parse_written};
use crate::syntax::query::{Parameter, drop_parameters, parameters};

/// What the AMP viewer adds to the address of the page that it shows.
const AMP_VIEWER_PARAMETERS: &[&[u8]] = &[b"amp_js_v", b"amp_gsa", b"usqp"];
const BASE64_DIGITS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/// How a wrapper or a copy writes the URL that it holds.
#[derive(Debug, Clone, Copy)]
pub(super) enum Encoding {
    /// A whole URL, percent-encoded.
    Escaped,
    /// A whole URL, in base 64.
    Base64,
    /// Google's `cache:ID:address+search+terms`.
    Cached,
    /// Percent-encoded with `-` for `%` and `_` for `/`.
    Proofpoint2,
    /// A host with `-` for `.` and `--` for `-`.
    Translated,
    /// As it is, with or without its scheme.
    Address,
    /// `s/host/path` for https, and `host/path` for http.
    Amp,
    /// `__URL__;signs!…`, where each `*` of the URL stands for one of the signs, which are in base 64.
    Proofpoint3,
}

impl Encoding {
    /// The URL in `held`. `rest` is what follows the segments that the pattern names.
    pub fn target(self, held: &str, rest: &str) -> Option<Url> {
        match self {
            Self::Escaped => with_scheme(held),
            Self::Base64 => with_scheme(&from_base64(held)?),
            Self::Cached => cached(held),
            Self::Proofpoint2 => with_scheme(&decoded(&held.replace('-', "%").replace('_', "/"))?),
            Self::Translated => translated(held, rest),
            Self::Address => address(held.trim_start_matches('/').trim_start_matches('?')),
            Self::Amp => amp(held),
            Self::Proofpoint3 => proofpoint3(held),
        }
    }
}

/// Parses a URL that must have its scheme.
fn with_scheme(text: &str) -> Option<Url> {
    // Before a URL, a `+` can only be a space.
    let written = parse_written(text.trim_start_matches(['+', ' '])).ok()?;
    written.has_scheme.then_some(written.url)
}

fn from_base64(text: &str) -> Option<String> {
    String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok()?).ok()
}

fn address(text: &str) -> Option<Url> {
    let is_escaped = starts_with_any_case(text, "http%3a") || starts_with_any_case(text, "https%3a");
    let written = if is_escaped {
        parse_written(&decoded(text)?).ok()?
    } else {
        parse_written(text).ok()?
    };

    let host = bare_host(&written.url);
    // With no scheme, the name of a file would pass for a host.
    let is_host = could_exist(host) || is_address(&written.url);
    let is_spelt_well = host
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-._[:]".contains(&byte));
    (is_spelt_well && (written.has_scheme || is_host)).then_some(written.url)
}

fn cached(query: &str) -> Option<Url> {
    const ID_LENGTH: usize = 12;
    let text = query.split([' ', '+']).next()?;
    match text.split_once(':') {
        Some((id, after)) if id.len() == ID_LENGTH && !id.contains(['.', '/']) => address(after),
        _ => address(text),
    }
}

fn amp(rest: &str) -> Option<Url> {
    let (scheme, address) = match next_segment(rest)? {
        (first, after) if decoded(first)? == "s" => ("https", after),
        _ => ("http", rest),
    };
    let mut target = parse(address.trim_start_matches('/')).ok()?;
    target.set_scheme(scheme).ok()?;
    drop_parameters(&mut target, |name| AMP_VIEWER_PARAMETERS.contains(&name));
    Some(target)
}

fn translated(label: &str, rest: &str) -> Option<Url> {
    let query = rest.split(['?', '#']).nth(1).unwrap_or_default();
    let setting = |name: &str| {
        parameters(query)
            .find(|p| p.name() == name.as_bytes())
            .map_or("", Parameter::raw_value)
    };
    // What does not fit in a label comes in a parameter, and `0-` or `1-` may be put before a label to make it valid.
    let mut label = [setting("_x_tr_hp"), label].concat();
    for (flag, replacement) in [("0", ""), ("1", "xn----")] {
        if setting("_x_tr_enc").contains(flag)
            && let Some(after) = label.strip_prefix(flag).and_then(|after| after.strip_prefix('-'))
        {
            label = [replacement, after].concat();
        }
    }

    let host = label
        .split("--")
        .map(|part| part.replace('-', "."))
        .collect::<Vec<_>>()
        .join("-");
    let is_spelt_well = host
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    if !host.contains('.') || !is_spelt_well {
        return None;
    }

    let scheme = if setting("_x_tr_sch") == "http" {
        "http"
    } else {
        "https"
    };
    let mut target = parse(&format!("{scheme}://{host}{rest}")).ok()?;
    drop_parameters(&mut target, |name| name.starts_with(b"_x_tr_"));
    Some(target)
}

fn proofpoint3(rest: &str) -> Option<Url> {
    let (masked, after) = rest.trim_start_matches('/').strip_prefix("__")?.rsplit_once("__;")?;
    let signs = from_base64(after.split('!').next()?)?;
    let mut signs = signs.chars();
    let mut url = String::new();
    let mut letters = masked.chars().peekable();
    while let Some(letter) = letters.next() {
        if letter != '*' {
            url.push(letter);
        } else if letters.next_if_eq(&'*').is_some() {
            // `**A` stands for two bytes, `**B` for three, and so on.
            let end = url.len() + 2 + BASE64_DIGITS.find(letters.next()?)?;
            while url.len() < end {
                url.push(signs.next()?);
            }
        } else {
            url.push(signs.next()?);
        }
    }
    with_scheme(&url)
}
