-- Song.explicit_lyrics, where a filter can read it.
ALTER TABLE deck.songs ADD explicit boolean NOT NULL DEFAULT false;

-- When each music service may next be called, by any replica. A crash may empty an unlogged table,
-- and in return a change to it waits for no disk and no standby.
CREATE UNLOGGED TABLE deck.lookup_turns (
  service text PRIMARY KEY,
  next_turn timestamptz NOT NULL
);
