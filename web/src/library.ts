// The calls by which the host of `yearworm party` adds songs. Its own link brings the key.
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import {
  Code,
  ImportDeckRequestSchema,
  ImportDeckResponseSchema,
  NoAnswer,
  Refusal,
} from "@yearworm/client";
import { apiUrl, settings } from "./api.ts";

export interface PackList {
  packs: { name: string; about: string; songs: number }[];
  credit: string;
  licence: string;
}

const KEY = "yearworm.library";
const MAX_FILE_BYTES = 64 * 1024 * 1024;

export const keepLibraryKey = (key: string) => localStorage.setItem(KEY, key);

export const mayAddSongs = () => Boolean(settings.hasLibrary && localStorage.getItem(KEY));

async function post(path: string, body: BodyInit = ""): Promise<Response> {
  const headers = { authorization: `Bearer ${localStorage.getItem(KEY)}` };
  const response = await fetch(`${apiUrl()}/library/${path}`, {
    method: "POST",
    headers,
    body,
  }).catch((error) => Promise.reject(new NoAnswer(error)));
  if (response.ok) return response;
  if (response.status === 401) throw new Refusal(Code.Unauthenticated, "BAD_LIBRARY_KEY", "");
  if (response.status !== 400) throw new NoAnswer(response);
  const { reason, message, parameters } = await response.json();
  throw new Refusal(Code.InvalidArgument, reason, message, undefined, parameters);
}

export const listPacks = async (): Promise<PackList> => (await post("packs")).json();

export const installPack = (name: string) => post("install", name);

export async function importPlaylist(deck: string, file: File, replace: boolean) {
  if (file.size > MAX_FILE_BYTES) throw new Refusal(Code.InvalidArgument, "FILE_TOO_LARGE", "");
  const fields = { deck, replace, file: new Uint8Array(await file.arrayBuffer()) };
  const request = toBinary(ImportDeckRequestSchema, create(ImportDeckRequestSchema, fields));
  const response = await post("import", request);
  return fromBinary(ImportDeckResponseSchema, new Uint8Array(await response.arrayBuffer()));
}
