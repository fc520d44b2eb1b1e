//! Reads the patterns of `sites.toml`, and writes them as the types of `src/sites/`.

use crate::mistake::Result;

/// Placeholders that stand for another URL, each with its `Encoding`.
const TARGETS: &[(&str, &str)] = &[
    ("url", "Escaped"),
    ("base64", "Base64"),
    ("cached", "Cached"),
    ("proofpoint2", "Proofpoint2"),
    ("translated", "Translated"),
    ("address", "Address"),
    ("amp", "Amp"),
    ("proofpoint3", "Proofpoint3"),
];

/// The targets that take all the rest of the URL when they are the last segment.
const TAKING_THE_REST: &[&str] = &["{address}", "{amp}", "{proofpoint3}"];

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

/// This must equal the constant of the same name in `src/sites/pattern.rs`.
const MAX_PLACEHOLDERS: usize = 6;

/// A pattern, with its parts kept as Rust expressions.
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
    /// Reads a pattern in which `choice` has already taken the place of `(a|b)`.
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
        pattern.read_path(path)?;
        pattern.read_query(query)?;
        Ok(pattern)
    }

    fn read_path(&mut self, path: &str) -> Result<()> {
        self.lead = if path.starts_with("{number") {
            "Lead::DIGIT".into()
        } else {
            let fixed_start = path.trim_end_matches('/').split('{').next().unwrap_or_default();
            format!("Lead::of({fixed_start:?})")
        };

        let mut segments = path.split('/').filter(|segment| !segment.is_empty()).peekable();
        while let Some(segment) = segments.next() {
            let is_last = segments.peek().is_none();
            if is_last
                && TAKING_THE_REST.contains(&segment)
                && let Some(encoding) = look_up(TARGETS, segment.trim_matches(['{', '}']))
            {
                self.target = Some(format!("Outcome::InRest(Encoding::{encoding})"));
                break;
            }
            let pieces = self.pieces(segment)?;
            self.segments.push(pieces);
            if segment.contains("{name") || segment.contains("{account") {
                self.named_length = Some(self.segments.len());
            }
        }
        Ok(())
    }

    fn read_query(&mut self, query: &str) -> Result<()> {
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            let (name, value) = parameter.split_once('=').ok_or(format!("`{parameter}` has no `=`"))?;
            let pieces = self.pieces(value)?;
            self.parameters.push(format!("({name:?}, {pieces})"));
        }
        Ok(())
    }

    /// The pattern as a Rust expression.
    pub fn code(&self) -> String {
        let prefix_length = match self.named_length {
            Some(length) if self.parameters.is_empty() => length,
            _ => self.segments.len(),
        };
        format!(
            "Pattern {{ subdomain: {}, lead: {}, is_exact: {}, prefix_length: {}, segments: {}, parameters: {} }}",
            self.subdomain,
            self.lead,
            self.is_exact,
            prefix_length,
            slice(&self.segments),
            slice(&self.parameters),
        )
    }

    /// The pattern, paired with the number of the placeholder that identifies the post.
    pub fn post(&self) -> Result<String> {
        let id = self
            .names
            .iter()
            .position(|name| ["id", "number", "hash"].contains(&name.as_str()))
            .ok_or("there is no {id}, {number} or {hash} to identify the post")?;
        Ok(format!("({}, {id})", self.code()))
    }

    /// A rule that leads to the URL which a placeholder holds.
    pub fn rule_to_target(&self, action: &str) -> Result<String> {
        Ok(self.rule(action, self.target.as_ref().ok_or("there is no {url} or {address}")?))
    }

    /// A rule that leads to a URL written from a template.
    pub fn rule_to_template(&self, action: &str, template: &str) -> Result<String> {
        let template = template.replace("()", &self.choice);
        let (address, query) = template.split_once('?').unwrap_or((&template, ""));
        let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        let host = self.template(host)?;
        let path = self.template(path.trim_end_matches('/'))?;
        let query = self.template(query)?;
        let outcome = format!("Outcome::Written {{ host: {host}, path: {path}, query: {query} }}");
        Ok(self.rule(action, &outcome))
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
        pieces(text, |name| self.add_placeholder(name))
    }

    /// Gives a placeholder the next number, and writes its piece.
    fn add_placeholder(&mut self, name: &str) -> Result<String> {
        let number = self.names.len();
        if number == MAX_PLACEHOLDERS {
            return Err(format!("there are more than {MAX_PLACEHOLDERS} placeholders"));
        }
        self.names.push(name.to_owned());

        if let Some(encoding) = look_up(TARGETS, name) {
            self.target = Some(format!("Outcome::InPlaceholder(Encoding::{encoding}, {number})"));
            return Ok(format!("Piece::Slot(Kind::Any, {number})"));
        }
        match look_up(KINDS, name.trim_end_matches(|c: char| c.is_ascii_digit())) {
            Some(kind) => Ok(format!("Piece::Slot(Kind::{kind}, {number})")),
            None => Err(format!("{{{name}}} is not a placeholder that can stand there")),
        }
    }

    fn template(&self, text: &str) -> Result<String> {
        pieces(text, |name| self.used_placeholder(name))
    }

    /// The piece for a placeholder in a template.
    fn used_placeholder(&self, name: &str) -> Result<String> {
        let numbers: Vec<_> = (0..self.names.len())
            .filter(|&number| self.names[number] == name)
            .collect();
        match numbers[..] {
            [number] if name == "title" => Ok(format!("Piece::Slot(Kind::Title, {number})")),
            [number] => Ok(format!("Piece::Slot(Kind::Any, {number})")),
            _ => Err(format!("{{{name}}} must come exactly once before the arrow")),
        }
    }
}

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(key, _)| *key == name).map(|&(_, value)| value)
}

/// Rust expressions as one slice.
pub fn slice(expressions: &[String]) -> String {
    format!("&[{}]", expressions.join(", "))
}

/// A text as a slice of pieces. `placeholder` writes the piece for each `{name}`.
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
    Ok(slice(&pieces))
}
