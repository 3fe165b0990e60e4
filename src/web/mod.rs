//! The engine as a web worker sees it. The TypeScript beside this is the worker, the player element
//! and the playground; `worker/protocol.ts` has the shapes of all that these functions give.

mod editing;
mod exporting;
mod files;
mod problems;
mod run;
mod values;

use wasm_bindgen::prelude::wasm_bindgen;

use crate::base::diagnostic::{Cause, Diagnostic, Fallible};
use crate::base::{browser, memory};

/// A quarter of what WebAssembly can address, since a vector that grows is there twice.
const MEMORY_BYTES: u64 = 1 << 30;

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| browser::note_panic(&panic.to_string())));
    memory::set_limit(check_memory);
}

/// Whether the engine is too near its limit to be used again.
#[wasm_bindgen(js_name = isOutOfMemory)]
pub fn is_out_of_memory() -> bool {
    check_memory(MEMORY_BYTES / 4, 0).is_err()
}

/// Memory is never handed back, so this is the most that has been in use.
fn check_memory(more: u64, _threads: usize) -> Fallible<()> {
    const PAGE: u64 = 1 << 16;
    if (core::arch::wasm32::memory_size::<0>() as u64 * PAGE).saturating_add(more) <= MEMORY_BYTES {
        return Ok(());
    }
    let limit = crate::base::number::grouped(MEMORY_BYTES >> 20);
    Err(Diagnostic::error(format!("this is over the limit of {limit} MB of memory in a web page"))
        .caused_by(Cause::OutOfMemory)
        .help("look for something that grows without end"))
}
