//go:build !graphiql

package web

import "embed"

// Empty: this build leaves GraphiQL to the CDN, and the page's integrity hashes pin it.
var graphiqlFiles embed.FS

const (
	graphiqlBase = "https://cdn.jsdelivr.net/npm"
	// Anyone can publish to this CDN, so the policy names the packages and not the host.
	graphiqlSources = " " + graphiqlBase + "/react@18.3.1/ " + graphiqlBase + "/react-dom@18.3.1/ " + graphiqlBase + "/graphiql@4.1.2/"
)
