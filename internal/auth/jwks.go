package auth

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"golang.org/x/time/rate"
)

const (
	jwksTimeout = 3 * time.Second
	jwksRefresh = 10 * time.Minute
	// An unknown key id prompts a fetch, but no more often than this. It exceeds
	// jwksTimeout, so that a flood of made-up ids is refused rather than queued.
	jwksRetry = 10 * time.Second
)

// watchJWKS keeps a provider's keys current until ctx ends. A provider that is
// down does not stop the server from starting: the keys and the public board still work.
func watchJWKS(ctx context.Context, url string, log *slog.Logger) (keyfunc.Keyfunc, error) {
	keys, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{url}, keyfunc.Override{
		HTTPTimeout:       jwksTimeout,
		RateLimitWaitMax:  jwksTimeout,
		RefreshInterval:   jwksRefresh,
		RefreshUnknownKID: rate.NewLimiter(rate.Every(jwksRetry), 1),
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(ctx context.Context, err error) {
				log.WarnContext(ctx, "cannot fetch the JWKS; tokens signed with new keys are refused", "error", err)
			}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("--jwks-url: %w", err)
	}
	return keys, nil
}
