// The line at the top that says what went wrong.

import { button, html, setChildren } from "#review/dom.js";
import { Failure } from "../engine/calls.js";
import { say } from "./messages.js";

export const notice = html("div", { id: "notice", role: "alert", hidden: true });

export function tell(...lines: string[]): void {
  const close = button("×", () => { tell(); }, { "aria-label": say("close") });
  setChildren(notice, html("div", {}, ...lines.map((line) => html("p", {}, line))), close);
  notice.hidden = lines.length === 0;
}

export function causeOf(error: unknown): string {
  const { id, values } = Failure.of(error).reason;
  return say(id, values);
}

export function refusal(id: string, values: Record<string, string | number> = {}): Failure {
  return new Failure({ id, values });
}

/** For work that nothing waits for. */
export function launch(work: Promise<unknown>): void {
  work.catch((error: unknown) => { tell(causeOf(error)); });
}
