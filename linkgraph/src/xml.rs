//! A streaming walk over XML that resolves no entity and follows no reference.

use std::io::{self, BufRead, BufReader, Read};

use quick_xml::encoding::DecodingReader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::Error;

const MAX_DEPTH: usize = 256;

/// An element, by local names: real files get their namespaces wrong.
#[derive(Debug)]
pub(crate) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    /// Its own text, complete once it closes.
    pub text: String,
}

impl Element {
    fn read(tag: &BytesStart<'_>) -> Result<Self, String> {
        let attribute = |attribute: Result<quick_xml::events::attributes::Attribute<'_>, _>| {
            let attribute = attribute.map_err(quick_xml::Error::InvalidAttr)?;
            Ok((attribute.key.local_name().into_inner().to_owned(), unescape(&attribute.value)?.into_owned()))
        };
        let attributes: quick_xml::Result<_> = tag.attributes().with_checks(false).map(attribute).collect();
        let attributes = attributes.map_err(|error| error.to_string())?;
        Ok(Self { name: tag.local_name().into_inner().to_owned(), attributes, text: String::new() })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn require(&self, name: &str) -> Result<&str, String> {
        self.get(name).ok_or_else(|| format!("<{}> has no `{name}`", self.name))
    }
}

/// Calls `visit` with each element as it closes, and its ancestors from the root. Errors get their line.
pub(crate) fn walk(
    reader: impl Read,
    mut visit: impl FnMut(&Element, &[Element]) -> Result<(), String>,
) -> Result<(), Error> {
    let mut xml = quick_xml::Reader::from_reader(Lines { inner: DecodingReader::new(BufReader::new(reader)), line: 1 });
    xml.config_mut().expand_empty_elements = true;
    let (mut buffer, mut open, mut closed_any) = (Vec::new(), Vec::<Element>::new(), false);
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer);
        let mut add_text = |text: &str| {
            open.last_mut().into_iter().for_each(|element| element.text.push_str(text));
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
            Ok(Event::Start(_)) if open.len() == MAX_DEPTH => {
                Err(format!("elements nest past the limit of {MAX_DEPTH}"))
            }
            Ok(Event::Start(tag)) => Element::read(&tag).map(|element| open.push(element)),
            Ok(Event::End(_)) => {
                closed_any = true;
                open.pop().map_or(Ok(()), |element| visit(&element, &open))
            }
            Ok(Event::Eof) => match open.last() {
                Some(element) => Err(format!("the file ends inside <{}>: it is truncated", element.name)),
                None if closed_any => return Ok(()),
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
            let taken = self.inner.fill_buf().unwrap_or_default().iter().take(amount);
            self.line += taken.filter(|&&byte| byte == b'\n').count();
            self.inner.consume(amount);
        }
    }
}
