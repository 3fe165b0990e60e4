//! `anim-splitter ANIM.wasm FOLDER` writes the engine and its parts, and prints which files each part needs.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: anim-splitter ANIM.wasm FOLDER".into());
    };
    let whole = std::fs::read(input)?;
    let core = Path::new(folder).join("engine.wasm");
    let mut options = Options::new(&whole);
    options.output_dir = Path::new(folder);
    options.main_out_path = &core;
    options.link_name = "./parts.js";
    let files = BTreeMap::from_iter(transform(options)?.prefetch_map);

    let mut bindgen = Bindgen::new();
    bindgen.input_path(&core).web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.keep_lld_exports(true).remove_name_section(true).generate(folder)?;
    println!("{}", serde_json::to_string(&files)?);
    Ok(())
}
