//! What the player writes: edits of the script, and screenshots.

use std::path::{Path, PathBuf};

use super::Player;
use crate::export;
use crate::ide::editing::Edit;
use crate::io::atomic;
use crate::io::patch::Patch;
use crate::raster::{Canvas, Rasterizer};

impl Player {
    /// The file is then reloaded, as after any other save.
    pub(super) fn edit(&mut self, edit: &Edit) {
        let name = &edit.source.name;
        if !self.watch.files.is_watching(Path::new(name)) {
            return self.state.refuse_edit(&format!("it was written in {name}, and not in a file"));
        }
        if self.state.is_broken() {
            return self.state.refuse_edit("mend the error in the script first");
        }
        match Patch::apply(Path::new(name), &edit.source, &edit.changes) {
            Ok(patch) => {
                self.patches.push((patch, edit.summary.clone()));
                self.is_patch_on_trial = true;
                self.watch.expect_change();
                self.state.tell(edit.summary.clone(), false);
            }
            Err(error) => self.state.refuse_edit(&error.message),
        }
    }

    /// An edit that breaks the script is taken back.
    pub(super) fn end_trial(&mut self, has_failed: bool) {
        let is_to_blame = std::mem::take(&mut self.is_patch_on_trial) && has_failed;
        if self.patches.pop_if(|last| is_to_blame && last.0.undo().is_ok()).is_some() {
            self.watch.expect_change();
            self.state.refuse_edit("the script would no longer run");
        }
    }

    pub(super) fn undo(&mut self) {
        self.is_patch_on_trial = false;
        match self.patches.last().map(|(patch, summary)| patch.undo().map(|()| summary.clone())) {
            None => self.state.tell("there is no edit to undo".into(), false),
            Some(Err(error)) => self.state.refuse_edit(&error.message),
            Some(Ok(summary)) => {
                self.patches.pop();
                self.watch.expect_change();
                self.state.tell(format!("undid {summary}"), false);
            }
        }
    }

    /// At the stage's own size, under a name that is not taken.
    pub(super) fn screenshot(&mut self) {
        let picture = self.state.screen.picture();
        let mut canvas =
            Canvas::new(picture.size.width.round() as usize, picture.size.height.round() as usize);
        let drawn = Rasterizer::default().draw(picture, &mut canvas);
        let stem = self.script.as_ref().and_then(|path| path.file_stem());
        let stem = stem.map_or("anim".into(), |stem| stem.to_string_lossy());
        let mut names = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.png")));
        let path = names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        match drawn
            .and_then(|()| export::png_bytes(&canvas))
            .and_then(|bytes| atomic::write_file(&path, &bytes))
        {
            Ok(()) => self.state.tell(format!("saved {}", path.display()), false),
            Err(error) => self.state.tell(error.message.clone(), true),
        }
    }
}
