-- Every app that has, or has had, a key or data. Both services read this schema.
CREATE TABLE apps.apps (
  name text COLLATE "C" PRIMARY KEY,
  suspended boolean NOT NULL DEFAULT false,
  -- Null: as the services' settings have it.
  creates_per_minute integer,
  max_live_matches integer,
  max_decks integer,
  max_songs integer,
  max_megabytes integer,
  -- When its deletion began, and the schemas that have removed their part since. The row goes last.
  delete_time timestamptz,
  cleared text[] NOT NULL DEFAULT '{}'
);

CREATE TABLE apps.keys (
  hash bytea PRIMARY KEY,
  app text COLLATE "C" NOT NULL REFERENCES apps.apps ON DELETE CASCADE,
  -- The key's first characters.
  key_id text NOT NULL,
  is_public boolean NOT NULL,
  create_time timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON apps.keys (app);

-- One row, which every replica looks at five times a second.
CREATE TABLE apps.state (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  -- Drawn anew at each change. A counter could repeat itself after a restore.
  version uuid NOT NULL DEFAULT gen_random_uuid(),
  -- Once it is set, nobody without a key can create a match.
  has_had_keys boolean NOT NULL DEFAULT false
);
INSERT INTO apps.state DEFAULT VALUES;

CREATE FUNCTION apps.note_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE apps.state
  SET version = gen_random_uuid(), has_had_keys = has_had_keys OR EXISTS (TABLE apps.keys);
  RETURN NULL;
END $$;
CREATE TRIGGER note_change AFTER INSERT OR UPDATE OR DELETE ON apps.apps
  EXECUTE FUNCTION apps.note_change();
CREATE TRIGGER note_change AFTER INSERT OR UPDATE OR DELETE ON apps.keys
  EXECUTE FUNCTION apps.note_change();
