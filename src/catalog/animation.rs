//! The classes that timelines are made of.

use super::Attr::*;
use super::{
    Access, Attribute, BaseType, Class, ClassInfo, Initial, boolean, number, optional, read_only,
    several, stored,
};

#[rustfmt::skip]
const KEY: &[Attribute] = &[
    optional(Value, BaseType::Any, "Where the tween ends.").with(Access::Plain),
    optional(Interpolate, BaseType::Interpolator, "How it gets there. With none, it jumps.").with(Access::Plain),
];

#[rustfmt::skip]
pub fn info(class: Class) -> Option<&'static ClassInfo> {
    Some(match class {
        Class::Timeline => const { &ClassInfo {
            doc: "Key frames that play together. It does nothing until it is started, included or given a `position`.",
            example: "var x = 0\nTimeline { repeatCount: 2, autoReverse: true, keyFrames: at (1s) { x => 100 tween LINEAR } }.start()",
            groups: &[&[
                several(KeyFrames, BaseType::Class(Class::KeyFrame), "Its key frames, in any order."),
                number(RepeatCount, 1.0, "How many cycles it plays: above 0, maybe fractional, or `INFINITY`."),
                boolean(AutoReverse, false, "Whether every second cycle plays backward."),
                number(Rate, 1.0, "Its speed, above 0. Assigning it keeps the place.").with(Access::Plain),
                stored(Position, BaseType::Number.optional(), Initial::Number(0.0), "Where it is in the cycle, from 0 to 1; null if the cycle is endless. Setting it runs no triggers."),
                optional(OnFinished, BaseType::Function, "Called when it finishes."),
                read_only(Duration, BaseType::Time.optional(), "The length of one cycle; null if that is endless."),
                read_only(TotalDuration, BaseType::Time.optional(), "The length of all cycles at its rate; null if endless."),
                read_only(Time, BaseType::Time.one(), "Where it is in the cycle."),
                read_only(Running, BaseType::Boolean.one(), "Whether it is playing or paused."),
                read_only(Paused, BaseType::Boolean.one(), "Whether it is paused."),
            ]],
        } },
        Class::KeyFrame => const { &ClassInfo {
            doc: "What happens at one time. `at (t) { … }` and `after (t) { … }` make these.",
            example: "var x = 0\nKeyFrame { time: 2s, keyValues: x => 100 tween LINEAR }",
            groups: &[&[
                stored(Time, BaseType::Time.one(), Initial::NoTime, "When, from the timeline's start.").with(Access::Plain),
                several(KeyValues, BaseType::Class(Class::InterpolatedLValue), "The values that targets reach then."),
                optional(Action, BaseType::Function, "Called when the playhead passes."),
                several(Timelines, BaseType::Class(Class::Timeline), "The timelines that start then."),
            ]],
        } },
        Class::InterpolatedLValue => const { &ClassInfo {
            doc: "A key value: a target, and the value that it reaches. `x => 100 tween LINEAR` makes one.",
            example: "var x = 0\nat (1s) { InterpolatedLValue { target: &x, value: 100, interpolate: LINEAR } }",
            groups: &[&[optional(Target, BaseType::Pointer, "What is animated.").with(Access::Plain)], KEY],
        } },
        Class::InterpolatedValue => const { &ClassInfo {
            doc: "A value with its interpolator. `100 tween LINEAR` makes one.",
            example: "var x = 0\nvar goal = 100 tween LINEAR\nat (1s) { x => goal }",
            groups: &[KEY],
        } },
        Class::Time => const { &ClassInfo {
            doc: "The sum of its parts, as a Time.",
            example: "assert(Time { minutes: 1, seconds: 30 } == 1m30s)",
            groups: &[&[
                number(Hours, 0.0, "Hours."),
                number(Minutes, 0.0, "Minutes."),
                number(Seconds, 0.0, "Seconds."),
                number(Millis, 0.0, "Milliseconds."),
            ]],
        } },
        _ => return None,
    })
}
