//! Signed links, which stop working if anything in their path or query changes.

use crate::sites::is_tracking;
use crate::syntax::ascii::ends_with_any_case;
use crate::syntax::names::{Names, fits};
use crate::syntax::query::parameters;

/// A shorter value counts as a signature only beside one of `BESIDE_SHORT_SIGNATURES`.
const SHORTEST: usize = 16;

/// Parameters that hold a signature.
#[rustfmt::skip]
static SIGNATURES: Names = Names::new(&[
    // S3, Google Cloud Storage, CloudFront, Alibaba, Tencent, OAuth 1 and many others.
    "*signature",
    // Azure, OpenStack.
    "sig", "*_sig", "sign", "*hmac",
    // Akamai, Alibaba's CDN, Cloudflare.
    "__token__", "hdnts", "hdnea", "__gda__", "auth_key", "verify",
]);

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
    (
        "s",
        &[
            "w", "h", "width", "height", "auto", "fit", "crop", "fm", "dpr", "quality", "ixlib",
        ],
    ),
];

/// Names that only a signed link has, whatever their values.
static SURE_SIGNS: Names = Names::new(&[
    "x-amz-signature",
    "x-goog-signature",
    "key-pair-id",
    "awsaccesskeyid",
    "googleaccessid",
]);

/// Names that show a link to be signed even if its signature is short.
const BESIDE_SHORT_SIGNATURES: &[&str] = &["expires", "policy", "se", "sv"];

const IMAGE_ENDINGS: &[&str] = &[".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif"];

/// Whether a URL with this path and query has a signature.
pub(crate) fn is_signed(path: &str, query: Option<&str>) -> bool {
    let Some(query) = query else { return false };

    // For each of the pairs, whether its first name has a long value.
    let mut paired = [false; PAIRS.len()];
    let mut has_short_signature = false;
    for parameter in parameters(query) {
        let name = parameter.name();
        let is_signature = SIGNATURES.has(&name) && !is_tracking(&name, None);
        let is_long = parameter.raw_value().len() >= SHORTEST;
        if (is_signature && is_long) || SURE_SIGNS.has(&name) {
            return true;
        }
        has_short_signature |= is_signature;
        if let Some(pair) = PAIRS
            .iter()
            .position(|(holder, _)| is_long && *name == *holder.as_bytes())
        {
            paired[pair] = true;
        }
    }

    let has_any = |names: &[&str]| parameters(query).any(|other| names.iter().any(|name| fits(&other.name(), name)));
    for ((holder, companions), is_there) in PAIRS.iter().zip(paired) {
        if is_there && (has_any(companions) || (*holder == "s" && is_image(path))) {
            return true;
        }
    }
    has_short_signature && has_any(BESIDE_SHORT_SIGNATURES)
}

fn is_image(path: &str) -> bool {
    IMAGE_ENDINGS.iter().any(|ending| ends_with_any_case(path, ending))
}
