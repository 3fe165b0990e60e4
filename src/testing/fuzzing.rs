//! What the targets in `tests/fuzz` do with any text. Each must return, and soon.

use std::sync::Arc;

use crate::base::diagnostic::Failure;
use crate::base::source::{FileId, Source, Sources};
use crate::base::time::Time;
use crate::ide::analysis::Analysis;
use crate::ide::{completion, report};
use crate::interpreter::Settings;
use crate::io::file_system::Memory;
use crate::io::files::Files;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::{Replay, RunConfig};
use crate::syntax;

/// Lexes and parses, and shows the errors.
pub fn parse(text: &str) {
    let mut sources = Sources::default();
    let source = Arc::new(Source::new("fuzz", "", text));
    let errors = syntax::parse(&source.text, sources.add(source.clone())).errors;
    report::render(&Failure::new(errors, sources), false);
    syntax::is_unfinished(&source.text);
    completion::wanted(&source.text, &[]);
}

/// What parses must format, and then stay as it is.
pub fn format(text: &str) {
    let text = Source::new("fuzz", "", text).text;
    let file = FileId::default();
    if syntax::parse(&text, file).errors.is_empty() {
        let once = syntax::format(&text, file).expect("it keeps its meaning");
        assert_eq!(syntax::format(&once, file).ok(), Some(once));
    }
}

/// Reads a script, runs it, and draws some moments.
pub fn run(text: &str) {
    drop(outcome_of(text));
}

fn outcome_of(text: &str) -> Result<(), Failure> {
    // Enough for a chart or a Space.
    let settings = Settings { max_steps: 200_000, ..Settings::default() };
    let config = RunConfig::new(settings, Files::new(Arc::new(Memory::default()), []))
        .with_script(Source::new("fuzz", "/nowhere", text));
    let analysis = Analysis::new(&config);
    drop((analysis.mistakes(), analysis.unused()));
    let mut replay = Replay::new(config, None);
    let outcome = [0, 300, 1000, 2500].into_iter().try_for_each(|millis| {
        let time = Time(Time::SECOND.0 / 1000 * millis);
        replay.seek(replay.now())?;
        for _ in 0..200 {
            let Some(due) = replay.session.next_event().filter(|due| *due <= time) else {
                replay.seek(time)?;
                break;
            };
            replay.seek(due)?;
        }
        if replay.session.stage_span().is_some() {
            Rasterizer::default()
                .draw(&replay.picture_at(replay.now())?, &mut Canvas::new(48, 27))?;
        }
        Ok(())
    });
    for failure in replay.take_warnings().iter().chain(outcome.as_ref().err()) {
        report::render(failure, false);
    }
    outcome
}

#[test]
fn the_targets_get_through_a_film() {
    let film = r#"
        import "std/plot"
        import "std/transitions"
        class Dot extends Circle {
            var goal = 0
            radius: 9, x: bind goal tween SPRING(0.3) dur 300ms
            function go(to = 90) { goal => to }
        }
        scene one { def dot = show(Dot {}); dot.go(to: 50); say("Go") { dot.y => follow(dot.x) dur 1s } }
        scene two ((a, b) -> push(a, b)) {
            show(FunctionGraph { on: show(Axes { title: Math { tex: `\sqrt{x}` } }), f: x -> x * x })
        }"#;
    parse(film);
    format(film);
    run("class A extends A { `");
    outcome_of(film).unwrap_or_else(|failure| panic!("{}", report::render(&failure, false)));
}
