//! `anim lsp`, driven over its standard input and output, and from Neovim.

mod common;

use std::io::{BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use common::display::Running;
use common::{Folder, anim, finish, lacks, project};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

struct Editor {
    folder: Folder,
    server: Running,
    pipes: (ChildStdin, BufReader<ChildStdout>),
    version: i32,
    /// The diagnostics that came while an answer was awaited.
    published: Vec<Value>,
}

impl Editor {
    fn offering(encodings: &[&str]) -> Editor {
        let folder = Folder::with("");
        let mut server = anim(folder.path())
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let pipes = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let mut editor =
            Editor { folder, server: Running(server), pipes, version: 0, published: Vec::new() };
        let start = json!({ "rootUri": editor.uri(""), "capabilities": { "general": { "positionEncodings": encodings } } });
        editor.request("initialize", start).unwrap();
        editor
    }

    fn new() -> Editor {
        Editor::offering(&[])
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

    fn receive(&mut self) -> Option<Result<Value, String>> {
        match Message::read(&mut self.pipes.1).unwrap().expect("the server has ended") {
            Message::Response(response) => {
                return Some(response.response_result.map_err(|error| error.message));
            }
            Message::Notification(notification) => self.published.push(notification.params),
            Message::Request(_) => {}
        }
        None
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(&mut self.pipes.0)
            .unwrap();
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    /// Gives the position of the `|` in `text`, which is left out.
    fn open(&mut self, name: &str, text: &str) -> Value {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version, "text": text.replace('|', "") });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        let before = text.split('|').next().unwrap();
        json!({ "line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count() })
    }

    fn ask_with(&mut self, method: &str, text: &str, mut params: Value) -> Result<Value, String> {
        params["position"] = self.open("scene.anim", text);
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        params["textDocument"] = json!({ "uri": self.uri("scene.anim") });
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
        let mut editor = Editor::offering(offered);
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
            .contains("sin(x)")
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
    let text = std::fs::read_to_string(project("examples/drag.anim")).unwrap();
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
    assert_eq!(
        editor.request("textDocument/hover", json!({ "position": "nowhere" })),
        Ok(Value::Null)
    );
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

/// In calls that Neovim has had since 0.7.
#[test]
fn neovim_shows_an_error_and_formats() {
    if lacks(&["nvim"]) {
        return;
    }
    let folder = Folder::with("var  ball=Circle { raduis: 1 }\n");
    let steps = [
        "lua vim.lsp.buf_attach_client(0, (vim.lsp.start or vim.lsp.start_client)({ cmd = { 'anim', 'lsp' } }))",
        "lua vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end); io.write(vim.diagnostic.get(0)[1].message)",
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
    assert_eq!(folder.text("scene.anim"), "var ball = Circle { raduis: 1 }\n");
}
