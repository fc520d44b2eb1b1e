//! A host's labels, and those of them that only choose a language or a device.

use crate::domain::is_public_suffix;
use crate::scan::Dots;
use crate::sites::Known;

/// The host, less the labels that only choose a language or a device.
pub(crate) fn main_host(host: &str, known: Option<Known>) -> &str {
    match known {
        Some(known) => known.without_mirrors(host),
        None => without_mirror_labels(host),
    }
}

/// Drops leading `www`, `www2`…, `m` and `mobile` labels, short of the registered name.
pub(crate) fn without_mirror_labels(host: &str) -> &str {
    strip_mirror_labels(host, is_public_suffix)
}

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

/// The labels of a host, from the right.
#[derive(Debug, Clone)]
pub struct Labels<'a> {
    rest: Option<&'a [u8]>,
    dots: Dots,
}

impl<'a> Labels<'a> {
    #[inline(always)]
    pub(crate) fn new(host: &'a str, dots: Dots) -> Self {
        Self {
            rest: Some(host.as_bytes()),
            dots,
        }
    }

    pub(crate) fn of(host: &'a str) -> Self {
        Self::new(host, Dots::of(host))
    }

    /// Takes a label off a host that is longer than `Dots` can describe.
    #[cold]
    fn next_of_long_host(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let dot = memchr::memrchr(b'.', rest);
        self.rest = dot.map(|dot| &rest[..dot]);
        self.dots = Dots::of(self.rest.and_then(|rest| str::from_utf8(rest).ok()).unwrap_or_default());
        &rest[dot.map_or(0, |dot| dot + 1)..]
    }
}

impl<'a> Iterator for Labels<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        if rest.len() >= 64 {
            return Some(self.next_of_long_host(rest));
        }
        let length = (self.dots.0.leading_zeros() as usize).min(rest.len());
        let (before, label) = rest.split_at(rest.len() - length);
        self.rest = before.split_last().map(|(_, before)| before);
        self.dots.0 = self.dots.0 << length << 1;
        Some(label)
    }
}
