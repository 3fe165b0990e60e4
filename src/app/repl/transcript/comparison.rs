//! Holds a script to a session: its variables and its picture, at each entry, between them, and at the end.

use std::path::Path;
use std::sync::Arc;

use super::names::Names;
use super::steps::{Step, tolerated};
use crate::base::diagnostic::Failure;
use crate::base::time::Time;
use crate::io::scripts;
use crate::raster::{Canvas, Rasterizer};
use crate::runtime::{Replay, RunConfig, SceneLength};
use crate::value::Value;

const MOST_MOMENTS: usize = 40;
const MOST_TRIGGERS: u64 = 10_000;
const THUMBNAIL: (usize, usize) = (192, 108);

pub struct Comparison<'a> {
    config: &'a RunConfig,
    looks: Vec<Look>,
    /// A trigger that fails only pauses a session, and ends a script.
    failure: Option<String>,
}

struct Look {
    time: Time,
    variables: Vec<(String, String)>,
    pixels: Option<Vec<[u8; 4]>>,
}

pub enum Outcome {
    Same,
    Differs(String),
    Fails(String),
}

impl<'a> Comparison<'a> {
    pub fn new(config: &'a RunConfig, now: Time) -> Result<Comparison<'a>, Failure> {
        let end = SceneLength::of(config, MOST_TRIGGERS).ok().and_then(SceneLength::end);
        let mut times: Vec<Time> =
            config.submissions.iter().map(|run| run.time).chain([now]).chain(end).collect();
        times.sort();
        let between: Vec<Time> =
            times.windows(2).map(|pair| Time(pair[0].0.midpoint(pair[1].0))).collect();
        times.extend(between);
        times.sort();
        times.dedup();
        let mut session = Replay::new(config.clone(), None);
        let (mut looks, mut failure) = (Vec::new(), None);
        for &time in &times[times.len().saturating_sub(MOST_MOMENTS)..] {
            if let Some(error) = tolerated(session.seek(time))? {
                failure = Some(format!(
                    "it ends at {}, where the session had an error: {}",
                    session.now(),
                    error.summary()
                ));
                break;
            }
            looks.push(Look {
                time,
                variables: variables(&mut session),
                pixels: pixels(&mut session),
            });
        }
        Ok(Comparison { config, looks, failure })
    }

    pub fn with(
        &self,
        script: &str,
        destination: &Path,
        steps: &[Step],
        names: &Names,
    ) -> Result<Outcome, Failure> {
        let mut config =
            RunConfig { files: Arc::new(self.config.files.afresh()), ..self.config.clone() };
        config.settings.is_interactive = false;
        let mut replay =
            Replay::new(config.with_script(scripts::script_at(destination, script)), None);
        let mut difference = None;
        for look in &self.looks {
            if let Some(failure) = tolerated(replay.seek(look.time))? {
                return Ok(Outcome::Fails(format!("it does not run: {}", failure.summary())));
            }
            let step =
                steps.iter().rposition(|step| step.run.time <= look.time).unwrap_or_default();
            difference = difference.or_else(|| look.difference(&mut replay, names, step));
        }
        Ok(difference.or(self.failure.clone()).map_or(Outcome::Same, Outcome::Differs))
    }
}

impl Look {
    /// `step` is the last that has run by then.
    fn difference(&self, script: &mut Replay, names: &Names, step: usize) -> Option<String> {
        let theirs = variables(script);
        let renamed = names.variables.iter().filter(|it| it.spelling != it.name);
        let as_in_the_session = |text: &str| {
            renamed.clone().fold(text.to_owned(), |text, it| text.replace(&it.spelling, &it.name))
        };
        let differs = |(name, value): &&(String, String)| {
            let spelling = names.meaning(name, step, u32::MAX).map_or(name, |it| &it.spelling);
            !theirs
                .iter()
                .any(|(known, text)| known == spelling && as_in_the_session(text) == *value)
        };
        // What refers to the Stage may refer to one that was replaced, and is judged by the picture.
        let mut variables = self.variables.iter().filter(|(_, value)| !value.contains("Stage {"));
        let variable = variables.find(differs).map(|(name, _)| format!("`{name}`"));
        let picture = || {
            (self.pixels.is_some() && self.pixels != pixels(script)).then(|| "the picture".into())
        };
        variable
            .or_else(picture)
            .map(|what| format!("at {}, {what} is not as it was here", self.time))
    }
}

fn variables(replay: &mut Replay) -> Vec<(String, String)> {
    let variables = replay.session.variables().into_iter();
    let printed = |(name, value): (std::rc::Rc<str>, Value)| {
        let text = match value {
            // One that is assigned has no name of its own.
            Value::Function(_) => Ok("function".into()),
            _ => replay.session.inspect(|context| value.printed(context)),
        };
        (name.to_string(), text.unwrap_or_default())
    };
    variables.map(printed).collect()
}

fn pixels(replay: &mut Replay) -> Option<Vec<[u8; 4]>> {
    let mut canvas = Canvas::new(THUMBNAIL.0, THUMBNAIL.1);
    Rasterizer::default().draw(&replay.session.picture().ok()?, &mut canvas).ok()?;
    Some(canvas.pixels().to_vec())
}
