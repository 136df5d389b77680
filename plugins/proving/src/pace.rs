//! Lets a search be written as plain loops, and still stop after any amount of work.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// Counts the work of one search in *ticks*, each about one visit to a clause or a node.
#[derive(Clone, Default)]
pub struct Pace(Rc<Meter>);

#[derive(Default)]
struct Meter {
    spent: Cell<u64>,
    until: Cell<u64>,
}

impl Pace {
    /// The pace of a search that never waits.
    pub fn endless() -> Pace {
        Pace(Rc::new(Meter { spent: Cell::new(0), until: Cell::new(u64::MAX) }))
    }

    pub fn spent(&self) -> u64 {
        self.0.spent.get()
    }

    pub fn charge(&self, ticks: usize) {
        self.0.spent.set(self.spent() + ticks as u64);
    }

    /// Counts work, and waits for the next step if this one's is used up.
    pub async fn spend(&self, ticks: usize) {
        self.charge(ticks);
        poll_fn(|_| if self.spent() < self.0.until.get() { Poll::Ready(()) } else { Poll::Pending }).await
    }

    /// Gives up a part of the search once that has had so many ticks.
    pub async fn within<T>(&self, ticks: u64, part: impl Future<Output = T>) -> Option<T> {
        let (until, mut part) = (self.spent() + ticks, pin!(part));
        poll_fn(
            |context| {
                if self.spent() > until { Poll::Ready(None) } else { part.as_mut().poll(context).map(Some) }
            },
        )
        .await
    }
}

/// A search that goes on in steps.
pub struct Paced<'s, T> {
    pace: Pace,
    search: Pin<Box<dyn Future<Output = T> + 's>>,
}

impl<'s, T> Paced<'s, T> {
    pub fn new<F: Future<Output = T> + 's>(search: impl FnOnce(Pace) -> F) -> Paced<'s, T> {
        let pace = Pace::default();
        Paced { search: Box::pin(search(pace.clone())), pace }
    }

    pub fn spent(&self) -> u64 {
        self.pace.spent()
    }

    /// Goes on for about so many ticks. Once it has given its result, it must not be called again.
    pub fn advance(&mut self, ticks: u64) -> Option<T> {
        self.pace.0.until.set(self.spent() + ticks);
        match self.search.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Some(result),
            Poll::Pending => None,
        }
    }
}
