//! A streaming walk over XML that resolves no entity and follows no reference.

use std::io::{self, BufRead, BufReader, Read};

use quick_xml::encoding::DecodingReader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::Error;

const MAX_DEPTH: usize = 256;

/// An element, by local names: real files get their namespaces wrong.
#[derive(Debug, Default)]
pub(crate) struct Element {
    pub name: String,
    /// Only the first `attribute_count` are its own. The others are buffers for the next element at its depth.
    attributes: Vec<(String, String)>,
    attribute_count: usize,
    /// Its own text, complete once it closes.
    pub text: String,
}

impl Element {
    /// Becomes the element that a tag opens.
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

    #[inline]
    pub fn require(&self, name: &str) -> Result<&str, String> {
        self.get(name).ok_or_else(|| format!("<{}> has no `{name}`", self.name))
    }
}

/// Calls `visit` with each element as it closes, and its ancestors from the root. Errors get their line.
pub(crate) fn walk(
    reader: impl Read,
    mut visit: impl FnMut(&Element, &[Element]) -> Result<(), String>,
) -> Result<(), Error> {
    let mut xml = quick_xml::Reader::from_reader(Lines {
        inner: DecodingReader::new(BufReader::with_capacity(1 << 16, reader)),
        line: 1,
    });
    xml.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    // The first `depth` are open. Those after them have closed, and are used again.
    let mut elements = Vec::<Element>::new();
    let mut depth = 0;
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer);
        let mut add_text = |text: &str| {
            if let Some(element) = elements[..depth].last_mut() {
                element.text.push_str(text);
            }
            Ok(())
        };
        let outcome = match event {
            Ok(Event::Text(text)) => add_text(&text.xml10_content()),
            Ok(Event::CData(text)) => add_text(&text.xml10_content()),
            Ok(Event::GeneralRef(name)) => unescape(&format!("&{};", name.xml10_content()))
                .map_err(|error| error.to_string())
                .and_then(|text| add_text(&text)),
            Ok(Event::Decl(declaration)) => {
                // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
                let decoder = &mut xml.get_mut().inner;
                let declared = declaration.encoder().filter(|encoding| encoding.is_ascii_compatible());
                declared
                    .filter(|_| decoder.encoding().is_ascii_compatible())
                    .into_iter()
                    .for_each(|e| decoder.set_encoding(e));
                Ok(())
            }
            Ok(Event::Start(_)) if depth == MAX_DEPTH => Err(format!("elements nest past the limit of {MAX_DEPTH}")),
            Ok(Event::Start(tag)) => {
                if depth == elements.len() {
                    elements.push(Element::default());
                }
                depth += 1;
                elements[depth - 1].read(&tag).map_err(|error| error.to_string())
            }
            Ok(Event::End(_)) if depth > 0 => {
                depth -= 1;
                visit(&elements[depth], &elements[..depth])
            }
            Ok(Event::Eof) => match elements[..depth].last() {
                Some(element) => Err(format!("the file ends inside <{}>: it is truncated", element.name)),
                None if !elements.is_empty() => return Ok(()),
                None => Err("there is no XML element".to_owned()),
            },
            Ok(_) => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        outcome.map_err(|cause| Error::malformed(format!("line {}", xml.get_ref().line), cause))?;
    }
}

/// Counts the lines that the parser has taken.
struct Lines<R> {
    inner: R,
    line: usize,
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

impl<R: BufRead> BufRead for Lines<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.inner.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        if amount > 0 {
            let text = self.inner.fill_buf().unwrap_or_default();
            self.line += memchr::memchr_iter(b'\n', &text[..amount.min(text.len())]).count();
            self.inner.consume(amount);
        }
    }
}
