package server

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/rs/cors"
)

// preflightSeconds is the longest that Chromium keeps a preflight's answer.
const preflightSeconds = 7200

func newOrigins(allowed []string) (*cors.Cors, error) {
	options := cors.Options{
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		// Clients add headers of their own, and none but Authorization is trusted.
		AllowedHeaders: []string{"*"},
		MaxAge:         preflightSeconds,
	}
	for _, origin := range allowed {
		origin = strings.TrimSuffix(origin, "/")
		if !isOrigin(origin) {
			return nil, fmt.Errorf("--allow-origin: %q is not an origin, such as https://app.example.com", origin)
		}
		options.AllowedOrigins = append(options.AllowedOrigins, origin)
	}
	if len(allowed) == 0 {
		// The library takes an empty list to mean every origin.
		options.AllowOriginFunc = func(string) bool { return false }
	}
	return cors.New(options), nil
}

func isOrigin(origin string) bool {
	u, err := url.Parse(origin)
	return origin == "*" || err == nil && u.Host != "" && strings.EqualFold(origin, u.Scheme+"://"+u.Host)
}

// withCORS spares the requests that come from no browser. No answer is cached, so none needs Vary.
func withCORS(origins *cors.Cors, api http.Handler) http.Handler {
	forBrowsers := origins.Handler(api)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header["Origin"] == nil {
			api.ServeHTTP(w, r)
			return
		}
		forBrowsers.ServeHTTP(w, r)
	})
}
