// Loaded by preload.cjs. It turns each TLS connection to a provider towards Umavez's relay.
/* eslint-disable @typescript-eslint/no-require-imports -- Node preloads only CommonJS with --require. */
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const tls = require("node:tls");

/**
 * @typedef {object} Settings
 * @property {string[]} hosts
 * @property {number} port
 * @property {string} caFile
 * @property {Record<string, string>} proxyVariables
 * @property {Record<string, string | null>} usersVariables
 * @property {string} usersExceptions
 */

/** @type {Settings} */
const settings = JSON.parse(fs.readFileSync(`${__dirname}/settings.json`, "utf8"));
const ca = fs.readFileSync(settings.caFile);

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
/** @param {unknown[]} names */
const providerAmong = (names) =>
  names.map((name) => String(name).toLowerCase().replace(/\.$/, "")).find((name) => settings.hosts.includes(name));

// fetch and https both end here. Its arguments are ([port, [host]], [options], [callback]).
/** @type {Function} */
const connect = tls.connect;
/** @param {any[]} args */
tls.connect = (...args) => {
  const options = args.find(isObject) ?? {};
  const servername = providerAmong([args[1], options.host, options.servername].filter((name) => typeof name === "string"));
  if (!servername) return connect(...args);
  // It is a tunnel that the client has opened through a proxy of its own.
  options.socket?.destroy();
  const relay = { host: "127.0.0.1", port: settings.port, path: undefined, socket: undefined, lookup: undefined };
  const trust = { servername, ca, secureContext: undefined };
  return connect({ ...options, ...relay, ...trust }, args.find((each) => typeof each === "function"));
};

// This process needs no proxy of ours, and some clients behave differently through one. So it gets the
// user's own variables back, with the providers as exceptions.
for (const [name, value] of Object.entries(settings.usersVariables)) {
  if (value === null) Reflect.deleteProperty(process.env, name);
  else process.env[name] = value;
}
const exceptions = [settings.usersExceptions.split(","), settings.hosts, settings.proxyVariables.no_proxy].flat();
process.env.no_proxy = process.env.NO_PROXY = exceptions.includes("*") ? "*" : exceptions.filter(Boolean).join(",");

// The programs that it starts do need our proxy, as curl does under `npm test`.
/** @type {any} Its `spawn` is internal, so Node's types leave it out. */
const child = childProcess.ChildProcess.prototype;
const spawn = child.spawn;
/** @param {{ envPairs: string[] }} options */
child.spawn = function (options) {
  const others = options.envPairs.filter((pair) => !(pair.split("=")[0] in settings.proxyVariables));
  const ours = Object.entries(settings.proxyVariables).map((pair) => pair.join("="));
  return spawn.call(this, { ...options, envPairs: [...others, ...ours] });
};
for (const name of /** @type {const} */ (["spawnSync", "execSync", "execFileSync"])) {
  /** @type {Function} */
  const run = childProcess[name];
  /** @type {(command: string, ...rest: any[]) => any} */
  childProcess[name] = (command, ...rest) => {
    const options = rest.find(isObject) ?? {};
    const env = { ...(options.env ?? process.env), ...settings.proxyVariables };
    return run(command, ...rest.filter(Array.isArray), { ...options, env });
  };
}
syncBuiltinESMExports();
