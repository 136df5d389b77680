//! Stores rows in batches, on a thread of its own.
//!
//! A commit waits for the disk several times, and for every reader to leave. Neither may hold up a hunt, which has
//! hundreds of events a second.

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use crate::blob::{self, Packed};
use crate::{Error, Hash, database};

/// How long a row waits for others to share its commit. Readers have the file for that time.
const BATCH_DELAY: Duration = Duration::from_millis(200);
/// How long one attempt waits for readers to leave. It keeps new ones out meanwhile.
const ATTEMPT: Duration = Duration::from_millis(250);
/// How long a writer that is dropped tries to store its last rows.
const LAST_FLUSH: Duration = Duration::from_secs(10);
const UNPOISONED: &str = "nothing panics while it is locked";

#[derive(Debug)]
pub(crate) enum Row {
    Blob(Packed),
    Event { number: u64, body: String, signature: String },
}

#[derive(Debug)]
pub(crate) struct Committer {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Debug)]
struct Shared {
    database: Mutex<Connection>,
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct Queue {
    /// The rows that are not stored yet.
    rows: Vec<Arc<Row>>,
    is_awaited: bool,
    is_closed: bool,
    /// The error of a failed commit. Nothing is stored after one.
    failure: Option<String>,
}

impl Committer {
    pub fn start(database: Connection) -> Result<Committer, Error> {
        database.busy_timeout(ATTEMPT)?;
        let (queue, changed) = Default::default();
        let shared = Arc::new(Shared { database: Mutex::new(database), queue, changed });
        let own = shared.clone();
        let thread = std::thread::Builder::new().spawn(move || own.run());
        Ok(Committer { shared, thread: Some(thread.map_err(|cause| Error::Unstored(cause.to_string()))?) })
    }

    pub fn push(&self, row: Row) -> Result<(), Error> {
        let mut queue = self.shared.queue();
        queue.check()?;
        queue.rows.push(Arc::new(row));
        if queue.rows.len() == 1 {
            self.shared.changed.notify_all();
        }
        Ok(())
    }

    /// The number of the first event that is not stored yet.
    pub fn first_waiting(&self) -> Option<u64> {
        self.shared.queue().rows.iter().find_map(|row| match **row {
            Row::Event { number, .. } => Some(number),
            Row::Blob(_) => None,
        })
    }

    /// Reads a blob, whether it is stored or still in the queue.
    pub fn blob(&self, hash: &Hash) -> Result<Vec<u8>, Error> {
        let waiting = self.shared.queue().rows.iter().find_map(|row| match &**row {
            Row::Blob(packed) if packed.hash == *hash => Some(packed.clone()),
            _ => None,
        });
        waiting.map_or_else(|| blob::select(&self.shared.database(), hash), Ok)?.unpack()
    }

    /// Waits up to `patience` for every row to be stored, and returns whether they were.
    pub fn flush(&self, patience: Duration) -> Result<bool, Error> {
        let mut queue = self.shared.queue();
        queue.is_awaited = !queue.rows.is_empty();
        self.shared.changed.notify_all();
        let is_busy = |queue: &mut Queue| !queue.rows.is_empty() && queue.failure.is_none();
        let (queue, _) = self.shared.changed.wait_timeout_while(queue, patience, is_busy).expect(UNPOISONED);
        queue.check().map(|()| queue.rows.is_empty())
    }
}

impl Drop for Committer {
    fn drop(&mut self) {
        let is_sound = self.flush(LAST_FLUSH).is_ok();
        self.shared.queue().is_closed = true;
        self.shared.changed.notify_all();
        self.thread.take().map(JoinHandle::join);
        // After a failure, the journal may be needed to undo half a commit.
        if is_sound {
            database::remove_journal(&self.shared.database()).ok();
        }
    }
}

impl Shared {
    fn run(&self) {
        while let Some(batch) = self.gather() {
            let outcome = store(&mut self.database(), &batch);
            let mut queue = self.queue();
            match outcome {
                Ok(()) => drop(queue.rows.drain(..batch.len())),
                // A reader is slow. The others get their turn before the next attempt.
                Err(cause) if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    queue.is_awaited = false
                }
                Err(cause) => queue.failure = Some(cause.to_string()),
            }
            queue.is_awaited &= !queue.rows.is_empty();
            self.changed.notify_all();
        }
    }

    /// The next batch, or `None` if there will be no more.
    fn gather(&self) -> Option<Vec<Arc<Row>>> {
        let is_idle = |queue: &mut Queue| queue.rows.is_empty() && !queue.is_closed;
        let queue = self.changed.wait_while(self.queue(), is_idle).expect(UNPOISONED);
        let can_wait = |queue: &mut Queue| !queue.is_awaited && !queue.is_closed;
        let (queue, _) = self.changed.wait_timeout_while(queue, BATCH_DELAY, can_wait).expect(UNPOISONED);
        (!queue.is_closed && queue.failure.is_none()).then(|| queue.rows.clone())
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect(UNPOISONED)
    }

    fn database(&self) -> MutexGuard<'_, Connection> {
        self.database.lock().expect(UNPOISONED)
    }
}

impl Queue {
    fn check(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), |cause| Err(Error::Unstored(cause)))
    }
}

fn store(database: &mut Connection, rows: &[Arc<Row>]) -> rusqlite::Result<()> {
    let transaction = database.transaction_with_behavior(TransactionBehavior::Exclusive)?;
    for row in rows {
        match &**row {
            Row::Blob(packed) => blob::insert(&transaction, packed)?,
            Row::Event { number, body, signature } => {
                let insert = "INSERT INTO events (number, body, signature) VALUES (?, ?, ?)";
                transaction.prepare_cached(insert)?.execute((*number as i64, body, signature))?;
            }
        }
    }
    transaction.commit()
}
