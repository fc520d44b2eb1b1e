//! The tag being read, with the few attributes that a crawl looks at.

use std::borrow::Cow;

use crate::outline::Element;

#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Alt,
    Charset,
    Class,
    Content,
    Href,
    HttpEquiv,
    Id,
    Role,
    Src,
    Title,
    Type,
}

const ATTRIBUTES: usize = Attribute::Type as usize + 1;

impl Attribute {
    fn from_name(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"alt" => Self::Alt,
            b"charset" => Self::Charset,
            b"class" => Self::Class,
            b"content" => Self::Content,
            b"href" => Self::Href,
            b"http-equiv" => Self::HttpEquiv,
            b"id" => Self::Id,
            b"role" => Self::Role,
            b"src" => Self::Src,
            b"title" => Self::Title,
            b"type" => Self::Type,
            _ => return None,
        })
    }
}

/// Its buffers serve every tag in turn.
#[derive(Default)]
pub(super) struct Tag {
    pub name: Vec<u8>,
    pub is_end: bool,
    pub closes_itself: bool,
    pub attribute_name: Vec<u8>,
    values: [Vec<u8>; ATTRIBUTES],
    present: [bool; ATTRIBUTES],
    /// Where the current attribute's value goes, if it is wanted and the first of its name.
    slot: Option<usize>,
}

impl Tag {
    pub fn bytes(&self, attribute: Attribute) -> Option<&[u8]> {
        self.present[attribute as usize].then(|| &self.values[attribute as usize][..])
    }

    pub fn get(&self, attribute: Attribute) -> Option<Cow<'_, str>> {
        let bytes = self.bytes(attribute)?;
        // The strict check is several times as fast as the lossy one.
        Some(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
    }

    pub fn has(&self, attribute: Attribute, value: &str) -> bool {
        self.bytes(attribute).is_some_and(|found| found.eq_ignore_ascii_case(value.as_bytes()))
    }

    pub fn element(&self) -> Element<'_> {
        let value = |attribute| self.bytes(attribute).unwrap_or_default();
        Element {
            name: &self.name,
            role: value(Attribute::Role),
            class: value(Attribute::Class),
            id: value(Attribute::Id),
        }
    }

    pub fn begin(&mut self, is_end: bool) {
        self.name.clear();
        self.attribute_name.clear();
        self.is_end = is_end;
        self.closes_itself = false;
        self.present = Default::default();
        self.slot = None;
    }

    pub fn end_attribute_name(&mut self) {
        if self.attribute_name.is_empty() {
            return;
        }
        let attribute = Attribute::from_name(&self.attribute_name);
        self.slot = attribute.map(|attribute| attribute as usize).filter(|&slot| !self.present[slot]);
        if let Some(slot) = self.slot {
            self.present[slot] = true;
            self.values[slot].clear();
        }
        self.attribute_name.clear();
    }

    pub fn push_value(&mut self, piece: &[u8]) {
        self.end_attribute_name();
        if let Some(slot) = self.slot {
            self.values[slot].extend_from_slice(piece);
        }
    }
}
