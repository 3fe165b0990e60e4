//! `anim render`.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::arguments::Render;
use super::{each, set_up, standard_error, time_of, wrong_usage};
use crate::app::moment::Moment;
use crate::app::player::Console;
use crate::app::progress::Progress;
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::export::{self, Format, Request};
use crate::runtime::RunConfig;

/// Gives whether it succeeded, having shown why if not.
pub fn render(options: &Render, interrupt: &Arc<AtomicBool>) -> Result<bool, Failure> {
    if let Some(rows) = &options.each {
        return each::render(options, rows, interrupt);
    }
    let request = request(options);
    export(options, options.script.config_for(&options.file, interrupt)?, request).map(|()| true)
}

/// As far as it can be known without the script. It ends the process if the options do not go together.
pub fn request(options: &Render) -> Request {
    let is_piped = options.output == Path::new("-");
    let format = match options.format {
        None if is_piped => {
            wrong_usage("render", "`-o -` needs `--format`, such as `--format rgba`")
        }
        format => format
            .map_or_else(|| Format::of(&options.output), Ok)
            .unwrap_or_else(|problem| wrong_usage("render", &problem)),
    };
    let request = Request::new(options.output.clone(), format);
    if options.sheet.is_some() && !request.is_still() {
        wrong_usage("render", "`--sheet` draws one PNG, so write `-o sheet.png`");
    }
    if format.is_vector() && options.motion_blur.is_some() {
        wrong_usage("render", "`--motion-blur` needs a format with pixels, such as `.mp4`");
    }
    if options.sheet.is_none()
        && request.is_still()
        && (options.frames.is_some() || options.part.is_some() || options.from.is_some())
    {
        wrong_usage(
            "render",
            "a `.png` is one still: choose its time with `--at`, or number the frames with `-o frames/%04d.png`",
        );
    }
    if !format.has_picture() && (options.at.is_some() || options.part.is_some()) {
        wrong_usage(
            "render",
            "sound and subtitles are exported whole, or with `--from` and `--to`",
        );
    }
    request
}

pub fn export(options: &Render, config: RunConfig, mut request: Request) -> Result<(), Failure> {
    let is_piped = request.output == Path::new("-");
    let output = if is_piped { standard_error() } else { Console::Standard.output() };
    let mut replay = set_up(config, Some(output))?;
    // In a batch, labels may differ from row to row.
    let is_a_row = options.each.is_some();
    let timed = |moment: &Option<Moment>| match moment {
        Some(moment) if is_a_row => moment.time_in(&replay.session).map(Some),
        _ => Ok(moment.as_ref().map(|it| time_of(it, &replay, "render"))),
    };
    request.at = timed(&options.at)?;
    request.from = timed(&options.from)?;
    request.to = timed(&options.to)?;
    if request.from.zip(request.to).is_some_and(|(from, to)| from > to) {
        let problem = "`--from` is after `--to`";
        if is_a_row {
            return Err(Diagnostic::error(problem).into());
        }
        wrong_usage("render", problem);
    }
    request = Request {
        frames: options.frames.clone(),
        part: options.part,
        fps: options.fps,
        scale: options.scale.unwrap_or(1.0),
        width: options.width,
        hold: options.hold.map(|hold| hold.at(replay.session.fps())).unwrap_or_default(),
        jobs: options.jobs.map_or(request.jobs, usize::from),
        quality: options.quality,
        motion_blur: options.motion_blur.unwrap_or(1),
        sheet: options.sheet,
        is_strict: options.strict,
        ..request
    };
    let mut progress = Progress::default();
    progress.denies_warnings = options.script.deny_warnings;
    let outcome = export::export(&mut replay, &request, &mut progress);
    progress.finish(&request, outcome)
}
