//! Turns `sites.toml` into static Rust, so that the table costs nothing at start-up and a mistake in it stops the build.
#![expect(clippy::print_stdout, reason = "this is how a build script speaks to Cargo")]

mod pattern;
#[path = "../src/sites/slot.rs"]
mod slot;
mod table;

use std::path::Path;
use std::{env, fs};

use slot::{SLOT_COUNT, slot_of};
use table::{ANY_HOST, Site, Table};

/// What is wrong, in words for whoever edits the table.
type Result<T> = std::result::Result<T, String>;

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

    let mut slots = vec![u16::MAX; SLOT_COUNT];
    if sites.len() > SLOT_COUNT / 4 {
        return Err("there are too many domains for the index: raise SLOT_COUNT".into());
    }
    let mut records = Vec::new();
    for (index, (domain, site)) in sites.iter().enumerate() {
        let name = domain.split('.').next().unwrap_or_default();
        let mut slot = slot_of(name.as_bytes());
        while slots[slot] != u16::MAX {
            slot = (slot + 1) % SLOT_COUNT;
        }
        slots[slot] = index as u16;
        let alias_of = sites
            .iter()
            .position(|(other, _)| Some(other) == site.alias_of.as_ref());
        records.push(record(domain, site, alias_of));
    }

    let mut code = format!(
        "static SITES: [Site; {}] = [\n{}\n];\n",
        records.len(),
        records.join(",\n")
    );
    code += &format!("static ANY_HOST: Site = {};\n", record(ANY_HOST, &any_host, None));
    code += &format!("static SLOTS: [u16; SLOT_COUNT] = {slots:?};\n");
    code += &format!("static TRACKING: Names = Names::new(&{tracking:?});\n");
    // FNV-1a, which gives the same number with every compiler.
    let digest = code.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    code += &format!("const DIGEST: u64 = {digest};\n");
    let folder = env::var("OUT_DIR").map_err(|error| error.to_string())?;
    fs::write(Path::new(&folder).join("sites.rs"), code).map_err(|error| error.to_string())
}

fn record(domain: &str, site: &Site, alias_of: Option<usize>) -> String {
    let (name, suffix) = domain.split_once('.').unwrap_or_default();
    let lists = [&site.mirrors, &site.rules, &site.owners, &site.posts];
    let is_respelt = alias_of.is_some() || lists.iter().any(|list| !list.is_empty());
    let fields = [
        format!("domain: {domain:?}, name: {name:?}, suffix: {suffix:?}, alias_of: {alias_of:?}"),
        format!("is_respelt: {is_respelt}, mirrors: &{:?}", site.mirrors),
        format!(
            "hosts_blogs: {}, any_case: {}, hashbang_paths: {}",
            site.blogs, site.any_case, site.hashbang
        ),
        format!(
            "shortens: {}, short_links: &[{}]",
            site.shortens,
            site.short_links.join(", ")
        ),
        format!("reserved_words: &{:?}", site.reserved_words),
        format!("reserved_forms: &[{}]", site.reserved_forms.join(", ")),
        format!(
            "accounts: &[{}], posts: &[{}]",
            site.accounts.join(", "),
            site.posts.join(", ")
        ),
        format!(
            "rules: &[{}], owners: &[{}]",
            site.rules.join(", "),
            site.owners.join(", ")
        ),
        format!("has_copies: {}", site.has_copies),
        format!(
            "tracking: &{:?}, tracks_on_subdomains: {}",
            site.tracking, site.tracking_on_subdomains
        ),
    ];
    format!("Site {{ {} }}", fields.join(", "))
}
