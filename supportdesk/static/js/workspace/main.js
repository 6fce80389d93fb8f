// Loading a module subscribes it to the events in events.js, and declares its commands.
import { lists } from "./conversations.js";
import "./live.js";
import "./attention.js";
import "./banners.js";
import "./lock.js";
import "./composer.js";
import "./action-menu.js";
import "./list.js";
import "./thread.js";
import "./organising.js";
import "./header.js";
import "./navigating.js";
import "./palette.js";
import "./shortcut-sheet.js";
import "./reply-commands.js";
import "./preferences.js";
import { refresh } from "./outbox.js";
import { openFromAddress } from "./router.js";
import { connect } from "./socket.js";

connect();
lists.open.refresh();
refresh();
openFromAddress();
