// Loading a module subscribes it to the events in events.js.
import { listPages } from "./conversations.js";
import "./live.js";
import "./attention.js";
import "./banners.js";
import "./composer.js";
import "./list.js";
import "./thread.js";
import { refresh } from "./outbox.js";
import { openFromAddress } from "./router.js";
import { connect } from "./socket.js";

connect();
listPages.refresh();
refresh();
openFromAddress();
