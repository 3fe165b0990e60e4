//! What is heard and said. It is read off the playheads, and so depends on no frame rate.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::clock::Clock;
use super::playhead::{Playhead, Status};
use super::{Replay, RunConfig, Session};
use crate::base::diagnostic::{At, Diagnostic, Failure, Fallible};
use crate::base::time::Time;
use crate::base::{limits, number};
use crate::interpreter::Speech;
use crate::io::subtitles::Subtitle;
use crate::media::mixing::{self, Voice};
use crate::scene::nodes::media::{self, VOLUME};
use crate::timeline::{Excerpt, Excerpts, Played, TimeMap};
use crate::value::{Context, Store, Value};

/// A volume that moves is read at each multiple of this, 5 ms.
const VOLUME_STEP: Time = Time(Time::SECOND.0 / 200);
/// Times that differ by less have only been rounded apart.
const ROUNDING: Time = Time(Time::SECOND.0 / 200_000);

#[derive(Default)]
pub struct Soundtrack {
    /// Both in the order in which they begin.
    pub voices: Vec<Voice>,
    pub subtitles: Vec<Subtitle>,
}

/// A soundtrack so far, with the voices and subtitles that may go on.
#[derive(Default)]
struct Recorder {
    track: Soundtrack,
    /// Each with the serial of its Sound.
    open_voices: Vec<(usize, u64)>,
    /// Each with when it began, before any cut.
    open_subtitles: Vec<(usize, Time)>,
}

fn is_near(a: Time, b: Time) -> bool {
    a.0.abs_diff(b.0) <= ROUNDING.0 as u64
}

impl Soundtrack {
    /// Plays a copy of the run, with its printing off. What is on at `end` is heard as if it went on.
    pub fn of(config: &RunConfig, end: Time) -> Result<Soundtrack, Failure> {
        let mut probe = Replay::new(config.clone(), None);
        let mut recorder = Recorder::default();
        let mut now = Time::ZERO;
        // The last volume is on its way to the next, and a fade begins before its voice's end.
        let beyond = end + VOLUME_STEP + VOLUME_STEP;
        while now < beyond {
            match probe.seek(now) {
                Err(_) if now >= end => break,
                outcome => outcome?,
            }
            probe.session.check_interrupt()?;
            let due = [probe.session.next_event(), probe.next_run()].into_iter().flatten().min();
            let due = due.unwrap_or(Time::NEVER).min(beyond);
            now = probe.attempt(|session| recorder.listen(session, due))?;
        }
        let mut track = recorder.track;
        track.voices.retain(|voice| voice.times.start <= end);
        track.voices.sort_by_key(|voice| voice.times.start);
        track.subtitles.sort_by_key(|subtitle| subtitle.times.start);
        Ok(track)
    }
}

impl Recorder {
    /// Notes what is on from now, while nothing changes, and gives how far that is.
    fn listen(&mut self, session: &mut Session, due: Time) -> Fallible<Time> {
        let now = session.now();
        if !session.clock.with_plays().iter().any(|it| it.status() == Status::Playing) {
            return Ok(due);
        }
        let next_step = Time((now.0 / VOLUME_STEP.0 + 1) * VOLUME_STEP.0);
        // The excerpts of a long way would be thrown away at each step.
        let mut until = due.min(Time((now.0 / Time::SECOND.0 + 1) * Time::SECOND.0));
        let mut excerpts = session.excerpts(now..until)?;
        let has_moving_volume = |it: &&Excerpt| {
            matches!(&it.play.what, Played::Sound(object, _)
                if !matches!(object.given(VOLUME), None | Some(Value::Number(_))))
        };
        if let Some(first) =
            excerpts.iter().filter(has_moving_volume).map(|it| it.times.start).min()
        {
            until = if first > now + ROUNDING { first } else { next_step }.min(until);
            excerpts.retain(|it| it.times.start < until);
        }
        let voices = std::mem::take(&mut self.open_voices);
        let subtitles = std::mem::take(&mut self.open_subtitles);
        let mut earlier = (voices, subtitles);
        for mut excerpt in excerpts {
            excerpt.times.end = excerpt.times.end.min(until);
            match &excerpt.play.what {
                Played::Speech(text) => self.add_speech(text, &excerpt, &mut earlier.1),
                Played::Sound(object, _) => {
                    let Some(voice) = session.voice(&excerpt)? else { continue };
                    self.add_voice(voice, object, &mut earlier.0);
                }
            }
            if self.track.voices.len() + self.track.subtitles.len() > limits::VOICES {
                return Err(too_many().at(excerpt.play.span));
            }
        }
        Ok(until)
    }

    fn add_voice(&mut self, voice: Voice, object: &Store, earlier: &mut Vec<(usize, u64)>) {
        let voices = &mut self.track.voices;
        let goes_on = |&(index, serial): &(usize, u64)| {
            serial == object.serial
                && voices[index].is_like(&voice)
                && is_near(voices[index].times.end, voice.times.start)
        };
        let Some(open) = earlier.iter().position(goes_on).map(|at| earlier.swap_remove(at)) else {
            self.open_voices.push((voices.len(), object.serial));
            return voices.push(voice);
        };
        self.open_voices.push(open);
        let known = &mut voices[open.0];
        known.times.end = voice.times.end;
        let (time, volume) = voice.volume[0];
        if let Some(&(since, last)) = known.volume.last().filter(|last| last.1 != volume) {
            // Even a jump takes one step, or it would click.
            known.volume.extend((time - VOLUME_STEP > since).then_some((time - VOLUME_STEP, last)));
            known.volume.push((time, volume));
        }
    }

    fn add_speech(&mut self, text: &str, excerpt: &Excerpt, earlier: &mut Vec<(usize, Time)>) {
        let subtitles = &mut self.track.subtitles;
        let goes_on = |&(index, zero): &(usize, Time)| {
            let known = &subtitles[index];
            let is_under_way =
                !is_near(excerpt.zero, excerpt.times.start) || is_near(zero, excerpt.zero);
            is_under_way && known.text == text && is_near(known.times.end, excerpt.times.start)
        };
        let open = earlier.iter().position(goes_on).map(|at| earlier.swap_remove(at));
        let open = open.unwrap_or_else(|| {
            subtitles.push(Subtitle { times: excerpt.times.clone(), text: text.into() });
            (subtitles.len() - 1, excerpt.zero)
        });
        subtitles[open.0].times.end = excerpt.times.end;
        self.open_subtitles.push(open);
    }
}

fn too_many() -> Diagnostic {
    let limit = number::grouped(limits::VOICES as u64);
    Diagnostic::error(format!("this is over the limit of {limit} plays of sounds and speeches"))
}

impl Session {
    /// Whether its code names a Sound, a Video or `say`.
    pub fn may_sound(&self) -> bool {
        self.interpreter.program.usage.sounds
    }

    /// Whether it has made something that has sound, and may play it at any moment.
    pub fn has_sound(&self) -> bool {
        self.interpreter.scene.has_sound()
    }

    /// What will be heard if no code runs meanwhile, at the volumes of now. What a trigger has started
    /// since the last frame is there from its start.
    pub fn voices_ahead(&mut self, behind: Time, ahead: Time) -> Fallible<Vec<Voice>> {
        let excerpts = self.excerpts(self.now() - behind..self.now() + ahead)?;
        let voices = excerpts.iter().filter_map(|it| self.voice(it).transpose());
        let mut voices = voices.collect::<Fallible<Vec<_>>>()?;
        for voice in &voices {
            voice.audio.prepare(voice.in_file(voice.times.end));
            voice.audio.fault().map_or(Ok(()), Err).at(voice.span)?;
        }
        mixing::join(&mut voices, |_| Ok(()))?;
        Ok(voices)
    }

    /// Those that go forward.
    fn excerpts(&self, window: Range<Time>) -> Fallible<Vec<Excerpt>> {
        let mut out = Excerpts { found: Vec::new(), allowance: limits::VOICES / 10 };
        for playhead in self.clock.with_plays().iter().filter(|it| it.status() == Status::Playing) {
            playhead.excerpts(window.clone(), &mut out);
            if out.allowance == 0 {
                let error =
                    Diagnostic::error("this plays too many sounds, or repeats them too quickly");
                return Err(error.at(playhead.plan.span));
            }
        }
        out.found.retain(|it| it.rate > 0.0 && !is_near(it.times.start, it.times.end));
        Ok(out.found)
    }

    fn voice(&mut self, excerpt: &Excerpt) -> Fallible<Option<Voice>> {
        let Played::Sound(object, src) = &excerpt.play.what else { return Ok(None) };
        let found = self.interpreter.with_scene(|scene| media::heard(scene, object, src));
        let found: Option<(Arc<_>, f32)> = self.done(found).at(object.span())?;
        Ok(found.map(|(audio, volume)| Voice {
            audio,
            times: excerpt.times.clone(),
            zero: excerpt.zero,
            rate: excerpt.rate,
            volume: vec![(excerpt.times.start, volume)],
            fades_out: true,
            span: object.span(),
        }))
    }
}

impl Playhead {
    /// It is playing, and `window` is in the clock's time.
    fn excerpts(&self, window: Range<Time>, out: &mut Excerpts) {
        let state = self.state.get();
        let (since, place) = state.anchor;
        let rate = if state.forward { state.rate } else { -state.rate };
        let elapsed =
            |time: Time| place + (time.max(since) - since).times(rate).unwrap_or_default();
        let (first, last, goal) = (elapsed(window.start), elapsed(window.end), self.destination());
        let way = if state.forward { first..last.min(goal) } else { last.max(goal)..first };
        let origin = since - place.divided_by(rate).unwrap_or_default();
        self.flat.plays.during(self.flat.repeat, way, TimeMap { origin, rate }, out);
    }
}

impl Clock {
    /// Of several, the one that began last. A timeline that is paused, or that a position drives, still has its own.
    pub(super) fn speech(&self, context: &mut dyn Context) -> Fallible<Option<Speech>> {
        let mut speeches = Vec::new();
        for playhead in self.with_plays() {
            let is_driven = playhead.following.borrow().is_some();
            if playhead.status() == Status::Idle && !is_driven {
                continue;
            }
            let at = if is_driven { playhead.local(context)? } else { playhead.moment().elapsed };
            let mut out = Excerpts { found: Vec::new(), allowance: limits::VOICES };
            let flat = &playhead.flat;
            flat.plays.during(flat.repeat, at..at + Time::FLICK, TimeMap::SAME, &mut out);
            speeches.extend(out.found.iter().filter_map(|it| {
                let Played::Speech(text) = &it.play.what else { return None };
                let elapsed = (at - it.zero).times(it.rate)?;
                Some(Speech { text: Rc::clone(text), elapsed, length: it.play.length })
            }));
        }
        Ok(speeches.into_iter().rev().min_by_key(|speech| speech.elapsed))
    }
}
