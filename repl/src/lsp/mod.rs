//! `stagecue lsp`: the language server. It translates between the protocol and [`stagecue_dsl::analysis`].

mod client;
mod places;
mod requests;
mod vocabulary;
mod workspace;

use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use client::Client;
use workspace::Workspace;

const PAUSE: Duration = Duration::from_millis(30);

pub fn serve() -> Result {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start().map_err(Failure::run)?;
    let about = json!({ "name": "stagecue", "version": env!("CARGO_PKG_VERSION") });
    connection
        .initialize_finish(id, json!({ "capabilities": capabilities(), "serverInfo": about }))
        .map_err(Failure::run)?;
    let was_shut_down = Server { connection, workspace: Workspace::new(Client::of(&params["capabilities"]))? }.run()?;
    threads.join().map_err(Failure::run)?;
    if was_shut_down { Ok(()) } else { Err(Failure::run("the editor left without shutting the server down")) }
}

fn capabilities() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
        "definitionProvider": true,
        "referencesProvider": true,
        "hoverProvider": true,
        "completionProvider": {},
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": { "legend": { "tokenTypes": vocabulary::TOKEN_TYPES, "tokenModifiers": [] }, "full": true },
    })
}

struct Server {
    connection: Connection,
    workspace: Workspace,
}

impl Server {
    /// Serves until the editor leaves, and says whether it asked first.
    fn run(mut self) -> Result<bool> {
        while let Some(message) = self.next()? {
            match message {
                Message::Request(request) if request.method == "shutdown" => {
                    self.send(Response::new_ok(request.id, ()))?;
                    return self.await_exit().map(|()| true);
                }
                Message::Request(request) => self.answer(request)?,
                Message::Notification(notification) if notification.method == "exit" => break,
                Message::Notification(notification) => _ = self.notice(&notification),
                Message::Response(_) => {}
            }
        }
        Ok(false)
    }

    /// `Connection::handle_shutdown` would take any message but `exit` for a failure, and leave a request unanswered.
    fn await_exit(&self) -> Result {
        for message in &self.connection.receiver {
            match message {
                Message::Request(Request { id, .. }) => {
                    self.send(Response::new_err(
                        id,
                        ErrorCode::InvalidRequest as i32,
                        "the server is shut down".into(),
                    ))?;
                }
                Message::Notification(notification) if notification.method == "exit" => break,
                _ => {}
            }
        }
        Ok(())
    }

    /// The next message. Diagnostics wait for a pause, so that a burst of keystrokes is analysed once.
    fn next(&mut self) -> Result<Option<Message>> {
        if let Ok(message) = self.connection.receiver.recv_timeout(PAUSE) {
            return Ok(Some(message));
        }
        self.publish()?;
        Ok(self.connection.receiver.recv().ok())
    }

    fn notice(&mut self, Notification { method, params }: &Notification) -> Option<()> {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str()?;
        match method.as_str() {
            "textDocument/didOpen" => self.workspace.set(uri, document["text"].as_str()?),
            "textDocument/didChange" => {
                self.workspace.set(uri, params["contentChanges"].as_array()?.last()?["text"].as_str()?)
            }
            "textDocument/didClose" => self.workspace.close(uri),
            "textDocument/didSave" => self.workspace.forget_analyses(),
            _ => {}
        }
        Some(())
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Result {
        self.publish()?;
        self.send(match requests::handler(&method) {
            Some(handler) => {
                // `Response::new_ok` would copy the answer, which can be large.
                let answer = self.workspace.view(&params).and_then(|view| handler(&view, &params));
                Response { id, response_result: Ok(answer.unwrap_or_default()) }
            }
            None => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no method `{method}`")),
        })
    }

    fn publish(&mut self) -> Result {
        for (uri, diagnostics) in self.workspace.refresh() {
            let params = json!({ "uri": uri, "diagnostics": diagnostics });
            self.send(Notification::new("textDocument/publishDiagnostics".into(), params))?;
        }
        Ok(())
    }

    fn send(&self, message: impl Into<Message>) -> Result {
        self.connection.sender.send(message.into()).map_err(Failure::run)
    }
}
