// Loading a module subscribes it to the events in events.js.
import { lists } from "./conversations.js";
import "./live.js";
import "./attention.js";
import "./banners.js";
import "./composer.js";
import { askToDelete } from "./deleting.js";
import "./list.js";
import "./thread.js";
import { refresh } from "./outbox.js";
import { openFromAddress } from "./router.js";
import { connect } from "./socket.js";

document.getElementById("delete").onclick = askToDelete;
connect();
lists.open.refresh();
refresh();
openFromAddress();
