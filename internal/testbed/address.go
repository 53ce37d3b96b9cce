package testbed

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"
)

// FreeAddress returns a loopback address that stays the test's own while
// whatever listens there is down for a restart.
func FreeAddress(t testing.TB) string {
	t.Helper()
	var address string
	Eventually(t, func() error {
		// Outgoing connections take their ports from 32768 up.
		address = "127.0.0.1:" + strconv.Itoa(20000+rand.IntN(12000))
		// Holding the UDP port of the same number keeps tests in other processes away.
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			return err
		}
		t.Cleanup(func() { _ = claim.Close() })
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		return listener.Close()
	})
	return address
}

// Port returns the part of a host:port address after the colon.
func Port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
