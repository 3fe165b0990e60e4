//! A picture as a flat list of draw commands.

use std::sync::Arc;

use kurbo::Affine;

use super::Extent;
use super::block::Block;
use super::edges::Edge;
use super::polygon_cache::Polygon;
use super::ramp::Ramp;
use super::sprite::Sprite;
use super::stamps::Lettering;
use super::texture::Texture;
use crate::display::BlendMode;

pub struct CommandList {
    pub(super) background: [u8; 4],
    pub(super) commands: Vec<DrawCommand>,
    /// An estimate.
    pub(super) edge_count: usize,
}

#[derive(PartialEq)]
pub(super) struct DrawCommand {
    pub extent: Extent,
    pub opacity: f32,
    /// Opaque. Its alpha has gone into `opacity`.
    pub color: [u8; 4],
    /// Whether that colour is added to what is under it.
    pub adds: bool,
    pub primitive: Primitive,
}

#[derive(PartialEq)]
pub(super) enum Primitive {
    Block(Block),
    Area(Box<Area>),
    Letters(Box<Lettering>),
    Sprite(Arc<Sprite>),
    /// Begins a group. What ends it has the same extent: a `Fade`, a `Mask` or an area of `Ink::Group`.
    Open,
    Fade,
    /// Begins a group on clear pixels, which a `Composite` or a `Mask` ends.
    OpenLayer,
    Composite(Option<BlendMode>),
    /// Ends a layer, and the group around that, which shows where the layer has ink.
    Mask {
        by_luminance: bool,
    },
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
    Texture(Texture),
    /// The area is the clip of the group that it ends.
    Group,
}

impl DrawCommand {
    /// One that begins or ends a group.
    pub fn of_group(extent: Extent, opacity: f32, primitive: Primitive) -> DrawCommand {
        DrawCommand { extent, opacity, color: [0; 4], adds: false, primitive }
    }

    pub fn has_one_color(&self) -> bool {
        match &self.primitive {
            Primitive::Area(area) => matches!(area.ink, Ink::Flat),
            other => matches!(other, Primitive::Block(_) | Primitive::Letters(_)),
        }
    }
}

impl CommandList {
    pub fn is_opaque(&self) -> bool {
        self.background[3] == 255
    }

    /// About what drawing it takes for edges, whose lists grow by doubling.
    pub fn edge_bytes(&self) -> usize {
        self.edge_count.saturating_mul(2 * size_of::<Edge>())
    }
}

impl PartialEq for Area {
    fn eq(&self, other: &Area) -> bool {
        Arc::ptr_eq(&self.polygon, &other.polygon)
            && (self.transform, self.even_odd, &self.ink)
                == (other.transform, other.even_odd, &other.ink)
    }
}
