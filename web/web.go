// Package web serves the live board, the SMS log viewer and GraphiQL.
//
// The pages are plain ES modules with no build step. GraphiQL alone comes from
// npm. A plain build loads pinned copies of it from a CDN; a release embeds them:
//
//	npm ci && npm run graphiql && go build -tags graphiql .
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"time"
)

var (
	//go:embed pages/board.html
	boardPage []byte
	//go:embed pages/sms.html
	smsPage []byte
	//go:embed pages/playground.html
	playgroundPage []byte
	//go:embed assets
	assets embed.FS
)

const basePolicy = "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// With Trusted Types required and no policy allowed, the browser itself refuses
// to parse a user's name or a message's text as markup.
const pagePolicy = basePolicy + "; script-src 'self'; style-src 'self'; img-src 'self'" +
	"; require-trusted-types-for 'script'; trusted-types 'none'"

// GraphiQL writes style elements, and its stylesheet holds its fonts and icons.
const playgroundPolicy = basePolicy + "; script-src 'self'" + graphiqlSources +
	"; style-src 'self' 'unsafe-inline'" + graphiqlSources + "; img-src 'self' data:; font-src data:"

// Handler serves /, /sms, /playground and the files they load. Every other path is a 404.
func Handler() http.Handler {
	playground := bytes.ReplaceAll(playgroundPage, []byte("{{graphiql}}"), []byte(graphiqlBase))

	mux := http.NewServeMux()
	mux.Handle("GET /{$}", file("board.html", boardPage, pagePolicy))
	mux.Handle("GET /sms", file("sms.html", smsPage, pagePolicy))
	mux.Handle("GET /playground", file("playground.html", playground, playgroundPolicy))
	mount(mux, assets)
	mount(mux, graphiqlFiles)
	return mux
}

// mount gives each file a route of its own, so that no folder is ever listed.
func mount(mux *http.ServeMux, files embed.FS) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(name)
		mux.Handle("GET /"+name, file(name, content, basePolicy))
		return err
	})
	if err != nil {
		panic(err) // Embedded files cannot fail to be read.
	}
}

// file has browsers check back on every load, so an upgrade never mixes old modules with new.
func file(name string, content []byte, policy string) http.Handler {
	sum := sha256.Sum256(content)
	etag := fmt.Sprintf(`"%x"`, sum[:12])
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", etag)
		header.Set("Content-Security-Policy", policy)
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	})
}
