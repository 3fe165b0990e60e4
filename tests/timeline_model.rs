//! Random nested timelines, against a slow and obvious model of the rules, and against themselves.

mod common;

use anim::{Animation, Frame, Value};
use common::{property, seconds};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

const TARGETS: [(&str, f64); 2] = [("a", 3.0), ("b", -40.0)];

/// Every time is a multiple of a power of two, so the model's arithmetic is exact.
#[derive(Clone, Debug)]
struct Timeline {
    entries: Vec<(f64, Entry)>,
    count: f64,
    auto_reverse: bool,
    rate: f64,
}

#[derive(Clone, Debug)]
enum Entry {
    Key(Key),
    Trigger(u16),
    Include(Timeline),
}

#[derive(Clone, Copy, Debug)]
struct Key {
    target: usize,
    value: f64,
    aim: Aim,
    /// The power of the progress; `None` is discrete.
    curve: Option<i32>,
}

#[derive(Clone, Copy, Debug)]
enum Aim {
    To,
    By,
    /// The value plus [`DRIFT`] for each second on the clock.
    Follow,
}

const DRIFT: f64 = 8.0;
const STILL: &[Aim] = &[Aim::To, Aim::By];
const ANY_AIM: &[Aim] = &[Aim::To, Aim::By, Aim::Follow];
const ANY_COUNT: &[f64] = &[1.0, 1.0, 1.0, 2.0, 3.0, 1.5, 0.5];

fn timelines(aims: &'static [Aim], counts: &'static [f64]) -> impl Strategy<Value = Timeline> {
    let key = (
        0..TARGETS.len(),
        -50..50_i32,
        select(aims),
        select(&[None, Some(1), Some(1), Some(2)][..]),
    );
    let key = key.prop_map(|(target, value, aim, curve)| {
        Entry::Key(Key { target, value: value.into(), aim, curve })
    });
    let leaf = prop_oneof![3 => key, 1 => any::<u16>().prop_map(Entry::Trigger)];
    let timeline = move |entry: BoxedStrategy<Entry>| {
        let entries = vec(((0..5).prop_map(|step| f64::from(step) / 2.0), entry), 1..5);
        (entries, select(counts), any::<bool>(), select(&[1.0, 1.0, 2.0, 0.5][..])).prop_map(
            |(entries, count, auto_reverse, rate)| {
                let once = Timeline { entries, count: 1.0, auto_reverse, rate };
                Timeline { count: if once.cycle() > 0.0 { count } else { 1.0 }, ..once }
            },
        )
    };
    timeline(
        leaf.prop_recursive(2, 24, 4, move |inner| timeline(inner).prop_map(Entry::Include))
            .boxed(),
    )
}

impl Timeline {
    fn source(&self) -> String {
        let frame = |(time, entry): &(f64, Entry)| {
            let body = match entry {
                Entry::Key(Key { target, value, aim, curve }) => {
                    let tween = ["", "tween LINEAR", "tween QUAD_IN"][curve.unwrap_or(0) as usize];
                    let value = match aim {
                        Aim::To => format!("{value}"),
                        Aim::By => format!("by({value})"),
                        Aim::Follow => format!("follow({value} + {DRIFT} * now.seconds)"),
                    };
                    format!("{} => {value} {tween}", TARGETS[*target].0)
                }
                Entry::Trigger(id) => format!("trigger {{ println({id}, now.seconds, a, b) }}"),
                Entry::Include(inner) => format!("include {}", inner.source()),
            };
            format!("at ({time}s) {{ {body} }}\n")
        };
        let frames: String = self.entries.iter().map(frame).collect();
        format!(
            "Timeline {{ repeatCount: {}, autoReverse: {}, rate: {}, keyFrames: [\n{frames}] }}",
            self.count, self.auto_reverse, self.rate
        )
    }

    fn script(&self, more: &str) -> String {
        let variables: String =
            TARGETS.iter().map(|(name, start)| format!("var {name} = {start}\n")).collect();
        format!("{variables}var t = {}\nt.start()\n{more}", self.source())
    }

    fn cycle(&self) -> f64 {
        self.entries
            .iter()
            .map(|(time, entry)| {
                time + if let Entry::Include(inner) = entry { inner.total() } else { 0.0 }
            })
            .fold(0.0, f64::max)
    }

    fn total(&self) -> f64 {
        self.cycle() * self.count / self.rate
    }

    /// Every trigger of every cycle, in the order met. Where it is cut off is its very end.
    fn triggers(&self, forward: bool, cut: f64) -> Vec<(f64, u16)> {
        let cycle = self.cycle();
        let length = self.total().min(cut) * self.rate;
        let mut all = Vec::new();
        let rounds = (length / cycle).ceil().max(1.0) as u32;
        let inner_cut = if self.count < 1.0 || (self.count == 1.0 && cut.is_finite()) {
            length
        } else {
            f64::INFINITY
        };
        for (visit, round) in ordered((0..rounds).collect(), forward).into_iter().enumerate() {
            let is_mirrored = self.auto_reverse && round % 2 == 1;
            let entered = f64::from(round + u32::from(!forward)) * cycle;
            for (time, id) in self.triggers_of_a_cycle(forward != is_mirrored, inner_cut) {
                let time = f64::from(round) * cycle + if is_mirrored { cycle - time } else { time };
                let was_met_at_the_turn = self.auto_reverse && visit > 0 && time == entered;
                all.extend(
                    (!was_met_at_the_turn && time <= length).then_some((time / self.rate, id)),
                );
            }
        }
        all
    }

    fn triggers_of_a_cycle(&self, forward: bool, cut: f64) -> Vec<(f64, u16)> {
        let mut all = Vec::new();
        for (time, entry) in ordered(self.entries.iter().collect(), forward) {
            match entry {
                Entry::Trigger(id) => all.push((*time, *id)),
                Entry::Include(inner) => all.extend(
                    inner
                        .triggers(forward, cut - time)
                        .into_iter()
                        .map(|(later, id)| (time + later, id)),
                ),
                Entry::Key(_) => {}
            }
        }
        all.sort_by(|a, b| if forward { a.0.total_cmp(&b.0) } else { b.0.total_cmp(&a.0) });
        all
    }

    /// The stretches of one forward cycle that starts at `start`, in listed order.
    fn stretches(&self, target: usize, start: f64, speed: f64, listed: &mut u32) -> Vec<Stretch> {
        let mut all = Vec::new();
        let mut own_tweens = Vec::new();
        for (time, entry) in &self.entries {
            let time = start + time / speed;
            *listed += 1;
            match entry {
                Entry::Key(key) if key.target == target => {
                    own_tweens.extend(key.curve.map(|_| all.len()));
                    all.push(Stretch {
                        begin: time,
                        end: time,
                        listed: *listed,
                        previous: None,
                        kind: Kind::Key(*key, time),
                    });
                }
                Entry::Include(inner) if inner.count > 1.0 => {
                    all.extend(inner.as_loop(target, time, speed * inner.rate, listed))
                }
                Entry::Include(inner) => {
                    all.extend(inner.stretches(target, time, speed * inner.rate, listed))
                }
                _ => {}
            }
        }
        for index in own_tweens {
            let order = |one: &Stretch| (one.end, one.listed);
            let previous =
                latest(all.iter().filter(|other| order(other) < order(&all[index])), order);
            (all[index].begin, all[index].previous) =
                previous.map_or((start, None), |previous| (previous.end, Some(previous.listed)));
        }
        let cut = start + self.cycle() * self.count / speed;
        let kept = all.into_iter().filter(|one| one.begin < cut || one.end <= cut);
        kept.map(|one| Stretch { end: one.end.min(cut), ..one }).collect()
    }

    fn as_loop(&self, target: usize, start: f64, speed: f64, listed: &mut u32) -> Option<Stretch> {
        let inner = self.stretches(target, 0.0, speed, listed);
        let period = self.cycle() / speed;
        let first_write = inner.iter().map(|one| one.begin).reduce(f64::min)?;
        *listed += 1;
        let kind = Kind::Loop { inner, start, period, auto_reverse: self.auto_reverse };
        Some(Stretch {
            begin: start + first_write,
            end: start + period * self.count,
            listed: *listed,
            previous: None,
            kind,
        })
    }

    fn value(&self, target: usize, time: f64) -> f64 {
        let stretches = self.stretches(target, 0.0, self.rate, &mut 0);
        let local = within_cycle(time, self.total(), self.cycle() / self.rate, self.auto_reverse);
        shown(&stretches, |_| true, Moment { local, clock: time }, TARGETS[target].1)
    }
}

#[derive(Clone, Copy)]
struct Moment {
    local: f64,
    clock: f64,
}

impl Moment {
    /// In a timeline that plays once, which is the only kind that the model lets follow.
    fn at(time: f64) -> Moment {
        Moment { local: time, clock: time }
    }
}

struct Stretch {
    begin: f64,
    end: f64,
    listed: u32,
    previous: Option<u32>,
    kind: Kind,
}

enum Kind {
    /// With the time of the key, which is past the stretch's end if that is cut short.
    Key(Key, f64),
    Loop {
        inner: Vec<Stretch>,
        start: f64,
        period: f64,
        auto_reverse: bool,
    },
}

impl Stretch {
    fn rank(&self) -> (f64, bool, u32) {
        (self.begin, self.begin < self.end, self.listed)
    }

    fn value(&self, all: &[Stretch], moment: Moment, start_value: f64) -> f64 {
        let time = moment.local;
        let before =
            || shown(all, |other| other.rank() < self.rank(), Moment::at(self.begin), start_value);
        match &self.kind {
            Kind::Loop { inner, start, period, auto_reverse } => shown(
                inner,
                |_| true,
                Moment::at(within_cycle(time - start, self.end - start, *period, *auto_reverse)),
                before(),
            ),
            Kind::Key(key, arrives) => {
                let previous = all
                    .iter()
                    .find(|other| Some(other.listed) == self.previous && self.begin < *arrives);
                let from = previous.map_or_else(before, |previous| {
                    previous.value(all, Moment::at(previous.end), start_value)
                });
                let to = key.value
                    + match key.aim {
                        Aim::To => 0.0,
                        Aim::By => from,
                        Aim::Follow => DRIFT * moment.clock,
                    };
                let progress = if time.min(self.end) >= *arrives {
                    1.0
                } else {
                    (time.min(self.end) - self.begin) / (arrives - self.begin)
                };
                from + (to - from) * progress.powi(key.curve.unwrap_or(1))
            }
        }
    }
}

/// Rule 5: of those that cover the time, the one that began last; else the one that ended last.
fn shown(
    all: &[Stretch],
    counts: impl Fn(&Stretch) -> bool,
    moment: Moment,
    start_value: f64,
) -> f64 {
    let time = moment.local;
    let begun = || all.iter().filter(|one| counts(one) && one.begin <= time);
    let covering = latest(begun().filter(|one| time < one.end || time == one.begin), Stretch::rank);
    covering
        .or_else(|| latest(begun(), |one| (one.end, one.rank())))
        .map_or(start_value, |one| one.value(all, moment, start_value))
}

fn latest<'a, K: PartialOrd>(
    stretches: impl Iterator<Item = &'a Stretch>,
    order: impl Fn(&Stretch) -> K,
) -> Option<&'a Stretch> {
    stretches.reduce(|best, one| if order(one) > order(best) { one } else { best })
}

/// Rule 3: at a boundary the new cycle has begun, except at the very end.
fn within_cycle(time: f64, total: f64, period: f64, auto_reverse: bool) -> f64 {
    let mut rest = time.min(total);
    let mut is_mirrored = false;
    while rest > period || (rest == period && time < total) {
        rest -= period;
        is_mirrored = auto_reverse && !is_mirrored;
    }
    if is_mirrored { period - rest } else { rest }
}

fn ordered<T>(mut items: Vec<T>, forward: bool) -> Vec<T> {
    if !forward {
        items.reverse();
    }
    items
}

fn triggers_met(animation: &mut Animation) -> Vec<(f64, u16)> {
    let parsed = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        (words[1].parse().unwrap(), words[0].parse().unwrap())
    };
    animation.take_printed().lines().map(parsed).collect()
}

fn values(animation: &mut Animation) -> [f64; 2] {
    TARGETS.map(|(name, _)| animation.value(name).unwrap().as_number().unwrap())
}

#[test]
fn the_ir_agrees_with_the_model() {
    let timelines = prop_oneof![timelines(STILL, ANY_COUNT), timelines(ANY_AIM, &[1.0])];
    property(900, timelines, |timeline| {
        let script = timeline.script("");
        let mut animation = Animation::from_source(&script).unwrap();
        let step = (timeline.total() / 64.0).max(0.125).log2().floor().exp2();
        for time in (0..)
            .map(|index| f64::from(index) * step)
            .take_while(|time| *time <= timeline.total() + 2.0 * step)
        {
            animation.seek(seconds(time)).unwrap();
            for (target, value) in values(&mut animation).into_iter().enumerate() {
                let expected = timeline.value(target, time);
                assert!(
                    (value - expected).abs() < 1e-9,
                    "target {target} at {time}s is {value}, not {expected}:\n{script}"
                );
            }
        }
        assert_eq!(
            triggers_met(&mut animation),
            timeline.triggers(true, f64::INFINITY),
            "{script}"
        );
    });
}

#[test]
fn backward_play_mirrors_forward_play() {
    property(
        200,
        timelines(STILL, ANY_COUNT).prop_filter("it must last", |timeline| timeline.total() > 0.0),
        |timeline| {
            let total = timeline.total();
            let turn = timeline.total() + 1.0;
            let script =
                timeline.script(&format!("at ({turn}s) {{ trigger {{ t.reverseNow() }} }}"));
            let mut animation = Animation::from_source(&script).unwrap();
            animation.seek(seconds(turn)).unwrap();
            animation.take_printed();
            for back in (0..=32)
                .map(|index| total * f64::from(index) / 32.0)
                .filter(|back| (total - back) % (timeline.cycle() / timeline.rate) != 0.0)
            {
                animation.seek(seconds(turn + back)).unwrap();
                let found = values(&mut animation)[0];
                let expected = timeline.value(0, total - back);
                assert!(
                    (found - expected).abs() < 1e-6,
                    "{back}s back it is {found}, not {expected}:\n{script}"
                );
            }
            animation.seek(seconds(turn + total)).unwrap();
            let passed = timeline
                .triggers(false, f64::INFINITY)
                .into_iter()
                .filter(|(time, _)| *time < total);
            assert_eq!(
                triggers_met(&mut animation),
                passed.map(|(time, id)| (turn + total - time, id)).collect::<Vec<_>>(),
                "{script}"
            );
        },
    );
}

/// What an eased bind with `QUAD_IN` shows of `source`, which it looks at four times a second.
fn trailed(source: &dyn Fn(f64) -> f64, length: f64, time: f64) -> f64 {
    let looks = (0..).map(|frame| f64::from(frame) / 4.0).take_while(|look| *look <= time);
    let seen: Vec<(f64, f64)> = looks.map(|look| (look, source(look))).collect();
    let step = |pair: &[(f64, f64)]| {
        (pair[1].1 - pair[0].1) * ((time - pair[1].0) / length).min(1.0).powi(2)
    };
    seen[0].1 + seen.windows(2).map(step).sum::<f64>()
}

#[test]
fn an_eased_bind_is_the_sum_of_its_steps_wherever_the_clock_comes_from() {
    let timelines = prop_oneof![timelines(STILL, ANY_COUNT), timelines(ANY_AIM, &[1.0])];
    let lengths = || select(&[0.125, 0.5, 0.625, 2.0][..]);
    property(
        150,
        (timelines, lengths(), lengths(), vec(0..160, 1..6)),
        |(timeline, inner, outer, sixteenths)| {
            let script = timeline.script(&format!(
                "Stage {{ fps: 4 }}
                var twice = bind once + b tween QUAD_IN dur {outer}s
                var once = bind a tween QUAD_IN dur {inner}s"
            ));
            let once = |time| trailed(&|look| timeline.value(0, look), inner, time);
            let twice = |time| trailed(&|look| once(look) + timeline.value(1, look), outer, time);
            let mut animation = Animation::from_source(&script).unwrap();
            for time in sixteenths.into_iter().map(|count| f64::from(count) / 16.0) {
                animation.seek(seconds(time)).unwrap();
                for (name, expected) in [("once", once(time)), ("twice", twice(time))] {
                    let found = animation.value(name).unwrap().as_number().unwrap();
                    assert!(
                        (found - expected).abs() < 1e-6,
                        "{name} at {time}s is {found}, not {expected}:\n{script}"
                    );
                }
            }
        },
    );
}

/// Shows the targets through all that is cached from frame to frame: outlines, texts, slots and binds.
const STAGE: &str = "
    def star = Star { radius: bind 12 + a / 5, rotate: bind b, fill: bind hsl(3 * a, 1, 0.5) }
    def label = Text { text: bind '{b:.0}', size: 14, stroke: red, trimEnd: bind 0.5 + a / 100 }
    def eased = bind a - b tween SPRING(0.4) dur 700ms
    def chaser = Rect { width: 6, height: 6, beside: star, side: BOTTOM, x: bind eased / 4 dur 300ms }
    Stage { width: 96, height: 64, content: [
        Row { x: 4, y: 4, content: [label, star] }, chaser
        Circle { position: bind star.bounds.center, radius: bind 2 + sizeof label.glyphs, opacity: 0.5 }
        Group { y: 50, content: bind for (i in [0..abs(a) % 4]) Rect { x: 20 * i + b / 9, width: 9, height: 9 } }
    ] }";

fn seen(animation: &mut Animation) -> ([f64; 2], [Value; 2], Frame) {
    let eased = ["eased", "chaser.x"].map(|name| animation.value(name).unwrap());
    (values(animation), eased, animation.frame(1.0).unwrap())
}

#[test]
fn a_frame_does_not_depend_on_the_frames_before_it() {
    let controls = [
        "t.pause()",
        "t.resume()",
        "t.reverseNow()",
        "t.start()",
        "t.stop()",
        "t.position = 0.3",
        "t.rate = 1.7",
        "t.playTo(1.3s)",
        "a = 5",
        "b => follow(a * 2) dur 0.4s",
        "b => by(9) dur 0.7s",
    ];
    let controls = vec((0..6000, select(controls.to_vec())), 0..5);
    property(
        100,
        (timelines(ANY_AIM, ANY_COUNT), controls, vec(1..900, 1..30), 1..8000),
        |(timeline, controls, stalls, end)| {
            let triggers: String = controls
                .iter()
                .map(|(time, control)| format!("at ({time}ms) {{ trigger {{ {control} }} }}\n"))
                .collect();
            let script = timeline.script(&(triggers + STAGE));
            let end = f64::from(end) / 1000.0;
            let play = |times: &mut dyn Iterator<Item = f64>| {
                let mut animation = Animation::from_source(&script).unwrap();
                for time in times.take_while(|time| *time < end).chain([end]) {
                    animation.seek(seconds(time)).unwrap();
                    seen(&mut animation);
                }
                (seen(&mut animation), animation.take_printed(), animation)
            };
            let (cold, cold_triggers, mut animation) = play(&mut std::iter::empty());
            let stalled = &mut stalls.iter().scan(0.0, |time, stall| {
                Some(std::mem::replace(time, *time + f64::from(*stall) / 1000.0))
            });
            for (found, triggers, _) in
                [play(&mut (0..).map(|frame| f64::from(frame) / 24.0)), play(stalled)]
            {
                assert_eq!((&found, &triggers), (&cold, &cold_triggers), "{script}");
            }
            animation.seek(seconds(end + 3.0)).unwrap();
            animation.seek(seconds(end)).unwrap();
            assert_eq!(seen(&mut animation), cold, "after going back: {script}");
        },
    );
}
