-- A lineage is what one import made, with every edit since. Its revisions are numbered from 1, and
-- share the rows of the songs that an edit left alone.
CREATE TABLE deck.revisions (
  -- Random, so that a restored database never gives a cached id another meaning.
  revision_id bigint PRIMARY KEY,
  -- The id of the lineage's first revision.
  lineage_id bigint NOT NULL,
  number integer NOT NULL,
  -- The revision has a song at each position below `positions`, but for the sorted `gaps`.
  positions integer NOT NULL,
  gaps integer[] NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now()
);

-- Deleting a deck deletes only its row here: matches go on dealing from its revisions.
CREATE TABLE deck.decks (
  name_key text COLLATE "C" PRIMARY KEY,
  name text NOT NULL,
  revision_id bigint NOT NULL REFERENCES deck.revisions
);

CREATE SEQUENCE deck.song_ids;

-- One version of a song, which is in the revisions from `added_in` to just before `removed_in`.
CREATE TABLE deck.songs (
  lineage_id bigint NOT NULL,
  position integer NOT NULL,
  added_in integer NOT NULL,
  removed_in integer NOT NULL DEFAULT 2147483647,
  year integer NOT NULL,
  song_id bigint NOT NULL,
  -- A hash of the duplicate key.
  fingerprint bigint NOT NULL,
  tags text[] NOT NULL,
  -- The folded title and artist.
  search_text text NOT NULL,
  -- A yearworm.deck.v1.Song, without its id and its QR payload.
  song bytea NOT NULL,
  PRIMARY KEY (lineage_id, position, added_in)
);
CREATE INDEX ON deck.songs (song_id);
CREATE INDEX ON deck.songs (fingerprint);

-- The decks that a first start has loaded, so that a deleted one stays deleted.
CREATE TABLE deck.seeded (name text PRIMARY KEY);

-- What the music services said of a song. Year 0 and empty text mean "not found".
CREATE TABLE deck.findings (
  fingerprint bigint PRIMARY KEY,
  year integer NOT NULL,
  year_source text NOT NULL,
  preview_source text NOT NULL,
  lookup_time timestamptz NOT NULL DEFAULT now()
);
