//! The classes that timelines are made of.

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::number::shortest;
use crate::base::time::Time;
use crate::catalog::attribute::{
    Check, attributes, boolean, number, optional, read_only, several, stored,
};
use crate::catalog::{Access, BaseType, Class, ClassInfo, ClassKind, Initial, PlayStatus, Role};

pub static CLASSES: [Class; 5] =
    [Class(&TIMELINE), Class(&KEY_FRAME), Class(&KEY_VALUE), Class(&TWEENED_VALUE), Class(&TIME)];

attributes! {
    pub KEY_FRAMES = several("keyFrames", BaseType::KeyFrame, "Its key frames, in any order.");
    pub REPEAT_COUNT = number("repeatCount", 1.0, "How many cycles it plays: above 0, maybe fractional, or `INFINITY`.")
        .checked(Check::Number(check_count));
    pub AUTO_REVERSE = boolean("autoReverse", false, "Whether every second cycle plays backward.");
    pub RATE = number("rate", 1.0, "Its speed, above 0. Assigning it keeps the place.")
        .access(Access::AssignOnly).role(Role::PlayRate).checked(Check::Number(check_rate));
    pub POSITION = stored("position", BaseType::Number.optional(), Initial::Number(0.0), "Where it is in the cycle, from 0 to 1; null if the cycle is endless. Setting it runs no triggers.")
        .role(Role::PlayPosition);
    pub ON_FINISHED = optional("onFinished", BaseType::Function, "Called when it finishes.");
    DURATION = read_only("duration", BaseType::Time.optional(), Role::CycleLength, "The length of one cycle; null if that is endless.");
    TOTAL_DURATION = read_only("totalDuration", BaseType::Time.optional(), Role::TotalLength, "The length of all cycles at its rate; null if endless.");
    LOCAL_TIME = read_only("time", BaseType::Time.one(), Role::PlayStatus(PlayStatus::Time), "Where it is in the cycle.");
    RUNNING = read_only("running", BaseType::Boolean.one(), Role::PlayStatus(PlayStatus::Running), "Whether it is playing or paused.");
    PAUSED = read_only("paused", BaseType::Boolean.one(), Role::PlayStatus(PlayStatus::Paused), "Whether it is paused.");

    pub KEY_TIME = stored("time", BaseType::Time.one(), Initial::NoTime, "When, from the timeline's start.")
        .access(Access::AssignOnly).checked(Check::Time(check_time));
    pub KEY_VALUES = several("keyValues", BaseType::Class(Class(&KEY_VALUE)), "The values that targets reach then.");
    pub ACTION = optional("action", BaseType::Function, "Called when the playhead passes.");
    pub TIMELINES = several("timelines", BaseType::Class(Class(&TIMELINE)), "The timelines that start then.");

    pub TARGET = optional("target", BaseType::Pointer, "What is animated.").access(Access::AssignOnly);
    pub VALUE = optional("value", BaseType::Any, "Where the tween ends.").access(Access::AssignOnly);
    pub INTERPOLATE = optional("interpolate", BaseType::Interpolator, "How it gets there. With none, it jumps.")
        .access(Access::AssignOnly);

    pub HOURS = number("hours", 0.0, "Hours.");
    pub MINUTES = number("minutes", 0.0, "Minutes.");
    pub SECONDS = number("seconds", 0.0, "Seconds.");
    pub MILLIS = number("millis", 0.0, "Milliseconds.");
}

pub static TIMELINE: ClassInfo = ClassInfo::new(
    "Timeline",
    ClassKind::Timeline,
    "Key frames that play together. It does nothing until it is started, included or given a `position`.",
    "var x = 0\nTimeline { repeatCount: 2, autoReverse: true, keyFrames: at (1s) { x => 100 tween LINEAR } }.start()",
    &[&[
        KEY_FRAMES,
        REPEAT_COUNT,
        AUTO_REVERSE,
        RATE,
        POSITION,
        ON_FINISHED,
        DURATION,
        TOTAL_DURATION,
        LOCAL_TIME,
        RUNNING,
        PAUSED,
    ]],
);

pub static KEY_FRAME: ClassInfo = ClassInfo::new(
    "KeyFrame",
    ClassKind::KeyFrame,
    "What happens at one time. `at (t) { … }` and `after (t) { … }` make these.",
    "var x = 0\nKeyFrame { time: 2s, keyValues: x => 100 tween LINEAR }",
    &[&[KEY_TIME, KEY_VALUES, ACTION, TIMELINES]],
);

pub static KEY_VALUE: ClassInfo = ClassInfo::new(
    "InterpolatedLValue",
    ClassKind::KeyValue,
    "A key value: a target, and the value that it reaches. `x => 100 tween LINEAR` makes one.",
    "var x = 0\nat (1s) { InterpolatedLValue { target: &x, value: 100, interpolate: LINEAR } }",
    &[&[TARGET, VALUE, INTERPOLATE]],
);

pub static TWEENED_VALUE: ClassInfo = ClassInfo::new(
    "InterpolatedValue",
    ClassKind::TweenedValue,
    "A value with its interpolator. `100 tween LINEAR` makes one.",
    "var x = 0\nvar goal = 100 tween LINEAR\nat (1s) { x => goal }",
    &[&[VALUE, INTERPOLATE]],
);

static TIME: ClassInfo = ClassInfo::new(
    "Time",
    ClassKind::Time,
    "The sum of its parts, as a Time.",
    "assert(Time { minutes: 1, seconds: 30 } == 1m30s)",
    &[&[HOURS, MINUTES, SECONDS, MILLIS]],
);

pub fn check_time(time: Time) -> Fallible<()> {
    if time >= Time::ZERO {
        return Ok(());
    }
    Err(Diagnostic::error(format!("a key frame's time cannot be negative, and this is {time}")))
}

pub fn check_count(count: f64) -> Fallible<()> {
    if count > 0.0 {
        return Ok(());
    }
    Err(Diagnostic::error(format!("a repeat count must be above 0, not {}", shortest(count)))
        .help("`INFINITY` repeats for ever"))
}

pub fn check_rate(rate: f64) -> Fallible<()> {
    if rate > 0.0 && rate.is_finite() {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`rate` must be above 0 and finite, not {}", shortest(rate)))
        .help("`pause()` holds a timeline, and `reverseNow()` plays it backward"))
}
