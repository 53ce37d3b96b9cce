// Package auth turns a credential into a Caller. What each caller may do is
// decided by the access table in package graph.
package auth

import (
	"context"
	"time"

	"golang.org/x/time/rate"

	"steprank/internal/fault"
)

// Role is the kind of credential that a caller showed.
type Role uint8

// The roles. The zero value is the least trusted.
const (
	Anyone Role = iota
	User
	SMSReader
	Admin
)

// Caller is whoever sent a request. The zero value showed no credential.
type Caller struct {
	Role Role
	// UserID, Expires and ReadOnly are set for a User alone.
	UserID   string
	Expires  time.Time
	ReadOnly bool

	allowance *rate.Limiter
}

// IsAdmin reports whether the caller holds the API key.
func (c Caller) IsAdmin() bool { return c.Role == Admin }

// Spend takes n operations from a user's allowance, or fails with
// LIMIT_EXCEEDED and takes none. Other callers have no such limit.
func (c Caller) Spend(n int) error {
	if c.allowance == nil || c.allowance.AllowN(time.Now(), n) {
		return nil
	}
	return fault.New(fault.LimitExceeded,
		"rate limit: a user's token may run %d operations a minute; try again shortly", c.allowance.Burst())
}

type callerKey struct{}

// With returns a context that carries c.
func With(ctx context.Context, c Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, c)
}

// From returns the context's caller, or Anyone if it has none.
func From(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}
