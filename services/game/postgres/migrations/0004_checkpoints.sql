-- The state of each long, unfinished match at a recent version, so that a replica can load it from
-- there. The log gives the same, so any of these rows may be deleted at any time.
CREATE TABLE game.checkpoints (
  match_id uuid PRIMARY KEY REFERENCES game.matches ON DELETE CASCADE,
  -- These two name the last row of the log that `state` includes.
  fingerprint bigint NOT NULL,
  version integer NOT NULL,
  -- The version of the encoding of `state`.
  layout smallint NOT NULL,
  -- A yearworm.game.stored.Checkpoint. It has the match's secrets.
  state bytea NOT NULL
);
-- Compressing would cost more than writing does, for a value that is soon replaced.
ALTER TABLE game.checkpoints ALTER state SET STORAGE EXTERNAL;
