//! Holds each blend mode to vello's, where both sides blend the very same bytes.

use kurbo::{Rect, Size};

use super::generator::{BLEND_MODES, Generator, SIZE};
use super::{drawn, drawn_through_vello, took_direct_path};
use crate::display::{Content, Group, Image, Item, Picture, Sampling};

fn noise(generator: &mut Generator) -> Item {
    let bitmap = generator.bitmap(SIZE.width as u32, SIZE.height as u32).into();
    let rect = SIZE.to_rect();
    Item::piece(Content::Image(Image { bitmap, rect, sampling: Sampling::Nearest, origin: None }))
}

#[test]
fn each_mode_blends_as_in_vello() {
    let mut generator = Generator::new(1);
    for (index, mode) in BLEND_MODES.into_iter().enumerate() {
        let items = vec![noise(&mut generator)];
        let group = Group { items, blend: Some(mode), ..Group::default() };
        let items = vec![noise(&mut generator), Item::piece(Content::Group(Box::new(group)))];
        let picture = Picture { size: SIZE, background: None, items };
        let direct = drawn(&picture);
        assert!(took_direct_path(&direct));
        let vello = drawn_through_vello(&picture);
        let worst = direct.bytes().iter().zip(vello.bytes()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(worst <= Some(3), "mode {index} is off by {worst:?}");
    }
}

#[test]
fn neither_blend_modes_nor_many_images_take_a_frame_off_the_direct_path() {
    let mut generator = Generator::new(2);
    let Content::Image(image) = noise(&mut generator).content else { unreachable!() };
    let small = |index: u32| {
        let rect = Rect::from_origin_size((f64::from(index % 90), 9.0), Size::new(30.0, 30.0));
        let items = vec![Item::piece(Content::Image(Image { rect, ..image.clone() }))];
        let blend = BLEND_MODES.get(index as usize).copied();
        Item::piece(Content::Group(Box::new(Group { items, blend, ..Group::default() })))
    };
    let picture = Picture { size: SIZE, background: None, items: (0..300).map(small).collect() };
    assert!(took_direct_path(&drawn(&picture)));
}
