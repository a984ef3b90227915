// Loaded through NODE_OPTIONS, which Deno reads too. Deno may be forbidden to read the hook's files, and its
// fetch does not go through tls.connect, so it keeps our proxy and gets no hook.
/* eslint-disable @typescript-eslint/no-require-imports -- Node preloads only CommonJS with --require. */
if (!("Deno" in globalThis)) require("./node.cjs");
