//! What a web page loads only when a script needs it.

/// `part!(maths, typeset as fn(&str) -> Typeset)` is that function or constant. In the web build, the
/// code and data that can be reached in no other way are in the file of that part, which is fetched here.
#[cfg(not(anim_web))]
macro_rules! part {
    ($part:ident, $item:path as $type:ty) => {{
        let item: $type = $item;
        item
    }};
}

#[cfg(anim_web)]
macro_rules! part {
    ($part:ident, $item:path as $type:ty) => {{
        #[wasm_split_helpers::wasm_split($part)]
        fn item_of_a_part() -> $type {
            $item
        }
        $crate::base::parts::at_once(item_of_a_part())
    }};
}

pub(crate) use part;

/// A worker waits for its files, so a part is there by the second poll.
#[cfg(anim_web)]
pub fn at_once<T>(loading: impl Future<Output = T>) -> T {
    use std::task::{Context, Poll, Waker};
    let mut loading = std::pin::pin!(loading);
    loop {
        if let Poll::Ready(item) = loading.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return item;
        }
    }
}
