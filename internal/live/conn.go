package live

import (
	"context"
	"net"
	"net/http"
	"sync"
)

// backlogBytes is the kernel's send buffer for a subscriber. Left alone it
// grows to megabytes, and a slow reader gets minutes of old boards.
const backlogBytes = 64 << 10

type connKey struct{}

// ConnContext is for http.Server's field of that name. It lets an event stream bound its backlog.
func ConnContext(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

func limitBacklog(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		// This fails only on a closed connection, which the next write reports.
		_ = tcp.SetWriteBuffer(backlogBytes)
	}
}

func host(r *http.Request) string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}

// apart runs f on a goroutine of its own, and waits. Parsing and executing
// grow a stack to tens of kilobytes, which a connection's goroutine would keep.
func apart(f func()) {
	var done sync.WaitGroup
	done.Go(f)
	done.Wait()
}
