//! The playground's downloads.

use js_sys::{Array, Function, Uint8Array};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::files;
use super::problems::problems;
use super::run::thrown;
use super::values::{self, object};
use crate::base::diagnostic::{Diagnostic, Failure};
use crate::base::parts::part;
use crate::base::source::Source;
use crate::export::{Format, Observer, Request, in_memory};
use crate::interpreter::Settings;
use crate::runtime::Replay;

struct Page {
    on_progress: Function,
    warnings: Vec<Failure>,
}

/// An `Exported`. `format` is a file's extension, `to` is in seconds, and `on_progress` gets a share from 0 to 1.
#[wasm_bindgen(js_name = exportAs)]
pub fn export_as(
    name: &str,
    text: &str,
    format: &str,
    to: Option<f64>,
    on_progress: Function,
) -> Result<JsValue, JsValue> {
    let format = thrown(Format::named(format).map_err(Diagnostic::error))?;
    let to = thrown(to.map(values::seconds).transpose())?;
    let request = Request { to, ..Request::new(name.into(), format) };
    let mut replay =
        Replay::new(files::config(Source::new(name, "", text), Settings::default()), None);
    let mut page = Page { on_progress, warnings: Vec::new() };
    type Export = fn(&mut Replay, &Request, &mut dyn Observer) -> Result<Vec<u8>, Failure>;
    let bytes =
        thrown(part!(export, in_memory::export as Export)(&mut replay, &request, &mut page))?;
    let warnings = page.warnings.iter().flat_map(|it| Array::from(&problems(it)));
    Ok(object(&[
        ("bytes", Uint8Array::from(&bytes[..]).into()),
        ("warnings", Array::from_iter(warnings).into()),
    ]))
}

impl Observer for Page {
    /// They are all about the command's flags.
    fn notice(&mut self, _: &str) {}

    fn warning(&mut self, warning: Failure) {
        self.warnings.push(warning);
    }

    fn progress(&mut self, done: u64, total: u64) {
        drop(self.on_progress.call1(&JsValue::NULL, &(done as f64 / total as f64).into()));
    }
}
