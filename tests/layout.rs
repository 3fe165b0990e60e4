//! Rows, Columns and Grids put their children where CSS would, as taffy works it out.

mod common;

use anim::Animation;
use common::property;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use taffy::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Row,
    Column,
    Grid(u16),
}

#[derive(Clone, Debug)]
struct Layout {
    kind: Kind,
    size: [Option<u16>; 2],
    padding: [u16; 2],
    gap: u16,
    justify: usize,
    /// The start, the centre, the end, or stretching.
    align: usize,
    wraps: bool,
    children: Vec<Child>,
}

#[derive(Clone, Debug)]
struct Child {
    size: [u16; 2],
    grow: u16,
}

fn layouts() -> impl Strategy<Value = Layout> {
    let child = ([1..80_u16, 1..80], select(&[0, 0, 1, 3][..]));
    let children = vec(child.prop_map(|(size, grow)| Child { size, grow }), 1..8);
    let kind = prop_oneof![Just(Kind::Row), Just(Kind::Column), (1..4_u16).prop_map(Kind::Grid)];
    let size = [option::of(40..400_u16), option::of(40..400)];
    (kind, size, [0..20_u16, 0..20], 0..20_u16, 0..4_usize, 0..4_usize, any::<bool>(), children)
        .prop_map(|(kind, size, padding, gap, justify, align, wraps, children)| Layout {
            kind,
            size,
            padding,
            gap,
            justify,
            align,
            wraps,
            children,
        })
}

impl Layout {
    fn script(&self) -> String {
        let Layout { gap, wraps, padding: [across, down], .. } = self;
        let justify = ["START", "CENTER", "END", "SPACE_BETWEEN"][self.justify];
        let (class, [start, end], own) = match self.kind {
            Kind::Row => ("Row", ["TOP", "BOTTOM"], format!("justify: {justify}, wrap: {wraps}")),
            Kind::Column => {
                ("Column", ["LEFT", "RIGHT"], format!("justify: {justify}, wrap: {wraps}"))
            }
            Kind::Grid(count) => {
                ("Grid", ["TOP_LEFT", "BOTTOM_RIGHT"], format!("columns: {count}"))
            }
        };
        let align = [start, "CENTER", end, "STRETCH"][self.align];
        let [width, height] = self.size.map(|side| side.map_or("null".into(), |it| it.to_string()));
        let child = |Child { size: [width, height], grow }: &Child| {
            format!("Rect {{ width: {width}, height: {height}, grow: {grow} }}\n")
        };
        let children: String = self.children.iter().map(child).collect();
        format!(
            "var box = {class} {{ width: {width}, height: {height}, padding: ({across}, {down}), gap: {gap}
                align: {align}, {own}, content: [\n{children}] }}"
        )
    }

    fn style(&self) -> Style {
        let [width, height] = self.size.map(|side| side.map_or(auto(), |it| length(f32::from(it))));
        let [across, down] = self.padding.map(|side| length(f32::from(side)));
        let align = [AlignItems::START, AlignItems::CENTER, AlignItems::END, AlignItems::STRETCH]
            [self.align];
        let shared = Style {
            size: Size { width, height },
            padding: Rect { left: across, right: across, top: down, bottom: down },
            gap: length(f32::from(self.gap)),
            align_items: align,
            ..Style::default()
        };
        if let Kind::Grid(count) = self.kind {
            return Style {
                display: Display::Grid,
                grid_template_columns: std::vec![auto(); count.into()],
                justify_items: align,
                ..shared
            };
        }
        let justify = [
            JustifyContent::START,
            JustifyContent::CENTER,
            JustifyContent::END,
            JustifyContent::SPACE_BETWEEN,
        ];
        Style {
            flex_direction: if self.kind == Kind::Row {
                FlexDirection::Row
            } else {
                FlexDirection::Column
            },
            flex_wrap: if self.wraps { FlexWrap::Wrap } else { FlexWrap::NoWrap },
            justify_content: justify[self.justify],
            ..shared
        }
    }

    /// The box of the whole, and then those of the children.
    fn boxes_in_css(&self) -> Vec<[f32; 4]> {
        let mut tree: TaffyTree<[u16; 2]> = TaffyTree::new();
        tree.disable_rounding();
        // A size of its content can be stretched, and one in its style cannot.
        let leaf = |child: &Child| {
            let style =
                Style { flex_grow: child.grow.into(), flex_shrink: 0.0, ..Style::default() };
            tree.new_leaf_with_context(style, child.size).unwrap()
        };
        let children: Vec<NodeId> = self.children.iter().map(leaf).collect();
        let root = tree.new_with_children(self.style(), &children).unwrap();
        tree.compute_layout_with_measure(root, Size::MAX_CONTENT, |inputs, _, size, style| {
            let [width, height] = size.copied().unwrap_or_default().map(f32::from);
            let measure = |known: Size<Option<f32>>, _| known.unwrap_or(Size { width, height });
            taffy::compute_leaf_layout(inputs, style, |_, _| 0.0, measure)
        })
        .unwrap();
        let all = [root].into_iter().chain(children).map(|node| tree.layout(node).unwrap());
        all.map(|it| [it.location.x, it.location.y, it.size.width, it.size.height]).collect()
    }
}

#[test]
fn every_box_is_where_taffy_puts_it() {
    property(500, layouts(), |layout| {
        let script = layout.script();
        let mut animation = Animation::from_source(&script).unwrap();
        let children = (0..).map(|index| format!("box.content[{index}]"));
        let nodes = ["box".to_owned()].into_iter().chain(children);
        for (node, expected) in nodes.zip(layout.boxes_in_css()) {
            let found = ["x", "y", "width", "height"].map(|part| {
                animation.value(&format!("{node}.bounds.{part}")).unwrap().as_number().unwrap()
            });
            let is_near = found.iter().zip(expected).all(|(a, b)| (a - f64::from(b)).abs() < 1e-3);
            assert!(is_near, "{node} is at {found:?}, not {expected:?}:\n{script}");
        }
    });
}
