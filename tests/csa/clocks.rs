//! Each kind of clock reaches the search. The exact figures are tested beside the code.

use crate::server::{BLACK, Client, Offer};

/// Each move is held as long as it may be, so a clock read in too large a unit would outlast the server's patience.
const SLOWEST: &str = "--option MinimumThinkingTime=3600000 --option USI_Ponder=false";

#[test]
fn each_clock_is_used_and_kept_to() {
    let client = Client::start(SLOWEST);
    let mut server = client.admit();
    for terms in [
        "BEGIN Time|Time_Unit:1sec|Total_Time:0|Byoyomi:1|END Time",
        "BEGIN Time|Total_Time:0|Byoyomi:0|Increment:1|END Time",
        "BEGIN Time|Total_Time:1|Least_Time_Per_Move:0|END Time",
        "BEGIN Time|Time_Unit:1msec|Total_Time:400|Byoyomi:600|END Time",
        "BEGIN Time|Byoyomi:2|Time_Roundup:YES|END Time",
        "BEGIN Time|Total_Time:0|Delay:1|END Time",
        "BEGIN Time+|Byoyomi:1|END Time+|BEGIN Time-|Time_Unit:1min|Byoyomi:60|END Time-",
        "",
    ] {
        server.send(&Offer { terms, ..BLACK }.text());
        assert_eq!(server.read(), "AGREE");
        let start = std::time::Instant::now();
        server.send("START:g");
        assert!(server.echo(0).starts_with('+') && start.elapsed().as_millis() > 100, "{terms}");
        server.send("%TORYO|#RESIGN|#WIN");
    }
}

#[test]
fn the_clock_follows_the_echo_and_the_moves_already_played() {
    let client = Client::start("--option USI_Ponder=false");
    let mut server = client.admit();
    // On this much time a move would take hours, but the server has charged for all of it.
    let terms = "BEGIN Time|Total_Time:1000000|Increment:1|END Time";
    server.start(Offer { terms, position: "PI|+|+5958OU,T1000001|-5152OU,T0", ..BLACK });
    server.echo(0);
    server.send("%TORYO|#RESIGN|#WIN");

    // The first move is forced, and so is quick.
    server.start(Offer { terms, position: "P+19OU97FU|P-51OU18KI13FU|+", ..BLACK });
    assert_eq!(server.echo(1_000_001), "+1918OU");
    server.send("-1314FU,T5");
    assert!(server.read().starts_with('+'));
}
