//! Prefixes that were stored, which must not widen when the table of sites learns a tracker or a wrapper.
//!
//! They are read with their parameters kept and their wrappers closed. The lists below are the exception, and never
//! grow: version 0.1.0 already took these out, and its pickled matchers hold prefixes as their users wrote them.

use crate::error::Error;
use crate::key::{Key, TailStem};
use crate::rules::Rules;
use crate::sites::Action;
use crate::syntax::names::fits;

#[rustfmt::skip]
const FIRST_TRACKERS: &[&str] = &[
    "utm_*", "mtm_*", "hsa_*", "at_custom*", "__cft__*", "xtor", "xtref", "fbclid", "fb_action_ids", "fb_action_types",
    "fb_ref", "fb_source", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "srsltid", "msclkid", "yclid",
    "twclid", "ttclid", "igshid", "igsh", "mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi", "pk_campaign",
    "pk_kwd", "pk_medium", "pk_source", "at_campaign", "at_medium", "ns_campaign", "ns_mchannel", "ns_source",
    "ns_linkname", "ns_fee", "wt.mc_id", "vero_id", "oly_anon_id", "oly_enc_id", "__twitter_impression",
];

const FIRST_TRACKERS_BY_HOST: &[(&str, &[&str])] = &[
    ("facebook.com", &["fref", "mibextid", "__tn__", "_rdr", "_rdc"]),
    ("linkedin.com", &["trk"]),
    ("tiktok.com", &["is_from_webapp", "sender_device", "_r", "_t"]),
    ("twitter.com", &["s", "t", "ref_src", "ref_url"]),
    ("youtube.com", &["feature", "si"]),
];

/// Each is a site's domain in the table, and a text that follows the wrapper's host.
#[rustfmt::skip]
const FIRST_WRAPPERS: &[(&str, &str)] = &[
    ("ampproject.org", ""), ("bing-amp.com", ""), ("duckduckgo.com", ""), ("facebook.com", "/l.php"), ("google.*", ""),
    ("instagram.com", ""), ("linkedin.com", "/redir/redirect"), ("messenger.com", ""), ("outlook.com", "/?"),
    ("steamcommunity.com", ""), ("umblr.com", ""), ("vk.com", "/away.php"), ("youtube.com", "q=http"),
];

/// The key of a stored prefix. Of all wrappers, only those of the first release are opened.
pub(super) fn key(text: &str, rules: Rules) -> Result<Key<'_>, Error> {
    let key = Key::read(text, rules, &[])?;
    let Some((site, _)) = key.site() else { return Ok(key) };
    let is_first_wrapper = FIRST_WRAPPERS
        .iter()
        .any(|&(domain, sign)| domain == site.domain && key.raw_tail().contains(sign));
    if is_first_wrapper {
        return Ok(key.follow(&[Action::Wrapper, Action::ShortForm, Action::Same, Action::View]));
    }
    Ok(key.follow(&[Action::ShortForm, Action::Same, Action::View]))
}

/// The parameters of a stored prefix. Of all trackers, only those of the first release are dropped.
pub(super) fn parameters(key: &Key<'_>) -> Vec<TailStem<'static>> {
    let own_trackers = match FIRST_TRACKERS_BY_HOST.iter().find(|(host, _)| *host == key.host()) {
        Some(&(_, names)) if !key.rules().strict => names,
        _ => &[],
    };
    key.tail().parameters_except(|name| {
        FIRST_TRACKERS
            .iter()
            .chain(own_trackers)
            .any(|tracker| fits(name, tracker))
    })
}
