//! The module's exports and imports. `engine/core.ts` is the other side.
//!
//! The host writes a request into the buffer that `input` gives, and calls `run`. Replies come back through `reply`.

mod calls;
mod failure;

use std::cell::RefCell;
use std::time::Duration;

use idaten::{Book, SyncEngine, SyncUsi, Timer};
use serde_json::{Value, json};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn now_ms() -> f64;
    safe fn wants_stop() -> bool;
    /// The host copies this much JSON before it returns.
    safe fn reply(start: *const u8, length: usize);
}

struct Host;

impl Timer for Host {
    fn now(&self) -> Duration {
        Duration::from_secs_f64(now_ms() / 1000.0)
    }

    fn wants_stop(&self) -> bool {
        wants_stop()
    }
}

thread_local! {
    // Each instance of the module has its own memory, and so its own engine.
    static USI: RefCell<SyncUsi> = RefCell::new(SyncUsi::new(engine()));
    static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn engine() -> SyncEngine {
    let mut engine = SyncEngine::new(Host);
    engine.set_book(Some(Book::built_in()));
    engine
}

fn send(message: &Value) {
    let text = message.to_string();
    reply(text.as_ptr(), text.len());
}

/// Room for a request, or null if there is no memory for it.
#[unsafe(no_mangle)]
extern "C" fn input(length: usize) -> *mut u8 {
    INPUT.with_borrow_mut(|input| {
        if input.try_reserve_exact(length).is_err() {
            return std::ptr::null_mut();
        }
        input.resize(length, 0);
        input.as_mut_ptr()
    })
}

/// Carries out the request: this many bytes of JSON, and then the bytes of any file.
#[unsafe(no_mangle)]
extern "C" fn run(json_length: usize) {
    let input = INPUT.take();
    let (request, file) = input.split_at(json_length);
    let call = serde_json::from_slice(request).map_err(failure::Failure::other);
    match call.and_then(|call| USI.with_borrow_mut(|usi| calls::answer(call, file, usi, &mut send))) {
        Ok(result) => send(&json!({ "result": result })),
        Err(failure) => send(&json!({ "failure": failure })),
    }
}
