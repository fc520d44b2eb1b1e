//! Text in which some bytes do not stand for themselves: character references, NUL and CR. `html5gum` reads it.

use std::convert::Infallible;

use html5gum::{Emitter, State, Tokenizer};

/// Decodes a text that has no tag in it, and gives each of its pieces to `add`.
pub(super) fn read_text(written: &str, add: impl FnMut(&[u8])) {
    let Ok(()) = Tokenizer::new_with_emitter(written, Pieces { add, state: None }).finish();
}

/// An attribute's value, from how it is written, with its quotes if it has any.
pub(super) fn value(written: &str) -> String {
    let value = decoded(&["<a a=", written, ">"].concat(), None);
    String::from_utf8(value).unwrap_or_default()
}

/// The text of a `<title>`, in which tags are text.
pub(super) fn title(written: &str) -> Vec<u8> {
    decoded(&["<a>", written].concat(), Some(State::RcData))
}

/// The text of a `<script>`, in which character references are text too.
pub(super) fn script(written: &str) -> Vec<u8> {
    decoded(&["<a>", written].concat(), Some(State::PlainText))
}

/// The text and the attribute values of some markup. `state` says how to read what follows its first tag.
fn decoded(markup: &str, state: Option<State>) -> Vec<u8> {
    let mut text = Vec::with_capacity(markup.len());
    let add = |piece: &[u8]| text.extend_from_slice(piece);
    let Ok(()) = Tokenizer::new_with_emitter(markup, Pieces { add, state }).finish();
    text
}

/// Passes on text and attribute values, and nothing else.
struct Pieces<F> {
    add: F,
    /// How to read what follows a tag.
    state: Option<State>,
}

impl<F: FnMut(&[u8])> Emitter for Pieces<F> {
    type Token = Infallible;

    fn emit_string(&mut self, piece: &[u8]) {
        (self.add)(piece);
    }

    fn push_attribute_value(&mut self, piece: &[u8]) {
        (self.add)(piece);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.state
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        false
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn init_start_tag(&mut self) {}
    fn init_end_tag(&mut self) {}
    fn push_tag_name(&mut self, _: &[u8]) {}
    fn set_self_closing(&mut self) {}
    fn init_attribute(&mut self) {}
    fn push_attribute_name(&mut self, _: &[u8]) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_eof(&mut self) {}
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
