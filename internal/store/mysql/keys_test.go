package mysql

import (
	"strings"
	"testing"
)

// Rows are stored by shard, so these must never change. The last two are MySQL's CRC32(id) % 32.
func TestShardOf_IsTheRemainderOfADecimalIDOfAnyLength(t *testing.T) {
	for id, want := range map[string]int{"37": 5, "007": 7, "8877689391": 15, "18446744073709551617": 1, "-1": 10, "MySQL": 20} {
		if got := shardOf(id); got != want {
			t.Errorf("%s: got %d, want %d", id, got, want)
		}
	}
}

func TestParseDSN_TakesTheUsualSpellings(t *testing.T) {
	for _, dsn := range []string{
		"app:p@s/s@tcp(db:3307)/steps?tls=skip-verify",
		"app:p@s/s@db:3307/steps?tls=skip-verify",
		"mysql://app:p%40s%2Fs@db:3307/steps?tls=skip-verify",
	} {
		cfg, err := parseDSN(dsn)
		if err != nil {
			t.Fatal(dsn, err)
		}
		if got := strings.Join([]string{cfg.User, cfg.Passwd, cfg.Addr, cfg.DBName, cfg.TLSConfig}, " "); got != "app p@s/s db:3307 steps skip-verify" {
			t.Errorf("%s: got %s", dsn, got)
		}
	}
}
