//! What the test programs share. Each uses only a part of it.
#![allow(dead_code)]

pub mod display;
pub mod media;
pub mod nearness;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

pub const INTERACTIVE_EXAMPLES: [&str; 6] =
    ["advert", "drag", "like", "poker", "reverse", "toggle"];

/// It needs `ffmpeg`, and is not meant for vector formats.
pub const EXAMPLE_WITH_A_CLIP: &str = "reel";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary, in `folder`, with no display.
pub fn anim(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_anim"));
    command.current_dir(folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

pub struct Finished {
    pub status: Option<i32>,
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Finished {
        let stdout = String::from_utf8_lossy(&output.stdout).into();
        let stderr = String::from_utf8_lossy(&output.stderr).into();
        Finished { status: output.status.code(), bytes: output.stdout, stdout, stderr }
    }
}

impl Finished {
    #[track_caller]
    pub fn succeeded(self) -> Finished {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn failed_with(self, message: &str) -> Finished {
        assert_eq!(self.status, Some(1), "{}", self.stderr);
        assert!(self.stderr.contains(message), "no {message:?} in:\n{}", self.stderr);
        self
    }
}

pub fn finish(command: &mut Command, input: &str) -> Finished {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let input = input.to_owned();
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    child.wait_with_output().unwrap().into()
}

/// Words, where double quotes keep spaces.
pub fn words(line: &str) -> Vec<String> {
    let parts = line.split('"').enumerate();
    parts
        .flat_map(
            |(index, part)| {
                if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
            },
        )
        .map(String::from)
        .collect()
}

/// A scratch folder with `scene.anim` in it.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(script: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write("scene.anim", script);
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn keep(self) -> PathBuf {
        self.0.keep()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    /// All the [`examples`] side by side, with one folder of assets.
    pub fn copy_in_examples(&self) {
        let folders = examples().into_iter().map(|it| it.parent().unwrap().to_owned());
        std::collections::BTreeSet::from_iter(folders).iter().for_each(|it| self.copy_in(it));
    }

    pub fn copy_in(&self, folder: &Path) {
        for file in files_below(folder, "") {
            self.write(
                file.strip_prefix(folder).unwrap().to_str().unwrap(),
                std::fs::read(&file).unwrap(),
            );
        }
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path().join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> image::RgbaImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgba8()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self
            .path()
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn anim(&self, arguments: &str) -> Finished {
        finish(anim(self.path()).args(words(arguments)), "")
    }

    pub fn shell(&self, script: &str) -> Finished {
        finish(
            Command::new("bash")
                .args(["-euo", "pipefail", "-c", script])
                .current_dir(self.path())
                .env("PATH", path_with_anim())
                .env_remove("DISPLAY"),
            "",
        )
    }
}

pub fn path_with_anim() -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_anim")).parent().unwrap().display();
    format!("{binaries}:{}", std::env::var("PATH").unwrap())
}

/// Each with what follows its opening fence.
pub fn code_blocks(markdown: &str) -> Vec<(&str, &str)> {
    markdown.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect()
}

pub fn files_below(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(files_below(&path, ending));
        } else if path.to_string_lossy().ends_with(ending) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// Not those in folders below it, which make its assets.
pub fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    files_below(folder, ".anim").into_iter().filter(|it| it.parent() == Some(folder)).collect()
}

/// Not those of the gallery.
pub fn examples() -> Vec<PathBuf> {
    let all = files_below(&project("examples"), ".anim").into_iter();
    let is_for_a_purpose =
        |folder: &Path| !folder.ends_with("gallery") && !folder.ends_with("assets");
    all.filter(|it| it.parent().is_some_and(is_for_a_purpose)).collect()
}

/// `name` may be a whole path.
pub fn program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// Whether a test must be skipped, which it then says. In CI none may be.
pub fn lacks(programs: &[&str]) -> bool {
    let Some(missing) = programs.iter().find(|name| program(name).is_none()) else {
        return false;
    };
    assert!(
        std::env::var_os("CI").is_none(),
        "`{missing}` is not installed, and in CI no test may be skipped"
    );
    // The test harness hides `eprintln!` of a test that passes.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    std::io::stderr()
        .write_all(format!("SKIPPED {test}: `{missing}` is not installed\n").as_bytes())
        .unwrap();
    true
}

/// `npm ci` in `tests/javascript` installs them.
pub fn lacks_node_packages() -> bool {
    lacks(&["node", project("tests/javascript/node_modules/.package-lock.json").to_str().unwrap()])
}

/// Waits for something that another process does. The deadline is generous, as it only ends a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn seconds(seconds: f64) -> anim::Time {
    anim::Time::from_seconds(seconds).unwrap()
}

pub fn case_count(usual: u32) -> u32 {
    std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(usual)
}

/// A seeded property test, which fails the same way on every run.
pub fn property<S: proptest::strategy::Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    use proptest::test_runner::{Config, RngAlgorithm, TestError, TestRng, TestRunner};
    let config =
        Config { cases: case_count(cases), failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let passing = |value| {
        test(value);
        Ok(())
    };
    runner.run(&strategy, passing).unwrap_or_else(|failure| match failure {
        TestError::Fail(reason, _) | TestError::Abort(reason) => {
            panic!("the smallest failure: {reason}")
        }
    });
}
