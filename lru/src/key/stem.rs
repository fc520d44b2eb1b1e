//! Stems: the steps by which a URL is compared with a prefix.
//!
//! This file alone knows how they are encoded. A label is its own bytes. Every other stem begins with a byte that
//! tells its kind, so stems of all kinds can share one tree.

use std::borrow::Cow;
use std::fmt;

use crate::syntax::labels::Labels;
use crate::syntax::parse::Scheme;

const PORT_SIGN: u8 = b':';
const SEGMENT_SIGN: u8 = b'/';
const PARAMETER_SIGN: u8 = b'&';
const FRAGMENT_SIGN: u8 = b'#';

/// Ends a parameter's name. It sorts before all that a name can hold, so stems sort as (name, value) pairs do.
const NAME_END: [u8; 2] = [0, 0];
/// Stands for a zero byte inside a parameter's name.
const ZERO_IN_NAME: [u8; 2] = [0, 1];

/// One step of a [`Key`](crate::Key) or a [`Prefix`](crate::Prefix), such as a host's label or a path's segment.
///
/// Stems can be compared and hashed. To keep them in a table or a trie of bytes, use
/// [`opaque_bytes`](Self::opaque_bytes).
///
/// ```
/// use linkweave_lru::{Key, Prefix, Rules};
///
/// let prefix = Prefix::new("lemonde.fr", Rules::default())?;
/// let key = Key::new("https://www.lemonde.fr/economie", Rules::default())?;
/// assert!(key.labels().eq(prefix.stems()));
/// assert_eq!(key.labels().map(|label| label.text()).collect::<Vec<_>>(), ["fr", "lemonde"]);
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeyStem<'a>(&'a [u8]);

/// What a stem stands for. The bytes are percent-decoded.
#[derive(Debug)]
pub(crate) enum Content<'a> {
    /// The scheme and the port, under strict rules.
    Origin {
        is_https: bool,
        port: Option<u16>,
    },
    Label(&'a [u8]),
    Port(u16),
    HostOnly,
    Segment(&'a [u8]),
    Parameter {
        name: Vec<u8>,
        value: &'a [u8],
    },
    Fragment(&'a [u8]),
}

impl KeyStem<'static> {
    /// The stem that ends a prefix which covers its host but no subdomain.
    pub const HOST_ONLY: Self = Self(&[SEGMENT_SIGN]);

    /// An example of a path segment.
    ///
    /// The [opaque bytes](Self::opaque_bytes) of every segment have this one's first byte, and at least one more byte.
    /// A trie can therefore tell that a node has no segment under it before it reads a URL's path.
    pub const SAMPLE_SEGMENT: Self = Self(&[SEGMENT_SIGN, b'a']);

    /// An example of a query parameter, with the same promise as [`SAMPLE_SEGMENT`](Self::SAMPLE_SEGMENT).
    pub const SAMPLE_PARAMETER: Self = Self(&[PARAMETER_SIGN, b'a', NAME_END[0], NAME_END[1]]);

    /// An example of a fragment, with the same promise as [`SAMPLE_SEGMENT`](Self::SAMPLE_SEGMENT).
    pub const SAMPLE_FRAGMENT: Self = Self(&[FRAGMENT_SIGN, b'a']);

    /// The first stem of a post. No prefix begins with it.
    pub(crate) const POST: Self = Self(&[FRAGMENT_SIGN]);
}

impl<'a> KeyStem<'a> {
    /// The bytes are a label, a segment with its slash, or what [`opaque_bytes`](Self::opaque_bytes) gave.
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// An opaque serialisation of the stem, which costs nothing. Two stems are equal exactly when these bytes are.
    ///
    /// The format may change in any release, so do not parse or store it. Store a prefix as its text.
    #[inline(always)]
    pub const fn opaque_bytes(self) -> &'a [u8] {
        self.0
    }

    /// The stem as people read it, with escapes decoded: `lemonde`, `economie`, or `page=2` for a parameter.
    ///
    /// A segment has no slash and a fragment no `#`. Bytes that are not UTF-8 are replaced by `U+FFFD`.
    pub fn text(self) -> Cow<'a, str> {
        match self.content() {
            Content::Label(text) | Content::Segment(text) | Content::Fragment(text) => String::from_utf8_lossy(text),
            Content::Parameter { name, value } => {
                format!("{}={}", String::from_utf8_lossy(&name), String::from_utf8_lossy(value)).into()
            }
            Content::Origin { is_https, port } => {
                let scheme = if is_https { "https" } else { "http" };
                port.map_or(scheme.into(), |port| format!("{scheme}:{port}").into())
            }
            Content::Port(port) => port.to_string().into(),
            Content::HostOnly => "".into(),
        }
    }

    #[inline]
    pub(crate) fn content(self) -> Content<'a> {
        match *self.0 {
            [flags @ 0..=OriginStem::ALL_FLAGS, high, low] => Content::Origin {
                is_https: flags & OriginStem::IS_HTTPS != 0,
                port: (flags & OriginStem::HAS_PORT != 0).then_some(u16::from_be_bytes([high, low])),
            },
            [PORT_SIGN, high, low] => Content::Port(u16::from_be_bytes([high, low])),
            [SEGMENT_SIGN] => Content::HostOnly,
            [SEGMENT_SIGN, ..] => Content::Segment(&self.0[1..]),
            [FRAGMENT_SIGN, ..] => Content::Fragment(&self.0[1..]),
            // A label may begin with `&` too, but it has no zero byte.
            [PARAMETER_SIGN, ..] if self.0.contains(&0) => parameter_content(&self.0[1..]),
            _ => Content::Label(self.0),
        }
    }

    /// A segment without its slash, or `None` for a stem of another kind.
    #[inline]
    pub(crate) fn segment(self) -> Option<&'a [u8]> {
        self.0.strip_prefix(&[SEGMENT_SIGN]).filter(|name| !name.is_empty())
    }

    #[inline]
    pub(crate) fn is_parameter(self) -> bool {
        self.0.starts_with(&[PARAMETER_SIGN])
    }

    /// Whether it is a kind of stem that can only come after the host and the port.
    #[inline]
    pub(crate) fn follows_host(self) -> bool {
        matches!(self.0, [SEGMENT_SIGN | PARAMETER_SIGN | FRAGMENT_SIGN, ..])
    }
}

/// Decodes what follows a parameter's sign.
fn parameter_content(mut rest: &[u8]) -> Content<'_> {
    let mut name = Vec::new();
    while let Some(&byte) = rest.first()
        && !rest.starts_with(&NAME_END)
    {
        name.push(byte);
        rest = rest.strip_prefix(&ZERO_IN_NAME).unwrap_or(&rest[1..]);
    }
    let value = rest.strip_prefix(&NAME_END).unwrap_or_default();
    Content::Parameter { name, value }
}

impl fmt::Debug for KeyStem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KeyStem").field(&self.text()).finish()
    }
}

/// A host's labels as stems. It is used in place of `map`, so that it is always inlined into a matcher's loop.
#[derive(Clone)]
pub(crate) struct LabelStems<'a>(pub Labels<'a>);

impl<'a> Iterator for LabelStems<'a> {
    type Item = KeyStem<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<KeyStem<'a>> {
        Some(KeyStem(self.0.next()?))
    }
}

/// A stem of a [`Tail`](crate::Tail): a path segment, a query parameter or a fragment.
///
/// It borrows from the URL if it can, and owns its bytes if they had to be decoded or put in lower case.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TailStem<'a>(Cow<'a, [u8]>);

impl<'a> TailStem<'a> {
    /// A decoded segment with its slash, or a decoded fragment with its `#`.
    #[inline(always)]
    pub(crate) fn with_sign(bytes: Cow<'a, [u8]>) -> Self {
        Self(bytes)
    }

    pub(crate) fn parameter(name: &[u8], value: &[u8]) -> Self {
        let mut stem = Vec::with_capacity(1 + name.len() + NAME_END.len() + value.len());
        stem.push(PARAMETER_SIGN);
        for &byte in name {
            if byte == 0 {
                stem.extend(ZERO_IN_NAME);
            } else {
                stem.push(byte);
            }
        }
        stem.extend(NAME_END);
        stem.extend(value);
        Self(Cow::Owned(stem))
    }

    /// Borrows it as a stem of any kind.
    #[inline(always)]
    pub fn as_stem(&self) -> KeyStem<'_> {
        KeyStem(&self.0)
    }

    /// See [`KeyStem::text`].
    pub fn text(&self) -> Cow<'_, str> {
        self.as_stem().text()
    }
}

impl fmt::Debug for TailStem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("TailStem").field(&self.text()).finish()
    }
}

/// A stem that is made from a URL's scheme or port.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OriginStem([u8; 3]);

impl OriginStem {
    const HAS_PORT: u8 = 1;
    const IS_HTTPS: u8 = 2;
    const ALL_FLAGS: u8 = Self::HAS_PORT | Self::IS_HTTPS;

    /// Under strict rules, the stem that comes before the host.
    #[inline]
    pub fn scheme_and_port(scheme: Scheme, port: Option<u16>) -> Self {
        let flags = u8::from(scheme == Scheme::Https) * Self::IS_HTTPS + u8::from(port.is_some()) * Self::HAS_PORT;
        let [high, low] = port.unwrap_or_default().to_be_bytes();
        Self([flags, high, low])
    }

    /// Under the default rules, the stem that follows an IP address or `localhost` with a port.
    #[inline]
    pub fn port(port: u16) -> Self {
        let [high, low] = port.to_be_bytes();
        Self([PORT_SIGN, high, low])
    }

    /// Borrows it as a stem of any kind.
    #[inline(always)]
    pub fn as_stem(&self) -> KeyStem<'_> {
        KeyStem(&self.0)
    }
}

impl fmt::Debug for OriginStem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OriginStem").field(&self.as_stem().text()).finish()
    }
}
