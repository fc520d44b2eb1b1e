//! Reads the patterns of `sites.toml`, and writes them as the types of `src/sites/`.

use crate::Result;

/// Placeholders that stand for another URL, each with its `Encoding` and whether, as the last segment, it
/// takes all the rest of the URL.
const TARGETS: &[(&str, &str, bool)] = &[
    ("url", "Escaped", false),
    ("base64", "Base64", false),
    ("cached", "Cached", false),
    ("proofpoint2", "Proofpoint2", false),
    ("translated", "Translated", false),
    ("address", "Address", true),
    ("amp", "Amp", true),
    ("proofpoint3", "Proofpoint3", true),
];

/// The other placeholders, each with its `Kind`. A digit may follow, to tell two of a kind apart.
const KINDS: &[(&str, &str)] = &[
    ("account", "Account"),
    ("any", "Any"),
    ("hash", "Hash"),
    ("id", "Id"),
    ("name", "Name"),
    ("number", "Number"),
    ("time", "Time"),
    ("title", "Title"),
    ("video", "Video"),
];

/// As `Captures` has it.
const MAX_PLACEHOLDERS: usize = 6;

#[derive(Default)]
pub struct Pattern {
    /// `None` if it begins with its path.
    pub domain: Option<String>,
    subdomain: String,
    segments: Vec<String>,
    parameters: Vec<String>,
    /// The `Lead` of its path.
    lead: String,
    /// The number of segments up to the last that has a `{name}` or an `{account}`.
    named_length: Option<usize>,
    is_exact: bool,
    /// The placeholders' names, by number.
    names: Vec<String>,
    /// The `Outcome`, if a placeholder stands for another URL.
    target: Option<String>,
    /// What was taken from `(a|b)`.
    choice: String,
}

/// The texts that one with `(a|b)` stands for, each with its choice.
pub fn choices(text: &str) -> Result<Vec<(String, String)>> {
    let Some((before, rest)) = text.split_once('(') else {
        return Ok(vec![(text.to_owned(), String::new())]);
    };
    let (inside, after) = rest.split_once(')').ok_or("a `(` is not closed")?;
    if after.contains('(') {
        return Err("only one `(…)` is allowed".into());
    }
    Ok(inside
        .split('|')
        .map(|choice| (format!("{before}{choice}{after}"), choice.to_owned()))
        .collect())
}

/// The subdomain and the domain, cut where `Known::find` cuts them.
pub fn split_host(host: &str) -> Result<(String, String)> {
    let labels: Vec<_> = host.split('.').collect();
    let length = match labels[..] {
        [.., _, "co" | "com", top] if top.len() == 2 => 3,
        [.., _, _] => 2,
        _ => return Err(format!("`{host}` is not a host")),
    };
    let (subdomain, domain) = labels.split_at(labels.len() - length);
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-*".contains(&byte);
    if !domain
        .iter()
        .all(|label| !label.is_empty() && label.bytes().all(is_allowed))
    {
        return Err(format!(
            "`{host}` does not end in a domain, in lower-case ASCII and with no scheme"
        ));
    }
    Ok((subdomain.join("."), domain.join(".")))
}

/// The pieces of one segment.
pub fn segment(text: &str) -> Result<String> {
    Pattern::default().pieces(text)
}

impl Pattern {
    pub fn read(text: &str, choice: String) -> Result<Self> {
        let (address, query) = text.split_once('?').unwrap_or((text, ""));
        let is_exact = address.ends_with('$') || !query.is_empty();
        let address = address.strip_suffix('$').unwrap_or(address);
        let (host, path) = address.split_once('/').unwrap_or((address, ""));
        let mut pattern = Self {
            choice,
            is_exact,
            subdomain: "&[]".into(),
            ..Self::default()
        };
        if !host.is_empty() {
            let (subdomain, domain) = split_host(host)?;
            if subdomain == "www" {
                return Err("`www.` must be left out".into());
            }
            pattern.subdomain = pattern.pieces(&subdomain)?;
            pattern.domain = Some(domain);
        }
        let text = path.trim_end_matches('/').split('{').next().unwrap_or_default();
        pattern.lead = if path.starts_with("{number") {
            "Lead::DIGIT".into()
        } else {
            format!("Lead::of({text:?})")
        };
        let mut segments = path.split('/').filter(|segment| !segment.is_empty()).peekable();
        while let Some(segment) = segments.next() {
            let takes_rest = TARGETS
                .iter()
                .find(|(name, _, rest)| *rest && segment == format!("{{{name}}}"));
            if let Some((_, encoding, _)) = takes_rest.filter(|_| segments.peek().is_none()) {
                pattern.target = Some(format!("Outcome::InRest(Encoding::{encoding})"));
            } else {
                let pieces = pattern.pieces(segment)?;
                pattern.segments.push(pieces);
                if segment.contains("{name") || segment.contains("{account") {
                    pattern.named_length = Some(pattern.segments.len());
                }
            }
        }
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').ok_or(format!("`{parameter}` has no `=`"))?;
            let pieces = pattern.pieces(value)?;
            pattern.parameters.push(format!("({name:?}, {pieces})"));
        }
        Ok(pattern)
    }

    pub fn code(&self) -> String {
        let Self {
            subdomain,
            lead,
            is_exact,
            ..
        } = self;
        let lists = format!(
            "segments: &[{}], parameters: &[{}]",
            self.segments.join(", "),
            self.parameters.join(", ")
        );
        let length = self
            .named_length
            .filter(|_| self.parameters.is_empty())
            .unwrap_or(self.segments.len());
        let shape = format!("lead: {lead}, is_exact: {is_exact}, prefix_length: {length}");
        format!("Pattern {{ subdomain: {subdomain}, {shape}, {lists} }}")
    }

    /// With the number of the placeholder that identifies the post.
    pub fn post(&self) -> Result<String> {
        let id = self
            .names
            .iter()
            .position(|name| ["id", "number", "hash"].contains(&name.as_str()));
        Ok(format!(
            "({}, {})",
            self.code(),
            id.ok_or("there is no {id}, {number} or {hash} to identify the post")?
        ))
    }

    pub fn rule_to_target(&self, action: &str) -> Result<String> {
        Ok(self.rule(action, self.target.as_ref().ok_or("there is no {url} or {address}")?))
    }

    pub fn rule_to_template(&self, action: &str, template: &str) -> Result<String> {
        let template = template.replace("()", &self.choice);
        let (address, query) = template.split_once('?').unwrap_or((&template, ""));
        let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        let [host, path, query] = [host, path.trim_end_matches('/'), query].map(|part| self.template(part));
        Ok(self.rule(
            action,
            &format!(
                "Outcome::Written {{ host: {}, path: {}, query: {} }}",
                host?, path?, query?
            ),
        ))
    }

    fn rule(&self, action: &str, outcome: &str) -> String {
        format!(
            "Rule {{ action: Action::{action}, pattern: {}, outcome: {outcome} }}",
            self.code()
        )
    }

    fn pieces(&mut self, text: &str) -> Result<String> {
        if text.contains("}{") {
            return Err("two placeholders touch".into());
        }
        pieces(text, |name| {
            let number = self.names.len();
            if number == MAX_PLACEHOLDERS {
                return Err(format!("there are more than {MAX_PLACEHOLDERS} placeholders"));
            }
            self.names.push(name.to_owned());
            if let Some((_, encoding, _)) = TARGETS.iter().find(|(target, ..)| *target == name) {
                self.target = Some(format!("Outcome::InPlaceholder(Encoding::{encoding}, {number})"));
                return Ok(format!("Piece::Slot(Kind::Any, {number})"));
            }
            match KINDS
                .iter()
                .find(|(kind, _)| *kind == name.trim_end_matches(|c: char| c.is_ascii_digit()))
            {
                Some((_, kind)) => Ok(format!("Piece::Slot(Kind::{kind}, {number})")),
                None => Err(format!("{{{name}}} is not a placeholder that can stand there")),
            }
        })
    }

    fn template(&self, text: &str) -> Result<String> {
        pieces(text, |name| {
            let numbers: Vec<_> = (0..self.names.len())
                .filter(|&number| self.names[number] == name)
                .collect();
            match numbers[..] {
                [number] if name == "title" => Ok(format!("Piece::Slot(Kind::Title, {number})")),
                [number] => Ok(format!("Piece::Slot(Kind::Any, {number})")),
                _ => Err(format!("{{{name}}} must come exactly once before the arrow")),
            }
        })
    }
}

fn pieces(mut text: &str, mut placeholder: impl FnMut(&str) -> Result<String>) -> Result<String> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        if let Some(inside) = text.strip_prefix('{') {
            let (name, rest) = inside.split_once('}').ok_or("a `{` is not closed")?;
            pieces.push(placeholder(name)?);
            text = rest;
        } else {
            let (literal, rest) = text.split_at(text.find('{').unwrap_or(text.len()));
            pieces.push(format!("Piece::Text({literal:?})"));
            text = rest;
        }
    }
    Ok(format!("&[{}]", pieces.join(", ")))
}
