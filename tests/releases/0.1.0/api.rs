//! Every public item of the release, called with the types that it had.

use std::hash::Hash;
use std::path::PathBuf;

use anim::{Animation, Error, Frame, Options, Time, Value};

fn is_plain_data<T: Clone + PartialEq + std::fmt::Debug + Send + Sync>() {}
fn is_an_error<T: std::error::Error + Send + Sync + 'static>() {}
fn is_a_key<T: Copy + Default + Ord + Hash + std::fmt::Display>() {}
fn is_shared<T: Clone + Default + Send + Sync>() {}

#[test]
fn every_item_is_still_there() -> Result<(), Error> {
    is_plain_data::<Value>();
    is_plain_data::<Frame>();
    is_plain_data::<Time>();
    is_an_error::<Error>();
    is_a_key::<Time>();
    is_shared::<Options>();

    let folder = tempfile::tempdir().unwrap();
    let script = "var size = 1
        var all = [null, true, 2, 'a', 1s, red, (1, 2), { a: size }, Circle { fill: red, x: 1 }]
        Stage { width: 4, height: 2, background: blue }
        size => 5 tween LINEAR dur 2s
        print(random() < 1)";
    let path: PathBuf = folder.path().join("scene.anim");
    std::fs::write(&path, script).unwrap();
    let options = Options::new().seed(1).set("size", "3").root(folder.path()).max_steps(9_000);
    let mut animation: Animation = options.open(&path)?;
    let second: Time = Time::from_seconds(1.0).unwrap();

    animation.seek(second)?;
    assert_eq!((animation.time() + second - Time::ZERO).seconds(), 2.0);
    assert_eq!(animation.duration()?, Some(second + second));
    assert_eq!(animation.value("size")?.as_number(), Some(4.0));
    let all = vec![
        Value::Null,
        Value::Boolean(true),
        Value::Number(2.0),
        Value::String("a".into()),
        Value::Time(second),
        Value::Color([255, 0, 0, 255]),
        Value::Point(1.0, 2.0),
        Value::Record(vec![("a".into(), Value::Number(3.0))]),
        Value::Other("Circle { x: 1, fill: #ff0000 }".into()),
    ];
    assert_eq!(animation.value("all")?, Value::Sequence(all));
    assert_eq!(animation.take_printed(), "true");
    assert_eq!(animation.take_warnings(), Vec::<String>::new());

    let frame: Frame = animation.frame(2.0)?;
    assert_eq!((frame.width(), frame.height()), (8_u32, 4_u32));
    assert_eq!(frame.rgba(), [0, 0, 255, 255].repeat(32));
    assert_eq!((frame.pixel(7, 3), frame.pixel(8, 0)), (Some([0, 0, 255, 255]), None));

    animation.export(folder.path().join("out.png"))?;
    assert!(std::fs::read(folder.path().join("out.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(Animation::open(&path)?.value("size")?, Value::Number(1.0));
    assert_eq!(options.run("var size = 0")?.value("size")?, Value::Number(3.0));
    let error = Animation::from_source("nope").unwrap_err();
    assert!(error.to_string().contains("unknown name `nope`"));
    Ok(())
}
