//! What applies to a node as a whole: its effects, clip, mask and blend mode.

use std::rc::Rc;

use super::Reader;
use super::attributes::{BLEND_MODE, CLIP, EFFECT, MASK};
use super::descriptor::Behavior;
use super::nodes::{clip, warp};
use super::pen::Pen;
use super::reader::check_depth;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::limits;
use crate::catalog::attribute::bits;
use crate::catalog::{BaseType, Choice};
use crate::display::{BlendMode, Content, Effect, Group, Item, Mask};
use crate::value::{Store, mismatch};

pub(super) const COMPOSITING: u128 = bits(&[CLIP, MASK, EFFECT, BLEND_MODE]);

/// Each keeps a copy of every image in it.
const NESTED_WARPS: usize = 8;

/// In the order in which they apply, each with its object. A Warp has only that.
type Effects = Vec<(Option<Effect>, Rc<Store>)>;

impl Reader<'_> {
    pub(super) fn composited(
        &mut self,
        node: &Store,
        content: impl FnOnce(&mut Self) -> Fallible<Content>,
    ) -> Fallible<Content> {
        let effects = match node.has(EFFECT) {
            true => self.inside(node, |this| this.effects(node))?,
            false => Effects::new(),
        };
        let outer = (self.depth, self.warps);
        let content = self.enter(&effects, node).and_then(|()| content(self));
        (self.depth, self.warps) = outer;
        let content = content?;
        self.inside(node, |this| this.wrapped(content, effects, node))
    }

    /// Each effect after the first is one more group around the content, and so counts as nesting.
    fn enter(&mut self, effects: &Effects, node: &Store) -> Fallible<()> {
        self.depth += effects.len().saturating_sub(1);
        check_depth(self.depth, node)?;
        self.warps += effects.iter().filter(|(effect, _)| effect.is_none()).count();
        if self.warps <= NESTED_WARPS {
            return Ok(());
        }
        let message = format!("this is over the limit of {NESTED_WARPS} Warps inside each other");
        Err(Diagnostic::error(message).at(node.span()).help("have one Warp's `f` do all the steps"))
    }

    pub(super) fn effects(&mut self, node: &Store) -> Fallible<Effects> {
        let mut effects = Vec::new();
        for thing in self.value(node, EFFECT)?.things(self.context).at(node.span())? {
            let Some(object) = thing.object().filter(|_| thing.is(BaseType::Effect)) else {
                return Err(mismatch("each item of `effect`", BaseType::Effect.one(), &thing)
                    .at(node.span()));
            };
            check_depth(effects.len(), node)?;
            let effect = match Behavior::of(object) {
                Some(Behavior::Effect(effect)) => Some(effect(self, object)?),
                _ => None,
            };
            effects.push((effect, object.clone()));
        }
        Ok(effects)
    }

    fn wrapped(&mut self, content: Content, effects: Effects, node: &Store) -> Fallible<Content> {
        let pen = std::mem::replace(&mut self.pen, Pen::DONE);
        let mask =
            self.object(node, MASK).and_then(|mask| mask.map(|mask| self.item(&mask)).transpose());
        self.pen = pen;
        let mask = mask?;
        let mut items = vec![Item::piece(content)];
        let mut effect = None;
        for (next, object) in effects {
            if effect.is_some() {
                items = vec![Item::piece(Content::Group(Box::new(Group {
                    items,
                    effect,
                    ..Group::default()
                })))];
            }
            let Some(next) = next else {
                effect = None;
                warp::apply(self, &object, &mut items)?;
                continue;
            };
            if next.keeps_original() {
                check_shadow_around(&items).at(node.span())?;
            }
            effect = Some(next);
        }
        Ok(Content::Group(Box::new(Group {
            items,
            effect,
            clip: self.object(node, CLIP)?.map(|it| clip::region(self, &it)).transpose()?.flatten(),
            mask: mask.map(|item| Mask { items: item.into_iter().collect(), by_luminance: false }),
            blend: self.choice(node, BLEND_MODE)?.and_then(blend_mode),
            is_isolated: false,
        })))
    }
}

/// Fails if one more shadow around `items` would be too many.
fn check_shadow_around(items: &[Item]) -> Fallible<()> {
    if nested_shadows(items) < limits::NESTED_SHADOWS {
        return Ok(());
    }
    let limit = limits::NESTED_SHADOWS;
    Err(Diagnostic::error(format!("this is over the limit of {limit} shadows inside each other"))
        .help("each doubles the work; give the shadow to the innermost nodes, or to the outermost"))
}

fn nested_shadows(items: &[Item]) -> usize {
    let within = |item: &Item| match &item.content {
        Content::Group(group) => limits::with_stack(|| {
            let in_mask = group.mask.as_ref().map_or(0, |mask| nested_shadows(&mask.items));
            usize::from(group.effect.as_ref().is_some_and(Effect::keeps_original))
                + nested_shadows(&group.items).max(in_mask)
        }),
        _ => 0,
    };
    items.iter().map(within).max().unwrap_or(0)
}

pub(super) fn blend_mode(choice: Choice) -> Option<BlendMode> {
    Some(match choice {
        Choice::Multiply => BlendMode::Multiply,
        Choice::Screen => BlendMode::Screen,
        Choice::Overlay => BlendMode::Overlay,
        Choice::Darken => BlendMode::Darken,
        Choice::Lighten => BlendMode::Lighten,
        Choice::ColorDodge => BlendMode::ColorDodge,
        Choice::ColorBurn => BlendMode::ColorBurn,
        Choice::HardLight => BlendMode::HardLight,
        Choice::SoftLight => BlendMode::SoftLight,
        Choice::Difference => BlendMode::Difference,
        Choice::Exclusion => BlendMode::Exclusion,
        Choice::Hue => BlendMode::Hue,
        Choice::Saturation => BlendMode::Saturation,
        Choice::Color => BlendMode::Color,
        Choice::Luminosity => BlendMode::Luminosity,
        Choice::Add => BlendMode::Add,
        _ => return None,
    })
}
