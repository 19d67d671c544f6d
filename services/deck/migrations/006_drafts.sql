-- The lineages whose songs an import is still storing. Its last statement publishes the deck, and
-- deletes the row here. If the import fails or is not heard of again, the lineage is swept.
CREATE TABLE deck.drafts (
  lineage_id bigint PRIMARY KEY,
  app text COLLATE "C" NOT NULL,
  deck_key text COLLATE "C" NOT NULL,
  -- When songs were last added.
  touch_time timestamptz NOT NULL DEFAULT now()
);
