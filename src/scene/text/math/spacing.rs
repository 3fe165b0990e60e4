//! Where RaTeX's spacing is not LaTeX's. It takes what is in a `\color` for one ordinary symbol, so that a
//! red `+` would lose its room, and it leaves room around a fraction.

use ratex_parser::ParseNode;
use ratex_parser::parse_node::AtomFamily;

/// Puts each fraction in a group, and gives each coloured node a colour of its own, inside its own class.
/// It notes the names of the colours.
pub fn mend(nodes: &mut Vec<ParseNode>, colors: &mut Vec<String>) {
    for mut node in std::mem::take(nodes) {
        descend(&mut node, colors);
        let ParseNode::Color { mode, color, body, .. } = node else {
            nodes.push(match node {
                ParseNode::GenFrac { mode, .. } => {
                    ParseNode::OrdGroup { mode, body: vec![node], semisimple: None, loc: None }
                }
                _ => node,
            });
            continue;
        };
        colors.push(color.clone());
        nodes.extend(body.into_iter().map(|part| {
            if matches!(
                part,
                ParseNode::Kern { .. } | ParseNode::SpacingNode { .. } | ParseNode::Cr { .. }
            ) {
                return part;
            }
            let class = class_of(&part);
            let colored =
                ParseNode::Color { mode, color: color.clone(), body: vec![part], loc: None };
            match class {
                Some(mclass) => ParseNode::MClass {
                    mode,
                    mclass,
                    body: vec![colored],
                    is_character_box: false,
                    loc: None,
                },
                None => colored,
            }
        }));
    }
}

fn class_of(node: &ParseNode) -> Option<String> {
    let class = match node {
        ParseNode::Atom { family, .. } => match family {
            AtomFamily::Bin => "mbin",
            AtomFamily::Rel => "mrel",
            AtomFamily::Open => "mopen",
            AtomFamily::Close => "mclose",
            AtomFamily::Punct => "mpunct",
            AtomFamily::Inner => "minner",
        },
        ParseNode::Op { .. } | ParseNode::OperatorName { .. } => "mop",
        ParseNode::XArrow { .. } => "mrel",
        ParseNode::LeftRight { .. } => "minner",
        ParseNode::MClass { mclass, .. } | ParseNode::DelimSizing { mclass, .. } => mclass,
        ParseNode::SupSub { base, .. } => return class_of(base.as_ref()?),
        ParseNode::HtmlMathMl { html, .. } => return class_of(html.first()?),
        _ => return None,
    };
    Some(class.into())
}

fn descend(node: &mut ParseNode, colors: &mut Vec<String>) {
    use ParseNode::*;
    match node {
        OrdGroup { body, .. }
        | Color { body, .. }
        | Styling { body, .. }
        | Sizing { body, .. }
        | LeftRight { body, .. }
        | MClass { body, .. }
        | Tag { body, .. } => mend(body, colors),
        SupSub { base, sup, sub, .. } => {
            [base, sup, sub].into_iter().flatten().for_each(|it| descend(it, colors))
        }
        GenFrac { numer, denom, .. } => {
            [numer, denom].into_iter().for_each(|it| descend(it, colors))
        }
        Sqrt { body, .. }
        | Font { body, .. }
        | Overline { body, .. }
        | Underline { body, .. }
        | XArrow { body, .. }
        | Accent { base: body, .. }
        | AccentUnder { base: body, .. }
        | HorizBrace { base: body, .. } => descend(body, colors),
        Enclose { body, background_color, border_color, .. } => {
            colors.extend(background_color.iter().chain(border_color.iter()).cloned());
            descend(body, colors);
        }
        // Words have no spacing to mend, but may have colours.
        Text { body, .. } | OperatorName { body, .. } => mend(&mut body.clone(), colors),
        Array { body, .. } => body.iter_mut().flatten().for_each(|it| descend(it, colors)),
        _ => {}
    }
}
