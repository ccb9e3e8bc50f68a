//! `stagecue lsp`, over the real protocol.

use std::collections::HashMap;
use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

const BAR: &str = "frame vessel ; default volume is 3 .
frame glass is a kind of vessel ; slots owner .
template is_dry ^ is dry .
% Nothing left in it.
relation G is dry if G's volume is 0 .
rule refill if G is a glass and G is dry then G's volume becomes 3 .
";

struct Editor {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    folder: TempDir,
    texts: HashMap<String, String>,
    diagnostics: HashMap<String, Value>,
    capabilities: Value,
}

impl Editor {
    fn start() -> Self {
        Self::offering(json!({ "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } }))
    }

    fn offering(abilities: Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stagecue"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (texts, diagnostics, capabilities) = Default::default();
        let mut editor =
            Self { server, input, output, folder: TempDir::new().unwrap(), texts, diagnostics, capabilities };
        editor.capabilities =
            editor.request("initialize", json!({ "capabilities": { "textDocument": abilities } }))["result"]["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    fn with(text: &str) -> Self {
        let mut editor = Self::start();
        editor.open("a.ksl", text);
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().canonicalize().unwrap().display())
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    /// The next message, with any diagnostics in it noted.
    fn receive(&mut self) -> Value {
        let message = json!(Message::read(&mut self.output).unwrap().unwrap());
        if let Some(uri) = message["params"]["uri"].as_str() {
            self.diagnostics.insert(uri.into(), message["params"]["diagnostics"].clone());
        }
        message
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.input).unwrap();
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == 1).unwrap()
    }

    fn open(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        self.notify("textDocument/didOpen", json!({ "textDocument": { "uri": self.uri(name), "text": text } }));
    }

    fn change(&mut self, name: &str, text: &str) {
        let params = json!({ "textDocument": { "uri": self.uri(name) }, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
    }

    fn ask(&mut self, method: &str) -> Value {
        let params = json!({ "textDocument": { "uri": self.uri("a.ksl") } });
        self.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    /// Asks with the cursor just after the last place where `before` stands in `a.ksl`.
    fn ask_after(&mut self, method: &str, before: &str) -> Value {
        let text = &self.texts["a.ksl"];
        let above = &text[..text.rfind(before).unwrap() + before.len()];
        let column = above.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": above.matches('\n').count(), "character": column });
        let params = json!({ "textDocument": { "uri": self.uri("a.ksl") }, "position": position });
        self.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn diagnostics(&mut self, name: &str) -> Value {
        self.ask("documentSymbol");
        self.diagnostics[&self.uri(name)].clone()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn starts(places: &Value) -> Vec<(u64, u64)> {
    let start =
        |place: &Value| ["line", "character"].map(|field| place["range"]["start"][field].as_u64().unwrap()).into();
    places.as_array().unwrap().iter().map(start).collect()
}

fn field<'a>(items: &'a Value, name: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| item[name].as_str().unwrap()).collect()
}

#[test]
fn errors_come_unasked_and_go_when_fixed() {
    let mut editor = Editor::with(&BAR.replace("G's volume becomes 3", "echo(G's volmue)"));
    let errors = editor.receive()["params"]["diagnostics"].take();
    assert_eq!(field(&errors, "message"), ["no slot `volmue` in frame `glass`\ndid you mean `volume`?"]);
    assert_eq!(starts(&errors), [(5, 55)]);
    editor.change("a.ksl", BAR);
    assert_eq!(editor.receive()["params"]["diagnostics"], json!([]));
}

#[test]
fn warnings_have_their_own_severity() {
    let warnings = Editor::with("rule r if ghost(_) then nl .").diagnostics("a.ksl");
    assert_eq!(warnings[0]["severity"], 2);
}

#[test]
fn positions_count_utf16_units() {
    let mut editor = Editor::with("do echo('é😀', Oops) .\r\ndo echo('😀') and größe(1) . action größe(_) ; do nl .");
    assert_eq!(starts(&editor.diagnostics("a.ksl")), [(0, 15)]);
    assert_eq!(starts(&editor.ask_after("definition", "and grö")), [(1, 36)]);
}

#[test]
fn a_phrase_leads_through_its_template_to_the_relation() {
    assert_eq!(starts(&Editor::with(BAR).ask_after("definition", "G is dr")), [(4, 11)]);
}

#[test]
fn a_definition_in_a_library_leads_to_a_file_that_holds_it() {
    let mut editor = Editor::with("use stage .\nrule r if A is an agent then echo(A) .");
    let found = editor.ask_after("definition", "an age");
    let text = std::fs::read_to_string(field(&found, "uri")[0].strip_prefix("file://").unwrap()).unwrap();
    assert!(text.lines().nth(starts(&found)[0].0 as usize).unwrap().starts_with("frame agent"));
}

#[test]
fn references_cover_a_slot_everywhere_and_a_variable_in_its_sentence() {
    let mut editor = Editor::with(BAR);
    assert_eq!(starts(&editor.ask_after("references", "G's vol")), [(0, 23), (4, 25), (5, 50)]);
    assert_eq!(starts(&editor.ask_after("references", "then G")), [(5, 15), (5, 32), (5, 46)]);
}

#[test]
fn hover_shows_inherited_defaults_and_the_comment_above() {
    let mut editor = Editor::with(BAR);
    let mut hover = |before| editor.ask_after("hover", before)["contents"]["value"].take();
    let glass = "```ksl\nframe glass is a kind of vessel\n  slots owner\n  default volume is 3  % from vessel\n```";
    assert_eq!(hover("is a gla"), glass);
    assert_eq!(hover("G's vol"), "```ksl\nframe glass\n  default volume is 3  % from vessel\n```");
    assert!(hover("G is dr").as_str().unwrap().contains("% Nothing left in it.\nrelation G is dry if"));
}

#[test]
fn completion_follows_the_context_in_a_half_typed_sentence() {
    let mut editor = Editor::with(&format!("{BAR}frame till ; slots cash .\nrule r if G is a glass and G's "));
    assert_eq!(field(&editor.ask_after("completion", "G's "), "label"), ["owner", "volume"]);
    assert_eq!(field(&editor.ask_after("completion", "is a "), "label"), ["glass", "kind of", "new", "till", "vessel"]);
    assert!(field(&editor.ask_after("completion", "and "), "label").contains(&"is dry"));
    assert_eq!(editor.ask_after("completion", "% Nothing"), json!([]));
}

#[test]
fn the_outline_lists_definitions_and_slots() {
    let outline = Editor::with(BAR).ask("documentSymbol");
    assert_eq!(field(&outline, "name"), ["vessel", "glass", "is_dry", "is_dry", "refill"]);
    assert_eq!(field(&outline[1]["children"], "name"), ["owner"]);
}

#[test]
fn a_keyword_used_as_a_slot_is_coloured_as_a_slot() {
    let mut editor = Editor::with("/* é\nb */ frame t ; slots ruleset .");
    let data: Vec<usize> = serde_json::from_value(editor.ask("semanticTokens/full")["data"].take()).unwrap();
    let legend = &editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let tokens: Vec<_> = data.chunks(5).map(|it| (it[0], it[1], it[2], legend[it[3]].as_str().unwrap())).collect();
    let expected = [
        (0, 0, 4, "comment"),
        (1, 0, 4, "comment"),
        (0, 5, 5, "keyword"),
        (0, 6, 1, "class"),
        (0, 4, 5, "keyword"),
        (0, 6, 7, "property"),
    ];
    assert_eq!(tokens, expected);
}

#[test]
fn formatting_replaces_the_text_unless_it_has_a_syntax_error() {
    let mut editor = Editor::with("do   echo( a,b ).");
    assert_eq!(field(&editor.ask("formatting"), "newText"), ["do echo(a, b) .\n"]);
    editor.change("a.ksl", "do echo( .");
    assert_eq!(editor.ask("formatting"), Value::Null);
}

#[test]
fn a_used_file_is_read_from_the_editor_and_judged_as_part_of_its_user() {
    let mut editor = Editor::start();
    std::fs::write(editor.folder.path().join("b c.ksl"), "action old ; do nl .").unwrap();
    editor.open("a.ksl", "use 'b c.ksl' . frame cup . do pour .");
    assert_eq!(field(&editor.diagnostics("a.ksl"), "message"), ["no action or relation `pour`"]);
    editor.open("b%20c.ksl", "action pour ; do _ is a new cup .");
    assert_eq!([editor.diagnostics("a.ksl"), editor.diagnostics("b%20c.ksl")], [json!([]), json!([])]);
    assert_eq!(field(&editor.ask_after("definition", "do po"), "uri"), [editor.uri("b%20c.ksl")]);
}

#[test]
fn odd_requests_get_an_answer_and_the_server_lives_on() {
    let mut editor = Editor::with(BAR);
    assert_eq!(editor.request("textDocument/rename", json!({}))["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!(7))["result"], Value::Null);
    let far = json!({ "textDocument": { "uri": editor.uri("a.ksl") }, "position": { "line": 99, "character": 4_000_000_000_u32 } });
    assert_eq!(editor.request("textDocument/hover", far)["result"], Value::Null);
    assert_eq!(editor.diagnostics("a.ksl"), json!([]));
}

#[test]
fn a_plain_editor_gets_only_what_it_understands() {
    let mut editor = Editor::offering(json!({ "hover": { "contentFormat": ["plaintext"] } }));
    editor.open("a.ksl", &format!("{BAR}instance tall is a glass . full(tall) . do echo()"));
    let hover = json!({ "kind": "plaintext", "value": "frame glass\n  default volume is 3  % from vessel" });
    assert_eq!(editor.ask_after("hover", "G's vol")["contents"], hover);
    let outline = editor.ask("documentSymbol");
    assert_eq!(field(&outline, "name")[..4], ["vessel", "volume", "glass", "owner"]);
    assert!(outline[3]["containerName"] == "glass" && outline[3]["location"]["uri"] == editor.uri("a.ksl"));
    for items in [outline, editor.ask_after("completion", "echo(")] {
        assert!(items.as_array().unwrap().iter().filter_map(|item| item["kind"].as_u64()).max().unwrap() <= 18);
    }
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    let mut editor = Editor::with("/* a\rb */\r\ndo nl .\rdo echo(Oops) .");
    assert_eq!(starts(&editor.diagnostics("a.ksl")), [(3, 8)]);
    let data: Vec<usize> = serde_json::from_value(editor.ask("semanticTokens/full")["data"].take()).unwrap();
    assert_eq!([&data[..3], &data[5..8]], [[0, 0, 4], [1, 0, 4]]);
}

#[test]
fn a_file_is_found_by_each_form_of_its_uri() {
    for start in ["file:", "file://localhost"] {
        let mut editor = Editor::start();
        std::fs::write(editor.folder.path().join("b.ksl"), "frame cup .").unwrap();
        let uri = editor.uri("a.ksl").replace("file://", start);
        editor.notify("textDocument/didOpen", json!({ "textDocument": { "uri": uri, "text": "use 'b.ksl' ." } }));
        assert_eq!(editor.receive()["params"], json!({ "uri": uri, "diagnostics": [] }));
    }
}

#[test]
fn a_request_after_shutdown_is_refused_and_the_exit_is_clean() {
    let mut editor = Editor::with(BAR);
    editor.request("shutdown", Value::Null);
    editor.notify("$/cancelRequest", json!({ "id": 1 }));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
}
