//! The answer to each request. `None` goes out as `null`.

use serde_json::{Value, json};
use stagecue_dsl::Source;
use stagecue_dsl::analysis::Item;

use super::places::Position;
use super::vocabulary::kinds;
use super::workspace::{Program, View};

pub type Handler = fn(&View<'_>, &Value) -> Option<Value>;

pub fn handler(method: &str) -> Option<Handler> {
    Some(match method.strip_prefix("textDocument/")? {
        "definition" => definition,
        "references" => references,
        "hover" => hover,
        "completion" => completion,
        "documentSymbol" => outline,
        "semanticTokens/full" => colours,
        "formatting" => formatting,
        _ => return None,
    })
}

impl View<'_> {
    fn offset(&self, params: &Value) -> Option<u32> {
        self.program.lines(self.file).offset(&params["position"])
    }

    fn source(&self) -> &Source {
        &self.program.analysis.sources()[self.file as usize]
    }
}

fn definition(view: &View<'_>, params: &Value) -> Option<Value> {
    let spans = view.program.analysis.definitions(view.file, view.offset(params)?);
    Some(spans.into_iter().map(|span| view.program.location(span)).collect())
}

fn references(view: &View<'_>, params: &Value) -> Option<Value> {
    let wants_definitions = params["context"]["includeDeclaration"] != false;
    let found = view.program.analysis.references(view.file, view.offset(params)?);
    let wanted = found.into_iter().filter(|(_, is_definition)| wants_definitions || !is_definition);
    Some(wanted.map(|(span, _)| view.program.location(span)).collect())
}

fn hover(view: &View<'_>, params: &Value) -> Option<Value> {
    let (span, text) = view.program.analysis.describe(view.file, view.offset(params)?)?;
    let contents = if view.workspace.client.reads_markdown {
        // Longer than any run of backticks in the text, so that none of it is read as Markdown.
        let fence = "`".repeat(text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
        json!({ "kind": "markdown", "value": format!("{fence}ksl\n{}\n{fence}", text.trim_end()) })
    } else {
        json!({ "kind": "plaintext", "value": text.trim_end() })
    };
    Some(json!({ "contents": contents, "range": view.program.range(span) }))
}

fn completion(view: &View<'_>, params: &Value) -> Option<Value> {
    let offers = view.program.analysis.completions(view.file, view.offset(params)?);
    let item = |text, kind, detail: Option<String>| {
        let mut item = json!({ "label": text, "kind": kind });
        detail.into_iter().for_each(|detail| item["detail"] = detail.into());
        item
    };
    Some(offers.into_iter().map(|offer| item(offer.text, kinds(offer.class).completion, offer.detail)).collect())
}

fn outline(view: &View<'_>, _: &Value) -> Option<Value> {
    let items = view.program.analysis.outline(view.file);
    Some(match view.workspace.client.nests_symbols {
        true => nested_symbols(view.program, &items),
        false => flat_symbols(view.program, &items, "").into(),
    })
}

/// The protocol forbids a blank name.
fn symbol_name(item: &Item) -> &str {
    if item.name.trim().is_empty() { "''" } else { &item.name }
}

fn flat_symbols(program: &Program, items: &[Item], container: &str) -> Vec<Value> {
    let with_children = |item: &Item| {
        let symbol = json!({
            "name": symbol_name(item),
            "kind": kinds(item.class).symbol,
            "location": program.location(item.span),
            "containerName": container,
        });
        std::iter::once(symbol).chain(flat_symbols(program, &item.children, symbol_name(item)))
    };
    items.iter().flat_map(with_children).collect()
}

fn nested_symbols(program: &Program, items: &[Item]) -> Value {
    let symbol = |item: &Item| {
        json!({
            "name": symbol_name(item),
            "detail": item.keyword,
            "kind": kinds(item.class).symbol,
            "range": program.range(item.span),
            "selectionRange": program.range(item.name_span),
            "children": nested_symbols(program, &item.children),
        })
    };
    items.iter().map(symbol).collect()
}

/// Each token is five numbers, placed relative to the one before. One that spans lines is sent line by line.
fn colours(view: &View<'_>, _: &Value) -> Option<Value> {
    let lines = view.program.lines(view.file);
    let text = lines.text();
    let (mut data, mut previous) = (Vec::new(), (0, 0));
    for (span, class) in view.program.analysis.highlights(view.file) {
        let Position { line: first_line, character: first_column } = lines.position(span.start);
        for (part, line) in
            text[span.start as usize..span.end as usize].lines().zip(first_line..).filter(|(part, _)| !part.is_empty())
        {
            let column = if line == first_line { first_column } else { 0 };
            let across = if line == previous.0 { column - previous.1 } else { column };
            data.extend([line - previous.0, across, part.encode_utf16().count() as u32, kinds(class).token as u32, 0]);
            previous = (line, column);
        }
    }
    Some(json!({ "data": data }))
}

fn formatting(view: &View<'_>, _: &Value) -> Option<Value> {
    let source = view.source();
    let formatted = view.workspace.formatter(view.program).format(source).ok()?;
    let whole = view.program.lines(view.file).range(0, source.text.len() as u32);
    Some(if formatted == *source.text { json!([]) } else { json!([{ "range": whole, "newText": formatted }]) })
}
