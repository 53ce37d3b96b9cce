//go:build graphiql

package web

import "embed"

// `npm run graphiql` fills this folder.
//
//go:embed graphiql
var graphiqlFiles embed.FS

const (
	graphiqlBase    = "graphiql"
	graphiqlSources = ""
)
