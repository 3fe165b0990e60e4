//! A whole document, as `anim fmt` would write it.

use gen_lsp_types::TextEdit;

use super::documents::View;
use crate::base::source::FileId;
use crate::syntax;

/// `None` if it has syntax errors, which are on show already.
pub fn edits(view: &View) -> Option<Vec<TextEdit>> {
    let text = &view.source.text;
    let new_text = syntax::format(text, FileId::default()).ok()?;
    let edit =
        (new_text != *text).then(|| TextEdit { range: view.lines.range(0..text.len()), new_text });
    Some(edit.into_iter().collect())
}
