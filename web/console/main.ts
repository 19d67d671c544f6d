// The console, for the operator and for apps. It uses only the public API.
import { html, nothing } from "lit-html";
import { connect } from "../src/api.ts";
import { appPage, appsPage } from "./apps.ts";
import { deckPage } from "./deck.ts";
import { decksPage } from "./decks.ts";
import { onSubmit, type Page, type Place, start } from "./frame.ts";
import { matchPage } from "./match.ts";
import { matchesPage } from "./matches.ts";
import { button, field, link } from "./parts.ts";
import { resume, session, signIn, signOut } from "./session.ts";
import { usagePage } from "./usage.ts";

const signInPage: Page = async () =>
  html`<h1>Sign in</h1>
    <form class="row" @submit=${onSubmit(({ secret = "" }) => signIn(secret))}>
      ${field("An app’s secret key, or the operator’s token", "secret", "", "password")}
      <button class="primary">Sign in</button>
    </form>
    <p class="dim">It is kept until you close this tab.</p>`;

function pageOf({ page = "" }: Place): Page {
  if (!session) return signInPage;
  const pages = new Map<string, Page>([
    ["match", matchPage],
    ["decks", decksPage],
    ["deck", deckPage],
    ["apps", appsPage],
    ["app", appPage],
    ["usage", usagePage],
  ]);
  return pages.get(page) ?? matchesPage;
}

const header = () =>
  html`<header>
    <span class="logo">Yearworm console</span>
    ${
      session
        ? html`<nav class="row">
            ${link({ page: "matches" }, "Matches")} ${link({ page: "decks" }, "Decks")}
            ${session.isOperator ? link({ page: "apps" }, "Apps") : link({ page: "usage" }, "Usage")}
          </nav>
          ${button("Sign out", signOut)}`
        : nothing
    }
  </header>`;

void connect().then(() => {
  resume();
  start(pageOf, header);
});
