//! What the web build asks of the worker around it. `web/worker/host.ts` is the other side.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "anim:host")]
extern "C" {
    /// The length of a file below the script's folder, or nothing if it is not there.
    #[wasm_bindgen(catch, js_name = fileLength)]
    pub fn file_length(path: &str) -> Result<Option<f64>, wasm_bindgen::JsValue>;

    /// Of a file that has a length.
    #[wasm_bindgen(js_name = fileBytes)]
    pub fn file_bytes(path: &str) -> Vec<u8>;

    /// Nothing if the browser cannot decode it. Until it has tried this is a guess, and the work is then done again.
    #[wasm_bindgen(js_name = soundSeconds)]
    pub fn sound_seconds(path: &str) -> Option<f64>;

    /// Whether there is room for a few more calls, and for what they do.
    #[wasm_bindgen(js_name = hasStack)]
    pub fn has_stack() -> bool;

    #[wasm_bindgen(js_name = notePanic)]
    pub fn note_panic(message: &str);
}
