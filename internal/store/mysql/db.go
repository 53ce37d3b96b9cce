// Package mysql keeps the totals in 32 shards, with their change records and counts, and reads an old SMS table.
package mysql

import (
	"context"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"errors"
	"log/slog"
	"maps"
	"time"

	"github.com/go-sql-driver/mysql"

	"steprank/internal/batch"
	"steprank/internal/fault"
	"steprank/internal/steps"
)

const (
	storeName = "MySQL"

	// Committers is how many commits it pays to have under way: one works while another waits for the disk.
	Committers = 2
	// readers is how many shared reads of each kind run at once.
	readers = 2
	// poolSize leaves room for several servers within MySQL's default of 151 connections.
	poolSize = 14

	dialTimeout = 2 * time.Second
	readTimeout = 5 * time.Second
	// writeTimeout outlasts innodb_lock_wait_timeout, whose error says that nothing was written.
	writeTimeout = 8 * time.Second
)

// Totals is the leaderboard's store. It implements steps.Store, ranking.Index, ranking.Journal,
// ranking.Auditor and, as the last resort, ranking.BoardStore.
type Totals struct {
	pool *sql.DB
	// commits has a connection for each committer, so that uploads never queue behind reads.
	commits *sql.DB
	// leader is the refresh's own connection: requests cannot crowd it out, and its end frees the lease.
	leader *sql.DB
	holder string
	now    func() time.Time

	tallies *batch.Queue[steps.Key, steps.Tally]
	users   *batch.Queue[string, steps.User]
}

// Open connects to the database that dsn names and brings its schema up to date.
func Open(ctx context.Context, dsn string, now func() time.Time, log *slog.Logger) (*Totals, error) {
	connector, err := newConnector(dsn)
	if err != nil {
		return nil, err
	}
	t := &Totals{
		pool: newPool(connector, poolSize), commits: newPool(connector, Committers), leader: newPool(connector, 1),
		holder: "steprank:" + rand.Text(), now: now,
	}
	t.tallies, t.users = batch.New(readers, t.readTallies), batch.New(readers, t.readUsers)
	if err := t.prepare(ctx, log); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func newConnector(dsn string) (driver.Connector, error) {
	cfg, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	// A transaction takes two round trips, each of several statements with their values written in.
	cfg.MultiStatements, cfg.InterpolateParams, cfg.ParseTime = true, true, false
	if cfg.Timeout == 0 {
		cfg.Timeout = dialTimeout
	}
	if cfg.Params == nil {
		cfg.Params = map[string]string{}
	}
	maps.Copy(cfg.Params, map[string]string{
		"autocommit":               "1",
		"innodb_lock_wait_timeout": "6",
		"sql_mode":                 "'STRICT_ALL_TABLES'",
		"time_zone":                "'+00:00'",
		"transaction_isolation":    "'READ-COMMITTED'",
	})
	if err := cfg.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin")); err != nil {
		return nil, err
	}
	return mysql.NewConnector(cfg)
}

func newPool(c driver.Connector, size int) *sql.DB {
	pool := sql.OpenDB(c)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool
}

func (t *Totals) prepare(ctx context.Context, log *slog.Logger) error {
	limited, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var database string
	var flush int
	if err := t.pool.QueryRowContext(limited, "SELECT DATABASE(), @@innodb_flush_log_at_trx_commit").Scan(&database, &flush); err != nil {
		return err
	}
	if flush != 1 {
		log.Warn("MySQL is set to answer before a commit is on disk, so a power cut can lose acknowledged uploads",
			"innodb_flush_log_at_trx_commit", flush)
	}
	return migrate(ctx, t.pool, database)
}

// Ping reports whether MySQL answers.
func (t *Totals) Ping(ctx context.Context) error { return t.pool.PingContext(ctx) }

// Close ends the connections, which frees the lease at once.
func (t *Totals) Close() error {
	t.tallies.Close()
	t.users.Close()
	return errors.Join(t.leader.Close(), t.commits.Close(), t.pool.Close())
}

// read runs a script outside any transaction.
func read(ctx context.Context, pool *sql.DB, s *script) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if err := s.run(ctx, pool); err != nil {
		return fault.ReadFailed(storeName, err)
	}
	return nil
}
