package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"

	"steprank/internal/testbed"
)

// link is a toxiproxy in front of a server or a store.
type link struct {
	t                 *testing.T
	address, upstream string
	proxy             *toxiproxy.Proxy
}

func newLink(t *testing.T, upstream string) *link {
	t.Helper()
	toxics.Register("tripwire", new(tripwire))
	l := &link{t: t, address: testbed.FreeAddress(t), upstream: upstream}
	l.open()
	t.Cleanup(l.cut)
	return l
}

func (l *link) open() {
	l.t.Helper()
	api := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l.proxy = toxiproxy.NewProxy(api, l.upstream, l.address, l.upstream)
	testbed.Must(l.t, l.proxy.Start())
}

// cut closes every connection and refuses new ones.
func (l *link) cut() { l.proxy.Stop() }

// mend replaces the proxy. Taking toxics off can deadlock on the connections that they closed.
func (l *link) mend() {
	l.cut()
	l.open()
}

// poison adds a toxic to the requests ("upstream") or the answers ("downstream").
func (l *link) poison(stream, kind string, attributes testbed.Vars) toxics.Toxic {
	l.t.Helper()
	spec, err := json.Marshal(testbed.Vars{"stream": stream, "type": kind, "attributes": attributes})
	testbed.Must(l.t, err)
	added, err := l.proxy.Toxics.AddToxicJson(bytes.NewReader(spec))
	testbed.Must(l.t, err)
	return added.Toxic
}

// What a tripwire does with the data that trips it.
const (
	pass       = "pass"
	loseSent   = "lose it and close"
	loseAnswer = "deliver it and close"
	swallow    = "lose it and stay open"
)

// tripwire is a toxic that acts once, on the first data that matches after it
// is armed. It is also how a fault proves that it met traffic.
type tripwire struct {
	Pattern      *regexp.Regexp
	Action       string
	armed, fired atomic.Bool
}

func (l *link) lay(stream, pattern, action string) *tripwire {
	return l.poison(stream, "tripwire", testbed.Vars{"pattern": pattern, "action": action}).(*tripwire)
}

// await arms the wire and waits until it has fired.
func (w *tripwire) await(t *testing.T) {
	t.Helper()
	w.armed.Store(true)
	testbed.Eventually(t, func() error {
		if !w.fired.Load() {
			return fmt.Errorf("the fault never fired: nothing matched %q", w.Pattern)
		}
		return nil
	})
}

func (w *tripwire) Pipe(stub *toxics.ToxicStub) {
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			action := pass
			if chunk != nil && w.armed.Load() && w.Pattern.Match(chunk.Data) && w.fired.CompareAndSwap(false, true) {
				action = w.Action
			}
			if chunk != nil && (action == pass || action == loseAnswer) {
				stub.Output <- chunk
			}
			if chunk == nil || action == loseSent || action == loseAnswer {
				stub.Close()
				return
			}
		}
	}
}
