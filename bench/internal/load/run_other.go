//go:build !linux

package load

import (
	"context"
	"errors"
)

// Run needs epoll.
func Run(context.Context, Plan) (Result, error) {
	return Result{}, errors.New("the benchmark runs on Linux only")
}
