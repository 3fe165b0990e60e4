//! Follows `docs/tutorial.md` word for word, with the window open while the file is edited.

mod common;

use common::display::{Display, PROGRAMS};
use common::{Folder, code_blocks, eventually, lacks, project};

#[test]
fn the_tutorial_works_as_written() {
    if lacks(&PROGRAMS) {
        return;
    }
    let folder = Folder::with("");
    let display = Display::new(960, 540);
    let tutorial = std::fs::read_to_string(project("docs/tutorial.md")).unwrap();
    let mut window = None;
    let mut script = String::new();
    let mut before = String::new();
    for (kind, block) in code_blocks(&tutorial) {
        match kind {
            "sh" => {
                for line in block.lines() {
                    if line == "anim hello.anim" {
                        window = Some(display.anim(&folder, "hello.anim"));
                        display.shows(800, 330, 0xff6b4a);
                    } else {
                        assert!(
                            !folder.shell(line).succeeded().stderr.contains("warning"),
                            "{line}"
                        );
                    }
                }
                continue;
            }
            "output" => {
                eventually("the error shows", || {
                    folder.text("stderr").contains(block).then_some(())
                });
                continue;
            }
            "anim" => script = block.into(),
            "anim instead" => script = format!("{before}\n{block}"),
            _ => {
                before = std::mem::replace(
                    &mut script,
                    format!("{}\n{block}", folder.text("hello.anim")),
                )
            }
        }
        folder.write("hello.anim", &script);
        assert_eq!(
            folder.anim("check hello.anim").stderr.is_empty(),
            kind != "anim add wrong",
            "{script}"
        );
        folder.anim("fmt --check hello.anim").succeeded();
        display.shows(4, 500, 0x2b3160);
    }
    display.xdotool("mousemove 100 100 key Escape");
    assert_eq!(window.unwrap().status(), Some(0));
    assert_eq!(gif::Decoder::new(&folder.read("hello.gif")[..]).unwrap().width(), 480);
    assert!(folder.read("hello.svg").len() * 10 < folder.read("hello.gif").len());
}

#[test]
fn a_new_script_has_its_name_and_replaces_nothing() {
    let folder = Folder::with("mine");
    folder.anim("new scene").failed_with("`scene.anim` is there already");
    assert_eq!(folder.text("scene.anim"), "mine");
    assert!(
        folder
            .anim("new \"films/v1.2 {é}\"")
            .succeeded()
            .stdout
            .ends_with("anim 'films/v1.2 {é}.anim'\n")
    );
    assert_eq!(
        folder.anim("sample \"films/v1.2 {é}.anim\" --at 0 title.text").stdout,
        "time,title.text\n0,v1.2 {é}\n"
    );
}

#[test]
fn every_command_has_help_with_an_example_and_is_completed_by_bash() {
    let folder = Folder::with("");
    let help = folder.anim("--help").succeeded().stdout;
    let commands = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        assert!(
            folder.anim(&format!("{command} --help")).succeeded().stdout.contains("Example"),
            "{command}"
        );
    }
    let complete = "source <(anim completions bash); COMP_WORDS=(anim render --str); COMP_CWORD=2; _anim anim --str render; echo ${COMPREPLY[@]}";
    assert_eq!(folder.shell(complete).succeeded().stdout, "--strict\n");
}
