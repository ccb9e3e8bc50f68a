//! The protocol's names and numbers for each class of word.

use stagecue_dsl::analysis::Class;

pub const TOKEN_TYPES: [&str; 14] = [
    "keyword",
    "comment",
    "string",
    "number",
    "operator",
    "variable",
    "enumMember",
    "class",
    "property",
    "macro",
    "enum",
    "event",
    "namespace",
    "function",
];

/// Symbol and completion kinds go no higher than 18, which is all that an editor must know.
pub struct Kinds {
    /// An index into [`TOKEN_TYPES`].
    pub token: usize,
    /// A `SymbolKind`.
    pub symbol: u8,
    /// A `CompletionItemKind`.
    pub completion: u8,
}

pub fn kinds(class: Class) -> Kinds {
    let (token, symbol, completion) = match class {
        Class::Keyword => ("keyword", 15, 14),
        Class::Comment => ("comment", 15, 1),
        Class::Text => ("string", 15, 1),
        Class::Number => ("number", 16, 12),
        Class::Operator => ("operator", 12, 14),
        Class::Variable => ("variable", 13, 6),
        Class::Constant => ("enumMember", 14, 12),
        Class::Instance => ("enumMember", 14, 18),
        Class::Frame => ("class", 5, 7),
        Class::Slot => ("property", 7, 10),
        Class::Global => ("property", 13, 6),
        Class::Synonym => ("macro", 14, 12),
        Class::Group => ("enum", 10, 13),
        Class::Rule => ("event", 6, 2),
        Class::Ruleset => ("namespace", 3, 9),
        Class::Callable => ("function", 12, 3),
        Class::Fact => ("function", 11, 8),
    };
    Kinds { token: TOKEN_TYPES.iter().position(|known| *known == token).unwrap_or(0), symbol, completion }
}
