// The operator's pages about apps.
import type { AppSummary, KeySummary, Webhook } from "@yearworm/client";
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import { go, onSubmit, type Page } from "./frame.ts";
import { button, count, field, guarded, link, secret, table, tick, timeOf } from "./parts.ts";
import { server } from "./session.ts";
import { usageView } from "./usage.ts";

const QUOTAS = [
  ["createsPerMinute", "New matches a minute"],
  ["maxLiveMatches", "Live matches"],
  ["maxDecks", "Decks"],
  ["maxSongs", "Songs"],
  ["maxMegabytes", "MiB of songs and clips"],
] as const;

const SHOWN_ONCE = html`<p class="dim">Copy now. A key cannot be shown again.</p>`;

const stateOf = ({ deleting, suspended, hasKey }: AppSummary) =>
  deleting ? "being deleted" : suspended ? "suspended" : hasKey ? "active" : "has no key";

function healthOf(webhook: Webhook | undefined) {
  if (!webhook) return "none";
  const { failingSince, lastFailure, waiting, givenUp } = webhook;
  const queue = `${count(waiting)} waiting, ${count(givenUp)} given up`;
  return failingSince
    ? html`<span class="problem">Failing since ${timeOf(failingSince)}: ${lastFailure}. ${queue}</span>`
    : `working, ${queue}`;
}

async function createApp({ app }: Record<string, string>) {
  const { secretKey, publicKey } = await server.admin.createApp({ app });
  return html`${secret("Secret key, for its server", secretKey)}
    ${secret("Public key, for its web pages", publicKey)} ${SHOWN_ONCE}`;
}

export const appsPage: Page = async () => {
  const { apps } = await server.admin.listApps({});
  const rows = apps.map((app) => [
    app.deleting ? app.name : link({ page: "app", app: app.name }, app.name),
    stateOf(app),
    link({ page: "matches", state: "all", app: app.name }, count(app.matches)),
    healthOf(app.webhook),
  ]);
  return html`<h1 class=${apps.some(({ deleting }) => deleting) ? "live" : ""}>Apps</h1>
    <form class="row" @submit=${onSubmit(createApp)}>
      ${field("A new app’s name", "app")} <button class="primary">Create</button>
    </form>
    ${table("Apps", ["App", "State", "Matches", "Webhook"], rows, "There are none. Once there is one, a new match needs a key.")}`;
};

function keysView({ name: app, keys, hasKeyInEnvironment }: AppSummary) {
  const issue = (isPublic: boolean) => async () => {
    const { key } = await server.admin.issueKey({ app, isPublic });
    return html`${secret(isPublic ? "Public key" : "Secret key", key)} ${SHOWN_ONCE}`;
  };
  const row = ({ keyId, isPublic, createTime }: KeySummary) => {
    const revoke = () => server.admin.revokeKey({ app, keyId }).then(() => "The key is revoked.");
    return [
      html`<code>${keyId}…</code>`,
      isPublic ? "public" : "secret",
      timeOf(createTime),
      keyed(keyId, guarded("Revoke", "It stops working at once.", revoke)),
    ];
  };
  return html`${table("Keys", ["Key", "Kind", "Issued", "Change"], keys.map(row), "It has no stored key.")}
    ${hasKeyInEnvironment ? html`<p class="dim">It has a key in the services’ settings.</p>` : nothing}
    <p class="row">${button("Issue a secret key", issue(false))} ${button("Issue a public key", issue(true))}</p>`;
}

function quotasView({ name: app, quotas }: AppSummary) {
  const save = async (fields: Record<string, string>) => {
    const given = Object.entries(fields).filter(([, text]) => text !== "");
    if (given.some(([, text]) => !/^\d{1,9}$/.test(text))) {
      throw new Error("A quota is a whole number, or empty for the default.");
    }
    const limits = Object.fromEntries(given.map(([name, text]) => [name, Number(text)]));
    await server.admin.updateApp({ app, quotas: limits });
    return "The quotas are set.";
  };
  return html`<form class="row quotas" @submit=${onSubmit(save)}>
      ${QUOTAS.map(([name, label]) => field(label, name, quotas?.[name]))} <button>Set the quotas</button>
    </form>
    <p class="dim">An empty one is as the services’ settings have it. For matches, 0 is no limit.</p>`;
}

function webhookView({ name: app, webhook }: AppSummary) {
  const save = async ({ url, renew }: Record<string, string>) => {
    const { signingSecret } = await server.admin.setWebhook({ app, url, newSecret: !!renew });
    return url ? secret("Signing secret", signingSecret) : "The webhook is removed.";
  };
  return html`${webhook ? html`<p class="health">${healthOf(webhook)}</p>` : nothing}
    <form class="row" @submit=${onSubmit(save)}>
      ${field("Its address, or empty for none", "url", webhook?.url)}
      ${tick("Make a new signing secret", "renew")} <button>Set the webhook</button>
    </form>`;
}

export const appPage: Page = async (place) => {
  const { app = "", firstDay, lastDay } = place;
  const [{ apps }, { days }] = await Promise.all([
    server.admin.listApps({}),
    server.admin.getAppUsage({ app, firstDay, lastDay }),
  ]);
  const summary = apps.find(({ name }) => name === app);
  if (!summary) return nothing;
  const suspend = (suspended: boolean) => () =>
    server.admin.updateApp({ app, suspended }).then(() => nothing);
  const erase = () => server.admin.deleteApp({ app }).then(() => go({ page: "apps" }));
  return html`<h1>${app}</h1>
    <p class="facts">${stateOf(summary)} ·
      ${link({ page: "matches", state: "all", app }, `${count(summary.matches)} matches`)}</p>
    <div class="row">
      ${
        summary.suspended
          ? button("Resume the app", suspend(false))
          : guarded("Suspend the app", "Its keys are refused. Its data stays.", suspend(true))
      }
      ${guarded("Delete the app", "Its matches, groups, decks, events and usage are erased for good.", erase)}
    </div>
    <h2>Keys</h2>${keysView(summary)}
    <h2>Webhook</h2>${webhookView(summary)}
    <h2>Quotas</h2>${quotasView(summary)}
    <h2>Usage</h2>${usageView(days, place)}`;
};
