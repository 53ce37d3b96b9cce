-- +goose Up

-- Each partition is a shard: a physical table of its own, which one statement can still reach.
CREATE TABLE IF NOT EXISTS totals (
  day     DATE             NOT NULL,
  user_id VARBINARY(256)   NOT NULL,
  shard   TINYINT UNSIGNED NOT NULL,
  total   INT              NOT NULL,
  ranked  INT              NOT NULL COMMENT 'total, or 0 while the user is banned',
  reached BIGINT           NOT NULL COMMENT 'when total last changed, in Unix nanoseconds',
  detail  VARBINARY(4608)  NOT NULL COMMENT 'flags and the count of each source',
  PRIMARY KEY (day, user_id, shard)
) ENGINE = InnoDB PARTITION BY HASH (shard) PARTITIONS 32;

-- The ranked users in order, written with their totals. An index on totals would cost a seek in
-- each of the 32 shards for every page. The total is negated because MySQL cannot read a range
-- of a descending key backwards.
CREATE TABLE IF NOT EXISTS rank_order (
  day         DATE           NOT NULL,
  minus_total INT            NOT NULL,
  reached     BIGINT         NOT NULL,
  user_id     VARBINARY(256) NOT NULL,
  PRIMARY KEY (day, minus_total, reached, user_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS walkers (
  user_id VARBINARY(256) NOT NULL PRIMARY KEY,
  name    VARCHAR(64) CHARACTER SET utf8mb4 NOT NULL DEFAULT '',
  banned  BOOLEAN        NOT NULL DEFAULT FALSE
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS upload_receipts (
  user_id   VARBINARY(256) NOT NULL,
  upload    BINARY(16)     NOT NULL COMMENT 'hash of the upload id',
  day       DATE           NOT NULL,
  arguments BIGINT         NOT NULL COMMENT 'hash of the upload as it was sent',
  created   BIGINT         NOT NULL COMMENT 'Unix seconds',
  PRIMARY KEY (user_id, upload),
  KEY by_age (created)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS change_records (
  id   BIGINT     NOT NULL AUTO_INCREMENT PRIMARY KEY,
  body MEDIUMBLOB NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS total_counts (
  day     DATE            NOT NULL,
  block   INT             NOT NULL COMMENT 'total DIV 256',
  version BIGINT          NOT NULL,
  levels  VARBINARY(2048) NOT NULL COMMENT 'users per total',
  PRIMARY KEY (day, block)
) ENGINE = InnoDB;

-- The lease on the scheduled jobs, and the version of the last fold.
CREATE TABLE IF NOT EXISTS refresh (
  id      TINYINT     NOT NULL PRIMARY KEY,
  holder  VARCHAR(64) CHARACTER SET ascii NOT NULL,
  expires DATETIME(3) NOT NULL,
  version BIGINT      NOT NULL
) ENGINE = InnoDB;

INSERT IGNORE INTO refresh VALUES (1, 'nobody', '2000-01-01', 0);

-- The boards, while neither Redis nor MongoDB takes them.
CREATE TABLE IF NOT EXISTS fallback_boards (
  id      TINYINT    NOT NULL PRIMARY KEY,
  version BIGINT     NOT NULL,
  edition MEDIUMBLOB NOT NULL
) ENGINE = InnoDB;

-- What all servers must agree on. Uploads hold a shared lock on its one row; bans and erasures an exclusive one.
CREATE TABLE IF NOT EXISTS deployment (
  id   TINYINT     NOT NULL PRIMARY KEY,
  name VARCHAR(16) CHARACTER SET ascii NOT NULL COMMENT 'tells this data''s entries in Redis and MongoDB from any other''s',
  zone VARCHAR(64) CHARACTER SET ascii NOT NULL
) ENGINE = InnoDB;

INSERT IGNORE INTO deployment VALUES (1, LOWER(HEX(RANDOM_BYTES(6))), '');
