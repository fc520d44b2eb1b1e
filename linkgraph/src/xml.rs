//! A streaming walk over XML that resolves no entity and follows no reference.

use std::io::{self, BufRead, BufReader, Read};

use quick_xml::encoding::DecodingReader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesDecl, BytesStart, Event};

use crate::{Cause, Error, Place};

const MAX_DEPTH: usize = 256;
const BUFFER_BYTES: usize = 1 << 16;

/// An element. Names have no prefix, because real files get their namespaces wrong.
#[derive(Debug, Default)]
pub(crate) struct Element {
    pub name: String,
    /// Only the first `attribute_count` belong to this element. The others are kept for their buffers.
    attributes: Vec<(String, String)>,
    attribute_count: usize,
    /// The text directly inside the element. It is complete once the element closes.
    pub text: String,
}

impl Element {
    /// Overwrites this element with the one that a tag opens.
    fn read(&mut self, tag: &BytesStart<'_>) -> quick_xml::Result<()> {
        tag.local_name().into_inner().clone_into(&mut self.name);
        self.text.clear();
        self.attribute_count = 0;
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(quick_xml::Error::InvalidAttr)?;
            if self.attribute_count == self.attributes.len() {
                self.attributes.push(Default::default());
            }
            let (key, value) = &mut self.attributes[self.attribute_count];
            attribute.key.local_name().into_inner().clone_into(key);
            unescape(&attribute.value)?.as_ref().clone_into(value);
            self.attribute_count += 1;
        }
        Ok(())
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes[..self.attribute_count]
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    #[cfg(feature = "formats")]
    #[inline]
    pub fn require(&self, name: &'static str) -> Result<&str, Cause> {
        self.get(name).ok_or_else(|| Cause::MissingAttribute {
            element: self.name.clone(),
            attribute: name,
        })
    }
}

/// The innermost ancestor that has one of these names.
#[cfg(feature = "formats")]
pub(crate) fn nearest<'a>(ancestors: &'a [Element], names: &[&str]) -> Option<&'a Element> {
    ancestors
        .iter()
        .rev()
        .find(|ancestor| names.contains(&ancestor.name.as_str()))
}

/// Calls `visit` with each element as it closes, and with its ancestors from the root. An error gets its line.
pub(crate) fn walk(
    reader: impl Read,
    mut visit: impl FnMut(&Element, &[Element]) -> Result<(), Cause>,
) -> Result<(), Error> {
    let mut xml = quick_xml::Reader::from_reader(LineCounter {
        inner: DecodingReader::new(BufReader::with_capacity(BUFFER_BYTES, reader)),
        line: 1,
    });
    xml.config_mut().expand_empty_elements = true;
    read_events(&mut xml, &mut visit).map_err(|cause| {
        let place = Place {
            line: Some(xml.get_ref().line),
            ..Place::default()
        };
        Error::at(place, cause)
    })
}

fn read_events<R: BufRead>(
    xml: &mut quick_xml::Reader<LineCounter<DecodingReader<R>>>,
    visit: &mut impl FnMut(&Element, &[Element]) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let mut buffer = Vec::new();
    let mut stack = Stack::default();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(invalid)? {
            Event::Text(text) => stack.add_text(&text.xml10_content()),
            Event::CData(text) => stack.add_text(&text.xml10_content()),
            Event::GeneralRef(name) => {
                let reference = format!("&{};", name.xml10_content());
                stack.add_text(&unescape(&reference).map_err(invalid)?);
            }
            Event::Decl(declaration) => use_declared_encoding(&mut xml.get_mut().inner, &declaration),
            Event::Start(tag) => stack.open(&tag)?,
            Event::End(_) => {
                if let Some((element, ancestors)) = stack.close() {
                    visit(element, ancestors)?;
                }
            }
            Event::Eof => return stack.check_complete(),
            _ => {}
        }
    }
}

fn use_declared_encoding<R: BufRead>(decoder: &mut DecodingReader<R>, declaration: &BytesDecl<'_>) {
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    if let Some(declared) = declaration.encoder()
        && declared.is_ascii_compatible()
        && decoder.encoding().is_ascii_compatible()
    {
        decoder.set_encoding(declared);
    }
}

#[cold]
fn invalid(error: impl std::error::Error + Send + Sync + 'static) -> Cause {
    Cause::InvalidXml(Box::new(error))
}

/// The open elements, from the root.
#[derive(Default)]
struct Stack {
    /// The first `depth` are open. The others have closed, and their buffers are used again.
    elements: Vec<Element>,
    depth: usize,
}

impl Stack {
    fn open(&mut self, tag: &BytesStart<'_>) -> Result<(), Cause> {
        if self.depth == MAX_DEPTH {
            return Err(Cause::TooDeep { limit: MAX_DEPTH });
        }
        if self.depth == self.elements.len() {
            self.elements.push(Element::default());
        }
        self.depth += 1;
        self.elements[self.depth - 1].read(tag).map_err(invalid)
    }

    fn add_text(&mut self, text: &str) {
        if let Some(element) = self.elements[..self.depth].last_mut() {
            element.text.push_str(text);
        }
    }

    /// Closes the innermost element, and returns it with its ancestors.
    fn close(&mut self) -> Option<(&Element, &[Element])> {
        self.depth = self.depth.checked_sub(1)?;
        Some((&self.elements[self.depth], &self.elements[..self.depth]))
    }

    /// Checks that the file may end here.
    fn check_complete(&self) -> Result<(), Cause> {
        if let Some(open) = self.elements[..self.depth].last() {
            return Err(Cause::UnclosedElement {
                element: open.name.clone(),
            });
        }
        if self.elements.is_empty() {
            return Err(Cause::NoElement);
        }
        Ok(())
    }
}

/// Counts the lines that the parser has taken.
struct LineCounter<R> {
    inner: R,
    line: u64,
}

impl<R: BufRead> Read for LineCounter<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl<R: BufRead> BufRead for LineCounter<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.inner.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        if amount > 0 {
            let text = self.inner.fill_buf().unwrap_or_default();
            self.line += memchr::memchr_iter(b'\n', &text[..amount.min(text.len())]).count() as u64;
            self.inner.consume(amount);
        }
    }
}
