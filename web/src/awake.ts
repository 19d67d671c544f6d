// Keeps the screen on during a match. A wake lock needs HTTPS or localhost, so on a home network
// NoSleep plays a silent video in its place. Safari allows either only during a tap.
import NoSleep from "nosleep.js";

const noSleep = new NoSleep();
let wanted = false;
let held = false;

function hold() {
  // On an iPhone the video would stop the song, and the song stops the video.
  if (!wanted || held || document.querySelector("audio")?.paused === false) return;
  held = true;
  noSleep.enable().catch(() => {
    held = false;
  });
}

export function stayAwake(inMatch: boolean) {
  if (inMatch === wanted) return;
  wanted = inMatch;
  if (wanted) return hold();
  held = false;
  noSleep.disable();
}

const askAgain = () => {
  held = false;
};
document.addEventListener("visibilitychange", askAgain);
document.addEventListener("playing", () => "wakeLock" in navigator || askAgain(), true);
addEventListener("click", hold, true);
