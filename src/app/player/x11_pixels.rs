//! Hands pixels to a local X server in shared memory. minifb copies them, and sends them through its socket.

use std::error::Error;
use std::fs::File;

use memmap2::MmapMut;
use rustix::fs::{MemfdFlags, memfd_create};
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::Event;
use x11rb::protocol::shm::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt, CreateGCAux, ImageFormat};
use x11rb::rust_connection::RustConnection;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// That of `0RGB`.
const DEPTH: u8 = 24;

pub struct SharedPixels {
    connection: RustConnection,
    window: u32,
    context: u32,
    segment: u32,
    memory: Option<MmapMut>,
}

impl SharedPixels {
    pub fn new(window: u32) -> Outcome<SharedPixels> {
        let (connection, _) = x11rb::connect(None)?;
        let context = connection.generate_id()?;
        let segment = connection.generate_id()?;
        connection.create_gc(context, window, &CreateGCAux::new())?.check()?;
        Ok(SharedPixels { connection, window, context, segment, memory: None })
    }

    /// It fails if the server is on another machine, or the window has another depth.
    pub fn show(&mut self, pixels: &[u32], (width, height): (usize, usize)) -> Outcome<()> {
        let bytes = bytemuck::cast_slice(pixels);
        // The server answers once it has read the last frame.
        self.connection.get_input_focus()?.reply()?;
        if let Some(Event::Error(error)) = self.connection.poll_for_event()? {
            return Err(ReplyError::from(error).into());
        }
        let is_new = self.memory.as_ref().is_none_or(|memory| memory.len() < bytes.len());
        let memory = match self.memory.take() {
            Some(memory) if !is_new => memory,
            old => self.attach(bytes.len(), old.is_some())?,
        };
        self.memory.insert(memory)[..bytes.len()].copy_from_slice(bytes);
        let (width, height) = (width as u16, height as u16);
        let format = ImageFormat::Z_PIXMAP.into();
        #[rustfmt::skip]
        let request = self.connection.shm_put_image(
            self.window, self.context, width, height, 0, 0, width, height, 0, 0, DEPTH, format, false, self.segment, 0,
        )?;
        // What has worked once need not be waited for.
        if is_new { Ok(request.check()?) } else { Ok(self.connection.flush()?) }
    }

    fn attach(&self, length: usize, replaces: bool) -> Outcome<MmapMut> {
        if replaces {
            self.connection.shm_detach(self.segment)?;
        }
        let file = File::from(memfd_create("anim", MemfdFlags::CLOEXEC)?);
        file.set_len(length as u64)?;
        // Writing to the file instead takes 4 ms for a frame of 1080p.
        #[expect(unsafe_code, reason = "the file has no name, and the server only reads it")]
        let memory = unsafe { MmapMut::map_mut(&file)? };
        self.connection.shm_attach_fd(self.segment, file, true)?.check()?;
        Ok(memory)
    }
}
