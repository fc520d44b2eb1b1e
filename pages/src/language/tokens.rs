//! Cuts the text of a query into words and quotations, and takes out its parentheses.

const QUOTES: [char; 8] = ['"', '“', '”', '„', '«', '»', '「', '」'];

/// A word or a quotation, as it was typed.
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    pub is_excluded: bool,
    pub is_stem: bool,
}

/// A word that says how the next token joins the query.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
    Not,
}

impl Token<'_> {
    pub fn as_operator(&self) -> Option<Operator> {
        if self.is_quoted || self.is_excluded {
            return None;
        }
        match self.text {
            "AND" => Some(Operator::And),
            "OR" => Some(Operator::Or),
            "NOT" => Some(Operator::Not),
            _ => None,
        }
    }

    /// Whether it is no operator, but would be one if it were all in capitals.
    pub fn is_operator_in_small_letters(&self) -> bool {
        let is_alike = ["and", "or", "not"]
            .iter()
            .any(|word| word.eq_ignore_ascii_case(self.text));
        is_alike && !self.is_quoted && !self.is_excluded && self.as_operator().is_none()
    }
}

/// The tokens between two parentheses.
struct Group {
    start: usize,
    end: usize,
    /// Whether a minus sign comes before the first parenthesis.
    has_minus: bool,
}

/// A query with no parentheses.
pub(super) struct Tokens<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Whether the parentheses meant something that the tokens alone cannot say.
    pub has_unsupported_group: bool,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        let (mut tokens, groups) = split(text);
        let operators: Vec<_> = tokens.iter().map(Token::as_operator).collect();
        let mut is_dropped = vec![false; tokens.len()];
        let mut has_unsupported_group = false;

        // An outer group comes first, while the tokens in it are still as they were typed.
        for group in groups.iter().rev() {
            let before = group.start.checked_sub(1).and_then(|position| operators[position]);
            let after = operators.get(group.end).copied().flatten();
            let is_negated = group.has_minus || before == Some(Operator::Not);
            let is_an_alternative = before == Some(Operator::Or) || after == Some(Operator::Or);
            if !is_negated && !is_an_alternative {
                continue;
            }
            let inside = group.start..group.end;
            let is_negated_twice = group.has_minus && before == Some(Operator::Not);
            if is_negated_twice
                || (is_negated && is_an_alternative)
                || !is_list_of_alternatives(&tokens[inside.clone()])
            {
                has_unsupported_group = true;
                break;
            }
            if is_negated {
                // `NOT (a OR b)` is `-a -b`.
                if before == Some(Operator::Not) {
                    is_dropped[group.start - 1] = true;
                }
                for position in inside {
                    is_dropped[position] = operators[position].is_some();
                    tokens[position].is_excluded = true;
                }
            }
        }

        let kept = tokens.into_iter().zip(is_dropped).filter(|(_, is_dropped)| !is_dropped);
        Self {
            tokens: kept.map(|(token, _)| token).collect(),
            has_unsupported_group,
        }
    }
}

/// Whether the tokens are `a`, `a OR b`, `a OR b OR c` and so on.
fn is_list_of_alternatives(tokens: &[Token<'_>]) -> bool {
    let is_term = |token: &Token<'_>| token.as_operator().is_none() && !token.is_excluded;
    let is_or = |token: &Token<'_>| token.as_operator() == Some(Operator::Or);
    tokens.len() % 2 == 1 && tokens.iter().step_by(2).all(is_term) && tokens.iter().skip(1).step_by(2).all(is_or)
}

/// The tokens, and the groups in the order in which they close. A parenthesis with no partner is only punctuation.
fn split(text: &str) -> (Vec<Token<'_>>, Vec<Group>) {
    let mut tokens = Vec::new();
    let mut open = Vec::new();
    let mut closed = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if let Some(after) = rest.strip_prefix('(').or(rest.strip_prefix("-("))
            && !is_start_of_word(after)
        {
            open.push(Group {
                start: tokens.len(),
                end: tokens.len(),
                has_minus: rest.starts_with('-'),
            });
            rest = after;
        } else if let Some(after) = rest.strip_prefix(')') {
            if let Some(group) = open.pop() {
                closed.push(Group {
                    end: tokens.len(),
                    ..group
                });
            }
            rest = after;
        } else {
            let (token, after) = first_token(rest);
            tokens.push(token);
            rest = after;
        }
        rest = rest.trim_start();
    }
    (tokens, closed)
}

/// Whether the text after an opening parenthesis is the start of a word, as in `(re)construction`.
fn is_start_of_word(text: &str) -> bool {
    let end = text.find(|sign: char| sign == '(' || sign == ')' || sign.is_whitespace());
    let Some(after) = end.and_then(|end| text[end..].strip_prefix(')')) else {
        return false;
    };
    let letters = after
        .split(|sign: char| !sign.is_alphanumeric())
        .next()
        .unwrap_or_default();
    !matches!(letters, "" | "AND" | "OR" | "NOT")
}

/// The token at the start of a text, and the text that follows it.
fn first_token(text: &str) -> (Token<'_>, &str) {
    let after_minus = text.strip_prefix('-');
    let start = after_minus.unwrap_or(text);
    let quoted = start.strip_prefix(QUOTES);
    let (word, after) = match quoted {
        Some(quoted) => quoted.split_once(QUOTES).unwrap_or((quoted, "")),
        None => start.split_at(word_length(start)),
    };
    let token = Token {
        text: word,
        is_quoted: quoted.is_some(),
        is_excluded: after_minus.is_some(),
        is_stem: word.trim_end().ends_with('*') || after.starts_with('*'),
    };
    (token, after.strip_prefix('*').unwrap_or(after))
}

/// A word ends at white space, or at a parenthesis that closes a group. Those of `dam(s)` are part of the word.
fn word_length(text: &str) -> usize {
    let mut depth = 0_usize;
    for (position, character) in text.char_indices() {
        match character {
            '(' if matches!(&text[..position], "AND" | "OR" | "NOT") => return position,
            '(' => depth += 1,
            ')' if depth == 0 => return position,
            ')' => depth -= 1,
            _ if character.is_whitespace() => return position,
            _ => {}
        }
    }
    text.len()
}
