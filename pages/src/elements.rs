//! What an element's name says about it.

pub(crate) fn is_heading(name: &[u8]) -> bool {
    matches!(name, [b'h', b'1'..=b'6'])
}

/// Whether the start tag `next` ends the element `open`, whose end tag may be left out.
#[inline]
pub(crate) fn is_ended_by(open: &[u8], next: &[u8]) -> bool {
    match open {
        b"p" => is_block(next) && !matches!(next, b"button" | b"select" | b"textarea"),
        b"li" | b"option" | b"tr" => open == next,
        b"dd" | b"dt" => matches!(next, b"dd" | b"dt"),
        b"td" | b"th" => matches!(next, b"td" | b"th" | b"tr"),
        _ => false,
    }
}

/// Whether the element starts a new block of text.
#[inline]
#[rustfmt::skip]
pub(crate) fn is_block(name: &[u8]) -> bool {
    matches!(name,
        b"address" | b"article" | b"aside" | b"blockquote" | b"button" | b"caption" | b"center" | b"dd" | b"details"
        | b"dialog" | b"div" | b"dl" | b"dt" | b"fieldset" | b"figcaption" | b"figure" | b"footer" | b"form"
        | [b'h', b'1'..=b'6'] | b"header" | b"hgroup" | b"hr" | b"legend" | b"li" | b"main" | b"menu" | b"nav" | b"ol"
        | b"option" | b"p" | b"pre" | b"section" | b"select" | b"summary" | b"table" | b"td" | b"textarea" | b"th"
        | b"tr" | b"ul")
}

/// Whether the element has no content and no end tag.
#[inline]
#[rustfmt::skip]
pub(crate) fn is_void(name: &[u8]) -> bool {
    matches!(name,
        b"area" | b"base" | b"br" | b"col" | b"embed" | b"frame" | b"hr" | b"img" | b"input" | b"link" | b"meta"
        | b"param" | b"source" | b"track" | b"wbr")
}

/// Whether a browser shows none of the element's content as text.
#[rustfmt::skip]
pub(crate) fn is_unseen(name: &[u8]) -> bool {
    matches!(name,
        b"audio" | b"canvas" | b"datalist" | b"iframe" | b"noembed" | b"noframes" | b"noscript" | b"rp" | b"rt"
        | b"script" | b"style" | b"svg" | b"template" | b"title" | b"video")
}
