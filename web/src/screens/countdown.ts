// The clocks. A tick writes only their digits, and draws nothing else anew.
import { Clock, type Match, type MatchSession, timestampMs } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { type Key, t } from "../words.ts";

const LABELS = new Map<Clock, Key>([
  [Clock.PREVIEW, "clock.place"],
  [Clock.CHALLENGE_WINDOW, "clock.challenge"],
  [Clock.CHALLENGE_ANSWER, "clock.answer"],
  [Clock.TURN, "clock.turn"],
  [Clock.RESULT, "clock.result"],
]);
const URGENT_SECONDS = 5;

export const countdowns = ({ deadlines, pausedClocks }: Match) =>
  [...deadlines, ...pausedClocks].map(({ clock }) => {
    const label = LABELS.get(clock);
    return label
      ? html`<p class="countdown" role="timer"><b data-clock=${clock}></b> ${t(label)}</p>`
      : nothing;
  });

function millisLeft(session: MatchSession, wanted: number) {
  const { deadlines, pausedClocks } = session.view;
  const end = deadlines.find(({ clock }) => clock === wanted)?.expireTime;
  if (end) return timestampMs(end) - session.serverNow();
  return pausedClocks.find(({ clock }) => clock === wanted)?.millisLeft ?? 0;
}

export function showClocks(session?: MatchSession) {
  if (!session) return;
  for (const digits of document.querySelectorAll<HTMLElement>("[data-clock]")) {
    const seconds = Math.max(
      0,
      Math.ceil(millisLeft(session, Number(digits.dataset.clock)) / 1000),
    );
    if (digits.textContent === `${seconds}`) continue;
    digits.textContent = `${seconds}`;
    digits.classList.toggle("urgent", seconds <= URGENT_SECONDS);
  }
}
