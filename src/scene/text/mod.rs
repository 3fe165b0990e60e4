//! The Text node, and its glyphs.

pub(super) mod fonts;
mod lines;
mod shaping;

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use kurbo::Rect;
use usvg::FontData;

pub(super) use fonts::Fonts;

use super::Reader;
use super::geometry::kept;
use crate::base::diagnostic::{At, Diagnostic, Fallible};
use crate::base::{limits, number, suggestions};
use crate::catalog::{Attr, Choice, Class};
use crate::display::{Content, Geometry, Item, Shape};
use crate::geometry::outline::Outline;
use crate::motion::unit;
use crate::value::{Store, Value};
use fonts::{Face, Style};
use lines::{Setting, TextLayout};
use shaping::Shaper;

#[derive(Default)]
struct KeptText {
    layout: RefCell<Option<Rc<TextLayout>>>,
    /// The node of each cluster, once a script has asked for them.
    glyphs: RefCell<Vec<Rc<Store>>>,
    /// What `glyphs` last gave, while its length is still right.
    list: RefCell<Option<Rc<Store>>>,
}

struct KeptGlyph {
    text: Weak<Store>,
    /// A copy of the Text, for when the script keeps only its glyphs. Owning the Text would be a cycle.
    stand_in: Rc<Store>,
    cluster: usize,
}

pub(super) fn owner_of(glyph: &Store) -> Option<Rc<Store>> {
    glyph
        .native::<KeptGlyph>()
        .map(|kept| kept.text.upgrade().unwrap_or_else(|| kept.stand_in.clone()))
}

/// Labels in the built-in font, for what `anim` itself draws.
#[derive(Default)]
pub struct Lettering(Fonts);

impl Lettering {
    /// The outline of `text` with its first baseline at the origin, and its box.
    pub fn outline(
        &self,
        text: &str,
        size: f64,
        align: Choice,
        max_width: f64,
    ) -> (Arc<Outline>, Rect) {
        let style = Style { weight: 400, italic: false };
        let Some(face) = self.0.face(fonts::built_in(style), style.weight) else {
            return Default::default();
        };
        let text = text.into();
        let valign = Choice::Baseline;
        let setting = Setting {
            text,
            font: None,
            style,
            size,
            align,
            valign,
            max_width,
            line_height: 1.4,
            letter_spacing: 0.0,
            tabular: false,
        };
        let layout = TextLayout::new(
            setting,
            &mut Shaper { fonts: &self.0, face: &face, style, tabular: false, missing: Vec::new() },
        );
        (layout.whole(), layout.bounds)
    }
}

impl Reader<'_> {
    fn font_style(&mut self, node: &Store) -> Fallible<Style> {
        let weight = match self.value(node, Attr::Weight)? {
            Value::Number(weight) => weight.clamp(1.0, 1000.0).round() as u16,
            Value::Choice(Choice::Bold) => 700,
            _ => 400,
        };
        Ok(Style { weight, italic: self.boolean(node, Attr::Italic)? })
    }

    pub(super) fn face_of(&mut self, node: &Store) -> Fallible<Rc<Face>> {
        let name = self.string(node, Attr::Font)?.unwrap_or_default();
        let style = self.font_style(node)?;
        let fonts = &self.assets.fonts;
        let extension = name
            .rsplit_once('.')
            .map(|(_, extension)| extension.to_lowercase())
            .unwrap_or_default();
        let face = if name.contains(['/', '\\'])
            || ["ttf", "otf", "ttc", "otc", "woff", "woff2"].contains(&extension.as_str())
        {
            let data = self.assets.load(node, &name, |bytes, _| Ok(FontData::new(bytes, 0)))?;
            fonts.face_in(&data, style.weight)
        } else {
            let installed = (!name.is_empty())
                .then(|| fonts::family(&name, style).and_then(|key| fonts.face(key, style.weight)));
            if let Some(None) = installed {
                let similar = suggestions::closest(&name, fonts::installed_families())
                    .map(|meant| format!("did you mean \"{meant}\"?"));
                let warning = Diagnostic::warning(format!(
                    "the font \"{name}\" is not installed, so DejaVu Sans is used"
                ))
                .at(node.span());
                self.context.warn(warning.help("put a font file beside the script and name that, as in `font: \"Inter.ttf\"`").maybe_help(similar));
            }
            installed.flatten().or_else(|| fonts.face(fonts::built_in(style), style.weight))
        };
        face.ok_or_else(|| {
            Diagnostic::error(format!("`{name}` is not a TrueType or OpenType font with outlines"))
        })
    }

    pub(super) fn text_layout(&mut self, node: &Store) -> Fallible<Rc<TextLayout>> {
        let setting = Setting {
            text: self.string(node, Attr::Text)?.unwrap_or_default(),
            font: self.string(node, Attr::Font)?,
            style: self.font_style(node)?,
            size: self.size(node, Attr::Size)?,
            align: self.choice(node, Attr::Align)?.unwrap_or(Choice::Left),
            valign: self.choice(node, Attr::Valign)?.unwrap_or(Choice::Baseline),
            max_width: match self.value(node, Attr::MaxWidth)? {
                Value::Number(width) => width,
                _ => f64::INFINITY,
            },
            line_height: self.number(node, Attr::LineHeight)?,
            letter_spacing: self.number(node, Attr::LetterSpacing)?,
            tabular: self.boolean(node, Attr::Tabular)?,
        };
        let kept = kept::<KeptText>(node);
        if let Some(layout) =
            kept.layout.borrow().as_ref().filter(|layout| layout.setting == setting)
        {
            return Ok(layout.clone());
        }
        if setting.text.len() > limits::TEXT_BYTES {
            let limit = number::grouped(limits::TEXT_BYTES as u64);
            return Err(Diagnostic::error(format!("this Text is over the limit of {limit} bytes"))
                .at(node.span()));
        }
        // Each letter has its outline, of some dozens of curves.
        self.memory.take(setting.text.len() * 4000).at(node.span())?;
        let face = self.face_of(node)?;
        let mut shaper = Shaper {
            fonts: &self.assets.fonts,
            face: &face,
            style: setting.style,
            tabular: setting.tabular,
            missing: Vec::new(),
        };
        let layout = Rc::new(TextLayout::new(setting, &mut shaper));
        for letter in shaper.missing.into_iter().take(5) {
            let warning = Diagnostic::warning(format!(
                "no font has the character {letter} (U+{:04X}), so it is drawn as a box",
                u32::from(letter)
            ));
            self.context.warn(
                warning.at(node.span()).help(
                    "install a font that has it as an outline, or name such a file with `font`",
                ),
            );
        }
        kept.layout.replace(Some(layout.clone()));
        Ok(layout)
    }

    pub(super) fn text(&mut self, node: &Rc<Store>) -> Fallible<Content> {
        let layout = self.text_layout(node)?;
        let shown =
            (unit(self.number(node, Attr::Reveal)?) * layout.clusters.len() as f64 + 1e-9) as usize;
        let glyphs = kept::<KeptText>(node).glyphs.borrow().clone();
        if glyphs.is_empty() {
            let outline =
                if shown == layout.clusters.len() { layout.whole() } else { layout.first(shown) };
            return self.lettered(outline, &[node], layout.bounds);
        }
        let mut items = Vec::with_capacity(shown);
        for (index, cluster) in layout.clusters[..shown].iter().enumerate() {
            items.extend(match glyphs.get(index) {
                Some(glyph) => self.item_with(glyph, Class::Glyph, |this| {
                    this.lettered(cluster.outline(), &[node, glyph], layout.bounds)
                })?,
                None => {
                    Some(Item::piece(self.lettered(cluster.outline(), &[node], layout.bounds)?))
                }
            });
        }
        Ok(Content::group(items))
    }

    /// Later `styles` override earlier ones.
    fn lettered(
        &mut self,
        outline: Arc<Outline>,
        styles: &[&Rc<Store>],
        frame: Rect,
    ) -> Fallible<Content> {
        let mut shape = Shape { is_solid_to_clicks: true, ..Shape::bare(Geometry::Path(outline)) };
        styles.iter().try_for_each(|node| self.restyle(&mut shape, node, frame))?;
        Ok(Content::Shape(shape))
    }

    pub(super) fn glyphs(&mut self, text: &Rc<Store>) -> Fallible<Value> {
        let count = self.text_layout(text)?.clusters.len();
        let kept = kept::<KeptText>(text);
        let mut glyphs = kept.glyphs.borrow_mut();
        let mut list = kept.list.borrow_mut();
        let mut stand_in = None;
        for cluster in glyphs.len()..count {
            let glyph = Store::object(Class::Glyph, text.span(), Vec::new());

            let stand_in = stand_in
                .get_or_insert_with(|| {
                    Store::object(Class::Text, text.span(), text.all_given().collect())
                })
                .clone();
            glyph.set_native(KeptGlyph { text: Rc::downgrade(text), stand_in, cluster });
            glyphs.push(glyph);
        }
        if list.as_ref().is_none_or(|list| list.len() != count) {
            *list = Value::sequence(glyphs[..count].iter().cloned().map(Value::Object).collect())
                .store()
                .cloned();
        }
        Ok(list.clone().map_or(Value::Null, Value::Sequence))
    }

    /// `None` once its Text has become too short for it.
    fn with_cluster<T>(
        &mut self,
        glyph: &Store,
        work: impl FnOnce(&TextLayout, &lines::Cluster) -> T,
    ) -> Fallible<Option<T>> {
        let (Some(text), Some(kept)) = (owner_of(glyph), glyph.native::<KeptGlyph>()) else {
            return Ok(None);
        };
        let layout = self.text_layout(&text)?;
        Ok(layout.clusters.get(kept.cluster).map(|cluster| work(&layout, cluster)))
    }

    pub(super) fn glyph_box(&mut self, glyph: &Store) -> Fallible<Rect> {
        Ok(self.with_cluster(glyph, |_, cluster| cluster.cell)?.unwrap_or_default())
    }

    pub(super) fn glyph_text(&mut self, glyph: &Store) -> Fallible<Value> {
        let text = self.with_cluster(glyph, |layout, cluster| {
            Value::text(&layout.setting.text[cluster.range.clone()])
        })?;
        Ok(text.unwrap_or_else(|| Value::text("")))
    }

    /// A glyph that a script has put in some `content` by itself.
    pub(super) fn lone_glyph(&mut self, glyph: &Rc<Store>) -> Fallible<Content> {
        match (
            owner_of(glyph),
            self.with_cluster(glyph, |layout, cluster| (cluster.outline(), layout.bounds))?,
        ) {
            (Some(text), Some((outline, frame))) => self.lettered(outline, &[&text, glyph], frame),
            _ => Ok(Content::group(Vec::new())),
        }
    }
}
