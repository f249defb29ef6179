-- A hash of the brief that the run's session has. It is null where that is not known.
ALTER TABLE runs ADD COLUMN told_brief INTEGER;
