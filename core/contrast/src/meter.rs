//! Counts work in gates, and pauses a computation when its allowance is spent.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

#[derive(Default)]
pub struct Meter {
    spent: Cell<u64>,
    /// The count at which to pause, if there is one.
    limit: Cell<Option<u64>>,
}

impl Meter {
    /// The gates that have been computed.
    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub async fn spend(&self, gates: usize) {
        self.spent.set(self.spent() + gates as u64);
        let is_spent = || self.limit.get().is_some_and(|limit| self.spent() > limit);
        poll_fn(|_| if is_spent() { Poll::Pending } else { Poll::Ready(()) }).await;
    }

    /// Lets a computation go on for about this many gates, and gives its result if it has ended.
    pub fn allow<T>(&self, gates: u64, work: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
        self.limit.set(Some(self.spent() + gates));
        work.poll(&mut Context::from_waker(Waker::noop()))
    }
}
