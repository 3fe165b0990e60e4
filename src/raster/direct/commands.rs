//! A picture as a flat list of draw commands.

use std::sync::Arc;

use kurbo::Affine;

use super::Extent;
use super::block::Block;
use super::polygon_cache::Polygon;
use super::ramp::Ramp;
use super::sprite::Sprite;

pub struct CommandList {
    pub(super) background: [u8; 4],
    pub(super) commands: Vec<DrawCommand>,
}

#[derive(PartialEq)]
pub(super) struct DrawCommand {
    pub extent: Extent,
    pub opacity: f32,
    /// Opaque. Its alpha has gone into `opacity`.
    pub color: [u8; 4],
    pub primitive: Primitive,
}

#[derive(PartialEq)]
pub(super) enum Primitive {
    Block(Block),
    Area(Box<Area>),
    Sprite(Arc<Sprite>),
    /// Begins a group, which a `Close`, or an area of `Ink::Group`, with the same extent ends.
    Open,
    Close,
}

pub(super) struct Area {
    pub polygon: Arc<Polygon>,
    pub transform: Affine,
    pub even_odd: bool,
    pub ink: Ink,
}

#[derive(PartialEq)]
pub(super) enum Ink {
    Flat,
    Ramp(Ramp),
    /// The area is the clip of the group that it ends.
    Group,
}

impl CommandList {
    pub fn is_opaque(&self) -> bool {
        self.background[3] == 255
    }
}

impl PartialEq for Area {
    fn eq(&self, other: &Area) -> bool {
        Arc::ptr_eq(&self.polygon, &other.polygon)
            && (self.transform, self.even_odd, &self.ink)
                == (other.transform, other.even_odd, &other.ink)
    }
}
