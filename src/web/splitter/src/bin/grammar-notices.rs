//! Prints the licences of the grammars and themes in the engine, which their crate has only as packed data.

fn main() {
    println!("{}", two_face::acknowledgement::listing().to_md());
}
