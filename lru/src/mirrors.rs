//! Mirror labels: those at the start of a host that only choose a device or a server, such as `www` and `m`.

use crate::domain::is_public_suffix;

/// Drops leading `www`, `www2`…, `m` and `mobile` labels. The registered name stays, so `www.gov.uk` is unchanged.
pub(crate) fn without_mirror_labels(host: &str) -> &str {
    strip_mirror_labels(host, is_public_suffix)
}

/// As [`without_mirror_labels`], with the caller's own test for a public suffix.
#[inline(always)]
pub(crate) fn strip_mirror_labels(mut host: &str, is_suffix: impl Fn(&str) -> bool) -> &str {
    loop {
        let length = match host.as_bytes() {
            [b'w', b'w', b'w', b'.', ..] => 3,
            [b'w', b'w', b'w', digits @ ..] => 3 + digits.iter().take_while(|b| b.is_ascii_digit()).count(),
            [b'm', b'.', ..] => 1,
            [b'm', b'o', b'b', b'i', b'l', b'e', ..] => 6,
            _ => return host,
        };
        match host[length..].strip_prefix('.') {
            Some(rest) if !is_suffix(rest) => host = rest,
            _ => return host,
        }
    }
}
