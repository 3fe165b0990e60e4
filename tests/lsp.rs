//! `anim lsp`, driven over its standard input and output, and from Neovim.

mod common;

use std::io::{BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use common::display::Running;
use common::{Folder, anim, finish, lacks, project};
use lsp_server::{ErrorCode, Message, Notification, Request, Response, ResponseError};
use serde_json::{Value, json};

struct Editor {
    folder: Folder,
    /// Dropped before the server, which ends at once when its input does.
    pipes: (ChildStdin, BufReader<ChildStdout>),
    server: Running,
    version: i32,
    /// The diagnostics that came while an answer was awaited.
    published: Vec<Value>,
    /// What the server has asked of the editor.
    asked: Vec<Request>,
    /// The server's capabilities.
    offered: Value,
}

/// Those of an editor that understands all that the server can say.
fn full_capabilities() -> Value {
    let kinds = json!({ "valueSet": (1..=25).collect::<Vec<_>>() });
    let formats = ["markdown", "plaintext"];
    let token_types = [
        "comment",
        "keyword",
        "operator",
        "string",
        "number",
        "type",
        "function",
        "property",
        "enumMember",
    ];
    json!({
        "workspace": {
            "applyEdit": true,
            "didChangeWatchedFiles": { "dynamicRegistration": true, "relativePatternSupport": true },
        },
        "textDocument": {
            "hover": { "contentFormat": formats },
            "completion": { "completionItem": { "documentationFormat": formats }, "completionItemKind": kinds },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds },
            "codeAction": {
                "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix"] } },
                "isPreferredSupport": true,
            },
            "rename": { "prepareSupport": true },
            "publishDiagnostics": { "relatedInformation": true, "versionSupport": true },
            "semanticTokens": {
                "requests": { "full": true }, "formats": ["relative"],
                "tokenTypes": token_types, "tokenModifiers": [],
            },
        },
    })
}

impl Editor {
    fn uninitialized() -> Editor {
        let folder = Folder::with("");
        let mut server = anim(folder.path())
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let pipes = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        Editor {
            folder,
            server: Running(server),
            pipes,
            version: 0,
            published: Vec::new(),
            asked: Vec::new(),
            offered: Value::Null,
        }
    }

    fn initialize(&mut self, root: String, capabilities: Value) {
        let start = json!({ "processId": null, "rootUri": root, "capabilities": capabilities });
        self.offered = self.request("initialize", start).unwrap()["capabilities"].take();
    }

    fn with(capabilities: Value) -> Editor {
        let mut editor = Editor::uninitialized();
        editor.initialize(editor.uri(""), capabilities);
        editor.notify("initialized", json!({}));
        editor
    }

    fn new() -> Editor {
        Editor::with(full_capabilities())
    }

    fn bare() -> Editor {
        Editor::with(json!({}))
    }

    fn uri(&self, name: &str) -> String {
        format!(
            "file://{}/{}",
            self.folder.path().display(),
            name.replace(' ', "%20").replace('é', "%C3%A9")
        )
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.pipes.0).unwrap();
    }

    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match Message::read(&mut self.pipes.1).unwrap().expect("the server has ended") {
            Message::Response(response) => return Some(response.response_result),
            Message::Notification(notification) => self.published.push(notification.params),
            Message::Request(request) => {
                Message::from(Response::new_ok(request.id.clone(), ()))
                    .write(&mut self.pipes.0)
                    .unwrap();
                self.asked.push(request);
            }
        }
        None
    }

    /// Takes in all that the server has sent so far.
    fn catch_up(&mut self) {
        assert_eq!(self.error_code("nothing", Value::Null), ErrorCode::MethodNotFound as i32);
    }

    fn error_code(&mut self, method: &str, params: Value) -> i32 {
        self.exchange(method, params).unwrap_err().code
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.exchange(method, params).map_err(|error| error.message)
    }

    fn exchange(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(&mut self.pipes.0)
            .unwrap();
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    /// Gives the position of the `|` in `text`, which is left out.
    fn open(&mut self, name: &str, text: &str) -> Value {
        self.open_uri(&self.uri(name), text)
    }

    fn open_uri(&mut self, uri: &str, text: &str) -> Value {
        self.version += 1;
        let document = json!({ "uri": uri, "languageId": "anim", "version": self.version, "text": text.replace('|', "") });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        let before = text.split('|').next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
    }

    fn ask_with(&mut self, method: &str, text: &str, params: Value) -> Result<Value, String> {
        self.ask_at(&self.uri("scene.anim"), method, text, params)
    }

    /// Adds to `params` whatever any request needs.
    fn ask_at(
        &mut self,
        uri: &str,
        method: &str,
        text: &str,
        mut params: Value,
    ) -> Result<Value, String> {
        params["position"] = self.open_uri(uri, text);
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        params["textDocument"] = json!({ "uri": uri });
        params["options"] = json!({ "tabSize": 4, "insertSpaces": true });
        if method != "completion" {
            params["context"]["includeDeclaration"] = true.into();
            params["context"]["diagnostics"] = json!([]);
        }
        self.request(&format!("textDocument/{method}"), params)
    }

    fn ask(&mut self, method: &str, text: &str) -> Value {
        self.ask_with(method, text, json!({})).unwrap()
    }

    /// The first that are published for a version of `name`, from now on, and that pass `is_awaited`.
    fn diagnostics(&mut self, name: &str, is_awaited: impl Fn(&[String]) -> bool) -> Vec<String> {
        loop {
            for published in std::mem::take(&mut self.published) {
                let said = list(&published["diagnostics"], |it| {
                    format!("{} {}", place(&it["range"]), it["message"].as_str().unwrap())
                });
                if published["uri"] == self.uri(name) && is_awaited(&said) {
                    return said;
                }
            }
            self.receive();
        }
    }

    /// The next that are published, for whichever document.
    fn publication(&mut self) -> Value {
        while self.published.is_empty() {
            self.receive();
        }
        self.published.remove(0)
    }

    fn tell_of_change(&mut self, name: &str) {
        let changes = json!([{ "uri": self.uri(name), "type": 2 }]);
        self.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
    }

    fn completion(&mut self, text: &str, label: &str) -> Value {
        let items = self.ask("completion", text);
        items.as_array().unwrap().iter().find(|item| item["label"] == label).unwrap().clone()
    }

    fn labels(&mut self, text: &str) -> Vec<String> {
        list(&self.ask("completion", text), |item| item["label"].as_str().unwrap().into())
    }
}

fn list(items: &Value, text: impl Fn(&Value) -> String) -> Vec<String> {
    items.as_array().unwrap().iter().map(text).collect()
}

fn place(range: &Value) -> String {
    format!(
        "{}:{}-{}",
        range["start"]["line"], range["start"]["character"], range["end"]["character"]
    )
}

#[test]
fn diagnostics_follow_the_typing() {
    let mut editor = Editor::new();
    editor.open("scene.anim", "var ball = Circle { raduis: 1 }\r\nfunction f() { ball.colour }");
    assert_eq!(
        editor.diagnostics("scene.anim", |_| true),
        [
            "0:20-26 a Circle has no `raduis`\ndid you mean `radius`?",
            "1:20-26 a Circle has no `colour`\ndid you mean `fill`?"
        ]
    );
    let range =
        json!({ "start": { "line": 0, "character": 20 }, "end": { "line": 9, "character": 0 } });
    let changes =
        json!([{ "range": range, "text": "radius: 1 }\nat (2s) { trigger { [1][3] } }" }]);
    editor.notify("textDocument/didChange", json!({ "textDocument": { "uri": editor.uri("scene.anim"), "version": 2 }, "contentChanges": changes }));
    assert!(
        editor.diagnostics("scene.anim", |said| !said.is_empty())[0]
            .starts_with("1:24-25 index 3 is out of range: this sequence has 1 item (at 2s)")
    );
    editor.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri("scene.anim") } }),
    );
    editor.diagnostics("scene.anim", <[String]>::is_empty);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.status(), Some(0));
}

#[test]
fn columns_count_as_agreed() {
    for (offered, expected) in
        [(&[][..], "0:15-19"), (&["utf-8"], "0:18-22"), (&["other", "utf-32"], "0:14-18")]
    {
        let mut editor = Editor::with(json!({ "general": { "positionEncodings": offered } }));
        assert_eq!(editor.offered["positionEncoding"], *offered.last().unwrap_or(&"utf-16"));
        editor.open("scene.anim", "println(\"é😀\", nope)");
        assert!(editor.diagnostics("scene.anim", |_| true)[0].starts_with(expected), "{offered:?}");
    }
    assert_eq!(
        place(&Editor::new().ask("definition", "\u{feff}/*😀*/ var x = 1; \"😀{|x}\"")["range"]),
        "0:12-13"
    );
}

#[test]
fn an_unsaved_import_is_seen_and_its_errors_show_at_the_import() {
    let mut editor = Editor::new();
    editor.folder.write("my libé.anim", "def old = 1");
    editor.open("scene.anim", "import \"my libé.anim\"\nprintln(new)");
    editor.diagnostics("scene.anim", |said| {
        said.len() == 1 && said[0].starts_with("1:8-11 unknown name `new`")
    });
    editor.open("my libé.anim", "def new = 1");
    editor.diagnostics("scene.anim", <[String]>::is_empty);
    editor.open("my libé.anim", "def new = 1 / 0");
    editor.diagnostics("scene.anim", |said| {
        said.len() == 1 && said[0].starts_with("0:") && said[0].contains("libé.anim:1:")
    });
}

#[test]
fn a_runaway_script_holds_nothing_up() {
    let mut editor = Editor::new();
    assert!(
        editor
            .ask("hover", "println(\"noise\")\nwhile (true) s|in(1)")
            .to_string()
            .contains("sin(x: Number): Number")
    );
    editor.diagnostics("scene.anim", |said| {
        said.concat().contains("look for a loop that never ends")
    });
    editor.open("scene.anim", "var t = Timeline { keyFrames: at (1ms) { trigger { for (i in [1..99999]) i } }, repeatCount: INFINITY }\nt");
    editor.open("scene.anim", "nope");
    editor.diagnostics("scene.anim", |said| said.concat().contains("unknown name `nope`"));
}

#[test]
fn every_question_is_answered_while_a_script_is_half_typed() {
    let mut editor = Editor::new();
    let text = std::fs::read_to_string(project("examples/interactive/drag.anim")).unwrap();
    let questions = [
        "completion",
        "hover",
        "definition",
        "references",
        "documentSymbol",
        "documentColor",
        "formatting",
        "codeAction",
        "semanticTokens/full",
    ];
    for (end, question) in (0..text.len()).step_by(7).zip(questions.iter().cycle()) {
        editor.ask(
            question,
            &format!(
                "{}|{}",
                &text[..end],
                if end % 2 == 0 { "" } else { &text[(end + 9).min(text.len())..] }
            ),
        );
    }
    editor.pipes.0.write_all(b"Content-Length: 3\r\n\r\n{{{").unwrap();
    assert!(editor.request("textDocument/nothing", json!({})).is_err());
}

#[test]
fn completion_knows_what_belongs_where() {
    let mut editor = Editor::new();
    editor.folder.write("lib.anim", "def accent = red");
    let cases = [
        ("Circle { x: 1, | }", "radius y", "x width Circle"),
        ("Stage { content: [Rect {\n  cor|", "cornerRadius", "radius"),
        ("var x = 0\nx => 1 tween |", "EASEBOTH SPLINE", "Circle red"),
        ("var ball = Circle {}\nprintln(\"at {ball.|}\")", "radius", "ball"),
        ("Line { lineCap: | }", "ROUND BUTT", "MITER"),
        ("var ball = Circle {}\nball.|\nvar next = 1", "radius bounds pointAt", "width ball"),
        ("var ball = Circle {}\nif (ball.bounds.|", "center width", "radius"),
        ("var ball = Circle {}\nball => { x: 1, | }", "radius fill", "x bounds"),
        ("var word = Text {}\nfor (letter in word.glyphs) letter.|", "opacity", "font"),
        ("var t = null\nfunction go() { t = parallel {} }\nt.|", "start repeatCount", "radius"),
        ("Stage { onKey: function(event) { event.| } }", "key", "button"),
        ("import \"std/plot\"\nvar plane = axes(1, 1, [], [])\nplane.|", "node at xAxis", "radius"),
        ("import \"lib.anim\" as lib\nlib.|", "accent", "red"),
        (
            "import \"std/effects\"\nfunction f(own) { def inner = 1; | }\nfunction g(other) {}",
            "own inner g fadeIn Circle sin",
            "other",
        ),
        ("// ra|", "", "radius random"),
        (
            "class Pin extends Circle { var name = ''; def dot = 1 }\nPin { | }",
            "name radius beside",
            "dot",
        ),
        (
            "class Pin extends Circle { function hop() {} }\nshow(Pin {}).|",
            "hop radius point clone",
            "width",
        ),
        (
            "class Pin extends Circle { var name = ''; function f() { this.| } }",
            "name radius",
            "width",
        ),
        ("class Pin { var name = ''; function f() { | } }", "name Pin this", "radius"),
        ("import \"std/effects\"\nslideIn(Circle {}, |)", "offset: length:", "node: entering"),
        ("scene one { var own = 1 }\nscene two { var mine = 2; | }", "mine one stage", "own"),
        ("[1].map(item -> |)", "item", "radius"),
    ];
    for (text, wanted, unwanted) in cases {
        let labels = editor.labels(text);
        let has = |label: &str| labels.iter().any(|offered| offered == label);
        assert!(
            wanted.split_whitespace().all(has) && !unwanted.split(' ').any(has),
            "{text}: {labels:?}"
        );
    }
}

#[test]
fn hover_explains_built_in_and_declared_names() {
    let mut editor = Editor::new();
    let cases = [
        ("Cir|cle {}", "A circle about `(x, y)`."),
        ("Blur { ra|dius: 1 }", "standard deviation"),
        ("var c = Circle {}\nc => { ra|dius: 1 }", "distance from the centre"),
        ("[1].rev|erse()", "sequence.reverse()"),
        ("x =|> 1", "A key value"),
        (
            "// The hero.\nvar ball = Circle { radius: 4 }\nba|ll",
            "var ball: Circle = Circle { radius: 4 }\n```\n\nThe hero.",
        ),
        (
            "import \"std/effects\"\nfade|Out",
            "function fadeOut(node: Node, length: Time = 500ms)\n```\n\nFades a node out.",
        ),
    ];
    for (text, expected) in cases {
        let said = editor.ask("hover", text);
        assert!(said["contents"]["value"].as_str().unwrap().contains(expected), "{text}: {said}");
    }
}

#[test]
fn definitions_are_found_across_imports() {
    let mut editor = Editor::new();
    editor.folder.write("parts/my libé.anim", "\ndef accent = red");
    for text in [
        "import \"parts/my libé.anim\"\nacc|ent",
        "import \"parts/my libé.anim\" as lib\nlib.acc|ent",
    ] {
        let found = editor.ask("definition", text);
        assert_eq!(
            (found["uri"].as_str().unwrap(), &*place(&found["range"])),
            (&*editor.uri("parts/my libé.anim"), "1:4-10")
        );
    }
    assert_eq!(
        place(
            &editor.ask("definition", "var x = 1\nfunction f(x) { |x }\nvar broken = (")["range"]
        ),
        "1:11-12"
    );
    let found = editor.ask("definition", "import \"std/effects\"\npop|In");
    let library =
        std::fs::read_to_string(&found["uri"].as_str().unwrap()["file://".len()..]).unwrap();
    assert!(
        library
            .lines()
            .nth(found["range"]["start"]["line"].as_u64().unwrap() as usize)
            .unwrap()
            .starts_with("function popIn")
    );
}

#[test]
fn a_rename_reaches_every_file_and_changes_no_meaning() {
    let mut editor = Editor::new();
    editor.folder.write("lib.anim", "def size = 1");
    editor.folder.write("other.anim", "import \"lib.anim\" as lib\nlib.size");
    let text = "import \"lib.anim\"\nText { size: si|ze, text: \"{size}\", fill: red }\nfunction f(size) { size }\nvar taken = 1";
    let renamed = editor.ask_with("rename", text, json!({ "newName": "big" })).unwrap();
    let edits = |name| list(&renamed["changes"][editor.uri(name)], |edit| place(&edit["range"]));
    assert_eq!(
        ["lib.anim", "other.anim", "scene.anim"].map(edits),
        [vec!["0:4-8"], vec!["1:4-8"], vec!["1:13-17", "1:27-31"]]
    );
    for (new, why) in [
        ("taken", "already means"),
        ("red", "already means"),
        ("for", "cannot be a name"),
        ("a b", "cannot be a name"),
    ] {
        assert!(
            editor.ask_with("rename", text, json!({ "newName": new })).unwrap_err().contains(why),
            "{new}"
        );
    }
    assert!(editor.ask_with("prepareRename", "Cir|cle {}", json!({})).is_err());
    assert_eq!(
        editor.ask("references", "for (|i in [1]) i + indexof i").as_array().unwrap().len(),
        3
    );
}

#[test]
fn a_class_is_known_as_a_built_in_is() {
    let mut editor = Editor::new();
    let class = "/// On a map.\nclass Pin extends Circle {\n    /// What it says.\n    var name = ''\n    function hop(far = 1) { name }\n}\n";
    let with = |rest: &str| format!("{class}{rest}");
    for (rest, said) in [("Pi|n {}", "On a map."), ("Pin { na|me: 'a' }", "What it says.")] {
        assert!(editor.ask("hover", &with(rest)).to_string().contains(said), "{rest}");
    }
    let renames = [
        (
            "var pin = Pin { name: 'a' }\npin => { name: 'b' }\npin.na|me",
            "3:8-12 4:28-32 6:16-20 7:9-13 8:4-8",
        ),
        ("Pin {}.hop(fa|r: 2)", "4:17-20 6:11-14"),
        ("var pin: Pin = Pi|n {}", "1:6-9 6:9-12 6:15-18"),
    ];
    for (rest, places) in renames {
        let renamed =
            editor.ask_with("rename", &with(rest), json!({ "newName": "Other" })).unwrap();
        let mut edits =
            list(&renamed["changes"][editor.uri("scene.anim")], |edit| place(&edit["range"]));
        edits.sort_by_key(|edit| (edit[..1].to_owned(), edit.len(), edit.clone()));
        assert_eq!(edits.join(" "), places);
    }
    let unsure = with("function f(thing) { thing.name }\nPin {}.na|me");
    assert!(editor.ask_with("rename", &unsure, json!({ "newName": "other" })).is_err());
    let name = |symbol: &Value| symbol["name"].as_str().unwrap().to_owned();
    let symbols =
        list(&editor.ask("documentSymbol", &with("scene one { var dot = 1 }")), |symbol| {
            format!("{}{:?}", name(symbol), list(&symbol["children"], name))
        });
    assert_eq!(symbols, [r#"Pin["name", "hop"]"#, r#"one["dot"]"#]);
}

#[test]
fn the_outline_swatches_colours_and_formatting() {
    let mut editor = Editor::new();
    let text = "def ink  = #f008\nfunction f(a) { var tan = rgb(0, 255, 0); tan }\nStage { background: tan }\nat (1s) as landing {} // é";
    let name = |symbol: &Value| symbol["name"].as_str().unwrap().to_owned();
    let symbols = list(&editor.ask("documentSymbol", text), |symbol| {
        format!("{}{:?}", name(symbol), list(&symbol["children"], name))
    });
    assert_eq!(symbols, ["ink[]", "f[\"tan\"]", "Stage[]", "landing[]"]);
    let swatches = editor.ask("documentColor", text);
    assert_eq!(
        list(&swatches, |swatch| place(&swatch["range"])),
        ["0:11-16", "1:26-40", "2:20-23"]
    );
    assert_eq!(
        swatches[1]["color"],
        json!({ "red": 0.0, "green": 1.0, "blue": 0.0, "alpha": 1.0 })
    );
    let spellings = editor
        .ask_with("colorPresentation", text, json!({ "color": swatches[1]["color"] }))
        .unwrap();
    assert_eq!(
        list(&spellings, |spelling| spelling["label"].as_str().unwrap().into()),
        ["#00ff00", "rgb(0, 255, 0)", "lime"]
    );
    assert_eq!(editor.ask("formatting", text)[0]["newText"], text.replace("  ", " ") + "\n");
    assert_eq!(editor.ask("formatting", "var  x = ("), Value::Null);
    assert_eq!(
        editor.ask("semanticTokens/full", "var x /* é\n b */ = 1")["data"],
        json!([0, 0, 3, 1, 0, 0, 6, 4, 0, 0, 1, 1, 4, 0, 0, 0, 7, 1, 4, 0])
    );
}

#[test]
fn suggestions_are_quick_fixes() {
    let mut editor = Editor::new();
    let cases = [
        ("|Circle { raduis: 1 }", "0:9-15 radius"),
        ("var x = 0\n|x => 1 tween easeOutBounce dur 1s", "1:13-26 BOUNCE_OUT"),
        ("|println(true && false)", "0:13-15 and"),
        ("// Title\n|fadeIn(Circle {})", "1:0-0 import \"std/effects\"\n"),
    ];
    for (text, expected) in cases {
        let edits = &editor.ask("codeAction", text)[0]["edit"]["changes"][editor.uri("scene.anim")];
        assert_eq!(
            list(edits, |edit| format!(
                "{} {}",
                place(&edit["range"]),
                edit["newText"].as_str().unwrap()
            )),
            [expected]
        );
    }
}

const OUTLINED: &str = "function f() { var inner = 1 }\nStage {}";
const MISSPELT: &str = "|Circle { raduis: 1 }";

/// What is published for a script whose import fails.
fn failed_import(editor: &mut Editor) -> Value {
    editor.folder.write("lib.anim", "def x = 1 / 0");
    editor.open("scene.anim", "import \"lib.anim\"");
    editor.publication()
}

#[test]
fn a_full_client_gets_all_that_it_understands() {
    let mut editor = Editor::new();
    assert_eq!(editor.offered["renameProvider"], json!({ "prepareProvider": true }));
    assert_eq!(editor.offered["codeActionProvider"], json!({ "codeActionKinds": ["quickfix"] }));
    let published = failed_import(&mut editor);
    assert_eq!(published["version"], 1);
    let related = &published["diagnostics"][0]["relatedInformation"];
    assert_eq!(related[0]["location"]["uri"], editor.uri("lib.anim"));
    assert_eq!(editor.ask("hover", "s|in(1)")["contents"]["kind"], "markdown");
    let constant = editor.completion("Line { lineCap: | }", "ROUND");
    assert_eq!(constant["kind"], 21);
    assert_eq!(editor.completion("|", "sin")["documentation"]["kind"], "markdown");
    let symbols = editor.ask("documentSymbol", OUTLINED);
    assert_eq!(symbols[0]["children"][0]["name"], "inner");
    assert_eq!(symbols[1]["kind"], 19);
    assert_eq!(editor.ask("codeAction", MISSPELT)[0]["isPreferred"], true);
    let only_refactors = json!({ "context": { "only": ["refactor"] } });
    assert_eq!(editor.ask_with("codeAction", MISSPELT, only_refactors), Ok(json!([])));
}

#[test]
fn a_bare_client_gets_only_what_every_client_understands() {
    let mut editor = Editor::bare();
    assert_eq!(editor.offered["renameProvider"], true);
    assert_eq!(editor.offered["codeActionProvider"], false);
    assert_eq!(editor.offered.get("semanticTokensProvider"), None);
    let published = failed_import(&mut editor);
    assert_eq!(published.get("version"), None);
    assert_eq!(published["diagnostics"][0].get("relatedInformation"), None);
    assert_eq!(
        editor.ask("hover", "// One.\ndef |x = 1")["contents"],
        json!({ "kind": "plaintext", "value": "def x: Number = 1\n\nOne." })
    );
    assert_eq!(editor.completion("Line { lineCap: | }", "ROUND")["kind"], 12);
    assert!(editor.completion("|", "sin")["documentation"].is_string());
    let symbols = editor.ask("documentSymbol", OUTLINED);
    assert_eq!(
        list(&symbols, |it| format!("{} {} {}", it["name"], it["kind"], it["containerName"])),
        [r#""f" 12 null"#, r#""inner" 13 "f""#, r#""Stage" 13 null"#]
    );
    assert_eq!(symbols[0]["location"]["uri"], editor.uri("scene.anim"));
    assert_eq!(editor.ask("codeAction", MISSPELT), json!([]));
    assert!(editor.asked.is_empty());
}

#[test]
fn each_capability_counts_by_itself() {
    let mut capabilities = full_capabilities();
    let document = &mut capabilities["textDocument"];
    document["hover"]["contentFormat"] = json!(["other", "plaintext", "markdown"]);
    document["completion"]["completionItemKind"]["valueSet"] = json!([3, 99]);
    document["codeAction"]["isPreferredSupport"] = false.into();
    document["semanticTokens"]["tokenTypes"] = json!(["number", "other"]);
    // These cannot be read. The first is how Lua writes an empty table.
    document["completion"]["completionList"] = json!([]);
    document["completion"]["completionItem"]["tagSupport"] = true.into();
    let mut editor = Editor::with(capabilities);
    assert_eq!(editor.ask("hover", "s|in(1)")["contents"]["kind"], "plaintext");
    assert_eq!(editor.completion("|", "Circle").get("kind"), None);
    let function = editor.completion("|", "sin");
    assert_eq!(function["kind"], 3);
    assert_eq!(function["documentation"]["kind"], "markdown");
    assert_eq!(editor.ask("codeAction", MISSPELT)[0].get("isPreferred"), None);
    assert_eq!(editor.offered["semanticTokensProvider"]["legend"]["tokenTypes"], json!(["number"]));
    assert_eq!(editor.ask("semanticTokens/full", "var x = 1")["data"], json!([0, 8, 1, 0, 0]));
    assert_eq!(Editor::with(json!([])).offered["hoverProvider"], true);
}

#[test]
fn without_code_action_literals_a_fix_is_a_command() {
    let mut editor = Editor::with(json!({ "workspace": { "applyEdit": true } }));
    let command = editor.ask("codeAction", MISSPELT)[0].take();
    assert_eq!(editor.offered["executeCommandProvider"]["commands"][0], command["command"]);
    editor.request("workspace/executeCommand", command).unwrap();
    assert_eq!(editor.asked[0].method, "workspace/applyEdit");
    let edits = &editor.asked[0].params["edit"]["changes"][editor.uri("scene.anim")];
    assert_eq!(edits[0]["newText"], "radius");
}

#[test]
fn a_document_keeps_the_uri_that_the_editor_gave_it() {
    for start in ["file:", "file://", "file://localhost"] {
        let mut editor = Editor::new();
        editor.folder.write("sub/lib.anim", "def size = 1");
        let uri = format!("{start}{}/s%75b/é {{1}}.anim", editor.folder.path().display());
        let text = "import \"lib.anim\"\nprintln(si|ze)";
        let renamed = editor.ask_at(&uri, "rename", text, json!({ "newName": "big" })).unwrap();
        assert_eq!(place(&renamed["changes"][&uri][0]["range"]), "1:8-12");
        assert_eq!(place(&renamed["changes"][editor.uri("sub/lib.anim")][0]["range"]), "0:4-8");
        assert_eq!(editor.publication(), json!({ "uri": uri, "version": 1, "diagnostics": [] }));
    }
}

#[test]
fn a_new_buffer_imports_from_the_working_folder() {
    let mut editor = Editor::new();
    editor.folder.write("lib.anim", "def size = 1");
    let uri = "untitled:Untitled-1";
    let text = "import \"lib.anim\"\ndef own = size\nprintln(o|wn)";
    assert_eq!(editor.ask_at(uri, "definition", text, json!({})).unwrap()["uri"], uri);
    assert_eq!(editor.publication(), json!({ "uri": uri, "version": 1, "diagnostics": [] }));
}

#[cfg(unix)]
#[test]
fn a_uri_of_another_host_or_scheme_is_no_local_path() {
    for uri in ["file://host/share/x.anim", "file://localhost2/share/x.anim", "git:FOLDER/x.anim"] {
        let mut editor = Editor::new();
        for folder in [".", "share", "host/share", "2/share", "file:/host/share"] {
            editor.folder.write(&format!("{folder}/lib.anim"), "def size = 1");
        }
        let uri = uri.replace("FOLDER", editor.folder.path().to_str().unwrap());
        editor.open_uri(&uri, "import \"lib.anim\"");
        let published = editor.publication();
        assert_eq!(published["uri"], uri);
        let message = published["diagnostics"][0]["message"].as_str().unwrap();
        assert!(message.starts_with("cannot read `lib.anim`"), "{uri}: {message}");
        let found = editor.ask_at(&uri, "definition", "def own = 1\no|wn", json!({})).unwrap();
        assert_eq!(found["uri"], uri);
    }
}

#[cfg(unix)]
#[test]
fn a_workspace_behind_a_link_keeps_its_spelling() {
    let mut editor = Editor::uninitialized();
    editor.folder.write("real/lib.anim", "def size = 1");
    std::os::unix::fs::symlink("real", editor.folder.path().join("link")).unwrap();
    editor.initialize(editor.uri("link"), json!({}));
    let text = "import \"lib.anim\"\nsi|ze";
    let found = editor.ask_at(&editor.uri("link/x.anim"), "definition", text, json!({})).unwrap();
    assert_eq!(found["uri"], editor.uri("link/lib.anim"));
}

#[test]
fn watchers_are_registered_for_the_workspace_and_for_scripts_outside_it() {
    let mut editor = Editor::uninitialized();
    editor.initialize(editor.uri("workspace"), full_capabilities());
    editor.catch_up();
    assert!(editor.asked.is_empty());
    editor.notify("initialized", json!({}));
    editor.folder.write("workspace/x.anim", "");
    editor.folder.write("outside/x.anim", "");
    editor.open("workspace/x.anim", "");
    editor.open("outside/x.anim", "");
    let document = json!({ "uri": editor.uri("outside/x.anim") });
    editor.notify("textDocument/didClose", json!({ "textDocument": document }));
    editor.catch_up();
    let [workspace, outside, closed] = &editor.asked[..] else { panic!("{:?}", editor.asked) };
    assert_eq!(workspace.method, "client/registerCapability");
    let workspace = &workspace.params["registrations"][0];
    assert_eq!(workspace["method"], "workspace/didChangeWatchedFiles");
    assert_eq!(workspace["registerOptions"]["watchers"], json!([{ "globPattern": "**/*" }]));
    let outside = &outside.params["registrations"][0];
    assert_eq!(
        outside["registerOptions"]["watchers"][0]["globPattern"],
        json!({ "baseUri": editor.uri("outside"), "pattern": "*" })
    );
    assert_eq!(closed.params["unregisterations"][0]["id"], outside["id"]);
}

#[test]
fn a_change_on_disk_checks_the_scripts_that_read_the_file() {
    let picture = br#"<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>"#;
    let mut photo = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(1, 1).write_to(&mut photo, image::ImageFormat::Png).unwrap();
    let cases: [(&str, &str, &[u8]); 5] = [
        ("import \"parts/lib.anim\"", "parts/lib.anim", b"println(1)"),
        ("println(load(\"rows.csv\"))", "rows.csv", b"a\n1\n"),
        ("Stage { content: Image { src: \"photo\" } }", "photo", photo.get_ref()),
        ("Stage { content: Svg { src: \"a.svg\" } }", "a.svg", picture),
        (
            "Stage { content: Text { text: \"a\", font: \"a.ttf\" } }",
            "a.ttf",
            dejavu::sans::regular(),
        ),
    ];
    for (script, file, contents) in cases {
        let mut editor = Editor::new();
        editor.open("scene.anim", script);
        editor.diagnostics("scene.anim", |said| said.concat().contains("cannot read"));
        editor.folder.write(file, contents);
        editor.tell_of_change(file);
        editor.diagnostics("scene.anim", <[String]>::is_empty);
        std::fs::remove_file(editor.folder.path().join(file)).unwrap();
        editor.tell_of_change(file);
        editor.diagnostics("scene.anim", |said| said.concat().contains("cannot read"));
    }
}

#[test]
fn a_change_on_disk_runs_no_other_script() {
    let mut editor = Editor::new();
    editor.folder.write("n.json", "1");
    editor.open("reader.anim", "println(1 / load(\"n.json\"))");
    editor.open("other.anim", "println(nope)");
    editor.diagnostics("other.anim", |_| true);
    editor.diagnostics("reader.anim", |_| true);
    let publications_after = |editor: &mut Editor, file: &str| {
        editor.folder.write(file, "0.0");
        editor.tell_of_change(file);
        std::thread::sleep(std::time::Duration::from_millis(300));
        editor.catch_up();
        editor.published.clone()
    };
    assert_eq!(publications_after(&mut editor, "notes.json"), [] as [Value; 0]);
    let published = publications_after(&mut editor, "n.json");
    assert!(published.iter().all(|it| it["uri"] == editor.uri("reader.anim")));
    editor.diagnostics("reader.anim", |said| !said.is_empty());
}

#[test]
fn malformed_params_are_refused_or_ignored() {
    const INVALID: i32 = ErrorCode::InvalidParams as i32;
    let mut editor = Editor::uninitialized();
    assert_eq!(editor.error_code("initialize", json!({ "capabilities": 1 })), INVALID);
    editor.initialize(editor.uri(""), full_capabilities());
    assert_eq!(editor.error_code("initialize", json!({})), ErrorCode::InvalidRequest as i32);
    let position = editor.open("scene.anim", "def |kept = 1");
    let document = json!({ "uri": editor.uri("scene.anim"), "version": 2 });
    let requests = "completion hover definition references prepareRename rename documentSymbol \
        documentColor colorPresentation formatting codeAction semanticTokens/full";
    for params in [Value::Null, json!([1]), json!({ "textDocument": { "uri": 1 } })] {
        for method in requests.split(' ') {
            let code = editor.error_code(&format!("textDocument/{method}"), params.clone());
            assert_eq!(code, INVALID, "{method}");
        }
        assert_eq!(editor.error_code("workspace/executeCommand", params.clone()), INVALID);
        for method in ["didOpen", "didChange", "didSave", "didClose"] {
            editor.notify(&format!("textDocument/{method}"), params.clone());
        }
        editor.notify("workspace/didChangeWatchedFiles", params);
    }
    let changes = json!([{ "range": { "start": "nowhere" }, "text": "lost" }]);
    editor.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": changes }),
    );
    let hover = editor
        .request("textDocument/hover", json!({ "textDocument": document, "position": position }));
    assert!(hover.unwrap().to_string().contains("def kept"));
    let unopened = json!({ "textDocument": { "uri": "no uri" }, "position": position });
    assert_eq!(editor.request("textDocument/hover", unopened), Ok(Value::Null));
    assert_eq!(editor.request("shutdown", json!({})), Ok(Value::Null));
}

/// In calls that Neovim has had since 0.7.
#[test]
fn neovim_shows_an_error_fixes_it_and_formats() {
    if lacks(&["nvim"]) {
        return;
    }
    let folder = Folder::with("Stage  { content:Circle { raduis: 1 } }\n");
    let steps = [
        "lua vim.lsp.buf_attach_client(0, (vim.lsp.start or vim.lsp.start_client)({ cmd = { 'anim', 'lsp' } }))",
        "lua vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end); io.write(vim.diagnostic.get(0)[1].message)",
        "lua vim.ui.select = function(items, _, choose) choose(items[1]) end; vim.fn.search('raduis'); vim.lsp.buf.code_action()",
        "lua vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end)",
        "lua (vim.lsp.buf.format or function() vim.lsp.buf.formatting_sync(nil, 60000) end)({ timeout_ms = 60000 })",
        "write | quit",
    ];
    let mut neovim = Command::new("nvim");
    neovim
        .current_dir(folder.path())
        .env("PATH", common::path_with_anim())
        .env("HOME", folder.path());
    neovim
        .args(["--headless", "--clean", "scene.anim"])
        .args(steps.iter().flat_map(|step| ["-c", step]));
    assert!(finish(&mut neovim, "").succeeded().stdout.starts_with("a Circle has no `raduis`"));
    assert_eq!(folder.text("scene.anim"), "Stage { content: Circle { radius: 1 } }\n");
}
