// Prints the licences of the crates in the command, for a release's archive: `node command-notices.js TARGET`

import { crateNotices } from "./notices.js";

console.log(crateNotices(process.argv[2] ?? "host-tuple", [], []));
