//! Turns `sites.toml` into static Rust, so that the table costs nothing at start-up and a mistake in it stops the
//! build.
#![expect(clippy::print_stdout, reason = "this is how a build script speaks to Cargo")]

mod mistake;
mod pattern;
#[path = "../src/sites/slot.rs"]
mod slot;
mod table;

use std::fmt::Display;
use std::path::Path;
use std::{env, fs};

use mistake::Result;
use pattern::slice;
use slot::{SLOT_COUNT, slot_of};
use table::{ANY_HOST, Site, Table};

/// Marks a slot of the index that has no site.
const EMPTY_SLOT: u16 = u16::MAX;

fn main() {
    println!("cargo::rerun-if-changed=sites.toml");
    if let Err(mistake) = generate() {
        for line in format!("sites.toml: {mistake}").lines() {
            println!("cargo::error={line}");
        }
    }
}

fn generate() -> Result<()> {
    let text = fs::read_to_string("sites.toml").map_err(|error| error.to_string())?;
    let Table { mut sites, tracking } = Table::read(&text)?;
    let any_host = sites.remove(ANY_HOST).unwrap_or_default();
    // An exact domain must be met before a `name.*` that also covers it.
    let mut sites: Vec<_> = sites.into_iter().collect();
    sites.sort_by_key(|(domain, _)| domain.ends_with('*'));

    let slots = index_by_name(&sites)?;
    let mut records = Vec::new();
    for (domain, site) in &sites {
        let alias_of = sites
            .iter()
            .position(|(other, _)| Some(other) == site.alias_of.as_ref());
        records.push(record(domain, site, alias_of));
    }

    let count = records.len();
    let mut code = format!("static SITES: [Site; {count}] = [\n{}\n];\n", records.join(",\n"));
    code += &format!("static ANY_HOST: Site = {};\n", record(ANY_HOST, &any_host, None));
    code += &format!("static SLOTS: [u16; SLOT_COUNT] = {slots:?};\n");
    code += &format!("static TRACKING: Names = Names::new(&{tracking:?});\n");
    code += &format!("const DIGEST: u64 = {};\n", digest(&code));

    let folder = env::var("OUT_DIR").map_err(|error| error.to_string())?;
    fs::write(Path::new(&folder).join("sites.rs"), code).map_err(|error| error.to_string())
}

/// An open-addressed hash table of the sites' positions, by the first label of their domain.
fn index_by_name(sites: &[(String, Site)]) -> Result<Vec<u16>> {
    // In a table that is mostly empty, an unknown host usually meets an empty slot at once.
    if sites.len() > SLOT_COUNT / 4 {
        return Err("there are too many domains for the index: raise SLOT_COUNT".into());
    }
    let mut slots = vec![EMPTY_SLOT; SLOT_COUNT];
    for (position, (domain, _)) in sites.iter().enumerate() {
        let name = domain.split('.').next().unwrap_or_default();
        let mut slot = slot_of(name.as_bytes());
        while slots[slot] != EMPTY_SLOT {
            slot = (slot + 1) % SLOT_COUNT;
        }
        slots[slot] = position as u16;
    }
    Ok(slots)
}

/// FNV-1a, which gives the same number with every compiler.
fn digest(code: &str) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    code.bytes()
        .fold(OFFSET_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(PRIME))
}

/// A site as a Rust expression.
fn record(domain: &str, site: &Site, alias_of: Option<usize>) -> String {
    let (name, suffix) = domain.split_once('.').unwrap_or_default();
    let lists = [&site.mirrors, &site.rules, &site.owners, &site.posts];
    let is_respelt = alias_of.is_some() || lists.iter().any(|list| !list.is_empty());

    let fields: &[(&str, &dyn Display)] = &[
        ("domain", &format!("{domain:?}")),
        ("name", &format!("{name:?}")),
        ("suffix", &format!("{suffix:?}")),
        ("alias_of", &format!("{alias_of:?}")),
        ("is_respelt", &is_respelt),
        ("mirrors", &format!("&{:?}", site.mirrors)),
        ("hosts_blogs", &site.blogs),
        ("any_case", &site.any_case),
        ("hashbang_paths", &site.hashbang),
        ("shortens", &site.shortens),
        ("short_links", &slice(&site.short_links)),
        ("reserved_words", &format!("&{:?}", site.reserved_words)),
        ("reserved_forms", &slice(&site.reserved_forms)),
        ("accounts", &slice(&site.accounts)),
        ("posts", &slice(&site.posts)),
        ("rules", &slice(&site.rules)),
        ("owners", &slice(&site.owners)),
        ("has_copies", &site.has_copies),
        ("tracking", &format!("&{:?}", site.tracking)),
        ("tracks_on_subdomains", &site.tracking_on_subdomains),
    ];
    let fields: Vec<_> = fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    format!("Site {{ {} }}", fields.join(", "))
}
