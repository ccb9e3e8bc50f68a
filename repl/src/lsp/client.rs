//! What an editor says that it understands.

use serde_json::Value;

pub struct Client {
    pub nests_symbols: bool,
    pub reads_markdown: bool,
}

impl Client {
    pub fn of(capabilities: &Value) -> Self {
        let document = &capabilities["textDocument"];
        let formats = document["hover"]["contentFormat"].as_array();
        Self {
            nests_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            reads_markdown: formats.is_none_or(|formats| formats.iter().any(|format| format == "markdown")),
        }
    }
}
