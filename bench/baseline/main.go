// Command baseline is the two servers that the benchmark compares steprank with:
//
//	baseline fixed BYTES   net/http, answering every request with the same bytes
//	baseline gqlgen        topRanks through gqlgen's own websocket transport
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
)

func main() {
	handler, err := handlerFor(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Listening on http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, handler)) //nolint:gosec // Timeouts cost time, and a floor does the least it can.
}

func handlerFor(args []string) (http.Handler, error) {
	switch {
	case len(args) == 2 && args[0] == "fixed":
		size, err := strconv.ParseUint(args[1], 10, 24)
		return fixedBytes(int(size)), err
	case len(args) == 1 && args[0] == "gqlgen":
		return stockPushes(), nil
	}
	return nil, errors.New("usage: baseline fixed BYTES | gqlgen")
}

func fixedBytes(size int) http.HandlerFunc {
	body, length := bytes.Repeat([]byte{'x'}, size), strconv.Itoa(size)
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", length)
		_, _ = w.Write(body)
	}
}
