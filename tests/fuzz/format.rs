#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| anim::fuzzing::format(text));
