-- An erasure gives all earlier rows of a match new fingerprints without touching them: up to the
-- version `salted_through`, a row's fingerprint is the stored one, exclusive-or `salt`.
ALTER TABLE game.matches
  ADD salt bigint NOT NULL DEFAULT 0,
  ADD salted_through integer NOT NULL DEFAULT 0,
  -- While an app's match is unfinished: a short hash of the address that made it without the app's
  -- secret key, or else 0.
  ADD creator integer NOT NULL DEFAULT 0;
-- Every read of the log looks here, and few matches are in it.
CREATE INDEX salted_matches ON game.matches (match_id) INCLUDE (salt, salted_through)
  WHERE salted_through > 0;
