//! An instance serves one task, so it holds one value between the host's calls.

use std::cell::RefCell;

thread_local!(static RUNNING: RefCell<Option<Box<dyn std::any::Any>>> = const { RefCell::new(None) });

pub(crate) fn keep<P: 'static>(plugin: P) {
    RUNNING.set(Some(Box::new(plugin)));
}

pub(crate) fn kept<P: 'static, T>(call: impl FnOnce(&mut P) -> T) -> T {
    RUNNING.with_borrow_mut(|running| {
        call(running.as_mut().and_then(|any| any.downcast_mut()).expect("started"))
    })
}
