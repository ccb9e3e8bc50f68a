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
        Class::Keyword => ("keyword", 20, 14),
        Class::Comment => ("comment", 15, 1),
        Class::Text => ("string", 15, 1),
        Class::Number => ("number", 16, 12),
        Class::Operator => ("operator", 25, 24),
        Class::Variable => ("variable", 13, 6),
        Class::Constant => ("enumMember", 14, 21),
        Class::Instance => ("enumMember", 19, 12),
        Class::Frame => ("class", 5, 7),
        Class::Slot => ("property", 7, 10),
        Class::Global => ("property", 13, 6),
        Class::Synonym => ("macro", 14, 21),
        Class::Group => ("enum", 10, 13),
        Class::Rule => ("event", 24, 23),
        Class::Ruleset => ("namespace", 3, 9),
        Class::Callable => ("function", 12, 3),
        Class::Fact => ("function", 23, 22),
    };
    Kinds { token: TOKEN_TYPES.iter().position(|known| *known == token).unwrap_or(0), symbol, completion }
}
