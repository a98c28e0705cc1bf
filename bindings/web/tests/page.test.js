import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import Idaten from "idaten";
import { ask } from "../scripts/built.js";
import { DEVICES, visit } from "./browser.js";

const BAD_NAME = '<img src=x onerror="throw 1">';
const RECORD = `先手：${BAD_NAME}\n後手：花子\n*</script><b>注</b>\n▲７六歩 △３四歩 ▲３三角成 △同角 ▲２六歩 △９九角成\nまで6手で後手の勝ち`;
const game = (start, moves = [], side = "black") => ({ local: { "idaten.play": { version: 1, start, moves, side, strength: 33 } } });

async function bestMove(engine, moves) {
  return (await ask(engine, `position startpos moves ${moves.join(" ")}\ngo nodes 5000`, "bestmove")).at(-1).split(" ")[1];
}

for (const [size, device] of Object.entries(DEVICES)) describe(size, { concurrency: 2 }, () => {
  const words = (english, japanese) => (device.locale === "ja-JP" ? japanese : english);

  test("a game is played to mate through a reload, and then reviewed", async (t) => {
    const { page, tap, kept, text, until } = await visit(t, device, "play"), helper = await Idaten();
    t.after(() => helper.terminate());
    await page.fill("#strength", "0");
    await page.click("#start");
    for (let turn = 0; !(await page.isVisible("#status.over")); turn++) {
      const { moves } = await kept("play"), move = await bestMove(helper, moves);
      await tap(move.slice(0, 2), move.slice(2, 4));
      if (await page.isVisible(".promotion")) await page.locator(".promotion button").nth(move.endsWith("+") ? 0 : 1).click();
      assert.equal((await kept("play")).moves[moves.length], move);
      if (turn === 2) await page.reload();
      await page.waitForSelector("#hint:enabled, #status.over");
      assert.equal(await page.locator("#moves li").count(), (await kept("play")).moves.length);
      assert.deepEqual((await kept("play")).moves.slice(0, moves.length + 1), [...moves, move]);
    }
    assert.match(await text("#status"), words(/Black wins by mate/, /詰みで先手の勝ち/));
    await page.click("#review");
    await until("#players", words("▲You – △Idaten 0", "▲あなた – △Idaten 0"));
    assert.equal(await page.locator("#moves button").count(), (await kept("play")).moves.length);
  });

  test("a pasted game is reviewed, explored, saved, and set as a problem", async (t) => {
    const { page, tap, text, until, go, paste } = await visit(t, device, "review");
    await paste("▲７六歩 △３六歩");
    await until("#notice", "３六歩");
    await paste(RECORD);
    await page.locator("#faults button").filter({ hasText: "３三角成" }).click();
    assert.equal(await text("#players"), `▲${BAD_NAME} – △花子`);
    assert.match(await text("#now"), words(/Blunder[^]*Better was/, /大悪手[^]*代わりに/));
    await tap("2a", "3c");
    await page.waitForSelector("#live p:nth-child(3)");
    assert.match(await text("#now"), /同.?桂/);
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    assert.match(readFileSync(await download.path(), "utf8"), /<b>注<\/b>[^]*３三角成\(88\)[^]*悪手[^]*変化：3手/);

    await page.reload();
    await until("#now", /同.?桂/);
    await go("learn");
    await page.selectOption("#player", BAD_NAME);
    await until("#title", words("1 played, 0 won, 1 lost", "1局 0勝 1敗"));
    await page.locator("#problems button").filter({ hasText: "３三角成" }).click();
    await tap("8h", "4d");
    await until("#verdict", words("There is better", "もっと良い手があります"));
    await tap("2g", "2f");
    await until("#verdict", words(/good too|Right/, /それも良い手|正解！/));
    await go("play");
    await go("learn");
    await page.locator("#problems button").filter({ hasText: /✓.*３三角成/ }).click();
    await tap("8h", "3c");
    await page.locator(".promotion button").first().click();
    await until("#verdict", words("move of the game", "実戦の手"));
    await page.click("#reveal");
    await until("#verdict", words("The answer", "正解手順"));
  });

  test("a problem is set up, solved and checked", async (t) => {
    const { page, tap, kept, text, until, paste } = await visit(t, device, "solve");
    // A pawn from the stand, turned to Black's, and a gold for Black.
    await tap("p*", "5c", "5c", "5c", "5c", "5c", "g*", "G*");
    await page.reload();
    await page.click("#solve");
    assert.equal((await kept("solve")).sfen, "4k4/9/4P4/9/9/9/9/9/9 b G2r2b3g4s4n4l17p 1");
    await until("#answer", words(/mate in 1[^]*５二金/, /1手詰[^]*５二金/));
    await tap("5c", "5b");
    await page.click("#solve");
    await until("#notice", words("is in check", "王手"));
    await paste("6G2/8k/9/7+P1/9/9/9/9/9 b SN2r2b3g3s3n4l17p 1");
    await page.click("#check");
    await until("#verdict", words("unsound", "不完全作"));
    assert.match(await text("#answer"), words(/move 1, cook ▲２一銀/, /1手目 余詰 ▲２一銀/));
  });
});

describe("on a desktop", { concurrency: 2 }, () => {
  const open = (t, screen, stored) => visit(t, DEVICES.desktop, screen, stored);

  test("a handicap game has dragging, hints, taking back, the keyboard and resigning", async (t) => {
    const { page, drag, kept, until } = await open(t, "play");
    await page.selectOption("#handicap", { index: 4 });
    await page.selectOption("#side", "white");
    await page.click("#start");
    await page.click("#hint");
    await page.waitForSelector("#board .arrow");
    await drag("3c", "3d", true);
    await page.waitForSelector("#moves li:nth-child(2)");
    await page.click("#take-back");
    assert.deepEqual((await kept("play")).moves, []);
    await page.focus("#board");
    await page.keyboard.press("Enter");
    assert.equal(await page.locator("#board .target").count(), 1);
    for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
    assert.equal((await kept("play")).moves[0], "5c5d");
    await page.click("#resign");
    await until("#status", "Black wins by resignation");
    await page.click("#language");
    await page.reload();
    await until("#status", "投了で下手の勝ち");
  });

  test("a new game keeps the last one, which another tab sees", async (t) => {
    const { page, context } = await open(t, "play", game("lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b - 1", ["7g7f", "3c3d"]));
    const other = await context.newPage();
    await other.goto(page.url().replace("#play", "#review"));
    await other.waitForSelector("main");
    await page.click("#start");
    await other.locator("#moves").filter({ hasText: "３四歩" }).waitFor();
  });

  test("games end by repetition, perpetual check and declaration", async (t) => {
    const rounds = (moves) => Array(3).fill(moves.split(" ")).flat(), rook = "4k4/9/9/9/9/9/9/9/K4R3 b - 1";
    await (await open(t, "play", game(rook, rounds("9i9h 5a6a 9h9i 6a5a")))).until("#status", "Drawn by repetition");
    await (await open(t, "play", game(rook, rounds("4i5i 5a4a 5i4i 4a5a")))).until("#status", "White wins by perpetual check");
    const { page, until } = await open(t, "play", game("+R+R+B+BKGGGG/+S+S7/9/9/9/9/9/9/4k4 b 2P 1"));
    await page.click("#declare");
    await until("#status", "Black wins by declaration");
  });

  test("it works offline, and stops a search with no special headers", async (t) => {
    const { page, context, paste, until } = await open(t, "solve");
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await context.setOffline(true);
    await page.reload();
    assert.equal(await page.evaluate(() => typeof SharedArrayBuffer), "undefined");
    await paste("4k4/9/9/9/9/9/9/9/9 b B4G2S9P2rb2s4n4l9p 1");
    await page.click("#solve");
    await until("#solve", "Stop");
    await page.click("#solve");
    await until("#verdict", /undecided|may not be/);
  });

  test("the package runs in a worker's worker, as in ShogiHome", async (t) => {
    const { page } = await open(t, "solve");
    const answer = await page.evaluate(() => {
      const script = `import Idaten from "${location.origin}/dist/engine/idaten.js";
        const engine = await Idaten();
        engine.addMessageListener((line) => line.startsWith("bestmove") ? postMessage(line) : engine.postMessage("stop"));
        engine.postMessage("position startpos\\ngo infinite");`;
      // The page's own policy allows no worker from a blob.
      const frame = window.open("icon.svg");
      return new Promise((resolve) => (frame.onload = () => {
        new frame.Worker(frame.URL.createObjectURL(new frame.Blob([script], { type: "text/javascript" })), { type: "module" }).onmessage = ({ data }) => resolve(data);
      }));
    });
    assert.match(answer, /^bestmove \d/);
  });

  test("a network is kept, and a bad one is refused", async (t) => {
    const { page, until } = await open(t, "play");
    await page.setInputFiles("#network-file", { name: "nn.bin", mimeType: "", buffer: Buffer.from("not one") });
    await until("#notice", "This network cannot be used");
    await page.setInputFiles("#network-file", "../../network/network.idn");
    await until("#network", "network.idn");
    await page.reload();
    await until("#network", "network.idn");
  });

  test("what version 1 stored opens, and what a later one stored is not lost", async (t) => {
    const stored = JSON.parse(readFileSync(new URL("storage-v1.json", import.meta.url), "utf8"));
    const { page, until, go } = await open(t, "play", stored);
    await until("#moves", /７六歩[^]*３四歩/);
    await go("review");
    await until("#faults", "３三角成");
    await go("learn");
    await until("#problems", "✓");
    await go("solve");
    await page.click("#solve");
    await until("#verdict", "3手詰");

    const later = await open(t, "play", { local: { "idaten.play": { version: 2, more: 1 } } });
    await later.until("#notice", "later version");
    await later.tap("7g", "7f");
    assert.deepEqual(await later.kept("play.unread"), { version: 2, more: 1 });
  });
});
