//! Each `//// name` part of a file in `tests/errors` is a script with a mistake in it. What
//! `anim check` says of them is kept in `tests/snapshots`; `INSTA_UPDATE=always` renews that.

mod common;

use common::{Folder, files_below, project};

#[test]
fn every_mistake_is_explained() {
    for file in files_below(&project("tests/errors"), ".anim") {
        let folder = Folder::with("");
        let mut said = String::new();
        folder.copy_in(&project("tests/fixtures"));
        for part in std::fs::read_to_string(&file).unwrap().split("//// ").skip(1) {
            let (name, script) = part.split_once('\n').unwrap();
            folder.write("scene.anim", script.trim_end());
            let run = folder.anim("check scene.anim --max-steps 100000");
            assert_eq!(
                run.status,
                Some(i32::from(run.stderr.contains("error:"))),
                "{name}: {}",
                run.stderr
            );
            assert!(run.stderr.contains(".anim:"), "{name} has no place: {}", run.stderr);
            said += &format!("## {name}\n{}\n", run.stderr);
        }
        let name = file.file_stem().unwrap().to_str().unwrap();
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, { insta::assert_snapshot!(name, said) });
    }
}
