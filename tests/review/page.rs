use serde_json::json;

use crate::browser::Browser;
use crate::{BLUNDER, Desk};

const HOSTILE: &str = "</script><img src=x onerror=alert(1)><!--";
const HEADING: &str = "#now h2";
/// How many pieces are drawn, on the board and the stands, and how many are promoted.
const PIECES: &str = "['.piece', '.promoted'].map((kind) => document.querySelectorAll('#board ' + kind).length)";

#[test]
#[ignore = "needs IDATEN_TEST_CHROMIUM"]
fn the_page_steps_by_key_and_click_and_keeps_text_as_text_at_any_width() {
    let desk = Desk::new();
    desk.write("game.ki2", &BLUNDER.replace("Alice", HOSTILE).replace("a note", HOSTILE));
    desk.analyse("game.ki2 -o page.html", 0);
    for size in [[1280, 800], [360, 740]] {
        let mut page = Browser::open(&desk.path("page.html"), size);
        assert_eq!([page.text("h1"), page.text(HEADING)], [format!("▲{HOSTILE} – △Bob"), "Start".into()]);

        (0..2).for_each(|_| page.press("ArrowRight"));
        assert_eq!([page.text(HEADING), page.text(".comment")], ["2. △３四歩 ", HOSTILE]);
        page.click("#board", 0.8);
        assert!(page.text(HEADING).starts_with("3. ▲３三角成 Blunder"));
        assert_eq!(page.value(PIECES), json!([40, 1]));
        assert_eq!(page.value("document.querySelectorAll('#board .arrow').length"), 1);

        // The better line starts before the blunder.
        page.click("#now button", 0.5);
        assert_eq!(page.text("#now [aria-current=true]").chars().next(), Some('▲'));
        page.press("Escape");
        page.click("#back", 0.5);
        assert_eq!(page.value(PIECES), json!([40, 0]));
        page.click("#graph", 0.79);
        assert!(page.text(HEADING).starts_with("4. △同\u{3000}角"));
        page.press("Home");
        page.click("#faults button", 0.5);
        assert!(page.text(HEADING).starts_with("3. "));
        page.press("End");
        assert_eq!(
            page.value("[document.getElementById('forward').disabled, document.images.length]"),
            json!([true, 0])
        );
        assert_eq!(page.value(&format!("document.documentElement.scrollWidth <= {}", size[0])), true);

        let count = |method: &str| page.events.iter().filter(|event| event["method"] == method).count();
        let trouble = count("Runtime.exceptionThrown") + count("Log.entryAdded");
        assert_eq!((count("Network.requestWillBeSent"), trouble), (1, 0), "{:#?}", page.events);
    }
}
