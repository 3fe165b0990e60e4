//! What `say` said, as subtitles.

use super::schedule::Schedule;
use super::sound::soundtrack;
use super::{Format, Observer, Request};
use crate::base::diagnostic::Failure;
use crate::io::atomic::write_file;
use crate::io::subtitles::{self, Dialect, Subtitle};
use crate::runtime::Replay;

pub fn export(
    replay: &mut Replay,
    request: &Request,
    schedule: &Schedule,
    observer: &mut dyn Observer,
) -> Result<(), Failure> {
    let times = schedule.times();
    let dialect = if request.format == Format::Vtt { Dialect::WebVtt } else { Dialect::SubRip };
    let within = |Subtitle { times: own, text }| {
        let [start, end] =
            [own.start, own.end].map(|it| it.clamp(times.start, times.end) - times.start);
        (start < end).then_some(Subtitle { times: start..end, text })
    };
    let said =
        Vec::from_iter(soundtrack(replay, times.end)?.subtitles.into_iter().filter_map(within));
    if said.is_empty() {
        observer.notice("nothing is said, so the file has no subtitles; `say(\"…\")` makes one");
    }
    replay.seek(times.end)?;
    super::check_before_writing(replay, request, schedule, observer)?;
    Ok(write_file(&request.output, subtitles::write(&said, dialect).as_bytes())?)
}
