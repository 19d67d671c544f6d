// Opens a browser's WebSocket. Under Node.js, package.json puts socket_node.ts in its place.

export interface SocketEvents {
  onMessage(bytes: Uint8Array): void;
  /** The connection has ended, or could not be made. It may also come after the hang-up. */
  onClose(): void;
}

export interface Socket {
  /** Only once a message has come. */
  send(bytes: Uint8Array<ArrayBuffer>): void;
  hangUp(): void;
}

/** Connects, and sends `first`. */
export type OpenSocket = (
  url: string,
  subprotocol: string,
  first: Uint8Array<ArrayBuffer>,
  events: SocketEvents,
) => Socket;

export const openSocket: OpenSocket = (url, subprotocol, first, { onMessage, onClose }) => {
  const socket = new WebSocket(url, subprotocol);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => socket.send(first);
  socket.onmessage = ({ data }) => onMessage(new Uint8Array(data));
  socket.onclose = onClose;
  return { send: (bytes) => socket.send(bytes), hangUp: () => socket.close() };
};
