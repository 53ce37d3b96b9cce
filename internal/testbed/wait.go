package testbed

import (
	"testing"
	"time"
)

// Patience is how long a test waits for anything. It is far more than a healthy
// run needs, so that a busy machine fails nothing.
const Patience = 90 * time.Second

// Eventually calls check until it returns nil, and ends the test with its last error if it never does.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still after %s: %v", Patience, err)
		}
		time.Sleep(pause)
	}
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
