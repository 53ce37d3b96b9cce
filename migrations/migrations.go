// Package migrations holds MySQL's schema as numbered goose migrations.
package migrations

import "embed"

// Files are the migrations. MySQL commits each DDL statement by itself, so
// every migration must be safe to run again after a crash.
//
//go:embed *.sql
var Files embed.FS
