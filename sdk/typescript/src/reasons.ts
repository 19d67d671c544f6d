// The stable names of the server's refusals, as the protos list them.
import { getOption } from "@bufbuild/protobuf";
import {
  type Reason as Listed,
  ReasonSchema,
  same_replica,
} from "./gen/yearworm/common/v1/reason_pb.js";

/** The reasons that this release knows. docs/reference/reason.md says what each one means. */
export type KnownReason = Exclude<keyof typeof Listed, "UNSPECIFIED">;

/** Any reason, since a newer server may have more. Editors still suggest the known ones. */
export type Reason = KnownReason | (string & {});

/** Whether a refusal is no fault of the replica that gave it, so that a retry should go there. */
export const staysOnReplica = (reason?: Reason) =>
  ReasonSchema.values.some((value) => value.localName === reason && getOption(value, same_replica));
