INSERT INTO apps.apps (name) SELECT app FROM deck.app_usage ORDER BY 1 ON CONFLICT DO NOTHING;

-- As in yearworm.deck.v1.SongFigures. A song keeps its id through edits and new imports.
CREATE TABLE deck.song_figures (
  song_id bigint PRIMARY KEY,
  placed bigint NOT NULL,
  placed_right bigint NOT NULL,
  named bigint NOT NULL,
  named_right bigint NOT NULL,
  app text COLLATE "C" NOT NULL,
  deck_key text COLLATE "C" NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX ON deck.song_figures (app, deck_key);

-- The open reports, a row for each reporter. The columns are as in yearworm.deck.v1.NewReport.
CREATE TABLE deck.reports (
  song_id bigint NOT NULL,
  problem integer NOT NULL,
  reporter bigint NOT NULL,
  year integer NOT NULL,
  title text NOT NULL,
  artist text NOT NULL,
  by_host boolean NOT NULL,
  update_time timestamptz NOT NULL DEFAULT now(),
  app text COLLATE "C" NOT NULL,
  deck_key text COLLATE "C" NOT NULL,
  -- The same for all who say the same. It has 52 bits, and so is exact as a JavaScript number.
  report_id bigint NOT NULL GENERATED ALWAYS AS (4503599627370495 & hashtextextended(
    problem::text || ' ' || year::text || ' ' || length(title)::text || ' ' || title || artist, song_id)) STORED,
  PRIMARY KEY (song_id, problem, reporter)
);
CREATE INDEX ON deck.reports (app, deck_key, report_id);

-- The calls of RecordPlays in the last week, so that none counts twice.
CREATE TABLE deck.recorded_batches (
  batch_id bigint PRIMARY KEY,
  record_time timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON deck.recorded_batches (record_time);
