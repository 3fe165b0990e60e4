//! Asks whether there is memory for more. Until a limit is set, there always is.

use std::sync::OnceLock;

use super::diagnostic::Fallible;

/// Fails if the process has too much memory, or would have with so many more bytes and threads.
pub type Limit = fn(u64, usize) -> Fallible<()>;

static LIMIT: OnceLock<Limit> = OnceLock::new();

pub fn set_limit(limit: Limit) {
    LIMIT.get_or_init(|| limit);
}

/// It may take some microseconds.
pub fn check(more: u64) -> Fallible<()> {
    check_with_threads(more, 0)
}

pub fn check_with_threads(more: u64, threads: usize) -> Fallible<()> {
    LIMIT.get().map_or(Ok(()), |limit| limit(more, threads))
}

/// Hands freed memory back to the system. glibc keeps it in the heap of the thread that took it,
/// so that without this the slide show of `cargo bench -- images` takes 30% more.
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        #[expect(unsafe_code, reason = "it takes no pointer, and may be called from any thread")]
        unsafe extern "C" {
            safe fn malloc_trim(spare_bytes: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// As on x86-64, and on most other systems that have them.
pub const HUGE_PAGE: usize = 2 << 20;

/// Asks for the largest pages for memory that has not been touched yet. Without them, `photos` of
/// `cargo bench -- draw` takes a fifth longer, and `ball` two thirds.
pub fn prefer_huge_pages(bytes: &mut [u8]) {
    let skipped = bytes.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
    let pages = bytes.get_mut(skipped..).unwrap_or_default().as_chunks_mut::<HUGE_PAGE>().0;
    if !pages.is_empty() {
        #[cfg(target_os = "linux")]
        #[expect(unsafe_code, reason = "the pages are borrowed, and this advice changes no byte")]
        let _ = unsafe {
            let advice = rustix::mm::Advice::LinuxHugepage;
            rustix::mm::madvise(pages.as_mut_ptr().cast(), size_of_val(pages), advice)
        };
    }
}

pub fn zeroed_in_huge_pages(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    prefer_huge_pages(&mut bytes);
    bytes
}

/// Adds up what small pieces of work are about to take, and checks whenever that comes to much.
#[derive(Default)]
pub struct Meter(usize);

impl Meter {
    #[inline]
    pub fn take(&mut self, bytes: usize) -> Fallible<()> {
        self.0 = self.0.saturating_add(bytes);
        if self.0 < 8 << 20 { Ok(()) } else { check(std::mem::take(&mut self.0) as u64) }
    }
}
