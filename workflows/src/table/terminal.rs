//! Keeping control characters in other people's text from reaching a terminal.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

/// The text with each control character spelt out, as in `\x1b`, so that it is safe to show on a terminal.
///
/// Tabs and line ends stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        if is_unsafe(character) {
            let _ = write!(safe, "\\x{:02x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

/// Writes text to a terminal, made [`printable`].
pub(super) struct Terminal<W> {
    screen: W,
    /// The start of a character whose end is yet to come.
    held: Vec<u8>,
}

impl<W: Write> Terminal<W> {
    pub fn new(screen: W) -> Self {
        Self {
            screen,
            held: Vec::new(),
        }
    }
}

impl<W: Write> Write for Terminal<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        let unfinished = self.held.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole = self.held.len() - unfinished;
        self.screen
            .write_all(printable(&String::from_utf8_lossy(&self.held[..whole])).as_bytes())?;
        self.held.drain(..whole);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.screen.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out_however_the_text_is_cut() {
        let text = "é\x1b]0;x\x07\t\u{9b}2J\rover\n";
        for cut in 0..text.len() {
            let mut terminal = Terminal::new(Vec::new());
            terminal.write_all(&text.as_bytes()[..cut]).unwrap();
            terminal.write_all(&text.as_bytes()[cut..]).unwrap();
            assert_eq!(
                str::from_utf8(&terminal.screen).unwrap(),
                "é\\x1b]0;x\\x07\t\\x9b2J\\x0dover\n"
            );
        }
    }
}
