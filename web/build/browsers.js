// Finds what the oldest browsers lack. The bundler rewrites newer syntax, but not newer functions.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
/** @typedef {import("@mdn/browser-compat-data").Identifier} Feature */
/** @type {import("@mdn/browser-compat-data").CompatData} */
const compatibility = require("@mdn/browser-compat-data");
/** @type {string[]} */
const browsers = require("../package.json").browserslist;

/** @type {Record<string, string>} */
export const OLDEST = Object.fromEntries(browsers.map((entry) => entry.split(" ")));

// Names that a newer browser has too, where the bundle means a function of its own.
const HARMLESS = new Set(["bytes", "drop", "move", "run", "take"]);

/** @param {Feature} feature */
const isInOldest = ({ __compat }) =>
  [__compat?.support.chrome ?? []].flat().some((support) => {
    const version = Number.parseFloat(`${support.version_added}`.replace("≤", ""));
    return version <= Number(OLDEST.chrome) && !support.flags && !support.prefix;
  });

/**
 * A bundle has no types, so this goes by names: those of classes, functions and methods that
 * nothing in the oldest Chromium bears.
 * @param {string} script
 */
export function tooNewInScript(script) {
  const [old, all] = [new Set(), new Set()];
  const visit = (/** @type {Feature} */ parent) => {
    for (const [key, feature] of Object.entries(parent)) {
      if (key === "__compat") continue;
      const name = key.replace(/_static$/, "");
      all.add(name);
      if (isInOldest(/** @type {Feature} */ (feature))) old.add(name);
      visit(/** @type {Feature} */ (feature));
    }
  };
  visit({ ...compatibility.api, ...compatibility.javascript.builtins });
  // A short name without a dot before it is the minifier's.
  const called = script.match(/(?<=\.)[\w$]+(?=\()|[\w$]{4,}(?=\()/g) ?? [];
  return [...new Set(called)].filter(
    (name) => all.has(name) && !old.has(name) && !HARMLESS.has(name),
  );
}

/** @param {string} styles */
export async function tooNewInStyles(styles) {
  /** @type {Set<string>} */
  const missing = new Set();
  const onFeatureUsage = (
    /** @type {{featureData: {title: string, missing?: string}}} */ usage,
  ) => {
    if (usage.featureData.missing) missing.add(usage.featureData.title);
  };
  const check = require("doiuse")({ browsers, onFeatureUsage });
  await require("postcss")(check).process(styles, { from: undefined });
  return [...missing];
}
