//! The command line.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, value_parser};

use crate::app::moment::Moment;
use crate::base::limits;
use crate::base::time::Time;
use crate::export::{Format, Request};
use crate::syntax::WrittenTime;

/// An animation language. `anim FILE` plays a script, and `anim` alone opens the REPL.
#[derive(Parser)]
#[command(name = "anim", version, after_help = EXAMPLES)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
}

const EXAMPLES: &str = "Examples:
  anim new scene                                start a script, scene.anim
  anim scene.anim                               play it, and reload it on every save
  anim render scene.anim -o scene.mp4           export it
  anim sample scene.anim --at 0s,1s ball.x      print values at given times
  anim doc Circle                               look a name up";

#[derive(Subcommand)]
pub enum Command {
    /// Write a small script to start from
    #[command(
        after_help = "Examples:\n  anim new hello      writes hello.anim\n  anim new sales --template chart"
    )]
    New {
        /// What to call it; `.anim` is added
        name: PathBuf,
        /// What kind of piece to start
        #[arg(short, long, value_name = "KIND", default_value = "basic")]
        template: super::new::Template,
    },
    /// Play a script in a window, or run it with none
    #[command(
        after_help = "Examples:\n  anim run scene.anim --set speed=2\n  anim run scene.anim --headless --until 10s\n  anim run film.anim --from intro --to ending --loop\n  anim run scene.anim --repl\n  anim run slides.anim --present"
    )]
    Run(RunArguments),
    /// Try things out, one entry at a time
    #[command(after_help = "Examples:\n  anim repl scene.anim\n  echo 'BOUNCE_OUT(0.5)' | anim")]
    Repl {
        /// A script to load first, and again whenever it is saved
        file: Option<PathBuf>,
        #[command(flatten)]
        script: ScriptOptions,
    },
    /// Export to a video, a GIF, Lottie, SVG or pictures
    #[command(
        after_help = "Examples:\n  anim render scene.anim -o scene.mp4\n  anim render scene.anim -o loop.gif --width 480\n  anim render scene.anim -o lottie.json --strict\n  anim render scene.anim -o scene.svg\n  anim render scene.anim -o still.png --at 1.5s --scale 2\n  anim render scene.anim -o frames/%04d.png --frames '0..<100'\n  anim render scene.anim -o sheet.png --sheet\n  anim render promo.anim --each rows.csv -o 'out/{name}.mp4'"
    )]
    Render(Render),
    /// Print the values of expressions at given times, as CSV
    #[command(
        after_help = "Examples:\n  anim sample scene.anim --at 0s,500ms,1s ball.x ball.fill\n  anim sample scene.anim --every 100ms --until 2s ball.position --json"
    )]
    Sample(Sample),
    /// Record a mouse drag with its timing, for `Recording`
    #[command(after_help = "Example:\n  anim record flight.csv --over scene.anim")]
    Record {
        /// The CSV file to write
        #[arg(value_name = "OUT.csv")]
        output: PathBuf,
        /// Draw over this script, which starts to play at the press
        #[arg(long, value_name = "FILE")]
        over: Option<PathBuf>,
        #[command(flatten)]
        script: ScriptOptions,
    },
    /// Report every error and warning that can be found without a window
    #[command(after_help = "Examples:\n  anim check *.anim\n  anim check scene.anim --format json")]
    Check {
        /// The scripts, or `-` for standard input
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// How to report
        #[arg(long, value_enum, default_value_t = CheckFormat::Text)]
        format: CheckFormat,
        #[command(flatten)]
        script: ScriptOptions,
    },
    /// Give scripts the one style
    #[command(after_help = "Examples:\n  anim fmt scene.anim\n  anim fmt --check .")]
    Fmt {
        /// Scripts, folders of them, or `-` to go from standard input to standard output
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Change nothing, and fail if a file would be changed
        #[arg(long)]
        check: bool,
    },
    /// Serve an editor, by the Language Server Protocol
    #[command(
        after_help = "Example, in Neovim:\n  vim.lsp.config('anim', { cmd = { 'anim', 'lsp' }, filetypes = { 'anim' } })"
    )]
    Lsp {
        /// Some editors pass this, and there is no other way anyway.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the script that lets a shell complete this command
    #[command(
        after_help = "Examples:\n  source <(anim completions bash)      in ~/.bashrc, or with zsh in ~/.zshrc\n  anim completions fish > ~/.config/fish/completions/anim.fish"
    )]
    Completions { shell: clap_complete::Shell },
    /// Show what a built-in name means, or list them all
    #[command(
        after_help = "Examples:\n  anim doc Circle\n  anim doc Text.align\n  anim doc std/effects"
    )]
    Doc {
        /// Such as `Circle`, `along` or `Text.align`
        name: Option<String>,
        /// A script whose classes it knows too
        file: Option<PathBuf>,
        /// Print the whole reference as Markdown
        #[arg(long, conflicts_with = "name")]
        markdown: bool,
        /// Print the licences of the built-in fonts, grammars and themes
        #[arg(long, conflicts_with_all = ["name", "markdown"])]
        notices: bool,
    },
}

impl Command {
    pub fn script_options(&self) -> Option<&ScriptOptions> {
        match self {
            Command::Run(RunArguments { script, .. })
            | Command::Render(Render { script, .. })
            | Command::Sample(Sample { script, .. })
            | Command::Repl { script, .. }
            | Command::Record { script, .. }
            | Command::Check { script, .. } => Some(script),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
}

#[derive(Args)]
#[command(next_help_heading = "Wherever a script runs")]
pub struct ScriptOptions {
    /// Replace the initial value of a top-level `var`
    #[arg(long, value_name = "NAME=EXPR", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Choose the series that `random` and `noise` give
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Let the script also read files below this folder
    #[arg(long, value_name = "FOLDER", value_parser = folder)]
    pub root: Vec<PathBuf>,
    /// The most evaluation steps in the set-up, or in one trigger
    #[arg(long, default_value_t = limits::EVALUATION_STEPS, value_name = "N", value_parser = value_parser!(u64).range(1..i64::MAX as u64))]
    pub max_steps: u64,
    /// Play back these mouse and key events
    #[arg(long, value_name = "EVENTS.csv")]
    pub input: Option<PathBuf>,
    /// Fail if there is a warning. An export then writes nothing
    #[arg(long)]
    pub deny_warnings: bool,
}

#[derive(Args)]
pub struct RunArguments {
    /// The script, or `-` for standard input
    pub file: PathBuf,
    /// Run at once on a virtual clock, with no window
    #[arg(long, conflicts_with_all = ["present", "record_input", "from", "to", "loops", "repl"])]
    pub headless: bool,
    /// Stop at this time, scene or label
    #[arg(long, value_name = "T")]
    pub until: Option<Moment>,
    /// Start playing at this time, scene or label
    #[arg(long, value_name = "T")]
    pub from: Option<Moment>,
    /// Pause there, or with `--loop` go back to the start
    #[arg(long, value_name = "T")]
    pub to: Option<Moment>,
    /// Play it again and again
    #[arg(long = "loop")]
    pub loops: bool,
    /// Open the REPL beside the window
    #[arg(long, conflicts_with_all = ["until", "record_input"])]
    pub repl: bool,
    /// Pause at each label, for slides
    #[arg(long)]
    pub present: bool,
    /// Save the mouse and key events, for `--input`
    #[arg(long, value_name = "FILE")]
    pub record_input: Option<PathBuf>,
    #[command(flatten)]
    pub script: ScriptOptions,
}

#[derive(Args)]
pub struct Render {
    /// The script, or `-` for standard input
    pub file: PathBuf,
    /// The file to write, whose extension picks the format: png, gif, apng, mp4, webm, mov, json (Lottie), lottie (dotLottie), svg, wav, srt or vtt. `dir/%04d.png` numbers the frames, and `-` is standard output
    #[arg(short, long, value_name = "OUT", allow_hyphen_values = true)]
    pub output: PathBuf,
    /// The format, in place of the extension's. `rgba` is raw frames
    #[arg(long, value_parser = Format::named)]
    pub format: Option<Format>,
    /// Draw one still, at this time, scene or label
    #[arg(long, value_name = "T", conflicts_with_all = ["from", "to", "frames", "sheet"])]
    pub at: Option<Moment>,
    /// Start at this time, scene or label
    #[arg(long, value_name = "T")]
    pub from: Option<Moment>,
    /// End at this time, scene or label [default: the Stage's `duration`, or when the scene is at rest]
    #[arg(long, value_name = "T")]
    pub to: Option<Moment>,
    /// Only these frames, counted from 0: `A..B` includes B, and `A..<B` does not
    #[arg(long, value_name = "A..B", value_parser = frame_range, conflicts_with = "sheet")]
    pub frames: Option<Range<u64>>,
    /// Only the I-th of N pieces of the frames, from 1, and no sound
    #[arg(long, value_name = "I/N", value_parser = part, conflicts_with_all = ["at", "frames", "sheet"])]
    pub part: Option<(u32, u32)>,
    /// One export for each row, whose columns set the `var`s of their names and fill `{column}` in OUT
    #[arg(long, value_name = "ROWS.csv")]
    pub each: Option<PathBuf>,
    /// Frames a second, such as 25 or 30000/1001 [default: the Stage's]
    #[arg(long, value_name = "N", value_parser = frame_rate)]
    pub fps: Option<f64>,
    /// Enlarge the picture by this factor
    #[arg(long, value_name = "X", value_parser = |text: &str| positive(text, limits::PICTURE_SIDE.into()))]
    pub scale: Option<f64>,
    /// Scale the picture to this many pixels across
    #[arg(long, value_name = "N", conflicts_with = "scale", value_parser = value_parser!(u32).range(1..))]
    pub width: Option<u32>,
    /// Show the last frame for this much longer
    #[arg(long, value_name = "T")]
    pub hold: Option<WrittenTime>,
    /// How many frames to draw at once [default: one for each core, up to 8]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// For video and GIF: `low`, `medium`, `high` or `best`, or from 1 to 100
    #[arg(long, value_name = "Q", default_value = "high", value_parser = quality)]
    pub quality: u8,
    /// Average this many moments into each frame [default: 8]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "8", value_parser = value_parser!(u32).range(1..=256))]
    pub motion_blur: Option<u32>,
    /// Draw this many moments side by side in one PNG [default: 16]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "16", value_parser = value_parser!(u32).range(1..=400))]
    pub sheet: Option<u32>,
    /// Fail if Lottie or SVG would have to leave something out
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub script: ScriptOptions,
}

#[derive(Args)]
pub struct Sample {
    /// The script, or `-` for standard input
    pub file: PathBuf,
    /// What to print, such as `ball.x`
    #[arg(required = true, value_name = "EXPR")]
    pub expressions: Vec<String>,
    /// The times, scenes or labels, in any order
    #[arg(long, value_name = "T,T…", value_delimiter = ',', required_unless_present = "every", conflicts_with_all = ["every", "until"])]
    pub at: Vec<Moment>,
    /// The step between times, from 0 on
    #[arg(long, value_name = "T", requires = "until", value_parser = step)]
    pub every: Option<WrittenTime>,
    /// The last time
    #[arg(long, value_name = "T", requires = "every")]
    pub until: Option<Moment>,
    /// Print JSON in place of CSV
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub script: ScriptOptions,
}

/// `anim FILE` is `anim run FILE`, and `anim` alone is `anim repl`.
pub fn with_default_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_command = |word: &str| {
        ["help", "-h", "--help", "-V", "--version"].contains(&word)
            || CommandLine::command().find_subcommand(word).is_some()
    };
    let implied = match arguments.get(1).map(|first| first.to_string_lossy()) {
        None => Some("repl"),
        Some(first) if is_command(&first) => None,
        // A misspelt command gets a suggestion, and not a search for a file.
        Some(first)
            if !first.contains(['.', '/', '\\', '-'])
                && !Path::new(&*first).exists()
                && !Path::new(&format!("{first}.anim")).exists() =>
        {
            None
        }
        Some(_) => {
            let as_repl = [&arguments[..1], &["repl".into()], &arguments[1..]].concat();
            let has_no_file = matches!(
                CommandLine::try_parse_from(as_repl),
                Ok(CommandLine { command: Command::Repl { file: None, .. } })
            );
            Some(if has_no_file { "repl" } else { "run" })
        }
    };
    arguments.splice(1.min(arguments.len())..1.min(arguments.len()), implied.map(OsString::from));
    arguments
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.trim().is_empty())
        .ok_or("expected NAME=EXPR, such as `count=100`")?;
    Ok((name.trim().into(), value.into()))
}

fn folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text)).filter(|path| path.is_dir()).ok_or("there is no such folder".into())
}

fn positive(text: &str, most: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| *number >= 0.001 && *number <= most)
        .ok_or(format!("expected a number from 0.001 to {most}"))
}

fn frame_rate(text: &str) -> Result<f64, String> {
    let Some((frames, seconds)) = text.split_once('/') else {
        return positive(text, 1000.0)
            .map_err(|it| format!("{it}, such as 25, 29.97 or 30000/1001"));
    };
    let [frames, seconds] =
        [frames, seconds].map(|it| it.parse::<u32>().map_or(f64::NAN, f64::from));
    positive(&(frames / seconds).to_string(), 1000.0)
}

fn part(text: &str) -> Result<(u32, u32), String> {
    let numbers =
        text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or("expected a piece, from 1, and how many there are, such as `2/8`".into())
}

fn step(text: &str) -> Result<WrittenTime, String> {
    Some(text.parse::<WrittenTime>()?)
        .filter(|step| step.at(1000.0) > Time::ZERO)
        .ok_or("the step must be above 0".into())
}

fn quality(text: &str) -> Result<u8, String> {
    let named = [("low", 40), ("medium", 60), ("high", Request::DEFAULT_QUALITY), ("best", 95)]
        .into_iter()
        .find(|(name, _)| *name == text);
    let quality = named
        .map(|(_, quality)| quality)
        .or(text.parse().ok())
        .filter(|quality| (1..=100).contains(quality));
    quality.ok_or("expected `low`, `medium`, `high`, `best`, or a number from 1 to 100".into())
}

fn frame_range(text: &str) -> Result<Range<u64>, String> {
    let ends = text.split_once("..").and_then(|(first, rest)| {
        let (last, included) = rest.strip_prefix('<').map_or((rest, 1), |end| (end, 0));
        Some(u64::from(first.parse::<u32>().ok()?)..u64::from(last.parse::<u32>().ok()?) + included)
    });
    let range = ends.ok_or("expected frame numbers such as `0..99` or `0..<100`")?;
    if range.is_empty() { Err("this range has no frames in it".into()) } else { Ok(range) }
}
