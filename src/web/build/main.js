// Builds the player's package and the playground, into `target/site`.

import { rmSync } from "node:fs";

import { buildEngine } from "./engine.js";
import { site } from "./paths.js";
import { buildPlayer } from "./player.js";
import { buildPlayground } from "./playground.js";

const engine = buildEngine();
rmSync(site, { recursive: true, force: true });
await buildPlayer(engine);
await buildPlayground();
console.log(`The player's package and the playground are in ${site}`);
