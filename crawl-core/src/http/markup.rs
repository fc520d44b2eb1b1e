//! One pass of a tokenizer over a page, for the few tags that a crawl reads.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;
use lol_html::html_content::TextType;
use lol_html::{HtmlRewriter, Settings, element, end_tag, text};

const MAX_TEXT_BYTES: usize = 500;

/// The markup's own words, with character references not yet decoded.
#[derive(Default)]
pub(super) struct Found {
    pub base: Option<String>,
    pub refresh: Option<String>,
    pub title: String,
    pub has_script: bool,
    /// Each distinct address as written, with its text.
    pub links: Vec<(String, String)>,
    positions: HashMap<String, usize>,
    title_ended: bool,
    /// What the page offers to readers without scripts or frames, which the tokenizer leaves as text.
    fallback: String,
}

impl Found {
    pub fn in_markup(html: &str) -> Self {
        let mut found = Self::read(html);
        if !found.fallback.is_empty() {
            // Only its links count: a refresh there leads to "please enable JavaScript".
            for (written, text) in Self::read(&found.fallback).links {
                let link = found.add(Some(written));
                found.add_text(link, &text);
            }
        }
        found
    }

    fn read(html: &str) -> Self {
        // `open` is the link that text now belongs to, unless that link has text already.
        let (found, open) = (RefCell::new(Self::default()), Rc::new(Cell::new(None)));
        let with = |change: &dyn Fn(&mut Self)| {
            change(&mut found.borrow_mut());
            Ok(())
        };
        let handlers = [
            element!("a", |tag| {
                open.set(found.borrow_mut().add(tag.get_attribute("href")));
                if open.get().is_some() && tag.can_have_content() {
                    // An earlier `a` that was never closed must not take what follows this one.
                    let open = open.clone();
                    tag.on_end_tag(end_tag!(move |_| {
                        open.set(None);
                        Ok(())
                    }))?;
                }
                Ok(())
            }),
            text!("a", |chunk| with(&|found| {
                found.add_text(open.get().filter(|_| chunk.text_type() == TextType::Data), chunk.as_str());
            })),
            element!("a img, a br, a p, a div", |tag| with(&|found| {
                found.add_text(open.get(), &format!(" {} ", tag.get_attribute("alt").unwrap_or_default()));
            })),
            element!("area, frame, iframe", |tag| with(&|found| {
                let link = found.add(tag.get_attribute(if tag.tag_name() == "area" { "href" } else { "src" }));
                let text = tag.get_attribute("alt").or_else(|| tag.get_attribute("title"));
                found.add_text(link, &text.unwrap_or_default());
            })),
            element!("base[href]", |tag| with(&|found| {
                found.base = found.base.take().or_else(|| tag.get_attribute("href"));
            })),
            element!("meta[http-equiv='refresh' i]", |tag| with(&|found| {
                found.refresh = found.refresh.take().or_else(|| tag.get_attribute("content"));
            })),
            element!("script", |_| with(&|found| found.has_script = true)),
            text!("noscript, noframes", |chunk| with(&|found| found.fallback.push_str(chunk.as_str()))),
            // An SVG's title is of another type.
            text!("title", |chunk| with(&|found| {
                if chunk.text_type() == TextType::RCData && !found.title_ended {
                    append(&mut found.title, chunk.as_str());
                    found.title_ended = chunk.last_in_text_node();
                }
            })),
        ];
        let settings =
            handlers.into_iter().fold(Settings::new().with_strict(false), Settings::append_element_content_handler);
        let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
        // Not strict and with no limit on memory, it has no reason to fail; if it did, what was found stands.
        let _ = rewriter.write(html.as_bytes()).and_then(|()| rewriter.end());
        found.into_inner()
    }

    /// The link's position, if it still needs a text.
    fn add(&mut self, written: Option<String>) -> Option<usize> {
        let mut written = written?;
        // Links that differ only in their fragment are one, and not worth resolving each. `&#…;` and `#!` are no fragments.
        if let Some(at) =
            written.find('#').filter(|&at| !written[..at].ends_with('&') && !written[at..].starts_with("#!"))
        {
            written.truncate(at);
        }
        let position = *self.positions.entry_ref(written.as_str()).or_insert(self.links.len());
        if position == self.links.len() {
            self.links.push((written, String::new()));
        }
        self.links[position].1.trim_start_matches("&nbsp;").trim().is_empty().then_some(position)
    }

    fn add_text(&mut self, link: Option<usize>, text: &str) {
        link.into_iter().for_each(|link| append(&mut self.links[link].1, text));
    }
}

fn append(text: &mut String, more: &str) {
    let more = if text.is_empty() { more.trim_start() } else { more };
    let room = MAX_TEXT_BYTES.saturating_sub(text.len());
    text.push_str(&more[..(0..=room.min(more.len())).rfind(|&end| more.is_char_boundary(end)).unwrap_or(0)]);
}
