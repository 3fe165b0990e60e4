//! `ffmpeg` and `ffprobe` as child processes.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::io::files::{self, LazyFile};

/// Those that hold their own data. A playlist or a concat file, under whatever name, would lead to others.
const CONTAINERS: &str =
    "mov,matroska,avi,mpegts,mpeg,ogg,flv,asf,mxf,nut,wav,w64,flac,mp3,aac,ac3,eac3,aiff,caf,amr";

/// It is stopped when this is dropped.
pub struct Process {
    child: Child,
    complaints: File,
}

/// How a process ended.
pub struct Ending {
    /// Its status, unless that is success.
    pub failure: Option<String>,
    pub said: String,
}

/// Without the prefix, a folder such as `a:b` would be read as a protocol.
pub fn file_argument(path: &Path) -> OsString {
    let mut file = OsString::from("file:");
    file.push(path);
    file
}

pub fn temporary_file_error(error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write a temporary file: {}", files::reason(error)))
}

fn cannot_run(program: &str, purpose: &str, error: &io::Error) -> Diagnostic {
    if error.kind() != io::ErrorKind::NotFound {
        return Diagnostic::error(format!("cannot run `{program}`: {}", files::reason(error)));
    }
    Diagnostic::error(format!(
        "{purpose} needs the program `{program}`, which is not installed or not on the PATH"
    ))
    .help("install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`; GIF, APNG, PNG, WAV and MP3 need nothing")
}

impl Process {
    /// It takes its input from a pipe.
    pub fn encoding(arguments: &[OsString]) -> Fallible<Process> {
        let mut command = Command::new("ffmpeg");
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null());
        Process::start(command, "video")
    }

    /// `program` reads `file` and no other, and writes to a pipe. The options are split at spaces.
    pub fn reading(program: &str, file: &LazyFile, before: &str, after: &str) -> Fallible<Process> {
        let mut command = Command::new(program);
        command
            .args(["-v", "error", "-protocol_whitelist", "file", "-format_whitelist", CONTAINERS])
            .args(before.split_whitespace())
            .arg("-i")
            .arg(file_argument(file.path_on_disk()?))
            .args(after.split_whitespace())
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        // A Ctrl-C in the REPL is not meant for it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Process::start(command, &format!("`{}`", file.name()))
    }

    fn start(mut command: Command, purpose: &str) -> Fallible<Process> {
        let program = command.get_program().display().to_string();
        let log = tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file)));
        let (log, complaints) = log.map_err(|error| temporary_file_error(&error))?;
        let child =
            command.stderr(log).spawn().map_err(|error| cannot_run(&program, purpose, &error))?;
        // The usual 64 kB makes the two processes take turns many times for each frame.
        #[cfg(target_os = "linux")]
        {
            let _ = child.stdin.as_ref().map(|it| rustix::pipe::fcntl_setpipe_size(it, 1 << 20));
            let _ = child.stdout.as_ref().map(|it| rustix::pipe::fcntl_setpipe_size(it, 1 << 20));
        }
        Ok(Process { child, complaints })
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let pipe = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        io::Write::write_all(pipe, bytes)
    }

    /// Ends its input, and waits for it.
    pub fn end(&mut self) -> Ending {
        const MOST_SAID: u64 = 1 << 16;
        self.child.stdin = None;
        self.child.stdout = None;
        let failure = match self.child.wait() {
            Ok(status) => (!status.success()).then(|| status.to_string()),
            Err(error) => Some(files::reason(&error)),
        };
        let mut said = Vec::new();
        let _ = self.complaints.rewind();
        let _ = (&self.complaints).take(MOST_SAID).read_to_end(&mut said);
        Ending { failure, said: String::from_utf8_lossy(&said).into() }
    }
}

impl Read for Process {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.child.stdout.as_mut().map_or(Ok(0), |pipe| pipe.read(bytes))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Ending {
    /// ffmpeg says so, and ends with success.
    pub fn is_cut_short(&self) -> bool {
        ["partial file", "ended prematurely"].iter().any(|it| self.said.contains(it))
    }

    /// Its first complaint, without the addresses and the path that begin such lines.
    pub fn reason(&self) -> String {
        if self.is_cut_short() {
            return "it is cut short".into();
        }
        let line = self.said.lines().find(|line| !line.trim().is_empty());
        let line = line.map(|line| line.rsplit("] ").next().unwrap_or(line));
        let line = line.map(|line| match line.starts_with("file:") {
            true => line.rsplit(": ").next().unwrap_or(line),
            false => line,
        });
        line.or(self.failure.as_deref()).unwrap_or("it ends too soon").trim().into()
    }
}

/// What `ffmpeg` prints of itself. Nothing, if it cannot be run.
pub fn answer(question: &[&str]) -> String {
    let output = Command::new("ffmpeg").arg("-hide_banner").args(question).output();
    output.map(|it| String::from_utf8_lossy(&it.stdout).into()).unwrap_or_default()
}
