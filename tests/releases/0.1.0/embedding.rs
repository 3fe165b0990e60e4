//! The example of `docs/embedding.md`, as released.

use anim::{Options, Time};

const JUMP: &str = "
    var peak = 100
    var height = 0
    height => peak tween QUAD_OUT dur 400ms
    height => 0 tween QUAD_IN dur 300ms
    trigger { print('landed') }
";

#[test]
fn a_script_drives_a_jump() -> Result<(), anim::Error> {
    let mut jump = Options::new().set("peak", "120").run(JUMP)?;
    let mut highest: f64 = 0.0;

    for frame in 0.. {
        // A game would take the time since the button was pressed.
        jump.seek(Time::from_seconds(f64::from(frame) / 60.0).unwrap_or_default())?;
        let height = jump.value("height")?.as_number().unwrap_or(0.0);
        highest = highest.max(height); // …and would draw its hero here.

        if jump.take_printed() == "landed" {
            assert_eq!((frame, height, highest), (42, 0.0, 120.0));
            break;
        }
    }
    Ok(())
}

#[test]
fn a_stage_is_drawn() -> Result<(), anim::Error> {
    let mut badge =
        anim::Animation::from_source("Stage { width: 8, height: 8, background: gold }")?;
    let frame = badge.frame(2.0)?;
    assert_eq!((frame.width(), frame.pixel(0, 0)), (16, Some([255, 215, 0, 255])));
    Ok::<(), anim::Error>(())
}
