-- Song.clean_lyrics, whether Song.year_doubt is set, and Song.corrected_fields, where a query can
-- read them.
ALTER TABLE deck.songs
  ADD clean boolean NOT NULL DEFAULT false,
  ADD doubtful boolean NOT NULL DEFAULT false,
  ADD corrected text[] NOT NULL DEFAULT '{}';
CREATE INDEX ON deck.songs (lineage_id) WHERE doubtful;
CREATE INDEX ON deck.songs (lineage_id) WHERE corrected <> '{}';

-- Until now, only explicit songs were marked. A deck that has any mark came from a source that gives
-- them, so its other songs are clean.
UPDATE deck.songs SET clean = true
WHERE NOT explicit AND lineage_id IN (SELECT lineage_id FROM deck.songs WHERE explicit);

-- What Deezer said of the lyrics: 'explicit', 'clean', or '' for nothing. Null if it was not asked.
ALTER TABLE deck.findings ADD lyrics text;
