// Chooses a screen by the page's address, and draws it again whenever something changes.
import { render } from "lit-html";
import { connect } from "./api.ts";
import { stayAwake } from "./awake.ts";
import { Room } from "./match/room.ts";
import { addressOf, savedMatches } from "./saved.ts";
import type { Screen } from "./screen.ts";
import { showClocks } from "./screens/countdown.ts";
import { Home } from "./screens/home.ts";
import { phone } from "./screens/phone.ts";
import { fitBoard, table } from "./screens/table.ts";
import { loadWords } from "./words.ts";

const TICK_MS = 100;

let current: Screen | undefined;
let drawingIsDue = false;
let usesKeys = false;

/** Whoever plays by keyboard or by a TV's remote goes on from the next main button. */
function keepFocus() {
  if (!usesKeys || document.activeElement !== document.body) return;
  document.querySelector<HTMLElement>(".controls .primary:enabled, .slot:enabled")?.focus();
}

function draw() {
  drawingIsDue = false;
  render(current?.view(), document.body);
  document.documentElement.classList.toggle("on-table", document.querySelector(".table") !== null);
  document.documentElement.classList.toggle("asking", document.querySelector("dialog") !== null);
  document.querySelector<HTMLDialogElement>("dialog:not([open])")?.showModal();
  if (current instanceof Room) showClocks(current.session);
  stayAwake(current instanceof Room && !current.failure);
  fitBoard();
  keepFocus();
}

function redraw() {
  if (!drawingIsDue) queueMicrotask(draw);
  drawingIsDue = true;
}

function route() {
  current?.close();
  const saved = savedMatches().find((each) => addressOf(each) === location.hash);
  current = saved
    ? new Room(saved, { table, player: phone }, redraw)
    : new Home(new URLSearchParams(location.hash.slice(1)), redraw);
  redraw();
}

function tick() {
  if (!(current instanceof Room)) return;
  current.tick();
  showClocks(current.session);
}

void Promise.all([connect(), loadWords()]).then(() => {
  addEventListener("hashchange", route);
  addEventListener("resize", redraw);
  addEventListener("storage", redraw);
  for (const type of ["keydown", "pointerdown"]) {
    const note = () => {
      usesKeys = type === "keydown";
    };
    addEventListener(type, note, true);
  }
  setInterval(tick, TICK_MS);
  route();
});
