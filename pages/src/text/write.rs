//! From a `Page` back to markup, for Readability. Given the original markup, Readability would drop all hidden text.

use super::page::{Kind, Page};
use crate::elements::{is_block, is_void};

/// This many blocks with no end tag are written with none, since Readability's parser knows best where they end. Any
/// more get an end tag, because that parser may leave them open, and it slows down with each level.
const MAX_UNCLOSED_BLOCKS: usize = 100;

/// The attributes that Readability weighs. Those that hide an element are not among them.
#[rustfmt::skip]
const WEIGHED_ATTRIBUTES: &[&str] = &[
    "aria-hidden", "aria-modal", "class", "colspan", "content", "datatable", "href", "id", "itemprop", "name",
    "property", "rel", "role", "rowspan", "src", "summary",
];

/// The markup of what is not hidden.
pub(super) fn markup(page: &Page) -> String {
    let mut html = b"<!doctype html>".to_vec();
    // The open elements whose end tag is to be supplied.
    let mut to_close: Vec<usize> = Vec::new();
    let mut unclosed_blocks = 0;
    let mut rest = page.all();
    while let Some(index) = rest.next() {
        while let Some(element) = to_close.pop_if(|element| page.end(*element) <= index) {
            write_end_tag(page, element, &mut html);
        }
        let token = &page.tokens[index];
        // The title helps Readability to know the headline.
        if token.is_hidden && page.name(index) != b"title" {
            rest.start = page.end(index);
            // A hidden block still ends the paragraph before it.
            if is_block(page.name(index)) {
                html.extend([b"<", page.name(index), b" hidden>"].concat());
                write_end_tag(page, index, &mut html);
            }
            continue;
        }
        match token.kind {
            Kind::Start => {
                html.push(b'<');
                html.extend_from_slice(tag_name(page, index));
                write_attributes(page, index, &mut html);
                html.push(b'>');
                if !lacks_end_tag(page, index) {
                    continue;
                }
                if is_block(page.name(index)) && unclosed_blocks < MAX_UNCLOSED_BLOCKS {
                    unclosed_blocks += 1;
                } else {
                    to_close.push(index);
                }
            }
            Kind::End => write_end_tag(page, index, &mut html),
            Kind::Text => write_escaped(page.text(index), &mut html),
            Kind::Comment => {}
        }
    }
    String::from_utf8_lossy(&html).into_owned()
}

fn lacks_end_tag(page: &Page, element: usize) -> bool {
    let name = page.name(element);
    !is_void(name) && !matches!(name, b"html" | b"head" | b"body") && !page.is_closed(element)
}

/// The name to write for a tag. Readability would drop a `noscript`, and would not decode a `plaintext` or an `xmp`.
fn tag_name(page: &Page, index: usize) -> &[u8] {
    match page.text(index) {
        b"noscript" => b"div",
        b"plaintext" | b"xmp" => b"pre",
        name => name,
    }
}

fn write_end_tag(page: &Page, index: usize, html: &mut Vec<u8>) {
    html.extend_from_slice(b"</");
    html.extend_from_slice(tag_name(page, index));
    html.push(b'>');
}

fn write_attributes(page: &Page, index: usize, html: &mut Vec<u8>) {
    for (name, value) in page.attributes(index) {
        if !WEIGHED_ATTRIBUTES.iter().any(|known| known.as_bytes() == name) {
            continue;
        }
        let says_closed =
            name == b"aria-hidden" || (name == b"class" && memchr::memmem::find(value, b"hidden").is_some());
        if page.tokens[index].is_panel && says_closed {
            continue;
        }
        html.push(b' ');
        html.extend_from_slice(name);
        html.extend_from_slice(b"=\"");
        write_escaped(value, html);
        html.push(b'"');
    }
}

fn write_escaped(text: &[u8], html: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'&' => html.extend_from_slice(b"&amp;"),
            b'<' => html.extend_from_slice(b"&lt;"),
            b'"' => html.extend_from_slice(b"&quot;"),
            _ => html.push(byte),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::parse::parse;

    /// Readability's parser would nest each repeat in the last, and take time in the square of their number.
    #[test]
    fn tags_left_open_do_not_pile_up() {
        assert_eq!(
            markup(&parse("<p><b>A</p><p>B</p>")),
            "<!doctype html><p><b>A</b></p><p>B</p>"
        );
        let html = markup(&parse(&"<span><div>A</span>".repeat(MAX_UNCLOSED_BLOCKS + 500)));
        assert_eq!(html.matches("</div>").count(), 500);
    }
}
