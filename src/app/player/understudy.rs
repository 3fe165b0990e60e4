//! A silent copy of the run, on a thread of its own, that takes orders.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::base::diagnostic::Failure;
use crate::runtime::{Replay, RunConfig};

/// With no thread, or after an error, orders go nowhere, and the run itself takes the long way.
pub struct Understudy<Order> {
    orders: Sender<Order>,
    interrupt: Arc<AtomicBool>,
}

/// The orders of an [`Understudy`]. One that has been overtaken by another is left out.
pub struct Orders<Order>(Receiver<Order>);

impl<Order: Send + 'static> Understudy<Order> {
    pub fn start(
        config: &RunConfig,
        obey: impl FnOnce(Replay, Orders<Order>) -> Result<(), Failure> + Send + 'static,
    ) -> Understudy<Order> {
        let mut config = config.unheard();
        let interrupt = Arc::<AtomicBool>::default();
        config.settings.interrupt = interrupt.clone();
        let (orders, queue) = channel();
        let _ = std::thread::Builder::new()
            .spawn(move || drop(obey(Replay::new(config, None), Orders(queue))));
        Understudy { orders, interrupt }
    }

    pub fn order(&self, order: Order) {
        let _ = self.orders.send(order);
    }
}

impl<Order> Drop for Understudy<Order> {
    fn drop(&mut self) {
        self.interrupt.store(true, Ordering::Relaxed);
    }
}

impl<Order> Iterator for Orders<Order> {
    type Item = Order;

    fn next(&mut self) -> Option<Order> {
        let first = self.0.recv().ok()?;
        Some(self.0.try_iter().last().unwrap_or(first))
    }
}
