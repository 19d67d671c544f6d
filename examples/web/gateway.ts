// Browsers cannot speak gRPC, so this takes their gRPC-Web calls and passes them on. It is for a
// party at home; deploy/ has Traefik do the same job.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { DescMethod } from "@bufbuild/protobuf";
import { Code, ConnectError, type ConnectRouter, type HandlerContext } from "@connectrpc/connect";
import { createAsyncIterable } from "@connectrpc/connect/protocol";
import { connectNodeAdapter, createGrpcTransport } from "@connectrpc/connect-node";
import { DeckService } from "./src/gen/yearworm/deck/v1/deck_service_pb.ts";
import { GameService } from "./src/gen/yearworm/game/v1/game_service_pb.ts";

function only(name: string, headers: Headers): Headers {
  const value = headers.get(name);
  return new Headers(value === null ? {} : { [name]: value });
}

/** Routes `methods` to one of the comma-separated `addresses`, and to the next if that one fails. */
function forward(router: ConnectRouter, methods: DescMethod[], addresses: string) {
  const replicas = addresses.split(",").map((address) =>
    createGrpcTransport({
      baseUrl: address.includes("://") ? address.trim() : `http://${address.trim()}`,
      pingIntervalMs: 20_000,
    }),
  );
  let current = 0;

  function open({ signal, requestHeader }: HandlerContext) {
    const index = current;
    const replica = replicas[index];
    if (!replica) throw new ConnectError("No server is configured.", Code.Unavailable);
    const fail = (cause: unknown): never => {
      const { code, rawMessage, metadata } = ConnectError.from(cause);
      const answered = metadata.has("yearworm-reason");
      if (!signal.aborted && (!answered || code === Code.Unavailable)) {
        current = (index + 1) % replicas.length;
      }
      throw answered
        ? new ConnectError(rawMessage, code, only("yearworm-reason", metadata))
        : new ConnectError("The server cannot be reached.", Code.Unavailable);
    };
    return { replica, signal, headers: only("authorization", requestHeader), fail };
  }

  for (const method of methods) {
    if (method.methodKind === "unary") {
      const unary = { ...method, methodKind: method.methodKind };
      router.rpc(unary, async (request, context) => {
        const { replica, signal, headers, fail } = open(context);
        const call = replica.unary(unary, signal, context.timeoutMs(), headers, request);
        return (await call.catch(fail)).message;
      });
    } else if (method.methodKind === "server_streaming") {
      const streaming = { ...method, methodKind: method.methodKind };
      router.rpc(streaming, async function* (request, context) {
        const { replica, signal, headers, fail } = open(context);
        const requests = createAsyncIterable([request]);
        try {
          yield* (await replica.stream(streaming, signal, undefined, headers, requests)).message;
        } catch (error) {
          fail(error);
        }
      });
    }
  }
}

/** Middleware that serves the players' calls, and leaves other requests to `next`. */
export function gateway(gameAddresses: string, deckAddresses: string) {
  const handle = connectNodeAdapter({
    readMaxBytes: 64 * 1024,
    routes(router) {
      forward(router, GameService.methods, gameAddresses);
      forward(router, [DeckService.method.listDecks, DeckService.method.renderQr], deckAddresses);
    },
  });
  return (request: IncomingMessage, response: ServerResponse, next: () => void) =>
    request.url?.startsWith("/yearworm.") ? handle(request, response) : next();
}
