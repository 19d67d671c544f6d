-- A song's clip. Like a row of deck.songs, it is in the revisions from `added_in` to just before
-- `removed_in`, and is deleted when none of those is left. An edit of the song leaves it alone.
CREATE TABLE deck.clips (
  -- Random. The song has it as `clip_id`.
  clip_id bigint PRIMARY KEY,
  lineage_id bigint NOT NULL,
  position integer NOT NULL,
  added_in integer NOT NULL,
  removed_in integer NOT NULL DEFAULT 2147483647,
  -- The yearworm.deck.v1.FileFingerprint of the file that it was cut from.
  file_path bytea NOT NULL,
  file_content bytea NOT NULL,
  file_cut bytea NOT NULL,
  audio bytea NOT NULL
);
-- Audio is compressed already.
ALTER TABLE deck.clips ALTER audio SET STORAGE EXTERNAL;
CREATE INDEX ON deck.clips (lineage_id, position);
CREATE INDEX ON deck.clips (file_path);
CREATE INDEX ON deck.clips (file_content);

-- One row: the key with which every replica encrypts the addresses of clips.
CREATE TABLE deck.clip_key (key bytea NOT NULL);
INSERT INTO deck.clip_key
SELECT sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));
