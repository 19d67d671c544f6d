// Chooses a screen by the page's address, and draws it again whenever something changes.
import { html, nothing, render } from "lit-html";
import { dialog } from "./controls.ts";
import { Home } from "./home.ts";
import { phone } from "./phone.ts";
import { Room } from "./room.ts";
import { addressOf, savedMatches } from "./saved.ts";
import { fitBoard, table } from "./table.ts";

let current: Home | Room;

function screen() {
  if (current instanceof Home) return current.view();
  const { failure, connected, notice, saved, session } = current;
  const match = session?.view;
  if (failure || !match) {
    return html`<main class="home">
      <h1>${failure || "Connecting…"}</h1>
      <a href="#">Back to the start</a>
    </main>`;
  }
  const banner = connected ? notice : "Reconnecting…";
  const isTable = !saved.name && innerWidth >= 800;
  current.noteScene(match);
  return html`${(isTable ? table : phone)(current, match)} ${dialog(current)}
    ${banner ? html`<p class="banner" role="alert">${banner}</p>` : nothing}`;
}

function redraw() {
  render(screen(), document.body);
  fitBoard();
}

// Keeps the screen on. Browsers allow that only over HTTPS or on localhost.
const stayAwake = () => navigator.wakeLock?.request().catch(() => {});

function route() {
  if (current instanceof Room) current.close();
  const saved = savedMatches().find((each) => addressOf(each) === location.hash);
  current = saved
    ? new Room(saved, redraw)
    : new Home(new URLSearchParams(location.hash.slice(1)), redraw);
  redraw();
}

addEventListener("hashchange", route);
addEventListener("resize", redraw);
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
setInterval(
  () => current instanceof Room && current.session?.view.deadlines.length && redraw(),
  250,
);
route();
