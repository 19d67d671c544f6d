-- The join codes that hosts have changed. Such a code lets nobody in, but a join that is retried with
-- it still has to find its match.
CREATE TABLE game.earlier_codes (
  join_code text PRIMARY KEY,
  match_id uuid NOT NULL REFERENCES game.matches ON DELETE CASCADE
);
CREATE INDEX earlier_codes_by_match ON game.earlier_codes (match_id);

-- A group that goes by a secret was the same for all apps. Each app now has its own, whose id is made
-- from the old one as in DeriveSecretGroupId(). Callers without a key keep the old id.
CREATE TEMPORARY TABLE parted ON COMMIT DROP AS
  SELECT group_id AS old_id, app, CASE WHEN app = '' THEN group_id ELSE
    left(encode(sha256(convert_to(group_id::text || app, 'UTF8')), 'hex'), 32)::uuid END AS new_id
  FROM (SELECT group_id, app FROM game.matches WHERE group_id IS NOT NULL AND group_name = ''
        UNION SELECT group_id, app FROM game.standings WHERE group_name = '' AND person_id = '') used;
UPDATE game.matches SET group_id = new_id
  FROM parted WHERE group_id = old_id AND matches.app = parted.app AND new_id <> old_id;
UPDATE game.standings SET group_id = new_id
  FROM parted WHERE group_id = old_id AND standings.app = parted.app AND new_id <> old_id;
-- Nothing says which app a song was heard in, so each remembers them all.
INSERT INTO game.earlier_songs
  SELECT new_id, songs FROM game.earlier_songs JOIN parted ON group_id = old_id AND new_id <> old_id;
INSERT INTO game.recent_songs (group_id, songs)
  SELECT new_id, songs FROM game.recent_songs JOIN parted ON group_id = old_id AND new_id <> old_id
  ORDER BY number;
DELETE FROM game.earlier_songs WHERE group_id IN (SELECT old_id FROM parted EXCEPT SELECT new_id FROM parted);
DELETE FROM game.recent_songs WHERE group_id IN (SELECT old_id FROM parted EXCEPT SELECT new_id FROM parted);
