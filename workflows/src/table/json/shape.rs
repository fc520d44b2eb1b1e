//! The fields that records have, and the kinds of value in each.

use arrow_schema::DataType;
use hashbrown::HashMap;
use jiter::{Jiter, JiterError, Peek};

use super::visit::deeper;

/// An inner object with more different keys than this is a map, keyed by ids or dates. It stays JSON text.
const MAX_KEYS: usize = 200;

// The kinds of value that a field has had, as bits.
const TEXT: u8 = 1;
const BOOLEAN: u8 = 2;
const INTEGER: u8 = 4;
const FLOAT: u8 = 8;
const NEGATIVE: u8 = 16;
const TOO_LARGE_FOR_FLOAT: u8 = 32;
const TOO_LARGE_FOR_SIGN: u8 = 64;

/// A float keeps every digit of a whole part of this length.
const MAX_FLOAT_DIGITS: usize = 15;
// The limits are text, so that a number need not be parsed to be compared. The first is 2 to the power of 53.
const MAX_EXACT_IN_FLOAT: &[u8] = b"9007199254740992";
const MAX_I64: &[u8] = b"9223372036854775807";
const MAX_U64: &[u8] = b"18446744073709551615";

/// All that has been seen at one path.
///
/// The items of a list have the same path as the list, so a field that is a list only at times is still one column.
#[derive(Debug, Default)]
pub(super) struct Shape {
    kinds: u8,
    pub is_list: bool,
    /// Whether the objects here have had more than `MAX_KEYS` keys.
    pub is_map: bool,
    /// How many objects the lists here have had. [`Self::absorb`] leaves it out.
    list_objects: u64,
    pub is_object: bool,
    pub fields: Vec<(String, Shape)>,
    positions: HashMap<String, usize>,
}

impl Shape {
    /// Takes in the value that `parser` is at.
    pub fn read(&mut self, parser: &mut Jiter<'_>, peek: Peek, depth: usize) -> Result<(), JiterError> {
        match peek {
            Peek::Object if !self.is_map => return self.read_object(parser, depth),
            Peek::Array => {
                self.is_list = true;
                let depth = deeper(depth, parser)?;
                let mut item = parser.known_array()?;
                while let Some(peek) = item {
                    self.list_objects += u64::from(peek == Peek::Object);
                    self.read(parser, peek, depth)?;
                    item = parser.array_step()?;
                }
                return Ok(());
            }
            Peek::Null | Peek::NaN | Peek::Object => {}
            Peek::String => self.kinds |= TEXT,
            Peek::True | Peek::False => self.kinds |= BOOLEAN,
            _ if peek.is_num() => {
                self.kinds |= kind_of_number(parser.known_number_bytes(peek)?);
                return Ok(());
            }
            _ => {}
        }
        parser.known_skip(peek)
    }

    fn read_object(&mut self, parser: &mut Jiter<'_>, depth: usize) -> Result<(), JiterError> {
        self.is_object = true;
        let inner_depth = deeper(depth, parser)?;
        let mut expected = 0;
        let mut key = parser.known_object()?;
        while let Some(name) = key {
            // Records mostly have their fields in one order.
            let is_expected = self.fields.get(expected).is_some_and(|(known, _)| known == name);
            let position = if is_expected { expected } else { self.position(name) };
            let peek = parser.peek()?;
            self.fields[position].1.read(parser, peek, inner_depth)?;
            expected = position + 1;
            key = parser.next_key()?;
        }
        if depth > 0 && self.fields.len() > MAX_KEYS {
            self.become_map();
        }
        Ok(())
    }

    /// The position of a field, which is added if it is new.
    fn position(&mut self, name: &str) -> usize {
        let position = *self.positions.entry_ref(name).or_insert(self.fields.len());
        if position == self.fields.len() {
            self.fields.push((name.to_owned(), Self::default()));
        }
        position
    }

    fn become_map(&mut self) {
        self.is_map = true;
        self.fields = Vec::new();
        self.positions = HashMap::new();
    }

    /// Takes in what was seen in later records.
    pub fn absorb(&mut self, later: &Self) {
        self.kinds |= later.kinds;
        self.is_list |= later.is_list;
        self.is_object |= later.is_object;
        for (name, shape) in &later.fields {
            let position = self.position(name);
            let field = &mut self.fields[position].1;
            field.absorb(shape);
            // The record itself is never a map, however many keys it has.
            if field.is_map || shape.is_map || field.fields.len() > MAX_KEYS {
                field.become_map();
            }
        }
    }

    /// Whether any value here has been a text, a number or a boolean.
    pub fn has_plain_values(&self) -> bool {
        self.kinds != 0
    }

    /// The number of paths at and under this one.
    pub fn size(&self) -> usize {
        1 + self.fields.iter().map(|(_, shape)| shape.size()).sum::<usize>()
    }

    /// The bytes of the longest path under this one.
    pub fn longest_path(&self) -> usize {
        self.fields
            .iter()
            .map(|(name, shape)| name.len() + 1 + shape.longest_path())
            .max()
            .unwrap_or(0)
    }

    /// The outermost lists of objects under this path.
    pub fn lists(&self) -> Vec<ObjectList> {
        let mut lists = Vec::new();
        for (name, shape) in &self.fields {
            if shape.list_objects > 0 {
                lists.push(ObjectList {
                    path: name.clone(),
                    objects: shape.list_objects,
                });
                continue;
            }
            for mut list in shape.lists() {
                list.path = format!("{name}.{}", list.path);
                lists.push(list);
            }
        }
        lists
    }

    /// A type that holds every value with no loss. Text is the last resort.
    pub fn data_type(&self) -> DataType {
        let has = |kinds| self.kinds & kinds != 0;
        let are_numbers = self.has_plain_values() && !has(TEXT | BOOLEAN);
        let fits_no_number =
            (has(FLOAT) && has(TOO_LARGE_FOR_FLOAT)) || (!has(FLOAT) && has(TOO_LARGE_FOR_SIGN) && has(NEGATIVE));
        if self.kinds == BOOLEAN && !self.is_map {
            DataType::Boolean
        } else if self.is_map || !are_numbers || fits_no_number {
            DataType::LargeUtf8
        } else if has(FLOAT) {
            DataType::Float64
        } else if has(TOO_LARGE_FOR_SIGN) {
            DataType::UInt64
        } else {
            DataType::Int64
        }
    }
}

/// A field whose values are lists of objects.
pub(super) struct ObjectList {
    pub path: String,
    /// How many objects its lists have had in all.
    pub objects: u64,
}

fn kind_of_number(written: &[u8]) -> u8 {
    let (sign, digits) = match written.strip_prefix(b"-") {
        Some(digits) => (NEGATIVE, digits),
        None => (0, written),
    };
    if let Some(whole_digits) = digits.iter().position(|byte| !byte.is_ascii_digit()) {
        return if whole_digits > MAX_FLOAT_DIGITS {
            FLOAT | TOO_LARGE_FOR_FLOAT
        } else {
            FLOAT
        };
    }
    let is_above = |limit: &[u8]| (digits.len(), digits) > (limit.len(), limit);
    if !is_above(MAX_EXACT_IN_FLOAT) {
        INTEGER | sign
    } else if !is_above(MAX_I64) {
        INTEGER | sign | TOO_LARGE_FOR_FLOAT
    } else if !is_above(MAX_U64) {
        INTEGER | sign | TOO_LARGE_FOR_FLOAT | TOO_LARGE_FOR_SIGN
    } else {
        TEXT
    }
}
