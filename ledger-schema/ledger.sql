-- A cairn ledger, format 1. README.md, beside this file, says what the columns hold.

PRAGMA application_id = 1667330670; -- "carn" in ASCII
PRAGMA user_version = 1;

CREATE TABLE events (
    number    INTEGER PRIMARY KEY, -- from 0, with no gaps
    body      TEXT NOT NULL,       -- canonical JSON; these bytes are what is hashed and signed
    signature TEXT NOT NULL        -- armoured SSHSIG, in the namespace cairn-event
) STRICT;

CREATE TABLE blobs (
    hash TEXT PRIMARY KEY NOT NULL, -- SHA-256 of the plain bytes, in lower-case hex
    size INTEGER NOT NULL,          -- of the plain bytes
    data BLOB NOT NULL              -- a zlib stream
) STRICT;

-- These guard against accidents. Against intent there are the hashes and signatures.
CREATE TRIGGER events_no_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END;

CREATE TRIGGER events_no_delete BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END;

CREATE TRIGGER blobs_no_update BEFORE UPDATE ON blobs
BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END;

CREATE TRIGGER blobs_no_delete BEFORE DELETE ON blobs
BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END;

-- INSERT OR REPLACE removes a row without firing a DELETE trigger.
CREATE TRIGGER events_in_order BEFORE INSERT ON events
WHEN NEW.number IS NOT (SELECT coalesce(max(number) + 1, 0) FROM events)
BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END;

CREATE TRIGGER blobs_once BEFORE INSERT ON blobs
WHEN EXISTS (SELECT 1 FROM blobs WHERE hash = NEW.hash)
BEGIN SELECT RAISE(ABORT, 'a ledger is append-only'); END;
