//! The Group node.

use crate::catalog::ClassInfo;
use crate::scene::attributes::CONTENT;
use crate::scene::descriptor::{Behavior, Container, Descriptor, Node, Pivot, describe};

pub static GROUP: ClassInfo = describe(&Descriptor {
    name: "Group",
    doc: "Nodes that move as one.",
    example: "Group { x: 100, content: [Circle { radius: 20 }, Rect { width: 40, height: 8 }] }",
    attributes: &[&[CONTENT]],
    validation: None,
    behavior: Behavior::Node(Node::Container(Container { pivot: Pivot::Origin, layout: None })),
});
