//! Reads the entries of `sites.toml`, and files what each says under the domain that it is about.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use crate::mistake::Result;
use crate::pattern::{self, Pattern, split_host};

/// The domain of the entry for the hosts that have none.
pub const ANY_HOST: &str = "*";

pub struct Table {
    pub sites: BTreeMap<String, Site>,
    pub tracking: Vec<String>,
}

/// What the table says of one domain. Patterns and rules are kept as Rust expressions.
#[derive(Clone, Default)]
pub struct Site {
    pub alias_of: Option<String>,
    pub mirrors: Vec<String>,
    pub blogs: bool,
    pub any_case: bool,
    pub hashbang: bool,
    pub shortens: bool,
    pub short_links: Vec<String>,
    pub reserved_words: Vec<String>,
    pub reserved_forms: Vec<String>,
    pub accounts: Vec<String>,
    pub posts: Vec<String>,
    pub rules: Vec<String>,
    pub has_copies: bool,
    pub owners: Vec<String>,
    pub tracking: Vec<String>,
    pub tracking_on_subdomains: bool,
}

/// One `[entry]` of the file. Its keys are taken out as they are read, so that any left over are mistakes.
struct Entry(toml::Table);

impl Table {
    pub fn read(text: &str) -> Result<Self> {
        let file = text.parse::<toml::Table>().map_err(|error| error.to_string())?;
        let mut table = Self {
            sites: BTreeMap::new(),
            tracking: Vec::new(),
        };
        let mut entries = Vec::new();
        let mut described = BTreeSet::new();
        // Every domain is known before any pattern looks for its own.
        for (name, value) in file {
            let Value::Table(keys) = value else {
                return Err(format!("`{name}` is outside any [entry]"));
            };
            let mut entry = Entry(keys);
            let domains = table
                .add_domains(&mut entry, &mut described)
                .map_err(|mistake| format!("[{name}]: {mistake}"))?;
            entries.push((name, entry, domains));
        }
        for (name, entry, domains) in entries {
            table
                .add_patterns(entry, &domains)
                .map_err(|mistake| format!("[{name}]: {mistake}"))?;
        }
        Ok(table)
    }

    /// Makes a site for each of an entry's domains and aliases, and returns the domains.
    fn add_domains(&mut self, entry: &mut Entry, described: &mut BTreeSet<String>) -> Result<Vec<String>> {
        let domains = entry.texts("domains")?;
        let aliases = entry.texts("aliases")?;
        for domain in domains.iter().chain(&aliases) {
            if domain != ANY_HOST && !split_host(domain)?.0.is_empty() {
                return Err(format!("`{domain}` is a subdomain, which only a pattern may name"));
            }
            if !described.insert(domain.clone()) {
                return Err(format!("`{domain}` is listed twice"));
            }
        }
        for alias in aliases {
            let main = domains.first().filter(|main| !main.ends_with('*'));
            let main = main.ok_or("`aliases` needs an exact domain at the start of `domains`")?;
            self.sites.insert(
                alias,
                Site {
                    alias_of: Some(main.clone()),
                    ..Site::default()
                },
            );
        }
        if domains.is_empty() {
            self.tracking.extend(entry.texts("tracking_everywhere")?);
            return Ok(domains);
        }

        let site = entry.take_settings()?;
        for domain in &domains {
            self.sites.insert(domain.clone(), site.clone());
        }
        Ok(domains)
    }

    /// Reads all that is left of an entry.
    fn add_patterns(&mut self, mut entry: Entry, domains: &[String]) -> Result<()> {
        self.add_rules(&mut entry, domains)?;
        self.add_forms(&mut entry, domains)?;
        self.add_shorteners(&mut entry)?;

        let examples = entry.texts("examples")?;
        if let Some(key) = entry.0.keys().next() {
            return Err(format!("`{key}` is not a key that this entry can have"));
        }
        if examples.is_empty() {
            return Err("it has no `examples`".into());
        }
        Ok(())
    }

    /// Reads the keys whose patterns lead to another URL.
    fn add_rules(&mut self, entry: &mut Entry, domains: &[String]) -> Result<()> {
        for (key, action) in [("wrappers", "Wrapper"), ("logins", "Login"), ("copies", "Copy")] {
            for text in entry.texts(key)? {
                self.add_to_sites(&text, domains, |site, pattern| {
                    site.rules.push(pattern.rule_to_target(action)?);
                    site.has_copies |= key == "copies";
                    Ok(())
                })?;
            }
        }
        for (key, action) in [
            ("short_forms", "ShortForm"),
            ("views", "View"),
            ("same", "Same"),
            ("owners", "Owner"),
        ] {
            for text in entry.texts(key)? {
                let (from, to) = text.split_once(" -> ").ok_or(format!("`{text}` lacks ` -> `"))?;
                self.add_to_sites(from.trim(), domains, |site, pattern| {
                    let rules = if key == "owners" {
                        &mut site.owners
                    } else {
                        &mut site.rules
                    };
                    rules.push(pattern.rule_to_template(action, to.trim())?);
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Reads the keys whose patterns only tell what a URL is.
    fn add_forms(&mut self, entry: &mut Entry, domains: &[String]) -> Result<()> {
        for key in ["accounts", "posts", "short_links"] {
            for text in entry.texts(key)? {
                self.add_to_sites(&text, domains, |site, pattern| {
                    match key {
                        "accounts" => site.accounts.push(pattern.code()),
                        "posts" => site.posts.push(pattern.post()?),
                        _ => site.short_links.push(pattern.code()),
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    fn add_shorteners(&mut self, entry: &mut Entry) -> Result<()> {
        for host in entry.texts("shorteners")? {
            let is_domain = split_host(&host)?.0.is_empty();
            self.add_to_sites(&format!("{host}/{{any}}"), &[], |site, pattern| {
                if is_domain {
                    site.shortens = true;
                } else {
                    site.short_links.push(pattern.code());
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Calls `add` for each site that a pattern is about: the one that it names, or else all those of its entry.
    fn add_to_sites(
        &mut self,
        text: &str,
        domains: &[String],
        add: impl Fn(&mut Site, &Pattern) -> Result<()>,
    ) -> Result<()> {
        let in_pattern = |mistake: String| format!("in `{text}`, {mistake}");
        for (spelt, choice) in pattern::choices(text).map_err(in_pattern)? {
            let pattern = Pattern::read(&spelt, choice).map_err(in_pattern)?;
            let named = pattern.domain.as_ref().map(|domain| self.filed_under(domain));
            let domains = if named.is_some() { named.as_slice() } else { domains };
            if domains.is_empty() {
                return Err(in_pattern("there is no host, and the entry has no `domains`".into()));
            }
            for domain in domains {
                if domain == ANY_HOST && !spelt.starts_with("/@") && !spelt.starts_with("/users/") {
                    return Err(in_pattern(
                        "a path on any host must begin with `/@` or `/users/`".into(),
                    ));
                }
                let site = self.sites.entry(domain.clone()).or_default();
                if let Some(main) = &site.alias_of {
                    return Err(in_pattern(format!("`{domain}` is an alias: write `{main}`")));
                }
                add(site, &pattern).map_err(in_pattern)?;
            }
        }
        Ok(())
    }

    /// `google.com` is filed under `google.*`, if there is such an entry.
    fn filed_under(&self, domain: &str) -> String {
        let anywhere = format!("{}.*", domain.split('.').next().unwrap_or_default());
        let is_covered = !self.sites.contains_key(domain) && self.sites.contains_key(&anywhere);
        if is_covered && domain.ends_with(".com") {
            anywhere
        } else {
            domain.to_owned()
        }
    }
}

impl Entry {
    /// A site with the entry's flags and lists of words, and no pattern yet.
    fn take_settings(&mut self) -> Result<Site> {
        let mut site = Site {
            mirrors: self.texts("mirrors")?,
            tracking: self.texts("tracking")?,
            blogs: self.flag("blogs")?,
            any_case: self.flag("any_case")?,
            hashbang: self.flag("hashbang")?,
            tracking_on_subdomains: self.flag("tracking_on_subdomains")?,
            ..Site::default()
        };
        for text in self.texts("reserved")? {
            for (choice, _) in pattern::choices(&text)? {
                if choice.contains("{account") {
                    return Err("`reserved` cannot use {account}".into());
                } else if choice.contains('{') {
                    site.reserved_forms.push(pattern::segment(&choice)?);
                } else {
                    site.reserved_words.push(choice);
                }
            }
        }
        Ok(site)
    }

    fn texts(&mut self, key: &str) -> Result<Vec<String>> {
        let Some(value) = self.0.remove(key) else {
            return Ok(Vec::new());
        };
        value
            .try_into()
            .map_err(|_| format!("`{key}` must be a list of texts in quotes"))
    }

    fn flag(&mut self, key: &str) -> Result<bool> {
        let Some(value) = self.0.remove(key) else {
            return Ok(false);
        };
        value.as_bool().ok_or(format!("`{key}` must be true or false"))
    }
}
