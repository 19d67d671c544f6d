// What the first page and a match's screens share: buttons, one open dialog, and a notice.
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { explain } from "./refusals.ts";
import { t } from "./words.ts";

export interface Option {
  label: string;
  act: () => unknown;
}

export interface Dialog {
  title: string;
  /** Each closes the dialog. */
  options?: Option[];
  content?: () => unknown;
  wide?: boolean;
  /** Default: "Cancel" beside options, and otherwise "Done". */
  closeLabel?: string;
  /** The dialog closes by itself once this is false. */
  applies?: () => boolean;
  onClose?: () => void;
}

// A tap this soon after the buttons have changed was aimed at the old ones.
const SETTLING_MS = 500;
const NOTICE_MS = 8000;

export abstract class Screen {
  private dialog?: Dialog;
  private notice = "";
  private noticeTimer = 0;
  private settledTime = 0;
  private calls = 0;

  constructor(readonly redraw: () => void) {}

  /** Whether a change that was asked for here is on its way. */
  get isBusy() {
    return this.calls > 0;
  }

  /** A button that ignores taps while a change is on its way, or the screen has just changed. */
  button(label: string, act: (() => unknown) | undefined, look = "plain") {
    const onClick = () => {
      if (this.ignoresTaps()) return;
      // On an iPhone, a tap on a button would leave the keyboard in the last box.
      if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
      this.settle();
      act?.();
      this.redraw();
    };
    // Keyed, so that the focus never passes from one button to another in its place.
    return keyed(
      label,
      html`<button type="button" class=${look} ?disabled=${!act}
        aria-disabled=${!act || this.ignoresTaps()} @click=${onClick}>${label}</button>`,
    );
  }

  ask(dialog: Dialog | undefined) {
    this.dialog?.onClose?.();
    this.dialog = dialog;
    this.settle();
    this.redraw();
  }

  confirm(title: string, act: () => unknown, more: Partial<Dialog> = {}) {
    this.ask({ title, options: [{ label: t("yes"), act }], ...more });
  }

  /** Runs a call, and shows why if it fails. */
  run(call: () => Promise<unknown>, describe: (error: unknown) => string = explain) {
    this.calls++;
    this.tell("");
    void call()
      .catch((error) => this.tell(describe(error)))
      .finally(() => {
        this.calls--;
        this.redraw();
      });
  }

  tell(notice: string) {
    this.notice = notice;
    clearTimeout(this.noticeTimer);
    if (notice) this.noticeTimer = window.setTimeout(() => this.tell(""), NOTICE_MS);
    this.redraw();
  }

  view() {
    if (this.dialog?.applies?.() === false) this.ask(undefined);
    const page = this.page();
    const text = this.trouble() || this.notice;
    const banner = text ? html`<p class="banner" role="alert">${text}</p>` : nothing;
    return html`${page}${this.dialog ? this.dialogView(this.dialog, banner) : banner}`;
  }

  close() {}

  protected abstract page(): unknown;

  /** What keeps this screen from working, if anything does. */
  protected trouble() {
    return "";
  }

  protected ignoresTaps() {
    return this.isBusy || performance.now() < this.settledTime;
  }

  protected settle() {
    this.settledTime = performance.now() + SETTLING_MS;
    setTimeout(this.redraw, SETTLING_MS + 10);
  }

  private dialogView(dialog: Dialog, banner: unknown) {
    const { title, options = [], content, wide, closeLabel } = dialog;
    const dismiss = () => this.dialog === dialog && this.ask(undefined);
    const option = ({ label, act }: Option) =>
      this.button(label, () => {
        dismiss();
        act();
      });
    return keyed(
      dialog,
      html`<dialog class=${wide ? "wide" : ""} aria-labelledby="question" @close=${dismiss}>
        <h2 id="question">${title}</h2>
        ${banner}
        <div class="choices">${content?.()} ${options.map(option)}</div>
        ${this.button(closeLabel ?? t(options.length ? "cancel" : "done"), dismiss, "close")}
      </dialog>`,
    );
  }
}
