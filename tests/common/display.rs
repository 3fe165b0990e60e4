//! A screen of its own under Xvfb, driven with xdotool and read from the server's frame buffer.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};

use super::{Folder, anim, eventually, words};

pub const PROGRAMS: [&str; 2] = ["Xvfb", "xdotool"];

/// Is killed when it is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn status(&mut self) -> Option<i32> {
        eventually("the program ends", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Xvfb removes its socket only if it is asked nicely.
        let _ = Command::new("kill").arg(self.0.id().to_string()).stderr(Stdio::null()).status();
        let _ = self.0.wait();
    }
}

pub struct Display {
    pub name: String,
    _server: Running,
    folder: tempfile::TempDir,
}

pub struct FrameBuffer {
    file: File,
    start: usize,
    width: usize,
}

pub struct Screenshot {
    width: usize,
    bgra: Vec<u8>,
}

impl Display {
    /// A window of the same size fills it.
    pub fn new(width: usize, height: usize) -> Display {
        Display::with_options(width, height, "")
    }

    pub fn with_options(width: usize, height: usize, options: &str) -> Display {
        let folder = tempfile::tempdir().unwrap();
        let arguments = [
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-nocursor",
            "-screen",
            "0",
            &format!("{width}x{height}x24"),
            "-fbdir",
        ];
        let mut server = Running(
            Command::new("Xvfb")
                .args(arguments)
                .arg(folder.path())
                .args(options.split_whitespace())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .expect("Xvfb did not start")
            .unwrap();
        Display { name: format!(":{number}"), _server: server, folder }
    }

    /// Its output goes to the files `stdout` and `stderr`.
    pub fn anim(&self, folder: &Folder, arguments: &str) -> Running {
        let log = |name| File::create(folder.path().join(name)).unwrap();
        Running(
            anim(folder.path())
                .args(words(arguments))
                .env("DISPLAY", &self.name)
                .stdout(log("stdout"))
                .stderr(log("stderr"))
                .spawn()
                .unwrap(),
        )
    }

    pub fn xdotool(&self, arguments: &str) {
        assert!(
            Command::new("xdotool")
                .args(words(arguments))
                .env("DISPLAY", &self.name)
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn screenshot(&self) -> Screenshot {
        let FrameBuffer { mut file, start, width } = self.frame_buffer();
        let mut dump = Vec::new();
        file.read_to_end(&mut dump).unwrap();
        Screenshot { width, bgra: dump.split_off(start) }
    }

    pub fn frame_buffer(&self) -> FrameBuffer {
        let file = File::open(self.folder.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(four_bytes(&file, 4 * index)) as usize;
        let [header_size, bytes_per_line, colors] = [0, 12, 19].map(field);
        FrameBuffer { file, start: header_size + 12 * colors, width: bytes_per_line / 4 }
    }

    #[track_caller]
    pub fn shows(&self, x: usize, y: usize, color: u32) {
        eventually(&format!("({x}, {y}) is #{color:06x}"), || {
            (self.frame_buffer().at(x, y) == color).then_some(())
        });
    }
}

fn four_bytes(file: &File, offset: usize) -> [u8; 4] {
    let mut bytes = [0; 4];
    file.read_exact_at(&mut bytes, offset as u64).unwrap();
    bytes
}

impl FrameBuffer {
    /// `0xRRGGBB`, as it is now.
    pub fn at(&self, x: usize, y: usize) -> u32 {
        u32::from_le_bytes(four_bytes(&self.file, self.start + 4 * (y * self.width + x)))
            & 0xff_ffff
    }
}

impl Screenshot {
    /// `0xRRGGBB`.
    pub fn at(&self, x: usize, y: usize) -> u32 {
        u32::from_le_bytes(self.bgra.as_chunks().0[y * self.width + x]) & 0xff_ffff
    }

    /// The first x in a row that has this colour.
    pub fn find(&self, y: usize, color: u32) -> Option<usize> {
        (0..self.width).find(|&x| self.at(x, y) == color)
    }
}
