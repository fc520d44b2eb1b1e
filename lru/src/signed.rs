//! Signed links, which stop working if anything in their path or query changes.

use url::Url;

use crate::query::{fits, parameters};
use crate::sites::is_tracking;

/// A shorter value is no signature.
const SHORTEST: usize = 16;

/// Parameters that hold a signature. A `*` stands for any beginning.
#[rustfmt::skip]
const SIGNATURES: &[&str] = &[
    // S3, Google Cloud Storage, CloudFront, Alibaba, Tencent, OAuth 1 and many others.
    "*signature",
    // Azure, OpenStack.
    "sig", "*_sig", "sign", "*hmac",
    // Akamai, Alibaba's CDN, Cloudflare.
    "__token__", "hdnts", "hdnea", "__gda__", "auth_key", "verify",
];

/// Names that hold a signature only beside one of some others.
const PAIRS: &[(&str, &[&str])] = &[
    // Meta, Discord.
    ("oh", &["oe"]),
    ("hm", &["ex"]),
    // nginx, Bunny, Fastly.
    ("md5", &["expires"]),
    ("st", &["e"]),
    ("token", &["expires", "expiry", "exp"]),
    ("hash", &["expires", "expiry", "exp"]),
    // imgix and its like, whose `s` looks like a forum's session id.
    ("s", &["w", "h", "width", "height", "auto", "fit", "crop", "fm", "dpr", "quality", "ixlib"]),
];

/// Names that only a signed link has, whatever their values.
const SURE_SIGNS: &[&str] = &["x-amz-signature", "x-goog-signature", "key-pair-id", "awsaccesskeyid", "googleaccessid"];

const IMAGE_ENDINGS: &[&str] = &[".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif"];

pub(crate) fn is_signed(url: &Url) -> bool {
    let query = url.query().unwrap_or_default();
    let mut paired = [false; PAIRS.len()];
    let mut has_short_signature = false;
    for parameter in parameters(query) {
        let name = parameter.name();
        let is_signature = SIGNATURES.iter().any(|pattern| ends_like(&name, pattern)) && !is_tracking(&name, None);
        let is_long = parameter.raw_value().len() >= SHORTEST;
        if (is_signature && is_long) || SURE_SIGNS.iter().any(|known| fits(&name, known)) {
            return true;
        }
        has_short_signature |= is_signature;
        if let Some(pair) = PAIRS.iter().position(|(holder, _)| is_long && *name == *holder.as_bytes()) {
            paired[pair] = true;
        }
    }
    let has_any = |names: &[&str]| parameters(query).any(|other| names.iter().any(|name| fits(&other.name(), name)));
    let is_image = || IMAGE_ENDINGS.iter().any(|ending| url.path().to_ascii_lowercase().ends_with(ending));
    for ((holder, companions), is_there) in PAIRS.iter().zip(paired) {
        if is_there && (has_any(companions) || (*holder == "s" && is_image())) {
            return true;
        }
    }
    has_short_signature && has_any(&["expires", "policy", "se", "sv"])
}

fn ends_like(name: &[u8], pattern: &str) -> bool {
    match pattern.strip_prefix('*') {
        Some(ending) => fits(&name[name.len().saturating_sub(ending.len())..], ending),
        None => fits(name, pattern),
    }
}
