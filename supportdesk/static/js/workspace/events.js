// How the modules that hold state tell those that draw it.
//
//   turn (turn, earlier)   a turn is new or has changed state     text (turn)   its reply has grown
//   thread (key)           a page of turns has loaded or failed   list          the conversations have changed
//   outbox                 unsent questions have changed          draft (key)   a draft changed, not by typing
//   open (key, moved)      another conversation is on screen      frame (frame) the server sent a frame
//   connection (state)     see socket.js                          storage       something is, or is no longer, unsaved
//   unread                 news has come or been seen             erased (key)  a conversation is gone for good
//   news (key, news)       one's `news` has come or gone          actions       the saved actions have changed
//   edit                   the last question is now in the box    locked        drop all text that the server sent

const listeners = new Map();

export function on(names, listener) {
  for (const name of names.split(" ")) listeners.set(name, [...(listeners.get(name) ?? []), listener]);
}

export function emit(name, ...details) {
  for (const listener of listeners.get(name) ?? []) listener(...details);
}
