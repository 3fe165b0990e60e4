//! Reads the parameters for which the protocol's types alone are too strict, or too lax.

use gen_lsp_types::{ClientCapabilities, DidChangeTextDocumentParams, InitializeParams, Range};
use serde_json::{Result, Value, from_value};

/// A capability that cannot be read counts as absent, and costs the editor none of the others.
/// Editors that are set up in Lua write an empty table as `[]` or `{}`, whichever was meant.
pub fn initialize(mut params: Value) -> Result<InitializeParams> {
    if let Some(capabilities) = params.get_mut("capabilities") {
        drop_unreadable(capabilities, &|whole| from_value::<ClientCapabilities>(whole).is_ok());
    }
    from_value(params)
}

fn drop_unreadable(part: &mut Value, is_readable: &dyn Fn(Value) -> bool) {
    if part.as_array().is_some_and(Vec::is_empty) && !is_readable(part.clone()) {
        *part = Value::Object(Default::default());
    }
    if is_readable(part.clone()) {
        return;
    }
    let Value::Object(fields) = part else { return };
    fields.retain(|name, field| {
        let is_readable_alone = |field| is_readable(Value::from_iter([(name.clone(), field)]));
        drop_unreadable(field, &is_readable_alone);
        is_readable_alone(field.clone())
    });
}

/// By its type, a change with a malformed range would pass for the whole new text.
pub fn did_change(params: Value) -> Result<DidChangeTextDocumentParams> {
    for change in params["contentChanges"].as_array().into_iter().flatten() {
        from_value::<Option<Range>>(change["range"].clone())?;
        from_value::<Option<u32>>(change["rangeLength"].clone())?;
    }
    from_value(params)
}
