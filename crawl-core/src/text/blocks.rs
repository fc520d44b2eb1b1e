//! The text that a reader sees, by block, in one pass of the HTML tokenizer.

use std::ops::Range;

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

/// Elements opened deeper than this are read, but cannot hide their content. Browsers stop nesting there too.
const MAX_DEPTH: usize = 512;

/// A page's visible text: one string for each heading, paragraph, list item, cell or other block.
///
/// Scripts, styles, the title and elements hidden by an attribute or an inline style are left out. White space is
/// collapsed, and inline markup adds none.
///
/// ```
/// let html = "<h1>Rules</h1><p>No <b>sp</b>am.<script>track()</script>";
/// assert_eq!(linkweave_crawl_core::visible_text(html), ["Rules", "No spam."]);
/// ```
pub fn visible_text(html: &str) -> Vec<String> {
    read(html, false).blocks
}

/// With `without_furniture`, what the markup calls a menu, a footer or an aside counts as hidden.
pub(super) fn read(html: &str, without_furniture: bool) -> Reader {
    // In SVG these close themselves, which the tokenizer alone cannot know: it would take the rest for their text.
    let mut html = std::borrow::Cow::Borrowed(html);
    for empty in ["<title/>", "<title />", "<style/>", "<style />"] {
        if html.contains(empty) {
            html = html.replace(empty, "").into();
        }
    }
    let mut reader = Reader { without_furniture, ..Reader::default() };
    let mut emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| {
        reader.take(event);
        None::<()>
    });
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(&*html, emitter).for_each(drop);
    reader.end_block();
    reader
}

#[derive(Default)]
pub(super) struct Reader {
    pub blocks: Vec<String>,
    pub deepest: usize,
    pub has_article: bool,
    /// The blocks in the `main` element.
    pub main: Range<usize>,
    without_furniture: bool,
    block: Vec<u8>,
    /// The names of the open elements, end to end, and where each begins.
    names: Vec<u8>,
    open: Vec<usize>,
    /// How many elements were open outside the outermost hidden one.
    hidden_from: Option<usize>,
    tag: Vec<u8>,
    attribute: Vec<u8>,
    tag_hides: bool,
    tag_is_block: bool,
    /// The depths of the open inline elements that a style makes blocks.
    styled_blocks: Vec<usize>,
    /// Whether the last thing read was a line break, or the end of a link.
    after_break: bool,
    after_control: bool,
}

impl Reader {
    fn take(&mut self, event: CallbackEvent<'_>) {
        match event {
            CallbackEvent::OpenStartTag { name } => {
                name.clone_into(&mut self.tag);
                self.tag_is_block = is_block(name);
                self.has_article |= name == b"article";
                self.tag_hides = is_unseen(name) || (self.without_furniture && is_furniture(name));
            }
            CallbackEvent::AttributeName { name } => {
                name.clone_into(&mut self.attribute);
                self.tag_hides = (self.tag_hides || name == b"hidden") && name != b"shadowrootmode";
            }
            CallbackEvent::AttributeValue { value } => match &self.attribute[..] {
                b"hidden" if value == b"until-found" => self.tag_hides = is_unseen(&self.tag),
                b"style" => {
                    self.tag_hides |= has_rule(value, &[b"display:none", b"visibility:hidden"]);
                    self.tag_is_block |= has_rule(value, &[b"display:block", b"display:flex", b"display:grid"]);
                }
                b"role" if self.without_furniture => {
                    self.tag_hides |= matches!(value, b"navigation" | b"banner" | b"contentinfo" | b"complementary");
                }
                _ => {}
            },
            CallbackEvent::CloseStartTag { self_closing } => {
                let tag = std::mem::take(&mut self.tag);
                self.start(&tag, self_closing);
                self.tag = tag;
            }
            CallbackEvent::EndTag { name } => self.end(name),
            CallbackEvent::String { value } if self.hidden_from.is_none() => {
                self.after_break &= value.trim_ascii().is_empty();
                // Links side by side are a menu, spaced by a style sheet, unless the second goes on with a word.
                if std::mem::take(&mut self.after_control)
                    && self.innermost() == Some(b"a")
                    && value.first().is_some_and(u8::is_ascii_uppercase)
                {
                    self.block.push(b' ');
                }
                self.block.extend_from_slice(value);
            }
            _ => {}
        }
    }

    fn start(&mut self, name: &[u8], closes_itself: bool) {
        let innermost_block = |reader: &Self| {
            reader
                .open_elements()
                .find(|(_, open)| is_block(open) || is_unseen(open))
                .map(|(depth, open)| (depth, is_ended_by(open, name)))
        };
        while let Some((depth, true)) = is_block(name).then(|| innermost_block(self)).flatten() {
            self.close_from(depth);
        }
        if name == b"main" && self.main.is_empty() {
            self.end_block();
            self.main.start = self.blocks.len();
        }
        if self.hidden_from.is_none() && !self.tag_hides {
            match name {
                // One break may wrap a sentence; two make a paragraph.
                b"br" if !std::mem::replace(&mut self.after_break, true) => self.block.push(b' '),
                b"br" => self.end_block(),
                _ if self.tag_is_block => self.end_block(),
                _ => {}
            }
        }
        // Pages hide their whole body until a script has run.
        let is_root = matches!(name, b"html" | b"head" | b"body");
        if is_root || is_void(name) || (closes_itself && (self.hidden_from.is_some() || name == b"svg")) {
            return;
        }
        if self.open.len() < MAX_DEPTH || (is_unseen(name) && self.hidden_from.is_none()) {
            self.hidden_from = self.hidden_from.or(self.tag_hides.then_some(self.open.len()));
            self.styled_blocks.extend((self.tag_is_block && !is_block(name)).then_some(self.open.len()));
            self.open.push(self.names.len());
            self.names.extend_from_slice(name);
            self.deepest = self.deepest.max(self.open.len());
        }
    }

    fn end(&mut self, name: &[u8]) {
        let was_seen = self.hidden_from.is_none();
        let is_heading = |name: &[u8]| matches!(name, [b'h', b'1'..=b'6']);
        let depth = self
            .open_elements()
            .find(|&(_, open)| open == name || (is_heading(open) && is_heading(name)))
            .map(|(depth, _)| depth);
        let was_seen = was_seen || depth.is_some_and(|depth| Some(depth) < self.hidden_from);
        let is_styled = depth.is_some() && self.styled_blocks.last().copied() >= depth;
        depth.into_iter().for_each(|depth| self.close_from(depth));
        if was_seen && (is_block(name) || is_styled) {
            self.end_block();
        }
        if name == b"main" {
            self.main.end = self.blocks.len();
        }
        self.after_control |= was_seen && name == b"a";
    }

    /// From the innermost outwards, each with its depth.
    fn open_elements(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let end = |depth: usize| self.open.get(depth + 1).copied().unwrap_or(self.names.len());
        self.open.iter().enumerate().rev().map(move |(depth, &start)| (depth, &self.names[start..end(depth)]))
    }

    fn innermost(&self) -> Option<&[u8]> {
        Some(&self.names[*self.open.last()?..])
    }

    fn close_from(&mut self, depth: usize) {
        self.names.truncate(self.open[depth]);
        self.open.truncate(depth);
        self.styled_blocks.truncate(self.styled_blocks.partition_point(|&styled| styled < depth));
        self.hidden_from = self.hidden_from.filter(|&from| from < depth);
    }

    fn end_block(&mut self) {
        if !self.block.trim_ascii().is_empty() {
            let mut block = String::with_capacity(self.block.len());
            for word in String::from_utf8_lossy(&self.block).split_whitespace() {
                block.extend((!block.is_empty()).then_some(' '));
                block.push_str(word);
            }
            if !block.is_ascii() || block.contains('\0') {
                // A soft hyphen or a joiner would split a word for a search, though not for the eye.
                block.retain(|c| !matches!(c, '\0' | '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}'));
            }
            self.blocks.extend(Some(block).filter(|block| !block.trim().is_empty()));
        }
        self.block.clear();
    }
}

fn has_rule(style: &[u8], rules: &[&[u8]]) -> bool {
    let style: Vec<_> = style.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase).collect();
    style.split(|&byte| byte == b';').any(|rule| rules.iter().any(|start| rule.starts_with(start)))
}

/// Whether an element whose end tag may be left out ends where this one starts.
fn is_ended_by(open: &[u8], next: &[u8]) -> bool {
    match open {
        b"p" => is_block(next) && !matches!(next, b"button" | b"select" | b"textarea"),
        b"li" | b"option" | b"tr" => open == next,
        b"dd" | b"dt" => matches!(next, b"dd" | b"dt"),
        b"td" | b"th" => matches!(next, b"td" | b"th" | b"tr"),
        _ => false,
    }
}

#[rustfmt::skip]
fn is_block(name: &[u8]) -> bool {
    matches!(name,
        b"address" | b"article" | b"aside" | b"blockquote" | b"button" | b"caption" | b"center" | b"dd" | b"details"
        | b"dialog" | b"div" | b"dl" | b"dt" | b"fieldset" | b"figcaption" | b"figure" | b"footer" | b"form"
        | [b'h', b'1'..=b'6'] | b"header" | b"hgroup" | b"hr" | b"legend" | b"li" | b"main" | b"menu" | b"nav" | b"ol"
        | b"option" | b"p" | b"pre" | b"section" | b"select" | b"summary" | b"table" | b"td" | b"textarea" | b"th"
        | b"tr" | b"ul")
}

#[rustfmt::skip]
fn is_void(name: &[u8]) -> bool {
    matches!(name,
        b"area" | b"base" | b"br" | b"col" | b"embed" | b"frame" | b"hr" | b"img" | b"input" | b"link" | b"meta"
        | b"param" | b"source" | b"track" | b"wbr")
}

#[rustfmt::skip]
fn is_unseen(name: &[u8]) -> bool {
    matches!(name,
        b"audio" | b"canvas" | b"datalist" | b"iframe" | b"noembed" | b"noframes" | b"noscript" | b"rp" | b"rt"
        | b"script" | b"style" | b"svg" | b"template" | b"title" | b"video")
}

fn is_furniture(name: &[u8]) -> bool {
    matches!(name, b"aside" | b"footer" | b"nav")
}
