// Opens a WebSocket under Node.js, which has none of its own before version 22.
import WebSocket from "ws";
import type { OpenSocket } from "./socket.js";

export const openSocket: OpenSocket = (url, subprotocol, first, { onMessage, onClose }) => {
  const socket = new WebSocket(url, subprotocol);
  socket.on("open", () => socket.send(first));
  socket.on("message", (data: Buffer) => onMessage(data));
  socket.on("error", onClose);
  socket.on("close", onClose);
  // close() would wait for an answer, and on a silent network keep the process from exiting.
  return { send: (bytes) => socket.send(bytes), hangUp: () => socket.terminate() };
};
