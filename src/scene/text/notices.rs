//! The licences of the fonts, grammars and themes that are built in.

pub fn notices() -> String {
    format!(
        "{}\n{}",
        include_str!("fonts/NOTICES.md"),
        two_face::acknowledgement::listing().to_md()
    )
}
