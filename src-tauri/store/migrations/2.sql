-- A hash of the brief that the run's session has. It is null where that is not known.
ALTER TABLE runs ADD COLUMN told_brief INTEGER;

-- These sums left out the guess for a model with no price. They are only a cache.
DELETE FROM day_sums;

ALTER TABLE providers ADD COLUMN model_holds TEXT NOT NULL DEFAULT '[]';

-- The environment of the terminal in which a task or an automation was added.
CREATE TABLE variables (
    task INTEGER UNIQUE REFERENCES tasks,
    automation INTEGER UNIQUE REFERENCES automations,
    variables TEXT NOT NULL,
    CHECK ((task IS NULL) != (automation IS NULL))
) STRICT;

-- The wake-up's expiry is a time limit that its agent gave, at which the agent is woken.
ALTER TABLE wakeups ADD COLUMN has_time_limit INTEGER NOT NULL DEFAULT 0;
